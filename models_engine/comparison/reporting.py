"""The whole comparison of people with the models at fixed parameters, and what it supports."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from models_engine.comparison.agreement import (
    SEPARATING_GAP,
    Comparison,
    Difference,
    ModelAgreement,
)
from models_engine.comparison.biases import BiasCheck, bias_checks
from models_engine.comparison.cells import FLAT, Cell, list_cells
from models_engine.comparison.context import ContextTest, context_test
from models_engine.comparison.frames import to_frame
from models_engine.comparison.judgments import Judgments, require_judgments
from models_engine.comparison.levels import FactorLevel, by_factor
from models_engine.comparison.matrices import Floats
from models_engine.comparison.screening import SignalTest
from models_engine.comparison.verdicts import verdict
from models_engine.comparison.wording import json_dict
from models_engine.display import Displayed
from models_engine.errors import InputError
from models_engine.questions import Cells, Choice
from models_engine.stimuli import StimulusSet
from models_engine.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class SeparatingCell(Cell):
    """A cell on which some models disagree."""

    gap: float
    separates: list[tuple[str, str]]
    closest: str | None


@dataclass(frozen=True)
class Report(Displayed):
    """Anything that the data cannot give is None, and `notes` says why."""

    question: str
    """Its id."""
    simulated: bool
    participants: int
    judgments: int
    seed: int
    verdict: str
    supported: list[str]
    """The closest model, then those that the data cannot tell from it. Empty without a verdict."""
    signal: SignalTest
    falls_short: bool
    """Every model is clearly below the noise ceiling, so `supported` are only the least wrong."""
    notes: list[str]
    cells: list[Cell]
    separating_cells: list[SeparatingCell]
    models: dict[str, ModelAgreement]
    differences: list[Difference]
    noise_ceiling: float | None
    split_half_reliability: float | None
    by_factor: list[FactorLevel]
    context_test: ContextTest
    bias_checks: list[BiasCheck]
    design: Cells = field(repr=False, compare=False)
    """The stimuli and the question, for figures."""

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return json_dict(self)

    def to_frame(self, table: str = "cells") -> "pd.DataFrame":
        """`table` is cells, models, differences, by_factor or bias_checks."""
        tables: dict[str, Iterable[Any]] = {
            "cells": self.cells,
            "models": (
                {"model": name, **vars(each), "supported": name in self.supported}
                for name, each in self.models.items()
            ),
            "differences": self.differences,
            "by_factor": (
                vars(level) | {"models": {}, "model": name} | vars(each)
                for level in self.by_factor
                for name, each in (level.models or {"": ModelAgreement()}).items()
            ),
            "bias_checks": self.bias_checks,
        }
        return to_frame(tables, table, simulated=self.simulated)


def report(
    stimuli: StimulusSet | Cells,
    judgments: Judgments,
    predictions: Mapping[str, ArrayLike] | None = None,
    seed: int = 0,
) -> Report:
    """Compare people with any number of models, or with none.

    A model's predictions run from 0 to 1 in the order of `Cells.keys`, with NaN where it makes
    none. They may have a row for each stimulus, as `predict` gives them.
    """
    require_judgments(judgments)
    if not isinstance(predictions, Mapping | None):
        raise InputError(
            f"predictions must be a dictionary by model, not a {type(predictions).__name__}. "
            "predictions_from_frame(frame, stimuli) makes one."
        )
    judgments = judgments.about(stimuli)
    checked = {
        name: checked_predictions(name, p, judgments.cells)
        for name, p in (predictions or {}).items()
    }
    comparison = Comparison(judgments, checked, seed)
    whole = comparison
    if any(np.isnan(p).any() for p in checked.values()):
        whole = Comparison(judgments, {}, seed).sharing_draws(comparison)
    cells = list_cells(judgments, whole.sample, checked)
    signal, found = comparison.signal, verdict(comparison)
    models = comparison.models | {
        model: Comparison(judgments, {model: checked[model]}, seed).models.get(model)
        or ModelAgreement()
        for model in comparison.left_out
    }
    return Report(
        question=judgments.question.id,
        simulated=judgments.simulated,
        participants=judgments.participants,
        judgments=len(judgments.value),
        seed=seed,
        verdict=found.text,
        supported=found.supported,
        signal=signal,
        falls_short=found.falls_short,
        notes=[*([] if signal.found else [signal.text]), *_notes(cells, comparison, models)],
        cells=cells,
        separating_cells=_separating(cells, signal),
        models={model: models[model] for model in checked},
        differences=comparison.differences,
        noise_ceiling=comparison.noise_ceiling,
        split_half_reliability=comparison.reliability,
        by_factor=by_factor(whole, checked) if whole.signal.p_value is not None else [],
        context_test=context_test(whole),
        bias_checks=bias_checks(judgments),
        design=judgments.cells,
    )


def checked_predictions(model: str, predictions: ArrayLike, cells: Cells) -> Floats:
    question = cells.question
    if not (question.is_scored or isinstance(question, Choice)):
        raise InputError(
            f"{model} cannot be compared with {question.id}: that takes a choice, or numbers "
            "with a min and a max."
        )
    p = np.asarray(predictions, dtype=np.float64)
    shaped = p.size == len(cells) and (p.ndim == 1 or p.shape[:1] == (len(cells.stimuli),))
    if not shaped or ((p < 0) | (p > 1)).any():
        raise InputError(
            f"{model}'s predictions must be probabilities, one for each of the {len(cells)} cells "
            "or a row of them for each stimulus."
        )
    return p.ravel()


def _separating(cells: list[Cell], signal: SignalTest) -> list[SeparatingCell]:
    found = []
    for cell in cells:
        p = cell.predictions
        pairs = [(a, b) for a, b in combinations(p, 2) if abs(p[a] - p[b]) >= SEPARATING_GAP]
        if pairs:
            gap = max(p.values()) - min(p.values())
            misses = {} if cell.mean is None else {m: abs(p[m] - cell.mean) for m in p}
            closest = min(misses, key=misses.__getitem__, default=None) if signal.found else None
            found.append(SeparatingCell(**vars(cell), gap=gap, separates=pairs, closest=closest))
    return sorted(found, key=lambda cell: -round(cell.gap, 3))


def _notes(
    cells: list[Cell], comparison: Comparison, models: dict[str, ModelAgreement]
) -> Iterator[str]:
    judged = [cell for cell in cells if cell.n]
    if not judged:
        return
    if empty := len(cells) - len(judged):
        yield f"Cells without a judgment are left out: {empty} of {len(cells)}."
    if 0 < (single := sum(cell.n == 1 for cell in judged)) < len(judged):
        yield f"Cells judged by one person lack a standard error: {single} of {len(cells)}."
    compared = comparison.predictions
    if partial := [m for m in compared if any(m not in cell.predictions for cell in judged)]:
        yield (
            f"{listed(partial)} {'predict' if partial[1:] else 'predicts'} only some cells. Each "
            f"r, the verdict and the noise ceiling use the {len(comparison.sample.means):,} cells "
            f"that every compared model predicts, of {len(judged):,} judged."
        )
    for model in comparison.left_out:
        own = models[model].cells
        yield f"{model} is left out of the verdict: " + (
            f"it shares too few cells with the other models. Its r is for its own {own:,}."
            if own
            else "it predicts too few of the judged cells."
        )
    for model, p in compared.items():
        if p.var() <= FLAT:
            yield f"{model} predicts the same for every judged cell, so it has no r."
    if compared and (conditions := len(comparison.judgments.conditions)) > 1:
        yield f"The verdict pools {counted(conditions, 'condition')}. Each also has its own r."
