"""Mark as missing the points that a tracker did not see: low scores, and placeholder values."""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models_engine.playground.motion.arrays import Floats
from models_engine.playground.readers.headers.spec import TableSpec

_LARGEST = 1e30  # Some trackers write the largest float for "lost".
# Others write one of these for both x and y.
_FILLERS = (0, -1, -9, -99, -999, -9999, -99999, 999, 9999, 99999)
_LEAP = 5  # A jump this many times an object's 95th-percentile step is no real movement.


def confident_points(spec: TableSpec, rows: pl.DataFrame) -> Floats:
    """Shape (rows, points, 2), in the order of `spec.points`, with NaN where one was not seen."""
    points = spec.points
    # Unlike `select`, this leaves the columns in the pieces in which they were parsed.
    coordinates = pl.DataFrame([rows[str(at)] for point in points for at in (point.x, point.y)])
    # A trajectory lies in memory row by row, but parts are quicker to average column by column.
    order: Literal["c", "fortran"] = "c" if len(points) == len(spec.bodies) else "fortran"
    xy: Floats = coordinates.to_numpy(order=order, writable=True).reshape(
        rows.height, len(points), 2
    )
    _blank_non_numbers(xy)
    if spec.box:
        corner, other = xy[:, :1], xy[:, 1:]
        spec.notes.append("Each position is the centre of a box.")
        return corner + other / 2 if spec.box == "size" else (corner + other) / 2

    doubtful = sum(
        _blank_doubtful(xy[:, at], scores.to_numpy(), spec.cutoff, spec.zero_is_manual)
        for at, point in enumerate(points)
        if (scores := rows.get_column(str(point.confidence), default=None)) is not None
    )
    if doubtful:
        spec.notes.append(
            f"Points that scored under {spec.cutoff} were read as missing: {doubtful:,} of "
            f"{rows.height * len(points):,}."
        )
    note_fillers(_blank_impossible_fillers(xy), spec.notes)
    return xy


def note_fillers(values: set[int], notes: list[str]) -> None:
    for value in sorted(values):
        notes.append(f"Positions of exactly {value},{value} were read as missing.")


def _blank_non_numbers(xy: Floats) -> None:
    """Set to NaN both coordinates of each point in `xy` (..., 2) that lacks one."""
    if not -_LARGEST < xy.min() <= xy.max() < _LARGEST:
        usable = (xy > -_LARGEST) & (xy < _LARGEST)
        _blank(xy, ~(usable[..., 0] & usable[..., 1]))


def _blank(xy: Floats, missing: NDArray[np.bool_]) -> None:
    for axis in range(2):
        np.copyto(xy[..., axis], np.nan, where=missing)


def _blank_doubtful(xy: Floats, scores: Floats, cutoff: float, zero_is_manual: bool) -> int:
    """Set to NaN the points (T, 2) that the tracker did not trust. Count those under `cutoff`."""
    low = (scores < cutoff) & ~np.isnan(xy[:, 0]) if cutoff else np.zeros(len(xy), bool)
    if zero_is_manual:
        low &= scores > 0
    filler = (xy[:, 0] == xy[:, 1]) & (xy[:, 0] <= 0) & ~(scores > 0)
    _blank(xy, low | filler)
    return int(low.sum())


def _blank_impossible_fillers(xy: Floats) -> set[int]:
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
    _blank(xy, filler)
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
