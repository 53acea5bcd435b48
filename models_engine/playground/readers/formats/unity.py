"""Unity logs that hold a position as Vector3 prints it: "(1.0, 0.5, 2.0)". y is up.

Logs with a column for each coordinate are plain long or wide tables.
"""

import re
from dataclasses import replace

from models_engine.playground.readers.formats import long, wide
from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.sheet import TrackerSheet, as_sheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables.grid import text_grid

_NUMBER = r"\s*(-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN)\s*"
_VECTOR = re.compile(rf'"?\({_NUMBER},{_NUMBER}(?:,{_NUMBER})?(?:,{_NUMBER})?\)"?'.encode())


def is_header(row: list[str]) -> bool:
    named = any(re.search(r"(?i)(pos|position)$", cell) for cell in row)
    return named and bool(columns.time_columns(row))


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    table, grid = sheet.table, sheet.table.grid
    lines = grid.text[: 2**20].split(b"\n")[table.skip : table.skip + 20]
    first = next((line for line in lines if line.strip()), b"")
    if not _VECTOR.search(first):
        return None
    separator = grid.separator.encode()

    # Each cell of the first row becomes the axes that it holds, so that they can be named.
    def axes(vector: re.Match[bytes]) -> bytes:
        return b"<" + b"xyzw"[: sum(value is not None for value in vector.groups())] + b">"

    cells = text_grid(_VECTOR.sub(axes, first), grid.separator).head[0]
    names: list[str] = []
    for name, cell in zip(sheet.names, cells + [""] * len(sheet.names), strict=False):
        held = re.fullmatch(r"<(xyz?w?)>", cell)
        names += [f"{name}.{axis}" for axis in held[1]] if held else [name]
    # Where the header names x, y and z already, only the brackets are in the way.
    if len(names) - len(sheet.names) + len(cells) == len(sheet.names):
        names = list(sheet.names)
    text = _VECTOR.sub(lambda vector: separator.join(filter(None, vector.groups())), grid.text)
    sheet = as_sheet(replace(table, grid=text_grid(text, grid.separator), names=tuple(names)))
    spec = long.describe_table(sheet, options) or wide.describe_table(sheet, options)
    return spec and replace(spec, up_axis="y")


READER = Reader(describe_table, is_header=is_header)
