"""Tables as CSV: UTF-8 without a byte-order mark."""

import csv
from collections.abc import Iterator
from types import SimpleNamespace

from experiment_app.downloads.tables import OutputTable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
LINE_END = "\r\n"


def csv_chunks(table: OutputTable) -> Iterator[bytes]:
    """The file in pieces that each end with a whole row."""
    writer = csv.writer(SimpleNamespace(write=str))  # `writerow` returns what `write` does

    def field(cell: object) -> str:
        if cell and isinstance(cell, str):
            return str(writer.writerow([cell])).removesuffix(LINE_END)
        return "" if cell is None else str(cell)

    def text_field(cell: object) -> str:
        return field(_as_text(cell))

    yield (",".join(map(text_field, table.header)) + LINE_END).encode()
    formats = [text_field if "text" in column.kind else field for column in table.columns]
    for rows in table.formatted(formats):
        yield (LINE_END.join(map(",".join, rows)) + LINE_END).encode()


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula.

    Text that looks as if it had been given one gets another, so that this can always be undone.
    """
    is_risky = isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell
