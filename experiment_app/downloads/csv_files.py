"""Tables as CSV: UTF-8 without a byte-order mark."""

import csv
import io
from collections.abc import Iterator, Sequence
from operator import itemgetter

from experiment_app.downloads.tables import OutputTable, Row

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_chunks(table: OutputTable) -> Iterator[bytes]:
    """The file in pieces that each end with a whole row."""
    texts = [at for at, column in enumerate(table.columns) if "text" in column.kind]
    yield _encoded([[_as_text(name) for name in table.header]])
    for rows in table.batches():
        for at in texts:
            if any(_as_text(cell) != cell for cell in set(map(itemgetter(at), rows))):
                rows = [(*row[:at], _as_text(row[at]), *row[at + 1 :]) for row in rows]
        yield _encoded(rows)


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula.

    Text that looks as if it had been given one gets another, so that this can always be undone.
    """
    is_risky = isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell


def _encoded(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
