"""How often a report or a summary announces something, for each kind of question, when there is
nothing to find; and how often a contrast's interval holds a planted difference. All simulated.

    python benchmarks/null_studies.py [--runs 1000] [--seed 0]
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models_engine.comparison import GOAL_QUESTION, Judgments
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.biases import bias_checks
from models_engine.comparison.coding import width
from models_engine.comparison.conditions import contrasts
from models_engine.comparison.simulation import simulate_values
from models_engine.questions import Cells, Choice, Number, Option, Question, Scale, Slider
from models_engine.stimuli import StimulusSet, Video

STIMULI = 12
PLANTED = 10.0
THREE = [Option(id=id, label=id) for id in "xyz"]
YES_NO = [Option(id="yes", label="Yes", score=1), Option(id="no", label="No", score=0)]
QUESTIONS: dict[str, Question] = {
    "scored choice": GOAL_QUESTION,
    "yes or no": Choice(id="q", text="?", options=YES_NO),
    "unscored choice": Choice(id="q", text="?", options=THREE),
    "slider, pauses": Slider(id="q", text="?", pauses=[1, 2]),
    "scale": Scale(id="q", text="?"),
    "skewed number": Number(id="q", text="?"),
}


class Design(NamedTuple):
    sizes: tuple[int, ...]
    """The people in each condition."""
    each_sees: int
    in_blocks: bool = True
    """Subsets take turns, as in a study. Otherwise each person's is random."""


DESIGNS = {
    "6 + 6, all": Design((6, 6), STIMULI),
    "20 + 20 + 20, all": Design((20, 20, 20), STIMULI),
    "6 + 40, all": Design((6, 40), STIMULI),
    "12 + 12, blocks of 3": Design((12, 12), 3),
    "20 + 20, any 3": Design((20, 20), 3, in_blocks=False),
    "30 + 30, one each": Design((30, 30), 1),
}


def study(cells: Cells, design: Design, structured: bool, rng: np.random.Generator) -> Judgments:
    """People differ in their use of the scale. Conditions and counterbalancing do nothing."""
    people, options = sum(design.sizes), width(cells.question)
    order = (np.arange(STIMULI) - design.each_sees * np.arange(people)[:, None]) % STIMULI
    seen = (order if design.in_blocks else rng.permuted(order, axis=1)) < design.each_sees
    person, ask = np.nonzero(seen[:, [key.stimulus for key in cells.keys[::options]]])
    p = rng.random(len(cells)) if structured else np.full(len(cells), 0.3)
    if isinstance(cells.question, Number):
        values = np.exp(p[ask] + rng.normal(0, 0.7, people)[person] + rng.normal(0, 0.7, len(ask)))
    else:
        values = simulate_values(cells, p, person, ask, rng)
    group = np.repeat(np.arange(len(design.sizes)), design.sizes)
    factors = {
        "orientation": rng.integers(0, 2, len(ask), np.int8),
        "colour": rng.permutation(np.arange(people, dtype=np.int8) % 2)[person],
    }
    cell = ask * options + values.astype(np.int64) if options > 1 else ask
    conditions = {str(number): group == number for number in range(len(design.sizes))}
    return Judgments(cells, np.arange(people), person, cell, values, factors, conditions)


def rates(cells: Cells, design: Design, runs: int, rng: np.random.Generator) -> list[float]:
    found = []
    for _ in range(runs):
        guessers, judgments = study(cells, design, False, rng), study(cells, design, True, rng)
        covered = np.nan
        if isinstance(cells.question, Slider | Scale | Number):
            shift = PLANTED * judgments.conditions["0"][judgments.person]
            shifted = replace(judgments, value=judgments.value + shift)
            span = float(np.ptp(cells.question.bounds)) if cells.question.is_scored else 1
            if interval := contrasts(shifted, shifted.conditions, span)[0].interval:
                covered = interval[0] <= PLANTED <= interval[1]
        found.append(
            (
                Comparison(guessers, {}).signal.found,
                any(each.differs for each in contrasts(judgments, judgments.conditions)),
                any(check.biased for check in bias_checks(judgments)),
                covered,
            )
        )
    return [float(share) for share in np.mean(found, axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each kind and design")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    stimuli = StimulusSet(tuple(Video(str(n), "", "", 3, names=("a", "b")) for n in range(STIMULI)))
    print(f"{'Question':<17}{'Design':<22}  Signal Contrast     Bias Coverage")
    for kind, question in QUESTIONS.items():
        for name, design in DESIGNS.items():
            shares = rates(Cells(stimuli, question), design, options.runs, rng)
            shown = " ".join(f"{'' if np.isnan(x) else f'{x:.1%}':>8}" for x in shares)
            print(f"{kind:<17}{name:<22}{shown}", flush=True)


if __name__ == "__main__":
    main()
