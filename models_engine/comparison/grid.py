"""The models' log odds at some settings of their parameters: the slow part of a fit.

It needs no answers, so one grid serves every fit of a question.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from models_engine.comparison.judgments import as_cells
from models_engine.comparison.pieces import (
    Models,
    Piece,
    PieceResult,
    as_searched,
    chosen_models,
    grid_pieces,
)
from models_engine.errors import InputError
from models_engine.observers import Observer, ObserverError, family, fingerprint, name_problem
from models_engine.observers.emulator import Emulator
from models_engine.observers.parameters import Floats
from models_engine.observers.predicting import CERTAINTY, log_odds_cells, logistic
from models_engine.observers.space import ParameterSpace
from models_engine.progress import Progress, silent
from models_engine.questions import Cells
from models_engine.stimuli import StimulusSet

Setting = tuple[float, ...]
Fixed = Mapping[str, ArrayLike]
"""Models that are only predictions, by name: from 0 to 1 for each cell, or NaN."""


@dataclass(frozen=True, eq=False)
class Surface:
    """One model's log odds in each cell, at each setting that was solved."""

    name: str
    observer: Observer | None
    """None for fixed predictions, whose one setting is empty."""
    space: ParameterSpace
    log_odds: dict[Setting, Floats]

    @classmethod
    def of_predictions(cls, name: str, predictions: ArrayLike, cells: Cells) -> "Surface":
        if problem := name_problem(name):
            raise InputError(problem)
        p = np.ravel(np.asarray(predictions, dtype=np.float64))
        if len(p) != len(cells) or ((p < 0) | (p > 1)).any():
            raise InputError(
                f"{name}'s predictions must be {len(cells):,} numbers from 0 to 1, one for each "
                "cell, with NaN where it makes none."
            )
        with np.errstate(divide="ignore"):
            odds = (np.log(p) - np.log1p(-p)).clip(-CERTAINTY, CERTAINTY)
        return cls(name, None, ParameterSpace({}), {(): odds})

    @property
    def family(self) -> str:
        return family(self.observer) if self.observer else self.name

    @cached_property
    def at_defaults(self) -> Floats:
        return logistic(self.log_odds[tuple(self.space.default.tolist())])

    @cached_property
    def emulator(self) -> Emulator:
        return self.space.emulator(
            np.array(list(self.log_odds)), np.array([*self.log_odds.values()])
        )

    def for_power(self) -> "Surface":
        """The part that a power analysis uses, so that it gives the same with the whole grid."""
        space = self.observer.space(for_power=True) if self.observer else self.space
        nodes = map(tuple, space.nodes.tolist())
        return replace(self, space=space, log_odds={node: self.log_odds[node] for node in nodes})


