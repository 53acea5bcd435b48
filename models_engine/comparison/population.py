"""Confidence distributions for what unlimited participants would give on these stimuli.

Every statistic of agreement is built from two kinds of quantity: a weighted sum of the cell means,
and a squared distance between the means and a target. Noise leaves the first unbiased and inflates
the second. Each is drawn here separately, on shared random numbers, and only then are they
combined. Nothing is divided by an estimate of the signal, so the intervals widen as it weakens.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models_engine.comparison.cells import FLAT, CellMeans
from models_engine.comparison.matrices import Floats, Integers
from models_engine.comparison.resampling import DRAWS, LEVEL, Interval, Resampler, t_quantile

_QUANTILES = np.linspace(0, 1, DRAWS)


@dataclass(frozen=True, eq=False)
class PopulationValue:
    """A population value: the estimate without sampling noise, and DRAWS plausible values."""

    value: float
    draws: Floats

    def interval(self, observed: float, low: float, high: float) -> Interval:
        """The 95% interval nearest to equal tails that holds the sample's own value too."""
        draws = np.sort(self.draws)
        below = int(draws.searchsorted(observed)) / DRAWS
        tail = min(max(LEVEL / 2, below - (1 - LEVEL)), below)
        start, end = np.interp([tail, tail + 1 - LEVEL], _QUANTILES, draws).tolist()
        return float(max(min(start, observed), low)), float(min(max(end, observed), high))


class Population:
    """The population behind a sample that is large enough for `signal_test` to run."""

    def __init__(self, sample: CellMeans, resampler: Resampler) -> None:
        self.sample, self._resampler = sample, resampler
        self._errors = resampler.pool(sample.errors)
        self._t = _t_draws(sample.participants())
        # Units serve again, with random signs, for the variance that is added to each cell. That
        # keeps the draws at (DRAWS, units), however many cells there are.
        signs = resampler.generator("added").integers(0, 2, self._errors.shape, dtype=bool) * 2 - 1
        loadings = self._errors + signs * np.sqrt(sample.added_variance / resampler.units)
        self._shifts = [resampler.normals, loadings.astype(np.float32)]
        """The product of these is each draw's error in each cell."""
        if len(sample.means) < resampler.units:
            self._shifts = [self._shifts[0] @ self._shifts[1]]

    def weighted_sum(self, weights: Floats) -> PopulationValue:
        """`weights` @ the population's means. Its draws follow Student's t exactly."""
        value = float(weights @ self.sample.means)
        t = _t_draws(self.sample.participants(weights))[self._ranks(weights)]
        return PopulationValue(value, value - t * self.sample.standard_error(weights))

    def correlation(self, unit: Floats) -> PopulationValue:
        """Pearson's r with a pattern of mean 0 and length 1.

        The centred means have a part along the pattern and a part across it, and r is the cosine.
        """
        along = self.weighted_sum(unit)
        level = np.full(len(unit), len(unit) ** -0.5)
        across = self.squared_distance(np.zeros(len(unit)), ignoring=np.array([level, unit]))
        return PopulationValue(
            along.value / np.sqrt(along.value**2 + across.value + FLAT),
            along.draws / np.sqrt(along.draws**2 + across.draws + FLAT),
        )

    def squared_distance(self, target: Floats, ignoring: Floats | None = None) -> PopulationValue:
        """The squared distance d² from `target`, leaving out some orthonormal directions.

        Its unbiased estimate errs in two ways: estimate = d² + d × linear + quadratic. Each draw
        of the two errors is solved for d, which keeps the coverage when d is near 0.
        """
        misfit, errors = self.sample.means - target, self._errors
        added, dimensions = self.sample.added_variance, len(target)
        if ignoring is not None:
            misfit = misfit - misfit @ ignoring.T @ ignoring
            errors = errors - errors @ ignoring.T @ ignoring
            added, dimensions = added * (1 - (ignoring**2).sum(axis=0)), dimensions - len(ignoring)
        observed = max(float(misfit @ misfit), FLAT)
        noise = float((errors**2).sum() + added.sum())
        estimate = observed - noise
        # No noise of this total has less variance than when it is spread evenly over the cells.
        variance = max(
            _noise_variance(errors) + float(2 * added @ added), 2 * noise**2 / dimensions
        )
        quadratic = self._noise_draws(noise, variance)
        # The jackknife: each person's errors count against the misfit that the others give.
        influence = errors @ misfit - (errors**2).sum(axis=1)
        slope = 2 * np.sqrt((len(errors) * influence.var() + added @ misfit**2) / observed)
        linear = slope * self._t[self._ranks(misfit)]
        remainder = np.maximum(estimate - quadratic, 0)
        distance = (np.sqrt(linear**2 + 4 * remainder) - linear) / 2
        return PopulationValue(max(estimate, 0), np.where(remainder > 0, distance**2, 0))

    def _ranks(self, weights: Floats) -> Integers:
        """Where each draw's error in a weighted sum lies among all the draws'."""
        errors = weights.astype(np.float32)
        for matrix in reversed(self._shifts):
            errors = matrix @ errors
        ranks = np.empty(DRAWS, np.int64)
        ranks[errors.argsort()] = np.arange(DRAWS)
        return ranks

    def _noise_draws(self, noise: float, variance: float) -> Floats:
        """The squared length of the noise, less its mean: a scaled χ² (Satterthwaite)."""
        scale = max(variance, FLAT**2) / max(2 * noise, FLAT)
        degrees = max(noise / scale, 1)
        return scale * (self._resampler.generator("noise").chisquare(degrees, DRAWS) - degrees)


@lru_cache(maxsize=32)
def _t_draws(participants: int) -> Floats:
    """Student's t at DRAWS evenly spaced quantiles, ascending."""
    return t_quantile(participants, (np.arange(DRAWS) + 0.5) / DRAWS)


def _noise_variance(errors: Floats) -> float:
    """The quadratic error's variance: unbiased, from the U-centred products of people's errors."""
    units, own = len(errors), np.einsum("uc,uc->u", errors, errors)
    # The two products have the same sum of squares, so the smaller one serves.
    products = errors @ errors.T if units < errors.shape[1] else errors.T @ errors
    squares = (products**2).sum() - units / (units - 2) * (own @ own)
    squares += own.sum() ** 2 / ((units - 1) * (units - 2))
    return float(2 * squares * (units - 1) / (units - 3))
