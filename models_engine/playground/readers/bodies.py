"""Turn the points of a table's rows into one position for each object."""

from typing import Literal

import numpy as np
import polars as pl

from models_engine.playground.readers import points
from models_engine.playground.readers.anatomy import is_body_part
from models_engine.playground.readers.plan import Plan
from models_engine.playground.readers.points import Floats
from models_engine.tables import listed

_STILL = 0.05  # A landmark ranges less than this share of what the animals do,
_JITTER_PIXELS = 5  # or no more than a tracker's jitter.
_TOGETHER = 0.5  # Parts of one thing lie closer together than this share of their range.


def confident_points(plan: Plan, rows: pl.DataFrame) -> Floats:
    """Shape (rows, points, 2), in the order of `plan.points`, with NaN where one was not seen."""
    planned = plan.points
    # Unlike `select`, this leaves the columns in the pieces in which they were parsed.
    coordinates = pl.DataFrame([rows[str(at)] for point in planned for at in (point.x, point.y)])
    # A trajectory lies in memory row by row, but parts are quicker to average column by column.
    order: Literal["c", "fortran"] = "c" if len(planned) == len(plan.bodies) else "fortran"
    xy: Floats = coordinates.to_numpy(order=order, writable=True).reshape(
        rows.height, len(planned), 2
    )
    points.blank_non_numbers(xy)
    if plan.box:
        corner, other = xy[:, :1], xy[:, 1:]
        plan.notes.append("Each position is the centre of a box.")
        return corner + other / 2 if plan.box == "size" else (corner + other) / 2

    doubtful = sum(
        points.blank_doubtful(xy[:, at], scores.to_numpy(), plan.cutoff, plan.zero_is_manual)
        for at, point in enumerate(planned)
        if (scores := rows.get_column(str(point.confidence), default=None)) is not None
    )
    if doubtful:
        plan.notes.append(
            f"Points that scored under {plan.cutoff} were read as missing: {doubtful:,} of "
            f"{rows.height * len(planned):,}."
        )
    note_fillers(points.blank_impossible_fillers(xy), plan.notes)
    return xy


def note_fillers(values: set[int], notes: list[str]) -> None:
    for value in sorted(values):
        notes.append(f"Positions of exactly {value},{value} were read as missing.")


def find_bodies(plan: Plan, xy: Floats) -> dict[str, list[int]]:
    """Each object's points, as indices into `xy` (rows, points, 2), without fixed landmarks.

    Labs track their arena's corners along with the animal, and those are no part of it.
    """
    if plan.box:
        return {"": [0]}
    names, indices = [point.name for point in plan.points], iter(range(xy.shape[1]))
    bodies = {name: [next(indices) for _ in body] for name, body in plan.bodies.items()}
    scenery = list(indices)
    if not scenery and all(len(body) == 1 for body in bodies.values()):
        return bodies

    extents = np.array([points.extent(xy[:, at]) for at in range(len(names))])
    still = extents[scenery] <= max(_STILL * extents.max(), _JITTER_PIXELS)
    landmarks = [at for at, fixed in zip(scenery, still, strict=True) if fixed and bodies]
    for body in bodies.values():
        # A part that is seldom seen has had no chance to show whether it moves.
        seen = [at for at in body if np.isnan(xy[:, at, 0]).mean() < 0.5]
        least = _STILL * extents[seen].max(initial=0)
        landmarks += [at for at in seen if extents[at] < least and not is_body_part(names[at])]
    if landmarks:
        fixed = listed([names[at] for at in landmarks])
        plan.notes.append(f"Points that never move were left out as landmarks: {fixed}.")

    moving = [at for at in scenery if at not in landmarks]
    if moving and all(_together(xy, moving[0], at, extents[moving].max()) for at in moving[1:]):
        bodies["single"] = moving
    else:
        bodies |= {names[at]: [at] for at in moving}
    bodies = {
        name: sorted(set(body) - set(landmarks), key=lambda at: (names[at].lower(), at))
        for name, body in bodies.items()
    }
    if any(len(body) > 1 for body in bodies.values()):
        plan.notes.append("Each position is the centre of an individual's confident parts.")
    return bodies


def centres(times: Floats, xy: Floats, bodies: list[list[int]]) -> Floats:
    """Shape (T, bodies, 2), from the points `xy` (T, points, 2)."""
    if bodies == [[at] for at in range(xy.shape[1])]:
        return xy
    found = [points.body_centre(times, [xy[:, at] for at in body]) for body in bodies]
    return np.stack(found, axis=1)


def _together(xy: Floats, first: int, second: int, extent: float) -> bool:
    distances = np.hypot(*(xy[:, first] - xy[:, second]).T)
    distances = distances[~np.isnan(distances)]
    return bool(distances.size == 0 or np.quantile(distances, 0.9) < _TOGETHER * extent)
