"""Arrange rows so that each is one object at one time, with all its body parts, in order."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models_engine.playground.motion.arrays import Floats
from models_engine.playground.readers.headers import body_parts
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.playground.readers.tracks import identities
from models_engine.playground.readers.tracks.loading import leave_out
from models_engine.tables import ROW, quoted
from models_engine.tables.table import label_type

_MOST_PARTS = 600  # a whole-body model with face and hands has 543


def stack_slots(spec: TableSpec, rows: pl.DataFrame) -> pl.DataFrame:
    """Turn a row for each frame, whose slots hold whichever track came first, into a row a slot."""
    if not spec.slots:
        return rows
    first_id, first_body = next(iter(spec.slots.values())), next(iter(spec.bodies.values()))
    stacked = []
    for name, body in spec.bodies.items():
        moved = {
            str(to): str(at)
            for point, first in zip(body, first_body, strict=True)
            for at, to in zip(_indices(point), _indices(first), strict=False)
            if str(at) in rows.columns
        }
        track = pl.col(f"id{spec.slots[name]}").cast(pl.String).alias(f"id{first_id}")
        filled = rows.filter(pl.any_horizontal(pl.col(str(p.x)).is_finite() for p in body))
        stacked.append(filled.select(ROW, "time", track, **moved))
    spec.bodies, spec.ids, spec.slots = {"": first_body}, [first_id], {}
    return pl.concat(stacked, how="diagonal").cast({f"id{first_id}": label_type()})


def number_objects(
    spec: TableSpec, rows: pl.DataFrame, as_given: bool
) -> tuple[list[str], pl.DataFrame]:
    """Objects' names, and the rows with `code` as an index into them.

    Ids that name body parts count as their owner's, unless they are to be taken `as_given`.
    """
    if not spec.ids:
        return [""], rows.with_columns(code=pl.lit(0, pl.Int16))
    chosen = identities.choose_identity(spec, rows)
    names, codes = identities.identify(spec, rows, chosen)
    rows = rows.drop(f"id{at}" for at in spec.ids).with_columns(code=codes)
    spec.ids = [chosen]
    why = f"have no object in column {quoted(spec.table.names[chosen])}"
    rows = leave_out(rows, codes < 0, why, spec.notes)
    flags = rows.get_column(str(spec.flag), default=None)
    if flags is not None and (flags != 0).any():
        why = f"are marked to be ignored (0 in {spec.table.names[int(flags.name)]})"
        rows = leave_out(rows, flags.to_numpy() == 0, why, spec.notes)

    if as_given or len(spec.points) > 1 or "part" in rows.columns:
        return names, rows
    owners = body_parts.owners(names)
    if owners == names:
        return names, rows
    bodies = sorted(set(owners), key=identities.natural_order)
    codes = rows["code"].to_numpy()
    index = {body: code for code, body in enumerate(bodies)}
    owner_codes = np.array([index[owner] for owner in owners], np.int16)
    parts = [name.replace(owner, "") for name, owner in zip(names, owners, strict=True)]
    part = pl.Series(parts).gather(codes)
    return [body or "animal" for body in bodies], rows.with_columns(
        code=owner_codes[codes], part=part
    )


def parts_side_by_side(spec: TableSpec, rows: pl.DataFrame) -> pl.DataFrame:
    """Turn a row for each body part, as pose tools' tidy exports have, into columns."""
    if "part" not in rows.columns:
        return rows
    cells = rows["part"].cast(pl.String)
    spellings = {cell: identities.loosely(cell) for cell in cells.unique().drop_nulls()}
    rows = rows.with_columns(cells.replace(spellings))
    moment = ["code", "time"]
    wide = rows.unique(moment, keep="first", maintain_order=True)
    parts = rows["part"].drop_nulls().unique().sort()
    dense = 0 < wide.height * len(parts) <= 10 * rows.height and len(parts) <= _MOST_PARTS
    distinct = rows.unique([*moment, "part"], keep="first", maintain_order=True)
    ((name, (point,)),) = spec.bodies.items()
    repeated = distinct.height < rows.height
    if not dense or (
        repeated and rows.n_unique([*moment, "part", str(point.x), str(point.y)]) > distinct.height
    ):
        return rows
    by_part = distinct.partition_by("part", as_dict=True)
    body = []
    for number, part in enumerate(parts, 1):
        # Numbers past the file's last column name the new ones.
        shift = number * len(spec.table.names)
        moved = {str(at + shift): str(at) for at in _indices(point) if str(at) in rows.columns}
        wide = wide.join(
            by_part[part,].select(*moment, **moved), moment, "left", maintain_order="left"
        )
        score = None if point.confidence is None else point.confidence + shift
        body.append(
            replace(point, name=part, x=point.x + shift, y=point.y + shift, confidence=score)
        )
    spec.bodies = {name: body}
    return wide


