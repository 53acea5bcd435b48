"""Guessing a model's log odds between the settings at which it was solved.

This is Gaussian-process interpolation, with one covariance for all cells.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models_engine.observers.parameters import Floats

Covariance = Callable[[Floats, Floats], Floats]
"""Between two lists of settings, (m, parameters) and (n, parameters): (m, n)."""

SATURATION = 12.0
"""Beyond these log odds no answer changes, so how far beyond must not bend the interpolation."""
JITTER = 1e-9
LENGTHS = (0.15, 10.0)
"""The bounds on the distance over which predictions stay alike, in ranges of a parameter."""


@dataclass(frozen=True, eq=False)
class Emulator:
    """Call it with settings (K, parameters) for their log odds (K, cells)."""

    covariance: Covariance
    settings: Floats
    log_odds: Floats
    squashed: bool = True
    """Whether to interpolate `squash` of the log odds, as suits a model of unknown form."""

    def including(self, setting: Floats, log_odds: Floats) -> "Emulator":
        settings, odds = np.vstack([self.settings, setting]), np.vstack([self.log_odds, log_odds])
        return replace(self, settings=settings, log_odds=odds)

    def __call__(self, settings: Floats) -> Floats:
        values = self.covariance(settings, self.settings) @ self._weights
        return 2 * np.sinh(values.clip(-SATURATION, SATURATION)) if self.squashed else values

    @cached_property
    def _weights(self) -> Floats:
        values = squash(self.log_odds) if self.squashed else self.log_odds
        inverse = np.linalg.inv(_steadied(self.covariance(self.settings, self.settings)))
        return np.asarray(inverse @ values)


def squash(log_odds: Floats) -> Floats:
    """About linear for moderate odds, and logarithmic for extreme ones."""
    return np.asarray(np.arcsinh(log_odds.clip(-SATURATION, SATURATION) / 2))


def matern(first: Floats, second: Floats) -> Floats:
    """The Matérn 3/2 covariance of points whose coordinates are in units of its length scale."""
    distance = np.sqrt(3 * ((first[:, None] - second) ** 2).sum(axis=2))
    return np.asarray((1 + distance) * np.exp(-distance))


def likeliest_lengths(points: Floats, log_odds: Floats) -> Floats:
    """A length scale for each coordinate, by marginal likelihood: long if it matters little."""
    from scipy.optimize import minimize

    values = squash(log_odds[:, np.isfinite(log_odds).all(axis=0)])
    values -= values.mean(axis=0)
    scatter = values @ values.T + JITTER * np.eye(len(points))

    def misfit(log_lengths: Floats) -> float:
        scaled = points / np.exp(log_lengths)
        covariance = _steadied(1 + matern(scaled, scaled))
        spread = np.trace(np.linalg.solve(covariance, scatter))
        return float(len(points) * np.log(spread) + np.linalg.slogdet(covariance)[1])

    start = np.zeros(points.shape[1])
    bounds = [np.log(LENGTHS).tolist()] * len(start)
    return np.exp(minimize(misfit, start, bounds=bounds, tol=1e-3, options={"eps": 1e-4}).x)


def _steadied(covariance: Floats) -> Floats:
    return covariance * (1 + JITTER * np.eye(len(covariance)))
