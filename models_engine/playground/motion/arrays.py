"""Array types of the narrative engine, and the few operations on time series that stages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

NOBODY = -1
"""Stands where an object's index would, when no object applies."""


def length(vectors: Floats) -> Floats:
    """Euclidean length along the last axis, which holds x and y."""
    lengths: Floats = np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)
    return lengths


def pair_distances(places: Floats) -> Floats:
    """Shape (T, N, N), from places (T, N, 2). Infinite to the object itself and to absent ones."""
    apart = np.nan_to_num(length(places[:, None] - places[:, :, None]), nan=np.inf)
    everyone = np.arange(places.shape[1])
    apart[:, everyone, everyone] = np.inf
    return apart


def two_least(values: Floats) -> tuple[Floats, Floats]:
    """The least and the second least along the last axis. For a short one, this beats sorting."""
    least, second = values[..., 0], np.full_like(values[..., 0], np.inf)
    for each in np.moveaxis(values, -1, 0)[1:]:
        least, second = np.minimum(least, each), np.minimum(second, np.maximum(least, each))
    return least, second


def pace_of(speeds: Floats) -> float:
    """The mean speed over distance rather than time, so that rests do not lower it."""
    return float(speeds @ speeds / (speeds.sum() + 1e-12))


def runs(values: Ints | Bools) -> list[tuple[int, int, int]]:
    """(value, first index, index past the last) of each stretch of equal values."""
    if values.size == 0:
        return []
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), values.size]
    return list(zip(values[edges[:-1]].astype(int).tolist(), edges[:-1], edges[1:], strict=True))


def spans(marked: Bools) -> list[tuple[int, int]]:
    """(first index, index past the last) of each stretch of true values."""
    return [(start, stop) for value, start, stop in runs(marked) if value]


def quantile(values: Floats, share: float, default: float = 0.0) -> float:
    """The value below which `share` of the finite values lie, or `default` if there is none."""
    finite = values[np.isfinite(values)]
    if finite.size == 0:
        return default
    place = round(share * (finite.size - 1))
    return float(np.partition(finite, place)[place])


def spaced(count: int, most: int) -> Ints:
    """At most `most` evenly spaced indices below `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def ramp(values: Floats | Ints, zero_at: float, one_at: float) -> Floats:
    """0 at one value and 1 at another, linear between them and constant beyond."""
    return np.clip((values - zero_at) / (one_at - zero_at), 0, 1)


def window_mean(values: Floats, reach: int) -> Floats:
    """The mean of the rows within `reach` of each row."""
    totals = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    rows = np.arange(len(values))
    low, high = np.maximum(rows - reach, 0), np.minimum(rows + reach + 1, len(values))
    means: Floats = ((totals[high] - totals[low]).T / (high - low).astype(values.dtype)).T
    return means


def window_min(values: Floats, reach: int) -> Floats:
    """The least value within `reach` rows of each row, ignoring NaN."""
    least = values.copy()
    for shift in range(1, min(reach, len(values) - 1) + 1):
        np.fmin(least[shift:], values[:-shift], out=least[shift:])
        np.fmin(least[:-shift], values[shift:], out=least[:-shift])
    return least
