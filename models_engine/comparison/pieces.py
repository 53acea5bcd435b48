"""The work of solving a grid, in independent pieces whose results are plain JSON.

A job queue can run them in any order, repeat them, and keep them for as long as their keys stand.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from models_engine import __version__
from models_engine.comparison.judgments import as_cells
from models_engine.errors import InputError
from models_engine.observers import (
    Observer,
    ObserverError,
    cells_digest,
    defaults,
    family,
    fingerprint,
    observer,
    observers_for,
    readable_stimuli,
    stimulus_groups,
)
from models_engine.observers.parameters import Floats
from models_engine.observers.predicting import log_odds_cells
from models_engine.questions import Cells, Question
from models_engine.stimuli import StimulusSet

Models = Sequence[str | Observer]
PieceResult = list[list[list[float | None]] | str]
"""For each of a piece's models: log odds (settings, its stimuli's cells), or why it failed."""


@dataclass(frozen=True, eq=False)
class Piece:
    """Some models of one family, at some settings, on some stimuli: a few seconds' work."""

    key: str
    """Changes with the stimuli, the question, the settings, the models' code and the engine."""
    models: tuple[Observer, ...]
    settings: Floats
    stimuli: tuple[int, ...]
    """Ascending indices."""
    question: Question

    def solve(self, stimuli: StimulusSet | Cells) -> PieceResult:
        """Solve the piece, given the set that it was made for."""
        whole = as_cells(stimuli).stimuli.stimuli
        part = Cells(StimulusSet(tuple(whole[index] for index in self.stimuli)), self.question)
        return [self._solve(model, part) for model in self.models]

    def _solve(self, model: Observer, part: Cells) -> list[list[float | None]] | str:
        settings = (dict(zip(model.parameters, s, strict=True)) for s in self.settings.tolist())
        try:
            return [
                with_nulls(log_odds_cells(as_searched(model, each), part, each))
                for each in settings
            ]
        except ObserverError as error:
            return str(error)


def as_searched(model: Observer, parameters: Mapping[str, float]) -> Observer:
    """The version that a search solves. At the defaults it is exact, to agree with `report`."""
    return model if parameters == defaults(model) else model.for_search()


def grid_pieces(
    stimuli: StimulusSet | Cells, *, models: Models | None = None, for_power: bool = False
) -> list[Piece]:
    """The work that a grid takes. A power analysis may need only a part of it."""
    cells = as_cells(stimuli)
    # Models of one family often build on each other's solutions, so they share pieces.
    shared: dict[tuple[str, str, tuple[int, ...]], list[Observer]] = defaultdict(list)
    batches, prints = {}, {}
    for model in chosen_models(cells, models):
        prints[model.name] = fingerprint(model)
        for group, batch in product(
            stimulus_groups(model, cells), model.space(for_power).batches()
        ):
            batches[settings := repr(batch.tolist())] = batch
            shared[family(model), settings, group].append(model)
    digest, pieces = cells_digest(cells), []
    for (_, settings, group), members in shared.items():
        recipe = __version__, digest, [prints[model.name] for model in members], settings, group
        key = hashlib.sha256(repr(recipe).encode()).hexdigest()[:32]
        pieces.append(Piece(key, tuple(members), batches[settings], group, cells.question))
    return pieces


def chosen_models(cells: Cells, models: Models | None) -> list[Observer]:
    """The given models, checked, or else every installed one that predicts some of the cells."""
    if models is None:
        return observers_for(cells)
    given = [models] if isinstance(models, str | Observer) else models
    chosen = [observer(model) for model in given]
    names = [model.name for model in chosen]
    problems = [f"Two models are named {n}." for n in sorted(set(names)) if names.count(n) > 1]
    problems += [
        f"{model.name} predicts no answer to {cells.question.id}. It must read some of the "
        f"stimuli, and the question must name one of its hypotheses: {', '.join(model.hypotheses)}."
        for model in chosen
        if not readable_stimuli(model, cells)
    ]
    if problems:
        raise InputError(*problems)
    return chosen


def with_nulls(values: Floats) -> list[float | None]:
    """For JSON, which has no NaN."""
    return [None if np.isnan(value) else value for value in values.tolist()]
