"""A model's free parameters."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Parameter:
    """A free parameter. Its prior is uniform between the bounds, on the given scale."""

    default: float
    low: float
    high: float
    meaning: str
    symbol: str = ""
    prior: Literal["uniform", "log-uniform"] = "uniform"
    values: tuple[float, ...] = ()
    """The only values that a fit tries besides the default, as for a whole number."""

    def __post_init__(self) -> None:
        if not (-math.inf < self.low < self.high < math.inf):
            raise ValueError("A parameter needs finite bounds, the lower one first.")
        if not all(map(self.allows, (self.default, *self.values))):
            raise ValueError("A parameter's default and values must lie within its bounds.")
        if self.prior not in ("uniform", "log-uniform"):
            raise ValueError('A parameter\'s prior is "uniform" or "log-uniform".')
        if self.prior == "log-uniform" and self.low <= 0:
            raise ValueError("A log-uniform prior needs bounds above 0.")

    def allows(self, value: object) -> bool:
        return isinstance(value, Real) and self.low <= float(value) <= self.high

    def position(self, values: Floats) -> Floats:
        """Where values lie on the prior's scale, from 0 at the lower bound to 1 at the upper."""
        if self.prior == "log-uniform":
            return np.log(values / self.low) / math.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)

    def levels(self, count: int) -> Floats:
        """The values that a fit tries, ascending: `count` evenly spaced ones and the default."""
        if self.values:
            return np.union1d(self.values, [self.default]).astype(np.float64)
        spacing = np.geomspace if self.prior == "log-uniform" else np.linspace
        even = spacing(self.low, self.high, count)
        # Each is rounded to the first digit that tells it from its neighbours, for easy reading.
        digits = np.ceil(-np.log10(np.gradient(even) / 2)).astype(int).tolist()
        inner = [round(value, n) for value, n in zip(even.tolist(), digits, strict=True)][1:-1]
        return np.union1d(inner, [self.low, self.default, self.high])
