"""Reduce what a tracker saw of one object to one position a sample."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LARGEST = 1e30  # Some trackers write the largest float for "lost".
# Others write one of these for both x and y.
_FILLERS = (0, -1, -9, -99, -999, -9999, -99999, 999, 9999, 99999)
_LEAP = 5  # times an object's longest usual steps
_SAMPLES_FOR_EXTENT = 5000
_EARTH_RADIUS = 6_371_000.0


def blank_non_numbers(xy: Floats) -> None:
    """Set to NaN both coordinates of each point in `xy` (..., 2) that lacks one."""
    if not -_LARGEST < xy.min() <= xy.max() < _LARGEST:
        usable = (xy > -_LARGEST) & (xy < _LARGEST)
        blank(xy, ~(usable[..., 0] & usable[..., 1]))


def blank(xy: Floats, missing: NDArray[np.bool_]) -> None:
    for axis in range(2):
        np.copyto(xy[..., axis], np.nan, where=missing)


def blank_doubtful(xy: Floats, scores: Floats, cutoff: float, zero_is_manual: bool) -> int:
    """Set to NaN the points (T, 2) that the tracker did not trust. Count those under `cutoff`."""
    low = (scores < cutoff) & ~np.isnan(xy[:, 0]) if cutoff else np.zeros(len(xy), bool)
    if zero_is_manual:
        low &= scores > 0
    filler = (xy[:, 0] == xy[:, 1]) & (xy[:, 0] <= 0) & ~(scores > 0)
    blank(xy, low | filler)
    return int(low.sum())


def blank_impossible_fillers(xy: Floats) -> set[int]:
    """Set to NaN the fillers, such as -1,-1, of a file (..., 2) in which nothing else is negative.

    Returns the values found.
    """
    x, start = xy[..., 0], xy[:100]
    if not set(start[start < 0].tolist()) <= set(_FILLERS):  # Most often, this settles it.
        return set()
    equal = x == xy[..., 1]
    values = x[equal]
    found = {value for value in _FILLERS if value < 0 and np.count_nonzero(values == value) > 1}
    if not found:
        return found
    filler = equal & np.isin(x, list(found))
    if (xy[~filler] < 0).any():
        return set()
    blank(xy, filler)
    return found


def blank_leaps_to_fillers(xy: Floats) -> set[int]:
    """Set to NaN the fillers, such as 0,0, that points (T, K, 2) reach only by leaps."""
    samples, points = np.divmod(np.flatnonzero(xy[..., 0] == xy[..., 1]), xy.shape[1])
    values = xy[samples, points, 0]
    found = set()
    for value in _FILLERS if values.size else ():
        for point in np.flatnonzero(np.bincount(points[values == value])):
            track = xy[:, point]
            seen = np.flatnonzero(~np.isnan(track[:, 0]))
            x, y = track[:, 0][seen], track[:, 1][seen]
            there, steps = (x == value) & (y == value), np.hypot(np.diff(x), np.diff(y))
            usual, edges = steps[~there[1:] & ~there[:-1]], steps[there[1:] != there[:-1]]
            if usual.size > 1 and np.median(edges) > _LEAP * np.quantile(usual, 0.95):
                track[seen[there]] = np.nan
                found.add(value)
    return found


def extent(xy: Floats) -> float:
    """How far a point (T, 2) ranges, leaving out the odd false detection."""
    sample = xy[:: len(xy) // _SAMPLES_FOR_EXTENT + 1]
    seen = np.sort(sample[~np.isnan(sample[:, 0])], axis=0)
    few = len(seen) // 50
    return float(np.hypot(*(seen[-1 - few] - seen[few]))) if seen.size else 0.0


def body_centre(times: Floats, parts: list[Floats]) -> Floats:
    """The mean of the parts that are usually seen, each (T, 2), with NaN where one is not.

    A plain mean would jump whenever a part drops out, and the jump would look like motion. So in
    such frames each part votes for the centre from where it lay in the nearest complete frames.
    """
    if len(parts) == 1:
        return parts[0]
    places = np.empty((len(parts), len(times)), complex)  # x + iy, to move both in one step
    for place, part in zip(places, parts, strict=True):
        place.real, place.imag = part.T
    seen = np.array([~np.isnan(part[:, 0]) for part in parts])
    counts = np.count_nonzero(seen, axis=1)
    # Take parts from the most often seen down, while they are all seen together half the time.
    core, complete = [], np.ones(len(times), bool)
    for at in np.argsort(-counts, kind="stable"):
        together = complete & seen[at]
        if 2 * np.count_nonzero(together) < counts.max():
            break
        core.append(at)
        complete = together
    centre: NDArray[np.complex128] = np.array(sum(places[at] for at in sorted(core))) / len(core)

    partial, whole = np.flatnonzero(~complete), np.flatnonzero(complete)
    total, votes = np.zeros(partial.size, complex), np.zeros(partial.size)
    partial_times, whole_times, whole_centres = times[partial], times[whole], centre[whole]
    for at in range(len(parts)) if partial.size else ():
        known = slice(None) if at in core else seen[at, whole]
        offsets = (whole_centres - places[at].take(whole))[known]
        vote, visible = places[at].take(partial), seen[at].take(partial)
        if offsets.size:
            vote += np.interp(partial_times, whole_times[known], offsets)
        np.add(total, vote, out=total, where=visible)
        votes += visible
    centre[partial] = total / np.where(votes > 0, votes, np.nan)
    return centre.view(np.float64).reshape(-1, 2)


def degrees_to_metres(xy: Floats) -> Floats:
    """Longitude and latitude (..., 2) as metres east and north of the recording's middle."""
    seen = xy[~np.isnan(xy[..., 0])]
    middle = np.quantile(seen, 0.5, axis=0, method="lower")
    offsets = np.radians((xy - middle + 180) % 360 - 180)
    metres: Floats = offsets * _EARTH_RADIUS * [np.cos(np.radians(middle[1])), 1]
    return metres
