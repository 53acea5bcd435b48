"""Sets of time, as arrays of shape (n, 2) that hold each interval's start and end in seconds."""

from collections.abc import Iterable, Sequence

import numpy as np

from models_engine.playground.motion.arrays import Bools, Floats


def as_intervals(pairs: Iterable[Sequence[float]]) -> Floats:
    """The pairs as an array, in order of their starts."""
    return np.array(sorted(map(tuple, pairs)), dtype=np.float64).reshape(-1, 2)


def union(*sets: Floats) -> Floats:
    """The same time, as ordered intervals of which no two overlap or touch."""
    intervals = np.concatenate([np.empty((0, 2)), *sets])
    if len(intervals) < 2:
        return intervals
    starts, ends = intervals[np.argsort(intervals[:, 0], kind="stable")].T
    reached = np.maximum.accumulate(ends)
    begins = np.append(True, starts[1:] > reached[:-1])
    return np.column_stack([starts[begins], reached[np.append(begins[1:], True)]])


def within(intervals: Floats, end: float) -> Floats:
    """The parts between 0 and `end`."""
    return intervals[(intervals[:, 0] < end) & (intervals[:, 1] >= 0)].clip(0, end)


def seconds_in(intervals: Floats) -> float:
    return float((intervals[:, 1] - intervals[:, 0]).sum())


def seconds_in_both(first: Floats, second: Floats) -> float:
    """How long two sets overlap. Neither may overlap itself."""
    return max(seconds_in(first) + seconds_in(second) - seconds_in(union(first, second)), 0.0)


def meets(intervals: Floats, others: Floats, tolerance: float) -> Bools:
    """Which intervals come within `tolerance` of any of `others`, which must be a `union`."""
    following = np.searchsorted(others[:, 1], intervals[:, 0] - tolerance)
    met: Bools = np.append(others[:, 0], np.inf)[following] <= intervals[:, 1] + tolerance
    return met
