"""The whole comparison of people with the models at fixed parameters, and what it supports."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from models_engine.comparison.agreement import (
    FLAT,
    MIN_CELLS,
    SEPARATING_GAP,
    Agreement,
    Difference,
    compare,
    split_half_reliability,
)
from models_engine.comparison.cells import Cell, describe
from models_engine.comparison.contrasts import (
    MIN_PARTICIPANTS,
    BiasCheck,
    ContextTest,
    bias_checks,
    context_test,
)
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.resampling import Resampler
from models_engine.comparison.responses import Floats
from models_engine.comparison.wording import listed, plain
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
    notes: list[str]
    cells: list[Cell]
    separating_cells: list[SeparatingCell]
    models: dict[str, Agreement]
    differences: list[Difference]
    noise_ceiling: float | None
    split_half_reliability: float | None
    context_test: ContextTest
    bias_checks: list[BiasCheck]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return plain(self)


def report(
    stimuli: StimulusSet, judgments: Judgments, predictions: Mapping[str, Floats], seed: int = 0
) -> Report:
    """Compare people with `predictions`: each model's P(approach), shaped (stimuli, 2)."""
    predictions = {model: _checked(model, p, len(stimuli)) for model, p in predictions.items()}
    if not predictions:
        raise InputError("There is nothing to compare; give the predictions of at least one model.")
    cells = describe(stimuli, judgments, predictions)
    resampler = Resampler(judgments.participants, np.random.default_rng(seed))
    models, differences = compare(judgments, predictions, resampler)
    reliability = split_half_reliability(judgments, resampler)
    obstacle = _obstacle(judgments, cells)
    supported, verdict = ([], obstacle) if obstacle else _verdict(models, differences)
    return Report(
        participants=judgments.participants,
        judgments=len(judgments.response),
        seed=seed,
        verdict=verdict,
        supported=supported,
        notes=[obstacle, *_notes(cells)] if obstacle else _notes(cells),
        cells=cells,
        separating_cells=_separating(cells),
        models=models,
        differences=differences,
        noise_ceiling=None if reliability is None else reliability**0.5,
        split_half_reliability=reliability,
        context_test=context_test(stimuli, judgments, resampler),
        bias_checks=bias_checks(judgments),
    )


def _checked(model: str, predictions: Floats, stimuli: int) -> Floats:
    p = np.asarray(predictions, dtype=np.float64)
    if p.shape != (stimuli, 2) or not ((p >= 0) & (p <= 1)).all():
        raise InputError(f"{model}'s predictions must be probabilities shaped ({stimuli}, 2).")
    return p


def _separating(cells: list[Cell]) -> list[SeparatingCell]:
    found = []
    for cell in cells:
        p = cell.predictions
        pairs = [(a, b) for a, b in combinations(p, 2) if abs(p[a] - p[b]) >= SEPARATING_GAP]
        if pairs:
            gap = max(p.values()) - min(p.values())
            misses = {} if cell.mean is None else {m: abs(p[m] - cell.mean) for m in p}
            closest = min(misses, key=misses.__getitem__, default=None)
            found.append(SeparatingCell(**vars(cell), gap=gap, separates=pairs, closest=closest))
    return sorted(found, key=lambda cell: -round(cell.gap, 3))


def _obstacle(judgments: Judgments, cells: list[Cell]) -> str:
    """Why there can be no verdict, or nothing."""
    means = [cell.mean for cell in cells if cell.mean is not None]
    if not means:
        return "There are no judgments yet, so there is nothing to compare with the models."
    if len(means) < MIN_CELLS:
        return f"Comparing the models takes judgments of at least {MIN_CELLS} cells."
    if np.var(means) <= FLAT:
        return (
            "The mean answer never varies from one stimulus to the next, "
            "so it cannot be correlated with any model."
        )
    if max(cell.n for cell in cells) == 1:
        return (
            "No cell has more than one participant. Standard errors, intervals and the noise "
            f"ceiling take at least two, and a verdict {MIN_PARTICIPANTS}."
        )
    if judgments.participants < MIN_PARTICIPANTS:
        return (
            f"A verdict takes at least {MIN_PARTICIPANTS} participants; "
            f"there are {judgments.participants}."
        )
    return ""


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


def _verdict(models: dict[str, Agreement], differences: list[Difference]) -> tuple[list[str], str]:
    correlations = {
        model: agreement.r
        for model, agreement in models.items()
        if agreement.r is not None and agreement.r_interval and agreement.r_interval[0] > 0
    }
    if not correlations:
        return [], "No model's predictions correlate reliably with these judgments."
    best = max(correlations, key=correlations.__getitem__)
    against = {
        pair.second if pair.first == best else pair.first: pair
        for pair in differences
        if best in (pair.first, pair.second)
    }
    beaten = [model for model, pair in against.items() if pair.winner == best]
    tied = [model for model in against if model not in beaten]
    sentences = [f"{best} follows the judgments most closely (r = {correlations[best]:.3f})"]
    sentences[0] += f", reliably more so than {listed(beaten)}." if beaten else "."
    for pair in (against[model] for model in tied):
        reason = (
            "their difference is within sampling error"
            if pair.separating_cells
            else f"their predictions differ by {max(pair.largest_gap, 0.01):.2f} at most"
        )
        sentences.append(f"These data cannot tell {pair.first} from {pair.second}: {reason}.")
    return [best, *tied], " ".join(sentences)
