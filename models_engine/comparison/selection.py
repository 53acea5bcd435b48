"""Fitting each model, and choosing between them by cross-validation over participants.

Both `fit` and the power analysis choose in this way.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models_engine.comparison.agreement import SEPARATING_GAP, Comparison
from models_engine.comparison.grid import Surface, paper_setting
from models_engine.comparison.resampling import t_critical
from models_engine.comparison.responses import Floats, answer_chances, evidence, response_parameters
from models_engine.planning.inference import logistic
from models_engine.planning.parameters import PLANNING_MODELS

FOLDS = 5
TRUSTED_PARTICIPANTS = 200
"""The likelihood is tempered so that no sample counts for more people than this. Otherwise a huge
one would fix a parameter through a flaw in the response model."""
MIN_GAIN = 0.002
"""A gain in held-out log likelihood, per answer, that is too small to count, however reliable."""
PRIOR_WIDTHS = np.array([0.35, 0.35, 1.5])
"""Of a normal prior around the paper's values, on log α, log β and log(1 - γ)."""
CONTENDER_MARGIN = 15.0
"""Settings this far below the best log likelihood are not tried again in each fold."""
MAX_SOLVES = 3
"""How many interpolated settings of one model a fit may check with the solver."""

ExactPredictions = Callable[[Floats], Floats]
"""From a setting to the exact P(approach) in each cell."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """The settings of one model that fitting tries."""

    settings: Floats
    evidence: Floats
    solved: NDArray[np.bool_]
    log_prior: Floats
    """0 at the paper's parameters."""

    @classmethod
    def of(cls, model: str, surface: Surface, gamma_only: bool = False) -> "Candidates":
        # γ is compared as 1 - γ, the scale of its prior.
        ratios = (surface.settings - [0, 0, 1]) / (paper_setting(model) - [0, 0, 1])
        kept = (ratios[:, :2] == 1).all(axis=1) | (not gamma_only)
        log_prior = -((np.log(ratios[kept]) / PRIOR_WIDTHS) ** 2).sum(axis=1) / 2
        readings = evidence(logistic(surface.log_odds[kept]))
        return cls(surface.settings[kept], readings, surface.solved[kept], log_prior)


@dataclass(frozen=True, eq=False)
class Estimate:
    """One model fitted to everyone, and tested on each person after fitting without them."""

    log_likelihoods: Floats
    """For each candidate, at its best response model, weighted by `answer_weight`."""
    best: int
    evidence: Floats
    """The best candidate's."""
    theta: Floats
    """The best candidate's response parameters, as `response_parameters` reads them."""
    free_parameters: int
    held_out: Floats
    """Each participant's log likelihood."""


class Folds:
    """Participants assigned to folds at random. `counts` is (participants, cells, answers)."""

    def __init__(self, counts: Floats, rng: np.random.Generator) -> None:
        people = len(counts)
        self.members = rng.permutation(people) % FOLDS == np.arange(min(FOLDS, people))[:, None]
        self.by_person = counts.reshape(people, -1)
        by_fold = (self.members @ self.by_person).reshape(-1, *counts.shape[1:])
        self.total = by_fold.sum(axis=0, keepdims=True) * answer_weight(people)
        self.training = np.maximum(self.total - by_fold * answer_weight(people), 0)
        self.min_gain = MIN_GAIN * float(counts.sum()) / people

    def held_out(self, tables: Floats) -> Floats:
        """Each person's log likelihood, given each fold's log chances (folds, cells, answers)."""
        by_fold = tables.reshape(len(tables), -1) @ self.by_person.T
        return np.asarray((by_fold * self.members).sum(axis=0))

    def guessing(self) -> Floats:
        """Each person's held-out log likelihood if answers had the same shares in every cell."""
        totals = self.training.sum(axis=1, keepdims=True) + 0.5  # Jeffreys' prior
        shares = totals / totals.sum(axis=2, keepdims=True)
        return self.held_out(np.broadcast_to(np.log(shares), self.training.shape))