def on_shared_clock(rows: pl.DataFrame, objects: int) -> tuple[Floats, NDArray[np.int32]] | None:
    """The distinct times, and each row's flat index in a grid of those times by the objects.

    None unless the rows are in time order, fill most of that grid, and never coincide. Most
    files are like that, and need no sorting.
    """
    codes, times = rows["code"].to_numpy(), rows["time"].to_numpy()
    starts = np.flatnonzero(np.r_[True, times[1:] != times[:-1]])
    instants = times[starts]
    if instants.size * objects > 2 * times.size or (np.diff(instants) < 0).any():
        return None
    first_indices = np.arange(0, instants.size * objects, objects, dtype=np.int32)
    indices = np.repeat(first_indices, np.diff(starts, append=times.size))
    indices += codes
    if not (indices[1:] > indices[:-1]).all():
        filled = np.zeros(instants.size * objects, bool)
        filled[indices] = True
        if np.count_nonzero(filled) < indices.size:
            return None
    return instants, indices


def scatter(xy: Floats, indices: NDArray[np.int32], count: int) -> Floats:
    """Each row of `xy` (rows, points, 2) at its index among `count`, with NaN elsewhere."""
    if count == indices.size and (indices[1:] > indices[:-1]).all():
        return xy
    # A point is moved as one complex number, which NumPy does far faster than a pair.
    grid = np.full((count, xy.shape[1]), complex(np.nan, np.nan))
    for at, column in enumerate(np.ascontiguousarray(xy).view(complex)[..., 0].T):
        grid[:, at][indices] = column
    return grid.view(np.float64).reshape(count, -1, 2)


def by_object(spec: TableSpec, rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """The rows in order of object and then time, with one row for each pair of them."""
    codes, times = rows["code"].to_numpy(), rows["time"].to_numpy()
    # Most files are already in time order for each object, and a 16-bit sort is linear.
    order = np.argsort(codes, kind="stable")
    same_object = np.diff(codes[order]) == 0
    steps = np.diff(times[order])
    if ((steps < 0) & same_object).any():
        order = np.argsort(times, kind="stable")
        order = order[np.argsort(codes[order], kind="stable")]
        steps = np.diff(times[order])
    indices = pl.Series(order, dtype=pl.UInt32)
    rows = pl.DataFrame(
        [rows.drop_in_place(name).rechunk().gather(indices) for name in rows.columns]
    )
    return _without_collisions(spec, rows, names) if ((steps == 0) & same_object).any() else rows


def _without_collisions(spec: TableSpec, rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    axes = [str(at) for point in spec.points for at in (point.x, point.y)]
    distinct = rows.unique(["code", "time", *axes], keep="first", maintain_order=True)
    same = pl.all_horizontal(pl.col("code", "time") == pl.col("code", "time").shift())
    again = distinct.select(same.fill_null(False)).to_series().to_numpy()
    if not again.any():
        return distinct
    involved = again | np.roll(again, -1)
    if spec.repeats_expected and involved.mean() < 0.5:
        return leave_out(distinct, involved, "give one track several positions at once", spec.notes)
    at = int(again.argmax())
    pair, name = distinct[ROW][at - 1 : at + 1].to_list(), names[distinct["code"][at]]
    raise identities.explain_collision(spec, distinct.select(ROW, "time", "code"), pair, name)


def _indices(point: Point) -> list[int]:
    return [at for at in (point.x, point.y, point.confidence) if at is not None]
