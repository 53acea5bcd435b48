"""Compare how well γ is recovered from graded sets and from `social-goals`.

Each seed gives one graded set of 24 for L2. Studies of 20 simulated participants follow L2 at each
true γ, with the default α, β and response noise. They get the ordinary fit, in which α, β and the
response model are free too. Exits with 1 unless every graded set has predictions in every fifth of
the range, and a lower mean error than `social-goals`.
"""

import argparse
import json
import secrets
import sys
import time
from typing import Any

import numpy as np

from models_engine.comparison import Judgments, fit, simulate_answers, solve_grid
from models_engine.planning import Parameters, StimulusSet, builtin_stimuli, graded_design, predict

COUNT = 24
PARTICIPANTS = 20
TRUE_GAMMAS = (0.6, 0.7, 0.8, 0.9, 0.95)


def recovery(stimuli: StimulusSet, runs: int, rng: np.random.Generator) -> dict[str, Any]:
    grid = solve_grid(stimuli, models=["L2"])
    rows = []
    for gamma in TRUE_GAMMAS:
        p_approach = predict(stimuli, "L2", Parameters(0.5, 1, gamma))
        for run in range(runs):
            judgments = Judgments.from_answers(simulate_answers(p_approach, PARTICIPANTS, rng))
            fitted = fit(grid, judgments, run).models["L2"]
            low, high = fitted.intervals["gamma"]
            rows.append((abs(fitted.gamma - gamma), high - low, low <= gamma <= high))
    errors, widths, covered = np.transpose(rows)
    return {
        "cells by fifth": np.histogram(predict(stimuli, "L2"), 5, (0, 1))[0].tolist(),
        "mean error by γ": errors.reshape(-1, runs).mean(1).round(3).tolist(),
        "mean error": round(errors.mean(), 4),
        "mean interval width": round(widths.mean(), 3),
        "covered": round(covered.mean(), 3),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    parser.add_argument("--sets", type=int, default=3, help="graded sets, from successive seeds")
    parser.add_argument("--runs", type=int, default=10, help="studies for each set and true γ")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    baseline = recovery(builtin_stimuli("social-goals"), options.runs, rng)
    graded: dict[str, dict[str, Any]] = {}
    for seed in range(options.seed, options.seed + options.sets):
        began = time.process_time()
        stimuli = graded_design("L2", COUNT, np.random.default_rng(seed))
        search = {"search CPU s": round(time.process_time() - began, 1)}
        graded[f"graded, seed {seed}"] = recovery(stimuli, options.runs, rng) | search
    report = {"social-goals": baseline} | graded
    if options.json:
        print(json.dumps(report))
    else:
        print(f"Simulated, {options.runs} studies at each γ of {TRUE_GAMMAS}")
        for name, row in report.items():
            print(f"{name}:", "; ".join(f"{measure} {value}" for measure, value in row.items()))
    passed = all(
        min(row["cells by fifth"]) > 0 and row["mean error"] < baseline["mean error"]
        for row in graded.values()
    )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
