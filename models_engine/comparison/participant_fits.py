"""Which model describes each participant."""

from dataclasses import dataclass, field

import numpy as np

from models_engine.comparison.judgments import Judgments
from models_engine.comparison.responses import Floats
from models_engine.comparison.screening import follows
from models_engine.comparison.selection import Estimate, Folds

CLEAR_LEAD = 2.0
"""The lead in log likelihood by which one participant's answers favour a model."""
COUNTS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class ParticipantFit:
    """The model that best describes one person; None if they cannot be told from a guesser."""

    participant: int | str
    best_model: str | None = None
    tied_with: list[str] = field(default_factory=list)


def fit_participants(
    estimates: dict[str, Estimate], judgments: Judgments, folds: Folds
) -> list[ParticipantFit]:
    """Each model keeps the group's parameters; each person gets a response model of their own."""
    models = sorted(estimates, key=lambda model: -estimates[model].held_out.sum())
    scores = np.zeros((judgments.participants, len(models)))
    size = max(COUNTS_AT_ONCE // folds.observed.size, 1)
    for first in range(0, folds.people, size):
        people = folds.members[first : first + size]
        counts = folds.counts(folds.person - first, len(people))
        scores[people] = np.hstack([_log_likelihoods(estimates[m], counts) for m in models])
    close = scores > scores.max(axis=1, keepdims=True) - CLEAR_LEAD
    # Of the models that are close to the top, the simplest wins, however many parameters it saves.
    penalty = [CLEAR_LEAD * estimates[model].free_parameters for model in models]
    winners = np.where(close, scores - penalty, -np.inf).round(2).argmax(axis=1)
    predictions = np.array([estimates[model].predictions for model in models])
    attentive = follows(judgments, predictions).sum(axis=1) > 0
    return [
        ParticipantFit(
            person, models[best], [m for k, m in enumerate(models) if near[k] and k != best]
        )
        if follows_one
        else ParticipantFit(person)
        for person, best, near, follows_one in zip(
            judgments.ids.tolist(), winners.tolist(), close.tolist(), attentive, strict=True
        )
    ]


def majority(people: list[ParticipantFit], ranked: list[str]) -> str:
    """A sentence, if most of those who have a best model are at odds with the group's."""
    described = [person for person in people if person.best_model]
    against = [p for p in described if not {p.best_model, *p.tied_with}.intersection(ranked)]
    if not ranked or 2 * len(against) <= len(described):
        return ""
    return (
        f"Taken one at a time, however, {len(against):,} of the {len(people):,} participants are "
        f"better described by another model than by {ranked[0]}."
    )


def _log_likelihoods(estimate: Estimate, counts: Floats) -> Floats:
    theta = np.tile(estimate.theta, (len(counts), 1, 1))
    return estimate.search.likelihood.maximise(estimate.reading[None], counts, theta)
