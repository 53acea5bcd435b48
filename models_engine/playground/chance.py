"""Surrogate data: what a recording would look like if its objects ignored each other."""

import numpy as np

from models_engine.playground.arrays import Ints


def time_shifts(frames: int, count: int) -> Ints:
    """Up to `count` circular shifts, evenly spread over a series of `frames` samples.

    Rolling one object's track by each of them (`np.roll`) keeps where and how it moved, but not
    its timing relative to the others. Shifts under a tenth of the length would keep some of that.
    """
    shifts = np.unique(np.linspace(0.1 * frames, 0.9 * frames, count).round().astype(np.intp))
    return shifts[(shifts > 0) & (shifts < frames)]
