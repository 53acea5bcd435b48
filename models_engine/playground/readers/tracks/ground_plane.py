"""Choose which two of three coordinates are the ground plane."""

from dataclasses import replace

import polars as pl

from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.playground.readers.options import ChoiceNeeded

_SAMPLES = 20_000
_NEGLIGIBLE = 0.05  # of the extent along x
_FLAT = 0.2  # of the extent along the other axis that may be up


def without_origin(spec: TableSpec, rows: pl.DataFrame) -> pl.DataFrame:
    """Motion capture puts a body that it has not found at exactly 0,0,0."""
    for point in spec.points:
        if spec.origin_is_lost and str(point.z) in rows.columns:
            axes = pl.col(str(point.x), str(point.y), str(point.z))
            lost = rows.select(pl.all_horizontal(axes == 0)).to_series()
            if lost.any():
                rows = rows.with_columns(pl.when(lost).then(None).otherwise(axes).name.keep())
                spec.notes.append("Positions of exactly 0,0,0 were read as missing.")
    return rows


def project_to_ground(spec: TableSpec, rows: pl.DataFrame, chosen: str | None) -> str | None:
    """Make each point's y the ground's second axis, and return the axis that is up, if any."""
    solid = [point for point in spec.points if str(point.z) in rows.columns]
    if not solid:
        return None
    up = chosen or _up_axis(rows, solid, spec.up_axis)
    if up == "y":
        spec.bodies = {name: list(map(_seen_along_y, body)) for name, body in spec.bodies.items()}
        spec.unassigned = list(map(_seen_along_y, spec.unassigned))
        spec.notes.append("y was taken as height, so positions are x and z.")
    elif spec.up_axis == "y":
        spec.notes.append("z was taken as height, so positions are x and y.")
    return up


def _seen_along_y(point: Point) -> Point:
    return point if point.z is None else replace(point, y=point.z)


def _up_axis(rows: pl.DataFrame, points: list[Point], usual: str) -> str:
    """The format's usual axis, unless the recording is plainly flat along the other."""
    rows = rows.sample(min(rows.height, _SAMPLES), seed=0)
    extent = {}
    for axis in "xyz":
        values = pl.concat([rows[str(getattr(point, axis))] for point in points])
        values = values.filter(values.is_finite())
        extent[axis] = (values.quantile(0.98) or 0) - (values.quantile(0.02) or 0)
    other = "y" if usual == "z" else "z"
    if extent[usual] <= max(extent[other], _NEGLIGIBLE * extent["x"]):
        return usual
    if extent[other] <= _FLAT * extent[usual]:
        return other
    raise ChoiceNeeded(
        f"Positions span {extent['y']:.3g} along y and {extent['z']:.3g} along z, so either may be "
        "height. Choose the axis that points up: y or z.",
        "up_axis",
    )