@dataclass(frozen=True, eq=False)
class Grid:
    """Every model that is to be compared on one question."""

    cells: Cells
    surfaces: dict[str, Surface]
    left_out: dict[str, str] = field(default_factory=dict)
    """For each installed model whose code failed, a sentence on how."""
    solver: Callable[[Observer, Cells, Mapping[str, float]], Floats] = log_odds_cells
    """For further settings. An application may give one that keeps its results."""
    _further: dict[tuple[Surface, Setting, bool], Floats] = field(default_factory=dict, repr=False)

    @property
    def stimuli(self) -> StimulusSet:
        return self.cells.stimuli

    def solve(self, name: str, setting: Setting, exactly: bool = False) -> Floats:
        """A model's log odds at any setting: as for a search, or exactly as `predict` has them."""
        surface = self.surfaces[name]
        assert surface.observer
        parameters = dict(zip(surface.space.parameters, setting, strict=True))
        model = surface.observer if exactly else as_searched(surface.observer, parameters)
        key = surface, setting, model is surface.observer
        if key not in self._further:
            self._further[key] = self.solver(model, self.cells, parameters)
        return self._further[key]

    def at_defaults(self) -> dict[str, Floats]:
        """Each model's predictions at its default parameters, with nothing to solve."""
        return {name: surface.at_defaults for name, surface in self.surfaces.items()}

    def having(
        self, models: Models | None = None, fixed: Fixed | None = None, for_power: bool = False
    ) -> "Grid":
        """With only these `models`, solved if they are new to it, and with `fixed` ones added."""
        surfaces = dict(self.surfaces)
        if models is not None:
            held = {fingerprint(s.observer): s for s in surfaces.values() if s.observer}
            wanted = {fingerprint(model): model for model in chosen_models(self.cells, models)}
            new = [model for key, model in wanted.items() if key not in held]
            solved = solve_grid(self.cells, models=new, for_power=for_power).surfaces
            outside = {name: each for name, each in surfaces.items() if not each.observer}
            surfaces = {m.name: held.get(k) or solved[m.name] for k, m in wanted.items()} | outside
        for name, predictions in (fixed or {}).items():
            surfaces[name] = Surface.of_predictions(name, predictions, self.cells)
        return replace(self, surfaces=surfaces, left_out=self.left_out if models is None else {})

    @classmethod
    def from_pieces(
        cls,
        stimuli: StimulusSet | Cells,
        results: Mapping[str, PieceResult],
        *,
        models: Models | None = None,
        fixed: Fixed | None = None,
        for_power: bool = False,
    ) -> "Grid":
        """Assemble from the result of every piece, by `Piece.key`. Other keys are ignored.

        A model that failed is left out, unless it was asked for by name.
        """
        cells = as_cells(stimuli)
        pieces = grid_pieces(cells, models=models, for_power=for_power)
        if missing := sum(piece.key not in results for piece in pieces):
            raise InputError(f"{missing} of the grid's {len(pieces)} pieces are not solved yet.")
        solved = {piece: results[piece.key] for piece in pieces}
        return _assemble(cells, solved, models, for_power).having(fixed=fixed)


def solve_grid(
    stimuli: StimulusSet | Cells,
    progress: Progress = silent,
    *,
    models: Models | None = None,
    fixed: Fixed | None = None,
    for_power: bool = False,
) -> Grid:
    """Solve every piece in turn. A bare set of stimuli stands for the built-in question.

    `models` are names or Observers; by default, every installed one that predicts the question.
    """
    cells = as_cells(stimuli)
    Grid(cells, {}).having(fixed=fixed)  # Refuses bad predictions before the slow part.
    pieces, results = grid_pieces(cells, models=models, for_power=for_power), {}
    for done, piece in enumerate(pieces):
        progress(done, len(pieces))
        results[piece] = piece.solve(cells)
    progress(len(pieces), len(pieces))
    return _assemble(cells, results, models, for_power).having(fixed=fixed)


def _assemble(
    cells: Cells, results: Mapping[Piece, PieceResult], models: Models | None, for_power: bool
) -> Grid:
    stimulus_of = np.array([key.stimulus for key in cells.keys])
    odds: dict[tuple[str, Setting], Floats] = defaultdict(lambda: np.full(len(cells), np.nan))
    failed: dict[str, str] = {}
    for piece, by_model in results.items():
        places = np.isin(stimulus_of, piece.stimuli)
        for model, result in zip(piece.models, by_model, strict=True):
            if isinstance(result, str):
                failed.setdefault(model.name, result)
                continue
            for setting, row in zip(piece.settings.tolist(), result, strict=True):
                odds[model.name, tuple(setting)][places] = np.array(row, dtype=np.float64)
    if failed and models is not None:
        raise ObserverError(*failed.values())
    surfaces = {}
    for model in chosen_models(cells, models):
        space = model.space(for_power)
        solved = {node: odds[model.name, node] for node in map(tuple, space.nodes.tolist())}
        unpredicted = np.isnan(list(solved.values()))
        if model.name not in failed and (unpredicted != unpredicted[0]).any():
            failed[model.name] = f"Which cells {model.name} predicts depends on its parameters."
        if model.name not in failed and not unpredicted.all():
            surfaces[model.name] = Surface(model.name, model, space, solved)
    return Grid(cells, surfaces, failed)
