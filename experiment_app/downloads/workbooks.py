"""Tables as an XLSX workbook."""

import io
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from experiment_app.downloads.tables import OutputTable, Row

MAX_ROWS = 1_048_576  # Excel's, for one sheet
MIN_COLUMN_WIDTH = 13
CACHED_CELLS = 4096


class _CachingSheet(Worksheet):  # type: ignore[misc]
    """Most columns repeat a few values, so XlsxWriter is asked for each one's XML only once.

    This halves the time. It overrides a private method, and only loses its gain if that goes.
    """

    fh: IO[str]  # the file into which XlsxWriter writes the sheet

    def __init__(self) -> None:
        super().__init__()
        self._xml_around_row_number = lru_cache(CACHED_CELLS)(self._render)

    def _render(self, column: int, cell: Any) -> list[str]:
        file, rendered = self.fh, io.StringIO()
        self.fh = rendered
        super()._write_cell(0, column, cell)
        self.fh = file
        return rendered.getvalue().split("1", 1)  # it starts like <c r="B1"

    def _write_cell(self, row: int, column: int, cell: Any) -> None:
        before, after = self._xml_around_row_number(column, cell)
        self.fh.write(f"{before}{row + 1}{after}")


def write_workbook(
    tables: Sequence[OutputTable], file: IO[bytes], max_rows: int = MAX_ROWS
) -> None:
    """A sheet for each table. A table that is too long carries on in further sheets."""
    # XlsxWriter keeps finished rows in files, which it leaves behind if it is interrupted.
    with tempfile.TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        for table in tables:
            for name, rows in _sheets(table, max_rows):
                _fill(book.add_worksheet(name, _CachingSheet), table, rows)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


def sheet_names(path: Path) -> list[str]:
    """Empty if the file is no workbook."""
    import fastexcel  # here, because it is slow to load and only commands need it

    with suppress(fastexcel.FastExcelError):
        return fastexcel.read_excel(path).sheet_names
    return []


def _sheets(table: OutputTable, max_rows: int) -> Iterator[tuple[str, Iterator[Row]]]:
    rows = chain.from_iterable(table.batches())
    yield table.name, islice(rows, max_rows - 1)
    for part, first in enumerate(rows, 2):
        yield f"{table.name} {part}", chain([first], islice(rows, max_rows - 2))


def _fill(sheet: Any, table: OutputTable, rows: Iterator[Row]) -> None:
    """A column's declared kind types its cells, so no text becomes a formula, number or link."""

    def write_either(row: int, column: int, value: str | float) -> None:
        (sheet.write_string if isinstance(value, str) else sheet.write_number)(row, column, value)

    by_kind = {
        "text or number": write_either,
        "text": sheet.write_string,
        "integer": sheet.write_number,
        "number": sheet.write_number,
        "boolean": sheet.write_boolean,
    }
    writers = [by_kind[column.kind] for column in table.columns]
    sheet.freeze_panes(1, 0)
    for at, name in enumerate(table.header):
        sheet.set_column(at, at, max(MIN_COLUMN_WIDTH, len(name) + 2))
        sheet.write_string(0, at, name)
    for number, row in enumerate(rows, 1):
        for at, value in enumerate(row):
            if value is not None and value != "":
                writers[at](number, at, value)
