"""The whole comparison of people with the models at fixed parameters, and what it supports."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from models_engine.comparison.agreement import (
    SEPARATING_GAP,
    Comparison,
    Difference,
    ModelAgreement,
)
from models_engine.comparison.cells import FLAT, Cell, describe
from models_engine.comparison.contrasts import BiasCheck, ContextTest, bias_checks, context_test
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.responses import Floats
from models_engine.comparison.screening import SignalTest
from models_engine.comparison.verdicts import verdict
from models_engine.comparison.wording import json_dict
from models_engine.errors import InputError
from models_engine.planning import StimulusSet


@dataclass(frozen=True)
class SeparatingCell(Cell):
    """A cell on which some models disagree."""

    gap: float
    separates: list[tuple[str, str]]
    closest: str | None


@dataclass(frozen=True)
class Report:
    """Anything that the data cannot give is None, and `notes` says why."""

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
    context_test: ContextTest
    bias_checks: list[BiasCheck]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return json_dict(self)


def report(
    stimuli: StimulusSet, judgments: Judgments, predictions: Mapping[str, Floats], seed: int = 0
) -> Report:
    """Compare people with `predictions`: each model's P(approach), shaped (stimuli, 2)."""
    predictions = {model: _checked(model, p, len(stimuli)) for model, p in predictions.items()}
    if not predictions:
        raise InputError("There is nothing to compare; give the predictions of at least one model.")
    cells = describe(stimuli, judgments, predictions)
    comparison = Comparison(judgments, predictions, seed)
    signal, found = comparison.signal, verdict(comparison)
    return Report(
        participants=judgments.participants,
        judgments=len(judgments.response),
        seed=seed,
        verdict=found.text,
        supported=found.supported,
        signal=signal,
        falls_short=found.falls_short,
        notes=_notes(cells) if signal.found else [signal.text, *_notes(cells)],
        cells=cells,
        separating_cells=_separating(cells, signal),
        models=comparison.models,
        differences=comparison.differences,
        noise_ceiling=comparison.noise_ceiling,
        split_half_reliability=comparison.reliability,
        context_test=context_test(stimuli, judgments, signal, comparison.resampler),
        bias_checks=bias_checks(judgments),
    )


def _checked(model: str, predictions: Floats, stimuli: int) -> Floats:
    p = np.asarray(predictions, dtype=np.float64)
    if p.shape != (stimuli, 2) or not ((p >= 0) & (p <= 1)).all():
        raise InputError(f"{model}'s predictions must be probabilities shaped ({stimuli}, 2).")
    return p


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


def _notes(cells: list[Cell]) -> list[str]:
    judged = [cell for cell in cells if cell.n]
    if not judged:
        return []
    notes = []
    if empty := len(cells) - len(judged):
        notes.append(f"Cells without a judgment are left out: {empty} of {len(cells)}.")
    if 0 < (single := sum(cell.n == 1 for cell in judged)) < len(judged):
        notes.append(f"Cells judged by one person lack a standard error: {single} of {len(cells)}.")
    for model in judged[0].predictions:
        if np.var([cell.predictions[model] for cell in judged]) <= FLAT:
            notes.append(f"{model} predicts the same for every judged cell, so it has no r.")
    return notes
