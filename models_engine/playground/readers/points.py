"""Reduce what a tracker saw of one object to one position a sample."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DEEPLABCUT_CUTOFF = 0.6
_SLEAP_CUTOFF = 0.2
_EARTH_RADIUS = 6_371_000.0


def without_doubtful(xy: Floats, confidence: Floats | None, format: str) -> Floats:
    """Set to NaN, in place, the points of `xy` (T, 2) that the tracker did not really see."""
    missing = ~(np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1]))
    if confidence is not None:
        if format == "deeplabcut":
            missing |= confidence < DEEPLABCUT_CUTOFF
        elif format == "sleap":  # Points placed by hand have a score of 0, or none.
            missing |= (confidence > 0) & (confidence < _SLEAP_CUTOFF)
        filler = (xy[:, 0] == xy[:, 1]) & (xy[:, 0] <= 0)
        missing |= filler & ~(confidence > 0)
    xy[missing] = np.nan
    return xy


def jumps_to_origin(xy: Floats) -> NDArray[np.bool_]:
    """Where a track (T, 2) without gaps sits at exactly 0,0, if it gets there only by leaps."""
    zero: NDArray[np.bool_] = (xy[:, 0] == 0) & (xy[:, 1] == 0)
    if not zero.any():
        return zero
    steps = np.hypot(*np.diff(xy, axis=0).T)
    usual, edges = steps[~zero[1:] & ~zero[:-1]], steps[zero[1:] != zero[:-1]]
    leaps = usual.size > 1 and np.median(edges) > 5 * np.quantile(usual, 0.95)
    return zero if leaps else np.zeros_like(zero)


def body_centre(times: Floats, parts: list[Floats]) -> Floats:
    """The mean of the parts that are usually seen, each (T, 2), with NaN where one is not.

    A plain mean would jump whenever a part drops out, and the jump would look like motion. So in
    such frames each part votes for the centre from where it lay in the nearest complete frames.
    """
    if len(parts) == 1:
        return parts[0]
    seen = np.array([~np.isnan(part[:, 0]) for part in parts])
    counts = seen.sum(axis=1)
    # Take parts from the most often seen down, while they are all seen together half the time.
    order = np.argsort(-counts, kind="stable")
    together = np.logical_and.accumulate(seen[order]).sum(axis=1)
    core = np.isin(np.arange(len(parts)), order[2 * together >= counts.max()])
    centre: Floats = sum(part for part, used in zip(parts, core, strict=True) if used) / core.sum()
    complete = seen[core].all(axis=0)
    total, votes = np.zeros_like(centre), np.zeros(len(times))
    for part, visible in zip(parts, seen, strict=True):
        known, wanted = visible & complete, visible & ~complete
        total[wanted] += part[wanted]
        votes[wanted] += 1
        if known.any() and wanted.any():
            for axis in range(2):
                offsets = centre[known, axis] - part[known, axis]
                total[wanted, axis] += np.interp(times[wanted], times[known], offsets)
    voted = votes > 0
    centre[voted] = total[voted] / votes[voted, None]
    return centre


def degrees_to_metres(xy: Floats) -> Floats:
    """Longitude and latitude as metres east and north of the recording's middle."""
    seen = xy[~np.isnan(xy[:, 0])]
    if seen.size == 0:
        return xy
    middle = np.quantile(seen, 0.5, axis=0, method="lower")
    offsets = np.radians((xy - middle + 180) % 360 - 180)
    metres: Floats = offsets * _EARTH_RADIUS * [np.cos(np.radians(middle[1])), 1]
    return metres
