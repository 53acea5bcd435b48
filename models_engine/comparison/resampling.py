"""The random draws over participants, and the distributions, that intervals and tests share.

Both kinds of draw are wild bootstraps: they reweight each participant's whole contribution, so
that a draw never empties a cell, however many answers are missing.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_engine.comparison.matrices import Floats, Matrix, fold

Interval = tuple[float, float]

DRAWS = 2000
SPLITS = 200
MAX_UNITS = 400
LEVEL = 0.05
"""The significance level of tests, and the share of intervals that miss."""


class Resampler:
    """Seeded draws over participants. Beyond MAX_UNITS, people are pooled at random into units."""

    def __init__(self, participants: int, seed: int) -> None:
        self.seed = seed
        self.units = min(participants, MAX_UNITS)
        self.order = self.generator("order").permutation(participants)

    def generator(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose, so that no result depends on what else was computed."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    @cached_property
    def signs(self) -> Floats:
        """+1 or -1 for each draw and unit."""
        heads = self.generator("signs").integers(0, 2, (DRAWS, self.units), dtype=bool)
        return (heads.view(np.int8) * 2 - 1).astype(np.float64)

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        """A standard normal value for each draw and unit. They only put draws in order."""
        return self.generator("population").standard_normal((DRAWS, self.units), np.float32)

    @cached_property
    def halves(self) -> Floats:
        """For each of SPLITS splits, 1 for the units in one half and 0 for the others."""
        alternating = np.tile(np.arange(self.units) % 2.0, (SPLITS, 1))
        return self.generator("halves").permuted(alternating, axis=1)

    def pool(self, by_person: Matrix) -> Floats:
        """Sum (participants, cells) into (units, cells)."""
        return fold(by_person, self.order, self.units)


def effective_size(weights: Floats) -> int:
    """Kish's effective sample size: how many equally weighted people would be as informative."""
    return round(float(weights.sum() ** 2 / (weights @ weights))) if weights.any() else 0


# SciPy is imported on first use: it would add 0.2 s to every command and 27 MB to every process.


def t_quantile(participants: float, probability: ArrayLike) -> Floats:
    """Quantiles of Student's t for a mean over this many people."""
    from scipy.special import stdtrit

    return np.asarray(stdtrit(max(participants - 1, 1), np.asarray(probability, dtype=np.float64)))


def t_critical(participants: float, level: float = LEVEL) -> float:
    """The two-sided critical value of Student's t for a mean over this many people."""
    return float(t_quantile(participants, 1 - level / 2))


def t_p_value(t: float, degrees_of_freedom: float) -> float:
    """Two-sided."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(t)))


def chi_square_p_value(statistic: float, degrees_of_freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(degrees_of_freedom, statistic))


def p_value(observed: Floats | float, null: Floats) -> Floats:
    """The share of draws (the first axis of `null`) at least as large as what was observed."""
    return np.asarray((1 + (null >= observed - 1e-12).sum(axis=0)) / (1 + len(null)))


def holm(p_values: Floats) -> Floats:
    """Holm's correction for testing several things at once."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
