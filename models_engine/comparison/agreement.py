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
from models_engine.comparison.matrices import Floats, Mask
from models_engine.comparison.population import Population, PopulationValue
from models_engine.comparison.reliability import split_half_reliability
from models_engine.comparison.resampling import LEVEL, Interval, Resampler
from models_engine.comparison.screening import SignalTest, signal_test

SEPARATING_GAP = 0.25
"""A cell separates two models when their predictions differ by this much."""
MIN_COMMON_SHARE = 0.25
"""No model may narrow a comparison to less than this share of the cells that another predicts."""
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
    cells: int = 0
    """How many cells these rest on."""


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
    """Models against one sample. Its tests are t tests; only the intervals depend on the seed.

    `predictions` may have NaN. The models are then compared on the cells that all of them predict,
    and those that share too few with the rest are `left_out`. `cells` and `people` narrow the
    sample, and `level` is that of its test of signal.
    """

    def __init__(
        self,
        judgments: Judgments,
        predictions: Mapping[str, Floats],
        seed: int = 0,
        cells: Mask | None = None,
        people: Mask | None = None,
        level: float = LEVEL,
    ) -> None:
        self.judgments, self.seed = judgments, seed
        self.sample = CellMeans(judgments, cells, people)
        common, self.left_out = common_cells(self.sample.judged, predictions)
        if (common != self.sample.judged).any():
            self.sample = CellMeans(judgments, common, people)
        self.signal: SignalTest = signal_test(judgments, self.sample, level)
        self.predictions = {
            model: self.sample.select(p)
            for model, p in predictions.items()
            if model not in self.left_out
        }
        self._patterns = {
            model: pattern
            for model, p in self.predictions.items()
            if (pattern := _pattern(p)) is not None
        }
        self._people = _pattern(self.sample.means)

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(self.sample.size, self.seed)

    def sharing_draws(self, other: "Comparison") -> "Comparison":
        """Save time by using the other's random draws, where they would be the same anyway."""
        if (self.sample.size, self.seed) == (other.sample.size, other.seed):
            self.resampler = other.resampler
        return self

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
        return {model: self._with_rmse_interval(model) for model in self.predictions}

    @cached_property
    def differences(self) -> list[Difference]:
        pairs = combinations(self.predictions, 2) if self.sample.means.size else ()
        return [self._difference(*pair) for pair in pairs]

    @cached_property
    def reliability(self) -> float | None:
        if self.signal.p_value is not None and not self.signal.found:
            return None  # Chance agreement among guessers would pass for a ceiling.
        return split_half_reliability(self.sample, self.resampler)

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

    def _with_rmse_interval(self, model: str) -> ModelAgreement:
        agreement = self.agreement(model)
        if self._population is None:
            return agreement
        error = self._rmse_estimates[model]
        interval = error.interval(self.rmse(model), 0, 1)
        return replace(agreement, rmse_interval=interval, rmse_corrected=float(error.value))

    def agreement(self, model: str) -> ModelAgreement:
        """As in `models`, but with an interval for r alone, which takes half the time."""
        if not self.sample.means.size:
            return ModelAgreement()
        r = self.r(model)
        agreement = ModelAgreement(r=r, rmse=self.rmse(model), cells=len(self.sample.means))
        if r is None or self._population is None:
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


def common_cells(judged: Mask, predictions: Mapping[str, Floats]) -> tuple[Mask, list[str]]:
    """The judged cells that the models all predict, and the models left out to keep enough.

    Models join in order of how many of the cells they predict.
    """
    predicted = {model: judged & ~np.isnan(np.ravel(p)) for model, p in predictions.items()}
    widest = max((cells.sum() for cells in predicted.values()), default=0)
    needed = max(min(MIN_CELLS, judged.sum()), MIN_COMMON_SHARE * widest)
    common, left_out = judged, []
    for model in sorted(predicted, key=lambda model: -predicted[model].sum()):
        shared = common & predicted[model]
        if shared.sum() >= needed:
            common = shared
        else:
            left_out.append(model)
    return common, left_out


def _pattern(values: Floats) -> Floats | None:
    """The values with mean 0 and length 1, so that r is a dot product. None if they do not vary."""
    if len(values) < MIN_CELLS or values.var() <= FLAT:
        return None
    centred = values - values.mean()
    return np.asarray(centred / np.linalg.norm(centred))
