"""Before launch: how often a study of each size would find the model its participants follow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from numbers import Integral
from typing import Any

import numpy as np

from models_engine.comparison.agreement import Comparison
from models_engine.comparison.cells import MIN_PARTICIPANTS
from models_engine.comparison.grid import Grid, solve_grid
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.responses import TYPICAL, ResponseModel, simulate_answers
from models_engine.comparison.selection import Candidates, Folds, choose, estimate, family
from models_engine.comparison.wording import json_dict
from models_engine.errors import InputError
from models_engine.planning import StimulusSet
from models_engine.progress import Progress, silent

SIZES = (MIN_PARTICIPANTS, 10, 20, 40, 80)
MAX_SIZE = 1000
MAX_SIZES = 20
MAX_RUNS = 2000


@dataclass(frozen=True)
class PowerAtSize:
    """Shares of simulated studies, with each model generating equally many."""

    participants: int
    models: list[str]
    wins: dict[str, dict[str, float]]
    """`wins[generating][other]`: the report found the generating model reliably closer."""
    told_apart: dict[str, float]
    """By pair, as "L1-L2": the lower of its two `wins`."""
    recovery: dict[str, dict[str, float]]
    """`recovery[generating][picked]`, by the fit. A broken tie counts as a pick."""
    no_pick: dict[str, float]
    """By generating model: the fit named no model."""
    correct_model: float
    correct_family: float


@dataclass(frozen=True)
class Power:
    """A power analysis. All of it comes from simulated participants."""

    runs: int
    seed: int
    response: ResponseModel
    sizes: list[PowerAtSize]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return json_dict(self)


@dataclass(frozen=True)
class SimulatedStudy:
    """The model that gave the answers, those that it beat in the report, and the fit's choice."""

    generating: str
    beaten: list[str]
    picked: str | None


def power(
    stimuli: StimulusSet,
    sizes: Sequence[int] = SIZES,
    runs: int = 50,
    seed: int = 0,
    response: ResponseModel = TYPICAL,
    grid: Grid | None = None,
    progress: Progress = silent,
) -> Power:
    """Simulate `runs` studies for each size and model, and analyse each as `report` and `fit` do.

    Participants follow a model at the paper's parameters. The fit holds α and β. Without a `grid`,
    the part of it that this needs is solved first. A size's result does not depend on which other
    sizes are asked for.
    """
    _check(sizes, runs)
    solving = 0 if grid else 100  # Progress counts solving and simulating as equal parts.
    if grid is None:
        grid = solve_grid(
            stimuli, lambda done, of: progress(100 * done // of, 200), gamma_only=True
        )
    studies, done, results = len(sizes) * len(grid.surfaces) * runs, 0, []
    for size in sizes:
        outcomes = []
        for outcome in _simulate(grid, size, runs, seed, response):
            outcomes.append(outcome)
            done += 1
            progress(solving + 100 * done // studies, solving + 100)
        results.append(_shares(size, runs, list(grid.surfaces), outcomes))
    return Power(runs, seed, response, results)


def _simulate(
    grid: Grid, size: int, runs: int, seed: int, response: ResponseModel
) -> Iterator[SimulatedStudy]:
    predictions = grid.at_paper_parameters()
    candidates = {
        model: Candidates.of(model, each, gamma_only=True) for model, each in grid.surfaces.items()
    }
    for index, (truth, p) in enumerate(predictions.items()):
        rng = np.random.default_rng([seed, size, index])
        for _ in range(runs):
            answers = simulate_answers(p.reshape(len(grid.stimuli), -1), size, rng, response)
            comparison = Comparison(Judgments.from_answers(answers), predictions)
            ranked = []
            if comparison.signal.found:
                folds = Folds(comparison.judgments.counts, rng)
                estimates = {m: estimate(m, each, folds) for m, each in candidates.items()}
                ranked = choose(estimates, folds, comparison)
            beaten = [other for other in predictions if comparison.beats(truth, other)]
            yield SimulatedStudy(truth, beaten, ranked[0] if ranked else None)


def _check(sizes: Sequence[int], runs: int) -> None:
    problems = [
        f"A study of {size} cannot be simulated; use {MIN_PARTICIPANTS} to {MAX_SIZE} participants."
        for size in sizes
        if not (isinstance(size, Integral) and 2 <= int(size) <= MAX_SIZE)
    ]
    if not 1 <= len(sizes) <= MAX_SIZES:
        problems.append(f"There are {len(sizes)} study sizes; give 1 to {MAX_SIZES}.")
    if not 1 <= runs <= MAX_RUNS:
        problems.append(f"runs is {runs}; it must be from 1 to {MAX_RUNS}.")
    if problems:
        raise InputError(*problems)


def _shares(size: int, runs: int, models: list[str], outcomes: list[SimulatedStudy]) -> PowerAtSize:
    won = Counter((each.generating, other) for each in outcomes for other in each.beaten)
    picked = Counter((each.generating, each.picked) for each in outcomes)
    same_family = [(a, b) for a in models for b in models if family(a) == family(b)]
    return PowerAtSize(
        participants=int(size),
        models=models,
        wins={a: {b: won[a, b] / runs for b in models if b != a} for a in models},
        told_apart={
            f"{a}-{b}": min(won[a, b], won[b, a]) / runs for a, b in combinations(models, 2)
        },
        recovery={a: {b: picked[a, b] / runs for b in models} for a in models},
        no_pick={model: picked[model, None] / runs for model in models},
        correct_model=sum(picked[model, model] for model in models) / len(outcomes),
        correct_family=sum(picked[pair] for pair in same_family) / len(outcomes),
    )
