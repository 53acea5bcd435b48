"""Before launch: how often a study of each size would find the model its participants follow."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from models_engine.comparison.agreement import Comparison, common_cells
from models_engine.comparison.cells import MIN_PARTICIPANTS
from models_engine.comparison.coding import width
from models_engine.comparison.frames import to_frame
from models_engine.comparison.grid import Fixed, Grid, solve_grid
from models_engine.comparison.judgments import Integers, Judgments, as_cells
from models_engine.comparison.pieces import Models
from models_engine.comparison.responses import TYPICAL, ResponseModel
from models_engine.comparison.selection import Folds, choose, estimate, start_search
from models_engine.comparison.simulation import simulate_values
from models_engine.comparison.wording import json_dict
from models_engine.display import Displayed
from models_engine.errors import InputError
from models_engine.observers import cells_digest
from models_engine.progress import Progress, silent
from models_engine.questions import Cells
from models_engine.stimuli import StimulusSet

if TYPE_CHECKING:
    import pandas as pd


SIZES = (MIN_PARTICIPANTS, 10, 20, 40, 80)
MAX_SIZE = 1000
MAX_SIZES = 20
MAX_RUNS = 2000
MAX_SHOWINGS = 20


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
class Power(Displayed):
    """A power analysis. All of it comes from simulated participants."""

    runs: int
    seed: int
    response: ResponseModel
    sizes: list[PowerAtSize]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return json_dict(self)

    def to_frame(self, table: str = "sizes") -> "pd.DataFrame":
        """`table` is sizes, or models: a row for each size, generating model and other model."""
        tables: dict[str, Iterable[Any]] = {
            "sizes": (vars(size) | {"wins": {}, "recovery": {}} for size in self.sizes),
            "models": (
                {"participants": size.participants, "generating": generating, "other": other}
                | {"wins": size.wins[generating].get(other), "picked": picked}
                for size in self.sizes
                for generating, picks in size.recovery.items()
                for other, picked in picks.items()
            ),
        }
        return to_frame(tables, table, simulated=True)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Power":
        sizes = [PowerAtSize(**each) for each in stored["sizes"]]
        return cls(stored["runs"], stored["seed"], ResponseModel(**stored["response"]), sizes)


@dataclass(frozen=True)
class SimulatedStudy:
    """The model that gave the answers, those that it beat in the report, and the fit's choice."""

    generating: str
    beaten: list[str]
    picked: str | None


def power(
    stimuli: StimulusSet | Cells,
    sizes: Sequence[int] = SIZES,
    runs: int = 50,
    seed: int = 0,
    response: ResponseModel = TYPICAL,
    grid: Grid | None = None,
    progress: Progress = silent,
    *,
    models: Models | None = None,
    fixed: Fixed | None = None,
    showings: ArrayLike | None = None,
) -> Power:
    """Simulate `runs` studies for each size and model, and analyse each as `report` and `fit` do.

    Participants follow a model at its default parameters, and the fit solves nothing beyond the
    grid. Without a `grid`, the part of it that this needs is solved first. A size's result does
    not depend on which other sizes are asked for.

    `showings` is how often a person sees each stimulus: one number, or (groups, stimuli) for
    groups that people join in turn. It is 1 for Cells, and 2 for a bare set, upright and flipped.
    """
    _check(sizes, runs)
    cells = grid.cells if grid and not isinstance(stimuli, Cells) else as_cells(stimuli)
    if showings is None:
        showings = 1 if isinstance(stimuli, Cells) else 2
    design = _design(cells, showings)
    solving = 0 if grid else 100  # Progress counts solving and simulating as equal parts.
    if grid is None:
        grid = solve_grid(
            cells,
            lambda done, of: progress(100 * done // max(of, 1), 200),
            models=models,
            fixed=fixed,
            for_power=True,
        )
    elif as_cells(stimuli).stimuli != grid.stimuli or cells_digest(cells) != cells_digest(
        grid.cells
    ):
        raise InputError("The grid was solved for other stimuli, or for another question.")
    else:
        grid = replace(grid, cells=cells).having(models, fixed, for_power=True)
    grid = _comparable(grid, design)
    studies, done, results = len(sizes) * len(grid.surfaces) * runs, 0, []
    for size in sizes:
        outcomes = []
        for outcome in _simulate(grid, design, size, runs, seed, response):
            outcomes.append(outcome)
            done += 1
            progress(solving + 100 * done // studies, solving + 100)
        results.append(_shares(size, runs, grid, outcomes))
    return Power(runs, seed, response, results)


def _design(cells: Cells, showings: ArrayLike) -> Integers:
    """How often someone in each group answers each item: (groups, items)."""
    counts, stimuli = np.atleast_2d(showings), len(cells.stimuli)
    if not (
        counts.ndim == 2
        and counts.shape[1] in (1, stimuli)
        and np.isin(counts, np.arange(MAX_SHOWINGS + 1)).all()
        and counts.any()
    ):
        raise InputError(
            f"showings must be a whole number from 1 to {MAX_SHOWINGS}, or a row of {stimuli:,} "
            "such numbers for each group, with 0 for a stimulus that the group does not see."
        )
    shown = [key.stimulus for key in cells.keys[:: width(cells.question)]]
    return np.broadcast_to(counts, (len(counts), stimuli))[:, shown].astype(np.int64)


def _comparable(grid: Grid, design: Integers) -> Grid:
    """Without the models that a report would leave out."""
    asked = design.any(axis=0).repeat(width(grid.cells.question))
    _, left_out = common_cells(asked, grid.at_defaults())
    kept = {name: each.for_power() for name, each in grid.surfaces.items() if name not in left_out}
    if not kept:
        reason = f"No model predicts the answers to {grid.cells.question.id}."
        raise InputError(f"{reason} A power analysis needs one.", *grid.left_out.values())
    return replace(grid, surfaces=kept)


def _simulate(
    grid: Grid, design: Integers, size: int, runs: int, seed: int, response: ResponseModel
) -> Iterator[SimulatedStudy]:
    cells, predictions, options = grid.cells, grid.at_defaults(), width(grid.cells.question)
    counts = design[np.arange(size) % len(design)]
    counts = counts[counts.any(axis=1)]
    person, item = (each.ravel().repeat(counts.ravel()) for each in np.indices(counts.shape))
    for index, (truth, p) in enumerate(predictions.items()):
        rng = np.random.default_rng([seed, size, index])
        for _ in range(runs):
            values = simulate_values(cells, p, person, item, rng, response)
            cell = item * options + values.astype(np.int64) if options > 1 else item
            judgments = Judgments(cells, np.arange(len(counts)), person, cell, values)
            comparison = Comparison(judgments, predictions)
            compared, ranked, beaten = comparison.predictions, [], []
            if comparison.signal.found and truth in compared:
                folds = Folds(comparison, rng)
                searches = (
                    start_search(grid.surfaces[m], comparison, folds, True) for m in compared
                )
                estimates = {each.surface.name: estimate(each, folds) for each in searches}
                ranked = choose(estimates, folds, comparison)
                beaten = [other for other in compared if comparison.beats(truth, other)]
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


def _shares(size: int, runs: int, grid: Grid, outcomes: list[SimulatedStudy]) -> PowerAtSize:
    family = {name: surface.family for name, surface in grid.surfaces.items()}
    models = list(family)
    won = Counter((each.generating, other) for each in outcomes for other in each.beaten)
    picked = Counter((each.generating, each.picked) for each in outcomes)
    same_family = [(a, b) for a in models for b in models if family[a] == family[b]]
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