def family(model: str) -> str:
    """L for the models that plan, H for the heuristics."""
    return "L" if model in PLANNING_MODELS else "H"


def answer_weight(participants: int) -> float:
    """The weight of each answer in the likelihood."""
    return TRUSTED_PARTICIPANTS / (TRUSTED_PARTICIPANTS + participants)


def log_chances(reading: Floats, theta: Floats) -> Floats:
    """The log probability of each answer in each cell: (cells, 3)."""
    chances = np.stack(answer_chances(reading, *response_parameters(theta)), axis=-1)
    return np.log(np.maximum(chances, 1e-12))


def estimate(
    model: str, candidates: Candidates, folds: Folds, solve: ExactPredictions | None = None
) -> Estimate:
    """Fit one model. Given `solve`, the estimate never rests on interpolated predictions."""
    from models_engine.comparison.likelihood import CENTRE, fit_responses  # Loads Numba.

    readings, paper = candidates.evidence.copy(), int(candidates.log_prior.argmax())
    start = CENTRE[None, None].copy()
    fit_responses(readings[[paper]], folds.total, start)
    theta = np.repeat(start, len(readings), axis=1)
    log_likelihoods = fit_responses(readings, folds.total, theta)[0]
    scores = log_likelihoods + candidates.log_prior
    best = int(scores.argmax())
    if solve:
        # A posterior can flip between two solved settings, so an interpolated optimum may be false.
        solved = candidates.solved.copy()
        for _ in range(MAX_SOLVES):
            if solved[best]:
                break
            readings[best], solved[best] = evidence(solve(candidates.settings[best])), True
            row = theta[:, [best]].copy()
            log_likelihoods[best] = fit_responses(readings[[best]], folds.total, row)[0, 0]
            theta[0, best], scores = row[0, 0], log_likelihoods + candidates.log_prior
            best = int(scores.argmax())
        best = int(np.where(solved, scores, -np.inf).argmax())

    contenders = np.flatnonzero(scores >= scores[best] - CONTENDER_MARGIN)
    thetas = np.repeat(theta[:, contenders], len(folds.training), axis=0)
    trained = fit_responses(readings[contenders], folds.training, thetas)
    winners = (trained + candidates.log_prior[contenders]).argmax(axis=1)
    tables = [log_chances(readings[contenders[k]], thetas[f, k]) for f, k in enumerate(winners)]
    return Estimate(
        log_likelihoods=log_likelihoods,
        best=best,
        evidence=readings[best],
        theta=theta[0, best],
        free_parameters=int(np.count_nonzero(paper_setting(model))),
        held_out=folds.held_out(np.array(tables)),
    )


def advantage(first: Estimate, second: Estimate) -> tuple[float, float]:
    """The mean held-out gain of `first` for each participant, and its 95% margin."""
    gains = first.held_out - second.held_out
    error = float(gains.std(ddof=1) / len(gains) ** 0.5)
    return float(gains.mean()), t_critical(len(gains)) * error


def beats(first: Estimate, second: Estimate, folds: Folds) -> bool:
    """Is `first` reliably, and more than trivially, better on held-out participants?"""
    gap = np.abs(logistic(first.evidence) - logistic(second.evidence)).max()
    if first.free_parameters == second.free_parameters and gap < SEPARATING_GAP:
        return False  # So alike that a flaw in the response model could reverse their order.
    gain, margin = advantage(first, second)
    return gain > max(margin, folds.min_gain)


def choose(estimates: Mapping[str, Estimate], folds: Folds, fixed: Comparison) -> list[str]:
    """The models that no other beats, or none if guessing does as well.

    The simplest come first, and among those the closest at the `fixed` parameters.
    """
    top = max(each.held_out.mean() for each in estimates.values())
    if not fixed.signal.found or top - folds.guessing().mean() < folds.min_gain:
        return []
    unbeaten = [
        model
        for model, each in estimates.items()
        if not any(beats(other, each, folds) for other in estimates.values())
    ]
    return sorted(unbeaten, key=lambda m: (estimates[m].free_parameters, -(fixed.r(m) or 0)))
