"""Vicon Nexus and Tracker: sections of a title, a rate, names, a header, units and the rows.

Markers are named subject:marker. Rigid objects and segments have TX, TY, TZ for X, Y, Z.
"""

import re

from models_engine.errors import InputError
from models_engine.playground.readers.columns import Point
from models_engine.playground.readers.options import ReadOptions
from models_engine.playground.readers.plan import Plan, Reader, Sheet, as_sheet
from models_engine.tables import key, listed
from models_engine.tables.finding import table_under
from models_engine.tables.grid import count_lines, text_grid

_POSITIONS = ("trajectories", "objects", "segments")  # in order of preference
_SECTIONS = (*_POSITIONS, "devices", "joints", "model outputs", "events")
_TITLE = re.compile(rf'(?i)\n[ "]*({"|".join(_SECTIONS)})[ ",;\t|\r]*(?=\n)'.encode())


def is_header(row: list[str]) -> bool:
    return [key(cell) for cell in row if cell][:2] == ["frame", "subframe"]


def plan_table(sheet: Sheet, options: ReadOptions) -> Plan | None:
    if not is_header(sheet.header) or not sheet.above:
        return None
    sheet, notes = _section_of_positions(sheet)
    header, labels = [cell.upper() for cell in sheet.header], sheet.above[-1]
    bodies: dict[str, list[Point]] = {}
    unlabelled, label = [], ""
    for at, cell in enumerate(header):
        label = labels[at].removeprefix("Global Angle ") or label
        if header[at : at + 3] not in (["X", "Y", "Z"], ["TX", "TY", "TZ"]):
            continue
        subject, _, marker = label.rpartition(":")
        if marker.startswith("*"):
            unlabelled.append(label)
        else:
            owner = subject or (marker if cell == "TX" else "") or "animal"
            bodies.setdefault(owner, []).append(Point(marker, at, at + 1, z=at + 2))
    if unlabelled:
        notes.append(f"Unlabelled markers were left out: {listed(unlabelled)}.")
    if not bodies and not options.x_column:
        raise InputError("No marker belongs to a subject. Label the markers, and export again.")
    stated = [cell for cell in sheet.above[-2] if cell] if len(sheet.above) > 1 else []
    rate = (
        float(stated[0].replace(",", "."))
        if stated and re.fullmatch(r"[1-9]\d{0,5}([.,]\d+)?", stated[0])
        else None
    )
    unit = sheet.unit_of(next(iter(bodies.values()))[0].x) if bodies else ""
    frame = next(at for at, cell in enumerate(header) if cell)
    return Plan(
        sheet.table, bodies, frame, "frames", unit, notes=notes, rate=rate, origin_is_lost=True
    )


def _section_of_positions(sheet: Sheet) -> tuple[Sheet, list[str]]:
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


READER = Reader(plan_table, is_header=is_header)
