"""CPU time and memory of a report and a summary, as studies grow. All participants are simulated.

    python benchmarks/reports.py

Each time is the least of five runs, from answers in memory. There are four models, two conditions,
a factor of four levels and a counterbalanced colour.
"""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models_engine.comparison import Judgments, report, summarise_all
from models_engine.comparison.simulation import simulate_values
from models_engine.questions import Cells, Slider
from models_engine.questions.answers import COLUMNS
from models_engine.stimuli import Image, StimulusSet

STUDIES = [(20, 100, 20), (200, 1000, 20), (2000, 10_000, 20), (2000, 100_000, 20)]
"""Stimuli, people, and the stimuli that each person sees."""


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def measure(stimuli: int, people: int, each_sees: int, rng: np.random.Generator) -> str:
    images = (Image(str(n), "", "", factors={"kind": str(n % 4)}) for n in range(stimuli))
    cells = Cells(StimulusSet(tuple(images)), Slider(id="rating", text="How much?"))
    models = {name: rng.random(stimuli) for name in "ABCD"}
    person = np.arange(people).repeat(each_sees)
    cell = np.concatenate([rng.choice(stimuli, each_sees, replace=False) for _ in range(people)])
    values = simulate_values(cells, models["A"], person, cell, rng)
    factors = {"colour": (person // 2 % 2).astype(np.int8)}
    conditions = {name: np.arange(people) % 2 == n for n, name in enumerate("xy")}
    judgments = Judgments(cells, np.arange(people), person, cell, values, factors, conditions)

    # `replace` drops what the judgments have cached.
    reporting = seconds(lambda: report(cells, replace(judgments), models))
    summarising = seconds(lambda: summarise_all(COLUMNS.to_frame(), [replace(judgments)]))
    tracemalloc.start()
    report(cells, replace(judgments), models)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"report {reporting:.2f} s, at most {peak / 1e6:.0f} MB; summary {summarising:.2f} s"


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for study in STUDIES:
        print("{:,} stimuli, {:,} people, {} each:".format(*study), measure(*study, generator))
