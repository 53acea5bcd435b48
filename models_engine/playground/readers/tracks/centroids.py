"""Reduce each object's body parts to one position, leaving out fixed landmarks."""

import numpy as np
from numpy.typing import NDArray

from models_engine.playground.motion.arrays import Floats
from models_engine.playground.readers.headers.body_parts import is_body_part
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.tables import listed

_STILL = 0.05  # A landmark ranges less than this share of what the animals do,
_JITTER_PIXELS = 5  # or no more than a tracker's jitter.
_TOGETHER = 0.5  # Parts of one thing lie closer together than this share of their range.
_SAMPLES_FOR_EXTENT = 5000


def find_bodies(spec: TableSpec, xy: Floats) -> dict[str, list[int]]:
    """Each object's points, as indices into `xy` (rows, points, 2), without fixed landmarks.

    Labs track their arena's corners along with the animal, and those are no part of it.
    """
    if spec.box:
        return {"": [0]}
    names, indices = [point.name for point in spec.points], iter(range(xy.shape[1]))
    bodies = {name: [next(indices) for _ in body] for name, body in spec.bodies.items()}
    unassigned = list(indices)
    if not unassigned and all(len(body) == 1 for body in bodies.values()):
        return bodies

    extents = np.array([_extent(xy[:, at]) for at in range(len(names))])
    still = extents[unassigned] <= max(_STILL * extents.max(), _JITTER_PIXELS)
    landmarks = [at for at, fixed in zip(unassigned, still, strict=True) if fixed and bodies]
    for body in bodies.values():
        # A part that is seldom seen has had no chance to show whether it moves.
        seen = [at for at in body if np.isnan(xy[:, at, 0]).mean() < 0.5]
        least = _STILL * extents[seen].max(initial=0)
        landmarks += [at for at in seen if extents[at] < least and not is_body_part(names[at])]
    if landmarks:
        fixed = listed([names[at] for at in landmarks])
        spec.notes.append(f"Points that never move were left out as landmarks: {fixed}.")

    moving = [at for at in unassigned if at not in landmarks]
    if moving and all(_together(xy, moving[0], at, extents[moving].max()) for at in moving[1:]):
        bodies["single"] = moving
    else:
        bodies |= {names[at]: [at] for at in moving}
    bodies = {
        name: sorted(set(body) - set(landmarks), key=lambda at: (names[at].lower(), at))
        for name, body in bodies.items()
    }
    if any(len(body) > 1 for body in bodies.values()):
        spec.notes.append("Each position is the centre of an individual's confident parts.")
    return bodies


def centres(times: Floats, xy: Floats, bodies: list[list[int]]) -> Floats:
    """Shape (T, bodies, 2), from the points `xy` (T, points, 2)."""
    if bodies == [[at] for at in range(xy.shape[1])]:
        return xy
    found = [_body_centre(times, [xy[:, at] for at in body]) for body in bodies]
    return np.stack(found, axis=1)


def _together(xy: Floats, first: int, second: int, extent: float) -> bool:
    distances = np.hypot(*(xy[:, first] - xy[:, second]).T)
    distances = distances[~np.isnan(distances)]
    return bool(distances.size == 0 or np.quantile(distances, 0.9) < _TOGETHER * extent)


def _extent(xy: Floats) -> float:
    """How far a point (T, 2) ranges, leaving out the odd false detection."""
    sample = xy[:: len(xy) // _SAMPLES_FOR_EXTENT + 1]
    seen = np.sort(sample[~np.isnan(sample[:, 0])], axis=0)
    few = len(seen) // 50
    return float(np.hypot(*(seen[-1 - few] - seen[few]))) if seen.size else 0.0


def _body_centre(times: Floats, parts: list[Floats]) -> Floats:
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

    partial, full = np.flatnonzero(~complete), np.flatnonzero(complete)
    total, votes = np.zeros(partial.size, complex), np.zeros(partial.size)
    partial_times, full_times, full_centres = times[partial], times[full], centre[full]
    for at in range(len(parts)) if partial.size else ():
        known = slice(None) if at in core else seen[at, full]
        offsets = (full_centres - places[at].take(full))[known]
        vote, visible = places[at].take(partial), seen[at].take(partial)
        if offsets.size:
            vote += np.interp(partial_times, full_times[known], offsets)
        np.add(total, vote, out=total, where=visible)
        votes += visible
    centre[partial] = total / np.where(votes > 0, votes, np.nan)
    return centre.view(np.float64).reshape(-1, 2)
