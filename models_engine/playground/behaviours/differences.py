"""Differences between two groups on several measures, with intervals that hold for all at once.

An interval is the difference of means ± a critical value × Welch's standard error. The critical
value is the larger of two. That of Westfall and Young's max-t permutation test is exact when the
groups are alike, however skewed or full of zeros the measures are. That of Student's t with
Bonferroni's correction holds when the groups differ in spread, or on some of the measures. It takes
the smaller group's degrees of freedom (Hsu's rule): Welch's own are too many this far in the tail.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models_engine.playground.motion.arrays import Floats

PERMUTATIONS = 4999
LEAST_VARIANCE = 0.01
"""A group's variance is taken as at least this share of the variance over both groups. Otherwise
a few equal values, such as counts, would give an interval of no width."""


@dataclass(frozen=True)
class GroupDifference:
    """A group's mean less the reference group's, and the same as Hedges' g.

    g is standardised by the root mean of the two variances, so the groups may differ in spread.
    Each interval excludes 0 exactly when the difference is `reliable`.
    """

    difference: float
    low: float
    high: float
    g: float
    g_low: float
    g_high: float
    reliable: bool


def can_tell_apart(first: int, second: int, alpha: float) -> bool:
    """Whether groups of these sizes can be split in enough ways for a test at level `alpha`."""
    # With equal sizes, each split has a mirror image that is just as extreme.
    splits = math.comb(first + second, first) / (2 if first == second else 1)
    return min(first, second) >= 3 and splits * alpha >= 1


def differences(reference: Floats, other: Floats, alpha: float) -> list[GroupDifference | None]:
    """One for each column of two (recordings, measures) arrays; None where nothing varies.

    The chance that any of the intervals misses its true value is at most about `alpha`.
    """
    # Imported here because it takes longer than measuring a recording does.
    from scipy.special import stdtrit

    values = np.concatenate([reference, other])
    varies = np.flatnonzero(np.ptp(values, axis=0) > 1e-9 * np.abs(values).max(axis=0))
    found: list[GroupDifference | None] = [None] * values.shape[1]
    if not varies.size:
        return found
    spread = values[:, varies].std(axis=0)
    scores = (values[:, varies] - values[:, varies].mean(axis=0)) / spread
    sizes = np.array([len(reference), len(other)])[:, None, None]

    # The first split is the real one.
    gaps, variances = _moments(scores, _splits(len(reference), len(other)))
    errors = np.sqrt((variances / sizes).sum(axis=0))
    extremes = np.sort(np.abs(gaps / errors).max(axis=1))
    by_permutation = extremes[-1 - math.floor(alpha * len(extremes))] * (1 + 1e-9)
    distinct = np.unique(scores, axis=1).shape[1]  # a pursuit may be all chase, for one
    by_t = stdtrit(sizes.min() - 1, 1 - alpha / 2 / distinct)
    critical = max(by_permutation, by_t)

    for at, column in enumerate(varies.tolist()):
        gap, error, both = gaps[0, at], errors[0, at], variances[:, 0, at]
        freedom = error**4 / ((both / sizes.ravel()) ** 2 / (sizes.ravel() - 1)).sum()
        in_units = (gap + critical * error * np.array([0, -1, 1])) * spread[at]
        in_g = _noncentralities(gap / error, freedom, critical) * error / np.sqrt(both.mean())
        in_g *= 1 - 3 / (4 * freedom - 1)  # Hedges' correction for small samples
        (difference, low, high), (g, g_low, g_high) = in_units.tolist(), in_g.tolist()
        reliable = bool(abs(gap) > critical * error)
        found[column] = GroupDifference(difference, low, high, g, g_low, g_high, reliable)
    return found


def _splits(first: int, second: int) -> Floats:
    """Rows with 1 for the recordings put in the second group: every split, or a seeded sample."""
    count = first + second
    if math.comb(count, first) <= PERMUTATIONS:
        splits = np.ones((math.comb(count, first), count))
        np.put_along_axis(splits, np.array(list(combinations(range(count), first))), 0, axis=1)
        return splits
    real = np.repeat([0.0, 1.0], [first, second])
    shuffled = np.random.default_rng(0).permuted(np.tile(real, (PERMUTATIONS, 1)), axis=1)
    return np.vstack([real, shuffled])


def _moments(scores: Floats, splits: Floats) -> tuple[Floats, Floats]:
    """Differences of means (splits, measures), and each group's variances (2, splits, measures)."""
    members = np.stack([1 - splits, splits])
    sizes = members.sum(axis=2, keepdims=True)
    means = members @ scores / sizes
    variances = (members @ scores**2 - sizes * means**2) / (sizes - 1)
    return means[1] - means[0], np.maximum(variances, LEAST_VARIANCE)


def _noncentralities(t: float, freedom: float, critical: float) -> Floats:
    """t, and the ends of its interval at the level that `critical` has in Student's t.

    This is the normal approximation to the noncentral t distribution (Abramowitz and Stegun
    26.7.10), set so that an end is 0 when t is at the critical value.
    """
    z = critical / np.sqrt(1 + critical**2 / (2 * freedom))
    reach = z * np.sqrt(1 + t**2 / (2 * freedom))
    return np.array([t, t - reach, t + reach])
