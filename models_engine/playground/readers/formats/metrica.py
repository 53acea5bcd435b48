"""Metrica Sports tracking: a file for each team. A player's name heads their x, and y is blank."""

from models_engine.playground.readers.columns import Point, matching
from models_engine.playground.readers.options import ReadOptions
from models_engine.playground.readers.plan import Plan, Reader, Sheet
from models_engine.tables import key


def is_header(row: list[str]) -> bool:
    return [key(cell) for cell in row if cell][:3] == ["period", "frame", "times"] and "" in row[3:]


def plan_table(sheet: Sheet, options: ReadOptions) -> Plan | None:
    header = sheet.header
    if not is_header(header):
        return None
    time = matching(header, "time")[0] if matching(header, "time") else 2
    bodies = {
        header[at]: [Point("", at, at + 1)]
        for at in range(time + 1, len(header) - 1)
        if header[at] and not header[at + 1]
    }
    note = "Positions are fractions of the pitch's length and width, as in the file."
    return Plan(sheet.table, bodies, time, "s", notes=[note]) if bodies else None


READER = Reader(plan_table, is_header=is_header)
