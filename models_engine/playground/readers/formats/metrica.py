"""Metrica Sports tracking: a file for each team. A player's name heads their x, and y is blank."""

from dataclasses import replace

from models_engine.errors import InputError
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import is_number, key


def is_header(row: list[str]) -> bool:
    return {"period", "frame", "times"} <= set(map(key, row)) and "" in row


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    header, table = sheet.header, sheet.table
    if not is_header(header) or sheet.points:
        return None
    time = [key(cell) for cell in header].index("times")
    if not any(header[time + 1 : time + 2]) or key(header[time - 1]) != "frame":
        raise InputError('Players follow "Period, Frame, Time [s]". Restore the columns\' order.')
    # An editor may have trimmed the comma that stood for the last y.
    if header[-1] and any(is_number(row[len(header) - 1]) for row in table.sample):
        header, table = [*header, ""], replace(table, names=(*table.names, f"{header[-1]} y"))
    bodies = {
        header[at]: [Point("", at, at + 1)]
        for at in range(time + 1, len(header) - 1)
        if header[at] and not header[at + 1]
    }
    note = (
        "Positions are fractions of the pitch's length and width, as in the file, which skews "
        "headings and distances. For true ones, convert both to metres."
    )
    return TableSpec(table, bodies, time, "s", notes=[note])


READER = Reader(describe_table, is_header=is_header)
