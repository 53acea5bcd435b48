"""Bonsai's CsvWriter: a column for each member of whatever the workflow zipped together.

Names are paths such as Item2.Value.Centroid.X. Images bring rectangles with an X and a Y too.
"""

import re
from dataclasses import replace

from models_engine.playground.readers.formats.wide import as_bodies
from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions

_MEMBER = re.compile(r"(?i)(?:^|\.)(item\d+|value)\.|^(centroid|regionofinterest)\.[xy]$")
_NOT_ANIMAL = re.compile(
    r"(?i)region.?of.?interest|\b(roi|rect|bounding.?box|contour|patch|offset)\b"
)
_WRAPPERS = re.compile(r"(?i)\bvalue\b")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    names = sheet.names
    if options.format != "bonsai" and (
        not any(map(_MEMBER.search, names)) or sheet.id_columns(options)
    ):
        return None
    points = [
        replace(point, name=" ".join(_WRAPPERS.sub("", point.name).replace(".", " ").split()))
        for point in sheet.points
        if not _NOT_ANIMAL.search(names[point.x])
    ]
    bodies = {"animal": points} if len(points) == 1 else as_bodies(names, points)

    cells = enumerate(zip(*(row[: len(names)] for row in sheet.table.sample), strict=True))
    dates = [at for at, column in cells if _DATE.match(column[0]) and column[0] != column[-1]]
    times = columns.time_columns([name.rpartition(".")[2] for name in names])
    # Each source has its own timestamp: prefer the one that came with the position.
    source = names[points[0].x].partition(".")[0] if points else ""
    dates.sort(
        key=lambda at: (
            not names[at].lower().endswith("timestamp"),
            not names[at].startswith(source),
        )
    )
    time = next(iter(dates + times), None)
    unit = None if time is None else columns.time_unit_of(names[time].rpartition(".")[2])
    # Frames that waited in a buffer are stamped with the same time.
    return TableSpec(
        sheet.table, bodies, time, unit, "px", rows_are_frames=True, repeats_expected=True
    )


READER = Reader(describe_table)
