"""Before launch: how often a study of each size would pick the model its participants follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from models_engine.comparison.grid import Grid, solve_grid
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.responses import TYPICAL, ResponseModel, logistic, simulate_answers
from models_engine.comparison.selection import (
    Candidates,
    Estimate,
    beats,
    choose,
    estimate_all,
    family,
)
from models_engine.comparison.wording import plain
from models_engine.errors import InputError
from models_engine.planning import MODELS, StimulusSet
from models_engine.progress import Progress, silent

SIZES = (5, 10, 20, 40, 80)
MAX_SIZE = 1000
MAX_SIZES = 20
MAX_RUNS = 2000
PAIRS = tuple(combinations(MODELS, 2))


@dataclass(frozen=True)
class PowerAtSize:
    """Shares of simulated studies, with each model generating equally many."""

    participants: int
    correct_model: float
    correct_family: float
    told_apart: dict[str, float]
    """By pair, as "L1-L2": the one that generated the answers prevailed, and not by a tie-break."""
    recovery: dict[str, dict[str, float]]
    """`recovery[generating][picked]`. As in the `correct_` shares, tie-breaks count as picks."""


@dataclass(frozen=True)
class Power:
    """A power analysis. All of it comes from simulated participants."""

    runs: int
    seed: int
    response: ResponseModel
    sizes: list[PowerAtSize]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return plain(self)


def power(
    stimuli: StimulusSet,
    sizes: Sequence[int] = SIZES,
    runs: int = 50,
    seed: int = 0,
    response: ResponseModel = TYPICAL,
    grid: Grid | None = None,
    progress: Progress = silent,
) -> Power:
    """Simulate `runs` studies for each size and model, and choose a model for each as `fit` does.

    Participants follow a model at the paper's parameters. The analysis refits γ and the response
    model, holding α and β. Without a `grid`, the part of it that this needs is solved first.
    A size's result does not depend on which other sizes are asked for.
    """
    _check(sizes, runs)
    steps, before = len(sizes) * len(MODELS) * runs, 0
    if grid is None:
        before = steps  # Solving takes about as long as simulating.
        grid = solve_grid(stimuli, lambda done, of: progress(steps * done // of, 2 * steps), True)
    candidates = {model: Candidates.of(model, grid.surfaces[model], True) for model in MODELS}
    results: list[PowerAtSize] = []
    for size in sizes:
        picked = {truth: dict.fromkeys(MODELS, 0) for truth in MODELS}
        wins = dict.fromkeys(product(MODELS, MODELS), 0)
        for index, truth in enumerate(MODELS):
            at_paper = Candidates.of(truth, grid.surfaces[truth]).log_prior.argmax()
            p_approach = logistic(grid.surfaces[truth].log_odds[at_paper]).reshape(-1, 2)
            rng = np.random.default_rng([seed, size, index])
            for run in range(runs):
                done = (len(results) * len(MODELS) + index) * runs + run
                progress(before + done, before + steps)
                answers = simulate_answers(p_approach, size, rng, response)
                estimates = estimate_all(candidates, Judgments.from_answers(answers).counts, rng)
                picked[truth][choose(estimates, answers[0].size)[0]] += 1
                for other in MODELS:
                    wins[truth, other] += _prevails(truth, other, estimates, answers[0].size)
        results.append(_shares(size, runs, picked, wins))
    progress(before + steps, before + steps)
    return Power(runs, seed, response, results)


def _prevails(truth: str, other: str, estimates: dict[str, Estimate], answers_each: int) -> bool:
    # A planner with a low γ imitates a heuristic, so a heuristic prevails by not being beaten.
    if (family(truth), family(other)) == ("H", "L"):
        return not beats(estimates[other], estimates[truth], answers_each)
    return beats(estimates[truth], estimates[other], answers_each)


def _check(sizes: Sequence[int], runs: int) -> None:
    problems = [
        f"A study of {size} cannot be simulated; use 2 to {MAX_SIZE} participants."
        for size in sizes
        if not 2 <= size <= MAX_SIZE
    ]
    if not 1 <= len(sizes) <= MAX_SIZES:
        problems.append(f"There are {len(sizes)} study sizes; give 1 to {MAX_SIZES}.")
    if not 1 <= runs <= MAX_RUNS:
        problems.append(f"runs is {runs}; it must be from 1 to {MAX_RUNS}.")
    if problems:
        raise InputError(*problems)


def _shares(
    size: int, runs: int, picked: dict[str, dict[str, int]], wins: dict[tuple[str, str], int]
) -> PowerAtSize:
    studies = runs * len(MODELS)
    same_family = [(a, b) for a, b in product(MODELS, MODELS) if family(a) == family(b)]
    return PowerAtSize(
        participants=int(size),
        correct_model=sum(picked[model][model] for model in MODELS) / studies,
        correct_family=sum(picked[a][b] for a, b in same_family) / studies,
        told_apart={f"{a}-{b}": (wins[a, b] + wins[b, a]) / (2 * runs) for a, b in PAIRS},
        recovery={a: {b: picked[a][b] / runs for b in MODELS} for a in MODELS},
    )
