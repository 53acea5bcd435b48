"""Vicon Nexus and Tracker: sections of a title, a rate, names, a header, units and the rows.

Markers are named subject:marker. Rigid objects and segments have TX, TY, TZ for X, Y, Z.
"""

import re
from dataclasses import replace

from models_engine.errors import InputError
from models_engine.playground.readers.headers.columns import Point, find_triplets
from models_engine.playground.readers.headers.sheet import TrackerSheet, as_sheet, filled_rightwards
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import key, listed
from models_engine.tables.finding import table_under
from models_engine.tables.grid import count_lines, text_grid

_POSITIONS = ("trajectories", "objects", "segments")  # in order of preference
_SECTIONS = (*_POSITIONS, "devices", "joints", "model outputs", "events")
_RATE = re.compile(r"[1-9]\d{0,5}([.,]\d+)?")
_TITLE = re.compile(rf'(?i)\n[ "]*({"|".join(_SECTIONS)})[ ",;\t|\r]*(?=\n)'.encode())


def is_header(row: list[str]) -> bool:
    return {"frame", "subframe"} <= set(map(key, row))


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    if not is_header(sheet.header) or not sheet.above:
        return None
    sheet, notes = _section_of_positions(sheet)
    header = sheet.header
    markers, solids = find_triplets(header), find_triplets(header, ("tx", "ty", "tz"))
    points = markers + solids
    if 3 * len(points) != sum(cell.upper().removeprefix("T") in ("X", "Y", "Z") for cell in header):
        raise InputError("A position lacks its X, Y or Z column. Export the file again.")
    # A name stands over its first column, which for a solid is RX.
    labels = max(reversed(sheet.above), key=lambda row: _labelled(row, header), default=[])
    if not _labelled(labels, header):
        raise InputError("A header row is missing: the one that names the markers. Export again.")
    labels = filled_rightwards(labels)

    bodies: dict[str, list[Point]] = {}
    unlabelled = []
    for point in points:
        subject, _, name = labels[point.x].removeprefix("Global Angle ").rpartition(":")
        if name.startswith("*"):
            unlabelled.append(name)
        else:
            owner = subject or (name if point in solids else "") or "animal"
            bodies.setdefault(owner, []).append(replace(point, name=name))
    if unlabelled:
        notes.append(f"Unlabelled markers were left out: {listed(unlabelled)}.")
    if not bodies and not options.x_column:
        raise InputError("No marker belongs to a subject. Label the markers, and export again.")

    frame = [key(cell) for cell in header].index("frame")
    spec = TableSpec(sheet.table, bodies, frame, "frames", notes=notes, origin_is_lost=True)
    spec.unit = sheet.unit_of(points[0].x) if points else ""
    rates = [text for text in map("".join, sheet.above) if _RATE.fullmatch(text)]
    spec.rate = float(rates[-1].replace(",", ".")) if rates else None
    return spec


def _labelled(row: list[str], header: list[str]) -> int:
    """How many cells of a row stand over an X, as names do."""
    return sum("X" in column.upper() for cell, column in zip(row, header, strict=False) if cell)


def _section_of_positions(sheet: TrackerSheet) -> tuple[TrackerSheet, list[str]]:
    """Force plates or model outputs may come before or after it, with thousands of rows."""
    grid = sheet.table.grid
    titles = [
        (title[1].decode().lower(), title.start()) for title in _TITLE.finditer(b"\n" + grid.text)
    ]
    if not titles:
        return sheet, []
    names, starts = zip(*titles, strict=True)
    chosen = next((names.index(name) for name in _POSITIONS if name in names), None)
    if chosen is None:
        raise InputError(f'The file has {listed(names)}, but no positions. Export "Trajectories".')
    if len(titles) == 1:
        return sheet, []
    start, end = (*starts, len(grid.text))[chosen : chosen + 2]
    grid = text_grid(grid.text[start:end], grid.separator, count_lines(grid.text[:start]))
    header = next((at for at, row in enumerate(grid.head) if is_header(row)), None)
    if header is None:
        raise InputError(f'A header row is missing below "{names[chosen]}". Export it again.')
    others = listed(names[:chosen] + names[chosen + 1 :])
    note = f'Only the section "{names[chosen]}" was read, not {others}.'
    return as_sheet(table_under(grid, header, recognised=True)), [note]


READER = Reader(describe_table, is_header=is_header)
