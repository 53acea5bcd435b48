"""Fitting each model and choosing between them on held-out participants.

Both `fit` and the power analysis choose in this way.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.grid import Surface
from models_engine.comparison.resampling import t_critical
from models_engine.comparison.responses import Floats, answer_chances, evidence, logistic
from models_engine.planning import PAPER_PARAMETERS
from models_engine.planning.parameters import PLANNING_MODELS

FOLDS = 5
TRUSTED_PARTICIPANTS = 200
"""No response model is exactly right, so a sample of any size weighs less than this many people."""
MIN_GAIN = 0.002
"""A gain in held-out log likelihood an answer that is too small to count, however reliable."""
PRIOR_WIDTHS = np.array([0.35, 0.35, 1.5])
"""Of a normal prior around the paper's values, on log α, log β and log(1 - γ)."""
CONTENDING = 15.0
"""Settings this far below the best log likelihood are not tried again in each fold."""
COST_OF_REFITTING = 2.0
"""In a tie, a model that fits at the paper's parameters is ahead by this much log likelihood."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """The settings of one model that fitting tries."""

    settings: Floats
    evidence: Floats
    log_prior: Floats
    """0 at the paper's parameters."""

    @classmethod
    def of(cls, model: str, surface: Surface, gamma_only: bool = False) -> "Candidates":
        paper = PAPER_PARAMETERS[model]
        ratios = np.abs(surface.settings - [0, 0, 1]) / [
            paper.alpha,
            paper.beta,
            1 - (paper.gamma or 0),
        ]
        kept = (ratios[:, :2] == 1).all(axis=1) | (not gamma_only)
        log_prior = -((np.log(ratios[kept]) / PRIOR_WIDTHS) ** 2).sum(axis=1) / 2
        return cls(surface.settings[kept], evidence(logistic(surface.log_odds[kept])), log_prior)


@dataclass(frozen=True, eq=False)
class Estimate:
    """One model fitted to everyone, and tested on each person after fitting without them."""

    log_likelihoods: Floats
    """For each candidate, at its best response model, weighted by `trust`."""
    best: int
    theta: Floats
    """The best candidate's response parameters, as the likelihood module holds them."""
    merit: float
    """What breaks ties."""
    held_out: Floats
    """Each participant's log likelihood."""


def family(model: str) -> str:
    """L for the models that plan, H for the heuristics."""
    return "L" if model in PLANNING_MODELS else "H"


def trust(participants: int) -> float:
    """The weight of each answer in the likelihood."""
    return TRUSTED_PARTICIPANTS / (TRUSTED_PARTICIPANTS + participants)


def response_parameters(theta: Floats) -> tuple[float, float, float, float]:
    """Noise, band, lapse and shrug."""
    noise, band = np.exp(theta[:2]).tolist()
    lapse, shrug = logistic(theta[2:]).tolist()
    return noise, band, lapse, shrug


def log_chances(reading: Floats, theta: Floats) -> Floats:
    """The log probability of each answer in each cell: (cells, 3)."""
    return np.log(np.maximum(answer_chances(reading, *response_parameters(theta)), 1e-12))


def estimate_all(
    candidates: Mapping[str, Candidates], counts: Floats, rng: np.random.Generator
) -> dict[str, Estimate]:
    """Fit every model to `counts` (participants, cells, 3), on the same folds."""
    people = len(counts)
    folds = rng.permutation(people) % FOLDS == np.arange(min(FOLDS, people))[:, None]
    flat = counts.reshape(people, -1)
    by_fold = (folds @ flat).reshape(len(folds), -1, 3) * trust(people)
    return {model: _estimate(each, flat, folds, by_fold) for model, each in candidates.items()}


def _estimate(candidates: Candidates, flat: Floats, folds: Floats, by_fold: Floats) -> Estimate:
    from models_engine.comparison.likelihood import CENTRE, fit_responses  # Loads Numba.

    total = by_fold.sum(axis=0, keepdims=True)
    paper = int(candidates.log_prior.argmax())
    start = CENTRE[None, None].copy()
    fit_responses(candidates.evidence[[paper]], total, start)
    theta = np.repeat(start, len(candidates.evidence), axis=1)
    log_likelihoods = fit_responses(candidates.evidence, total, theta)[0]
    scores = log_likelihoods + candidates.log_prior
    best = int(scores.argmax())

    contenders = np.flatnonzero(scores >= scores[best] - CONTENDING)
    readings, thetas = (
        candidates.evidence[contenders],
        theta[[0] * len(folds)][:, contenders].copy(),
    )
    trained = fit_responses(readings, np.maximum(total - by_fold, 0), thetas)
    winners = (trained + candidates.log_prior[contenders]).argmax(axis=1)
    tables = [log_chances(readings[k], thetas[fold, k]).ravel() for fold, k in enumerate(winners)]
    held_out = (np.array(tables) @ flat.T * folds).sum(axis=0)
    merit = max(scores[paper], scores[best] - COST_OF_REFITTING)
    return Estimate(log_likelihoods, best, theta[0, best], float(merit), held_out)


def advantage(first: Estimate, second: Estimate) -> tuple[float, float]:
    """The mean held-out gain of `first` for each participant, and its 95% margin."""
    gains = first.held_out - second.held_out
    return float(gains.mean()), t_critical(len(gains)) * float(
        gains.std(ddof=1) / len(gains) ** 0.5
    )


def beats(first: Estimate, second: Estimate, answers_each: float) -> bool:
    """Is `first` reliably, and more than trivially, better on held-out participants?"""
    gain, margin = advantage(first, second)
    return gain > max(margin, MIN_GAIN * answers_each)


def choose(estimates: Mapping[str, Estimate], answers_each: float) -> list[str]:
    """The models that no other beats: heuristics first, since they have no γ, then by merit."""
    unbeaten = [
        model
        for model, estimate in estimates.items()
        if not any(beats(other, estimate, answers_each) for other in estimates.values())
    ]
    return sorted(unbeaten, key=lambda model: (model in PLANNING_MODELS, -estimates[model].merit))
