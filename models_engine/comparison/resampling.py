"""The participant bootstrap that every interval and test shares.

It is a wild bootstrap: a draw multiplies each participant's whole contribution by +1 or -1. With
complete data that is like keeping a random half of the people; with gaps it empties no cell.
"""

import numpy as np

from models_engine.comparison.responses import Floats

Interval = tuple[float, float]

DRAWS = 2000
MAX_UNITS = 400
LEVEL = 0.05
"""Intervals miss, and tests cry wolf, this often."""


class Resampler:
    """Seeded draws over participants. Beyond MAX_UNITS, people are pooled at random into units."""

    def __init__(self, participants: int, rng: np.random.Generator) -> None:
        self.units = min(participants, MAX_UNITS)
        self.order = rng.permutation(participants)
        self.signs = rng.integers(0, 2, (DRAWS, self.units)) * 2.0 - 1
        # Residuals sum to zero, so a draw whose signs mostly agree would come out too small.
        squares = self.units - self.signs.sum(axis=1) ** 2 / max(self.units, 1)
        self._scale = np.sqrt(max(self.units - 1, 1) / np.maximum(squares, 1))

    def pool(self, by_person: Floats) -> Floats:
        """Sum (participants, ...) into (units, ...)."""
        pooled = np.zeros((self.units, *by_person.shape[1:]))
        for start in range(0, len(self.order), MAX_UNITS):
            people = self.order[start : start + MAX_UNITS]
            pooled[: len(people)] += by_person[people]
        return pooled

    def draw(self, by_person: Floats) -> Floats:
        """Sums of residuals (participants, ...) under random signs: (DRAWS, ...)."""
        return np.asarray(self._scale * (self.signs @ self.pool(by_person)).T).T


def t_critical(participants: int) -> float:
    """Student's two-sided 5% point for a mean over this many people (Fisher's expansion)."""
    df = max(participants - 1, 1)
    return 1.95996 + 2.3723 / df + 2.8225 / df**2 + 2.5558 / df**3 + 1.5895 / df**4


def p_value(observed: Floats | float, null: Floats) -> Floats:
    """The share of draws (the first axis of `null`) at least as large as what was observed."""
    return np.asarray((1 + (null >= observed - 1e-12).sum(axis=0)) / (1 + len(null)))


def holm(p_values: Floats) -> Floats:
    """Holm's correction for testing several things at once."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
