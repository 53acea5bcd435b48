"""Load the columns that a `TableSpec` names, as rows that each have a time.

Rows have `ROW`, `time`, a column `id<index>` for each possible identity, and each coordinate and
score under its index in the file.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.playground.readers.options import Layout
from models_engine.playground.readers.tracks import time_units
from models_engine.playground.readers.tracks.clips import one_clip
from models_engine.tables import ROW, Table, is_number, quoted

_CLOCK_OR_DATE = re.compile(r"(?![-+]?[\d.,]+[eE][-+]\d+$).*(\d:\d|\w[-/. ]\w+[-/.,] ?\d)")


def load_rows(spec: TableSpec, clip: str | None, layout: Layout) -> pl.DataFrame:
    rows, keys = spec.loaded or load_all_clips(spec, layout)
    return one_clip(rows, keys, clip, layout, spec.notes).drop(keys)


def load_all_clips(spec: TableSpec, layout: Layout) -> tuple[pl.DataFrame, dict[str, str]]:
    """The rows, and the file's name for each of their columns that may tell clips apart."""
    table = spec.table
    labels = {f"id{at}": at for at in (*spec.ids, *spec.slots.values())}
    parts = [at for at in columns.matching(table.names, columns.PARTS) if at not in spec.ids]
    if parts and len(spec.points) == 1:
        labels["part"] = parts[0]
    optional = [spec.flag, *(at for point in spec.points for at in (point.z, point.confidence))]
    numbers = {str(at): at for point in spec.points for at in (point.x, point.y)}
    numbers |= {str(at): at for at in _numeric(table, optional)}
    if spec.time is None:
        spec.notes.append("The file has no time column, so each row was taken as one frame.")
        layout.time_unit = "frames"
        rows = table.read({}, numbers, labels)
        return rows.with_columns(time=pl.int_range(pl.len()).cast(pl.Float64)), {}

    clips = [at for at in columns.matching(table.names, columns.CLIPS) if at not in spec.ids]
    texts = {f"clip{at}": at for at in clips}
    column = table.names[spec.time]
    cells = [row[spec.time] for row in table.sample]
    if spec.frames_in_names:
        rows = table.read(texts | {"time": spec.time}, numbers, labels)
        frame = pl.col("time").str.extract(r"(\d+)(?:\.\w+)?$").cast(pl.Float64, strict=False)
        rows = rows.with_columns(time=frame)
    elif sum(bool(_CLOCK_OR_DATE.match(cell[:60])) for cell in cells) * 2 > len(cells):
        dates = [at for at in columns.matching(table.names, "date") if at != spec.time][:1]
        dates = [] if re.search(r"\d{4}", cells[0].split(":")[0]) else dates
        date = {"date": dates[0]} if dates else {}
        rows = table.read(texts | date | {"time": spec.time}, numbers, labels)
        if date:
            rows = rows.with_columns(time=pl.concat_str("date", "time", separator=" "))
        rows = rows.with_columns(time=time_units.parse_clock(rows, column, spec.time_unit))
        layout.time_unit = "clock"
    else:
        if spec.time_unit is None or spec.seconds_or_frames:
            frames = _numeric(table, columns.matching(table.names, columns.FRAMES))
            numbers |= {"frame": frames[0]} if frames else {}
        rows = table.read(texts, numbers | {"time": spec.time}, labels)
    return _timed(spec, rows, column), {key: table.names[at] for key, at in texts.items()}


def leave_out(
    rows: pl.DataFrame, mask: NDArray[np.bool_], why: str, notes: list[str]
) -> pl.DataFrame:
    if not mask.any():
        return rows
    first = rows[ROW].to_numpy()[mask].min()
    notes.append(f"Rows that {why} were left out: {mask.sum():,}, from row {first}.")
    return rows.filter(~mask)


def _numeric(table: Table, candidates: Sequence[int | None]) -> list[int]:
    """The columns that do not hold words, as a "score" or a "z" of another meaning may."""
    sample = table.sample
    cells = {at: [row[at] for row in sample if row[at]] for at in candidates if at is not None}
    return [
        at
        for at, filled in cells.items()
        if not filled or any(is_number(cell) or cell.lower() in ("nan", "na") for cell in filled)
    ]


def _timed(spec: TableSpec, rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Without the rows that have neither a time nor a position."""
    timed = rows["time"].is_finite().fill_null(False)
    if timed.all():
        return rows
    untimed = rows.filter(~timed)
    xs = [str(point.x) for point in spec.points]
    placed = untimed.filter(pl.any_horizontal(pl.col(xs).is_finite()))
    if placed.height or untimed.height == rows.height:
        row = (placed if placed.height else untimed)[ROW][0]
        raise InputError(
            f"Row {row} has no time in column {quoted(column)}. Fill it in, or remove the row."
        )
    return rows.filter(timed)
