"""How closely each model follows people's cell means: r, RMSE, their differences and the ceiling.

`r` and `rmse` are the sample's. The intervals are for the population: see `population`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from models_engine.comparison.cells import FLAT, MIN_CELLS, CellMeans
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.population import Population, PopulationValue
from models_engine.comparison.resampling import Interval, Resampler
from models_engine.comparison.responses import Floats
from models_engine.comparison.screening import SignalTest, signal_test

SPLITS = 200
SEPARATING_GAP = 0.25
"""A cell separates two models when their predictions differ by this much."""
SAME_PREDICTIONS = 0.01
"""Neither of two models is closer to people when their predictions differ by no more than this."""


@dataclass(frozen=True)
class ModelAgreement:
    """One model against people. The `_corrected` values have the sampling noise taken out."""

    r: float | None = None
    r_interval: Interval | None = None
    r_corrected: float | None = None
    rmse: float | None = None
    rmse_interval: Interval | None = None
    rmse_corrected: float | None = None


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, on the same participants."""

    first: str
    second: str
    r: float | None
    r_interval: Interval | None
    rmse: float | None
    rmse_interval: Interval | None
    separating_cells: int
    largest_gap: float
    closer: str | None
    """The model that is reliably closer to people, if either is."""


class Comparison:
    """Models against one sample. Its tests are t tests; only the intervals depend on the seed."""

    def __init__(
        self, judgments: Judgments, predictions: Mapping[str, Floats], seed: int = 0
    ) -> None:
        self.judgments, self.seed = judgments, seed
        self.sample = CellMeans(judgments)
        self.signal: SignalTest = signal_test(judgments, self.sample)
        self.predictions = {model: self.sample.select(p) for model, p in predictions.items()}
        self._patterns = {
            model: pattern
            for model, p in self.predictions.items()
            if (pattern := _pattern(p)) is not None
        }
        self._people = _pattern(self.sample.means)

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(self.judgments.participants, self.seed)

    @cached_property
    def _population(self) -> Population | None:
        return None if self.signal.p_value is None else Population(self.sample, self.resampler)

    def r(self, model: str) -> float | None:
        if self._people is None or model not in self._patterns:
            return None
        return float(np.clip(self._people @ self._patterns[model], -1, 1))

    def rmse(self, model: str) -> float:
        return float(np.sqrt(np.mean((self.sample.means - self.predictions[model]) ** 2)))

    def correlates(self, model: str) -> bool:
        """Is the model's r reliably above zero?"""
        pattern = self._patterns.get(model)
        return self.signal.found and pattern is not None and self.sample.reliable_sign(pattern) > 0

    def gaps(self, first: str, second: str) -> Floats:
        return np.abs(self.predictions[first] - self.predictions[second])

    def closer(self, first: str, second: str) -> str | None:
        """The model that is reliably closer. r decides where it can, as lapses barely change it."""
        if not self.signal.found or self.gaps(first, second).max() <= SAME_PREDICTIONS:
            return None
        if first in self._patterns and second in self._patterns:
            sign = self.sample.reliable_sign(self._patterns[first] - self._patterns[second])
        else:
            sign = -self.sample.reliable_sign(*self._squared_error_difference(first, second))
        return {1: first, -1: second}.get(sign)

    def beats(self, model: str, other: str) -> bool:
        """A reliable win. Models that no cell separates could swap places at other parameters."""
        return bool(
            self.correlates(model)
            and self.gaps(model, other).max() >= SEPARATING_GAP
            and self.closer(model, other) == model
        )

    @cached_property
    def models(self) -> dict[str, ModelAgreement]:
        """Over the cells that have answers."""
        if not self.sample.means.size:
            return dict.fromkeys(self.predictions, ModelAgreement())
        return {model: self._agreement(model) for model in self.predictions}

    @cached_property
    def differences(self) -> list[Difference]:
        pairs = combinations(self.predictions, 2) if self.sample.means.size else ()
        return [self._difference(*pair) for pair in pairs]

    @cached_property
    def reliability(self) -> float | None:
        if self.signal.p_value is not None and not self.signal.found:
            return None  # Chance agreement among guessers would pass for a ceiling.
        return _split_half_reliability(self.judgments, self.resampler)

    @property
    def noise_ceiling(self) -> float | None:
        return None if self.reliability is None else float(np.sqrt(self.reliability))

    @cached_property
    def _rmse_estimates(self) -> dict[str, PopulationValue]:
        assert self._population
        squares = {m: self._population.squared_distance(p) for m, p in self.predictions.items()}
        cells = len(self.sample.means)
        return {
            model: PopulationValue((each.value / cells) ** 0.5, np.sqrt(each.draws / cells))
            for model, each in squares.items()
        }

    def _agreement(self, model: str) -> ModelAgreement:
        r, rmse = self.r(model), self.rmse(model)
        if self._population is None:
            return ModelAgreement(r=r, rmse=rmse)
        error = self._rmse_estimates[model]
        agreement = ModelAgreement(r, None, None, rmse, error.interval(rmse, 0, 1), error.value)
        if r is None:
            return agreement
        if not self.signal.found:  # Every r fits means that may all be equal.
            return replace(agreement, r_interval=(-1.0, 1.0))
        correlation = self._population.correlation(self._patterns[model])
        corrected = float(correlation.value)
        return replace(agreement, r_interval=correlation.interval(r, -1, 1), r_corrected=corrected)

    def _difference(self, first: str, second: str) -> Difference:
        gaps, one, other = self.gaps(first, second), self.r(first), self.r(second)
        r = None if one is None or other is None else one - other
        rmse = self.rmse(first) - self.rmse(second)
        return Difference(
            first,
            second,
            r=r,
            r_interval=None if r is None else self._r_difference_interval(first, second, r),
            rmse=rmse,
            rmse_interval=self._rmse_difference_interval(first, second, rmse),
            separating_cells=int((gaps >= SEPARATING_GAP).sum()),
            largest_gap=float(gaps.max()),
            closer=self.closer(first, second),
        )

    def _r_difference_interval(self, first: str, second: str, r: float) -> Interval | None:
        """A difference of two r's is the r with the difference of the patterns, to scale."""
        if self._population is None:
            return None
        contrast = self._patterns[first] - self._patterns[second]
        length = float(np.linalg.norm(contrast))
        if length**2 <= FLAT:
            return r, r
        if not self.signal.found:
            return min(-length, r), max(length, r)
        draws = length * self._population.correlation(contrast / length).draws
        return PopulationValue(r, draws).interval(r, -2, 2)

    def _rmse_difference_interval(self, first: str, second: str, rmse: float) -> Interval | None:
        """a - b = (a² - b²) / (a + b), and the noise cancels in the numerator."""
        if self._population is None:
            return None
        weights, offset = self._squared_error_difference(first, second)
        apart = np.sqrt(np.mean(self.gaps(first, second) ** 2))  # the triangle inequality's bound
        total = self._rmse_estimates[first].draws + self._rmse_estimates[second].draws
        squares = self._population.weighted_sum(weights).draws - offset
        draws = np.clip(squares / np.maximum(total, max(apart, FLAT)), -apart, apart)
        return PopulationValue(rmse, draws).interval(rmse, -1, 1)

    def _squared_error_difference(self, first: str, second: str) -> tuple[Floats, float]:
        """The first's mean squared error less the second's is weights @ means - offset."""
        one, other = self.predictions[first], self.predictions[second]
        return 2 * (other - one) / len(one), float(np.mean(other**2 - one**2))


