"""Tables as CSV: UTF-8 without a byte-order mark."""

import csv
from collections.abc import Iterator
from types import SimpleNamespace

from experiment_app.downloads.tables import Kind, OutputTable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
LINE_END = "\r\n"
REMEMBERED_VALUES = 2048


def csv_chunks(table: OutputTable) -> Iterator[bytes]:
    """The file in pieces that each end with a whole row."""
    heading = _Fields("text")
    yield (",".join(heading[name] for name in table.header) + LINE_END).encode()
    fields = [_Fields(column.kind) for column in table.columns]
    for rows in filter(None, table.batches()):
        columns = zip(fields, zip(*rows, strict=True), strict=True)
        written = zip(*(map(own.__getitem__, cells) for own, cells in columns), strict=True)
        yield (LINE_END.join(map(",".join, written)) + LINE_END).encode()


class _Fields(dict[object, str]):
    """How a column's values are written. Most columns repeat a few, so recent ones are kept."""

    def __init__(self, kind: Kind) -> None:
        self._has_one_type = kind in ("integer", "boolean")
        self._writer = csv.writer(SimpleNamespace(write=str))  # so that `writerow` returns the row

    def __missing__(self, value: object) -> str:
        if value and isinstance(value, str):
            field: str = self._writer.writerow([_as_text(value)]).removesuffix(LINE_END)
        else:
            field = "" if value is None else str(value)
        # 1, 1.0 and True would be one key, as would 0.0 and -0.0, but are written differently.
        if self._has_one_type or not isinstance(value, int | float) or value % 1:
            if len(self) >= REMEMBERED_VALUES:
                self.clear()
            self[value] = field
        return field


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula.

    Text that looks as if it had been given one gets another, so that this can always be undone.
    """
    is_risky = cell.lstrip("'").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell
