"""Notice a file that a crash or an unfinished copy cut off in the middle of a row."""

import re
from dataclasses import replace

from models_engine.tables.grid import count_lines, text_grid
from models_engine.tables.table import Table

_ROWS_COMPARED = 100


def without_cut_row(table: Table) -> tuple[Table, int | None]:
    """The table without a last row that was cut short, and that row's number if there is one.

    Such a row has no line end, and fewer cells than each row before it, or fewer decimals than a
    file that pads its numbers with zeros always has.
    """
    text, separator = table.grid.text, table.grid.separator
    earlier = min(len(table.sample) - 1, _ROWS_COMPARED)
    if not text or text.endswith(b"\n") or earlier < 2:
        return table, None
    lines = text[-(2**22) :].decode(errors="ignore").rsplit("\n", earlier + 1)[1:]
    rows = [line.split(None if separator == " " else separator) for line in lines if line.strip()]
    if len(rows) < 2 or not re.search(r"\d", lines[-1]):
        return table, None
    *widths, width = map(len, rows)
    *decimals, last = ("".join(re.findall(r"[.,](\d+)\s*$", row[-1])) for row in rows)
    padded = len(set(map(len, decimals))) == 1 and any(d[1:].endswith("0") for d in decimals)
    if width >= min(widths) and not (padded and len(last) < len(decimals[0])):
        return table, None
    grid = text_grid(text[: text.rindex(b"\n") + 1], separator)
    return replace(table, grid=grid), count_lines(text) + 1
