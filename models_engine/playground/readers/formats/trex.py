"""TRex: a CSV or NPZ file for each animal. X and Y are its head, and X#wcentroid its body."""

from collections.abc import Sequence

import numpy as np

from models_engine.playground.readers.binary.arrays import Arrays
from models_engine.playground.readers.binary.as_table import check_size, table_of
from models_engine.playground.readers.headers.columns import Point, matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import Table

# The centre weighted by pixel values, the plain centre, the midline's centre, then the head.
_SOURCES = ("wcentroid", "centroid", "pcentroid", "")
_TIMES = "time timewcentroid timecentroid"


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    names = sheet.names
    sources = any("#" in name and "centroid" in name.lower() for name in names)
    if not (sources or matching(names, "midlineoffset midlinelength") or options.format == "trex"):
        return None
    # A lab that stacks its animals' files adds a column to tell them apart.
    return _describe(sheet.table, "animal", sheet.id_columns(options))


def describe_arrays(arrays: Arrays) -> TableSpec | None:
    names = arrays.names()
    body = _body(names)
    if body is None:
        return None
    wanted = [body.x, body.y, *matching(names, f"{_TIMES} timestamp frame")]
    values = {names[at]: arrays.read(names[at]).ravel() for at in wanted}
    check_size(max(map(len, values.values())), len(values))
    # Times are stored in single precision, in which 0.1 is 0.10000000149.
    values |= {
        names[at]: values[names[at]].astype(float).round(5) for at in matching(names, _TIMES)
    }
    name = f"id{int(arrays.read('id').ravel()[0])}" if arrays.has("id") else "animal"
    spec = _describe(table_of(values), name, [])
    if spec:
        rate = float(np.ravel(arrays.read("frame_rate"))[0]) if arrays.has("frame_rate") else 0
        spec.unit, spec.rate = "cm", rate if rate > 0 else None
    return spec


def _body(names: Sequence[str]) -> Point | None:
    for source in _SOURCES:
        x, y = matching(names, f"x{source}"), matching(names, f"y{source}")
        if x and y:
            return Point("", x[0], y[0])
    return None


def _describe(table: Table, name: str, ids: list[int]) -> TableSpec | None:
    body = _body(table.names)
    if body is None:
        return None
    spec = TableSpec(table, {"" if ids else name: [body]}, ids=ids)
    if matching(table.names, "x")[:1] == [body.x]:
        spec.notes.append("The export has no X#wcentroid, so each position is that of the head.")
    clocks = ((_TIMES, "s"), ("timestamp", "us"), ("frame", "frames"))
    found = [(at, unit) for names, unit in clocks for at in matching(table.names, names)[:1]]
    # CSV has two decimals by default, too few to tell the frames of a fast video apart.
    seen = [row for row in table.sample if row[body.x].lower() not in ("", "inf")]
    found.sort(key=lambda clock: not ids and len({row[clock[0]] for row in seen}) < len(seen))
    spec.time, spec.time_unit = found[0] if found else (None, None)
    return spec


READER = Reader(describe_table, describe_arrays)
