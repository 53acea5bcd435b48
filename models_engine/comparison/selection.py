"""Fitting each model, and choosing between them by cross-validation over participants.

Both `fit` and the power analysis choose in this way.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models_engine.comparison.agreement import SEPARATING_GAP, Comparison
from models_engine.comparison.grid import Surface
from models_engine.comparison.judgments import Integers
from models_engine.comparison.likelihood import likelihood_of
from models_engine.comparison.parameter_search import Search
from models_engine.comparison.resampling import LEVEL, t_critical
from models_engine.comparison.responses import Floats

FOLDS = 5
TRUSTED_PARTICIPANTS = 200
"""The likelihood is tempered so that no sample counts for more people than this. Otherwise a huge
one would fix a parameter through a flaw in the response model."""
MIN_GAIN = 0.002
"""A gain in held-out log likelihood, per answer, that is too small to count, however reliable."""
CONTENDER_MARGIN = 8.0
"""Settings this far below the best log likelihood are not tried again in each fold."""


class Folds:
    """The answers on which the models are compared, with their givers dealt into folds at random.

    Those are the answers in the cells that `comparison` uses, which every model predicts.
    """

    def __init__(self, comparison: Comparison, rng: np.random.Generator) -> None:
        judgments = comparison.judgments
        self.cells = comparison.sample.judged
        likelihood = likelihood_of(judgments.question, np.zeros(len(self.cells)))
        compared = self.cells.reshape(-1, judgments.width).sum(axis=1) > 0
        item = judgments.cell // judgments.width
        kept = compared[item]
        self.shape = len(compared), len(likelihood.guesses)
        """Items, and categories of answer."""
        self.members = np.flatnonzero(np.bincount(judgments.person[kept]))
        """Who gave any of these answers, as indices into the judgments' ids."""
        self.people = len(self.members)
        self.person = self.members.searchsorted(judgments.person[kept])
        self._slot = (item * self.shape[1] + likelihood.categories(judgments))[kept]
        self.fold = rng.permutation(self.people) % FOLDS
        by_fold = self.counts(self.fold[self.person], min(FOLDS, self.people))
        self.observed = by_fold.sum(axis=0)
        weight = TRUSTED_PARTICIPANTS / (TRUSTED_PARTICIPANTS + self.people)
        self.total, self.training = weight * self.observed[None], weight * (self.observed - by_fold)
        self.min_gain = MIN_GAIN * len(self.person) / self.people

    def counts(self, group: Integers, groups: int) -> Floats:
        """(groups, items, categories), given each answer's group. Any beyond those is dropped."""
        size, inside = self.shape[0] * self.shape[1], (group >= 0) & (group < groups)
        counts = np.bincount((group * size + self._slot)[inside], minlength=groups * size)
        return counts.reshape(groups, *self.shape).astype(np.float64)

    def held_out(self, chances: Floats) -> Floats:
        """Each person's log likelihood, given each fold's chances (folds, items, categories)."""
        logs = np.log(chances).reshape(len(chances), -1)
        by_answer = logs[self.fold[self.person], self._slot]
        return np.bincount(self.person, by_answer, self.people).astype(np.float64)

    @cached_property
    def guessing(self) -> Floats:
        """Each person's held-out log likelihood if answers had the same shares in every item."""
        totals = self.training.sum(axis=1, keepdims=True) + 0.5  # Jeffreys' prior
        shares = totals / totals.sum(axis=2, keepdims=True)
        return self.held_out(np.broadcast_to(shares, self.training.shape))


@dataclass(frozen=True, eq=False)
class Estimate:
    """One model fitted to everyone, and tested on each person after fitting without them."""

    search: Search
    best: int
    """Among the search's candidates."""
    predictions: Floats
    held_out: Floats
    """Each participant's log likelihood."""

    @property
    def free_parameters(self) -> int:
        return len(self.search.space.parameters)

    @property
    def theta(self) -> Floats:
        """The response parameters."""
        return np.asarray(self.search.theta[self.best])

    @cached_property
    def reading(self) -> Floats:
        return np.asarray(self.search.likelihood.readings(self.predictions[None])[0])

    @cached_property
    def chances(self) -> Floats:
        """Of each answer: (items, categories)."""
        return self.search.likelihood.chances(self.reading, self.theta)


def start_search(
    surface: Surface, comparison: Comparison, folds: Folds, quick: bool = False
) -> Search:
    likelihood = likelihood_of(comparison.judgments.question, surface.at_defaults)
    return Search(surface, likelihood, folds.total, quick)


def estimate(search: Search, folds: Folds) -> Estimate:
    """Take a search's best setting, and choose one anew for each fold without its people."""
    best, scores, likelihood = search.best, search.scores, search.likelihood
    contenders = np.flatnonzero(scores >= scores[best] - CONTENDER_MARGIN)
    trained, thetas = search.maximise(contenders, folds.training)
    winners = (trained + search.space.log_prior(search.settings[contenders])).argmax(axis=1)
    readings = likelihood.readings(search.predictions(contenders[winners]))
    chances = [likelihood.chances(readings[f], thetas[f, k]) for f, k in enumerate(winners)]
    return Estimate(search, best, search.predictions([best])[0], folds.held_out(np.array(chances)))


def advantage(first: Estimate, second: Estimate) -> tuple[float, float]:
    """The mean held-out gain of `first` for each participant, and its 95% margin."""
    return _mean_and_margin(first.held_out - second.held_out, LEVEL)


def _mean_and_margin(gains: Floats, level: float) -> tuple[float, float]:
    error = float(gains.std(ddof=1) / len(gains) ** 0.5)
    return float(gains.mean()), t_critical(len(gains), level) * error


def beats(first: Estimate, second: Estimate, folds: Folds) -> bool:
    """Is `first` reliably, and more than trivially, better on held-out participants?"""
    gap = np.abs(first.predictions - second.predictions)[folds.cells].max()
    if first.free_parameters == second.free_parameters and gap < SEPARATING_GAP:
        return False  # So alike that a flaw in the response model could reverse their order.
    gain, margin = advantage(first, second)
    return gain > max(margin, folds.min_gain)


def beats_guessing(each: Estimate, folds: Folds) -> bool:
    """By a one-sided test: answers with a signal need not have this model's."""
    gain, margin = _mean_and_margin(each.held_out - folds.guessing, 2 * LEVEL)
    return gain > max(margin, folds.min_gain)


def choose(estimates: Mapping[str, Estimate], folds: Folds, defaults: Comparison) -> list[str]:
    """The models that do better than guessing, and that no other beats.

    The simplest come first, and among those the closest at their default parameters.
    """
    unbeaten = [
        model
        for model, each in estimates.items()
        if defaults.signal.found
        and beats_guessing(each, folds)
        and not any(beats(other, each, folds) for other in estimates.values())
    ]
    return sorted(unbeaten, key=lambda m: (estimates[m].free_parameters, -(defaults.r(m) or 0)))
