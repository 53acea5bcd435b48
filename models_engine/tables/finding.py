"""Find the tables in a file: their sheets, their separator and their header."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from models_engine.errors import InputError
from models_engine.file_limits import MAX_COLUMNS
from models_engine.tables.files import read_grids
from models_engine.tables.grid import RawGrid
from models_engine.tables.table import Table, is_number


def open_tables(path: Path | RawGrid, is_header: Callable[[list[str]], bool]) -> list[Table]:
    """The table under the first row that `is_header` accepts: one for each such visible sheet.

    Failing that, the likeliest table is returned with `recognised` false, so that the caller can
    say which columns it has and lacks. In place of a file's path, it takes a DataFrame's grid.
    """
    tables, guesses, hidden = [], [], []
    for grid in [path] if isinstance(path, RawGrid) else read_grids(path):
        if grid.hidden:
            hidden.append(f"{grid.sheet} (hidden)")
            continue
        if any(len(row) > MAX_COLUMNS for row in grid.head):
            if grid.separator == " ":
                continue
            raise InputError(f"The table has more than the limit of {MAX_COLUMNS:,} columns.")
        index = next((at for at, row in enumerate(grid.head) if is_header(row)), None)
        if index is not None:
            tables.append(table_under(grid, index, recognised=True))
            if not grid.sheet:
                break
        elif any(map(any, grid.head)):
            guesses.append(grid)
    if tables:
        # A sheet with a header and no rows is a template, and holds nothing to lose.
        filled = [table for table in tables if table.sample] or tables[:1]
        others = (*(grid.sheet for grid in guesses if grid.sheet), *hidden)
        return [replace(table, other_sheets=others) for table in filled]
    if not guesses:
        raise InputError("The file is empty, or holds no table.")
    grid = max(guesses, key=_fit)
    width = _usual_width(grid)
    index = next(
        at
        for at, row in enumerate(grid.head)
        if _filled(row) >= width or sum(map(is_number, row)) * 2 > width
    )
    return [table_under(grid, index, recognised=False)]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _usual_width(grid: RawGrid) -> int:
    widths = sorted(_filled(row) for row in grid.head if any(row))
    return widths[(len(widths) - 1) // 2]


def _fit(grid: RawGrid) -> tuple[bool, bool, int]:
    """Commas and spaces also occur inside cells, so any other separator that splits rows wins."""
    width = _usual_width(grid)
    return width > 2, width > 2 and grid.separator not in (",", " "), width


def table_under(grid: RawGrid, index: int, recognised: bool) -> Table:
    """The table whose header is row `index` of the grid."""
    names = [unicodedata.normalize("NFC", name) for name in grid.head[index]]
    while grid.separator == " " and not names[-1]:
        names.pop()
    if grid.separator == " " and names[0] == "#":
        names.pop(0)
    return Table(grid, tuple(names), index + 1, recognised)