def _pattern(values: Floats) -> Floats | None:
    """The values with mean 0 and length 1, so that r is a dot product. None if they do not vary."""
    if len(values) < MIN_CELLS or values.var() <= FLAT:
        return None
    centred = values - values.mean()
    return np.asarray(centred / np.linalg.norm(centred))


def _split_half_reliability(judgments: Judgments, resampler: Resampler) -> float | None:
    """The mean r between the cell means of random halves, stepped up by Spearman and Brown."""
    totals, people = resampler.pool(judgments.scores), resampler.pool(judgments.seen)
    rng = resampler.generator("halves")
    halves = rng.permuted(np.tile(np.arange(resampler.units) % 2.0, (SPLITS, 1)), axis=1)
    sizes = np.stack([halves @ people, (1 - halves) @ people])
    both = (sizes > 0).all(axis=0)
    cells = np.maximum(both.sum(axis=1), 1)
    means = both * np.stack([halves @ totals, (1 - halves) @ totals]) / np.maximum(sizes, 1)
    centred = both * (means - (means.sum(axis=2) / cells)[..., None])
    squares = (centred**2).sum(axis=2)
    valid = (cells >= MIN_CELLS) & (squares > FLAT).all(axis=0)
    if not valid.any():
        return None
    products = (centred[0] * centred[1]).sum(axis=1)
    r = float(np.clip(np.mean(products[valid] / np.sqrt(squares.prod(axis=0)[valid])), 0, 1))
    return 2 * r / (1 + r)
