"""Tables as an XLSX workbook.

XlsxWriter makes the package, with empty sheets. Their cells are written here, because passing each
through the library takes ten times as long as all the rest of an export.
"""

import io
import math
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO
from xml.sax.saxutils import escape
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from experiment_app.downloads.tables import Format, Kind, OutputTable

MAX_ROWS, MAX_CHARACTERS = 1_048_576, 32_767  # Excel's, for one sheet and one cell
MIN_COLUMN_WIDTH = 13
ROWS_PER_CHUNK = 250

SHEET_START = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
)
EMPTY_CELL = "<c/>"
# What XML cannot hold, and text that looks like the escape which stands in for it.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_workbook(
    tables: Sequence[OutputTable], file: IO[bytes], max_rows: int = MAX_ROWS
) -> None:
    """A sheet for each table. A table that is too long carries on in further sheets."""
    package = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with Workbook(package, {"in_memory": True}) as book:
            for table in tables:
                for name, rows in _sheets(table, max_rows):
                    book.add_worksheet(name)
                    path = f"xl/worksheets/sheet{len(book.worksheets())}.xml"
                    _add(archive, path, _sheet_xml(table, rows))
        with ZipFile(package) as parts:
            for path in sorted({*parts.namelist()} - {*archive.namelist()}):
                archive.writestr(path, parts.read(path))


def sheet_names(path: Path) -> list[str]:
    """Empty if the file is no workbook."""
    import fastexcel  # here, because it is slow to load and only commands need it

    with suppress(fastexcel.FastExcelError):
        return fastexcel.read_excel(path).sheet_names
    return []


def _add(archive: ZipFile, path: str, xml: Iterator[str]) -> None:
    """It is measured first, since some spreadsheets cannot open the zip format for huge files."""
    with tempfile.TemporaryFile() as spool:
        spool.writelines(map(str.encode, xml))
        is_huge = spool.tell() > ZIP64_LIMIT
        spool.seek(0)
        with archive.open(path, "w", force_zip64=is_huge) as member:
            shutil.copyfileobj(spool, member)


def _sheets(table: OutputTable, max_rows: int) -> Iterator[tuple[str, Iterator[str]]]:
    """Each sheet's name, and the XML of its rows' cells."""
    formats = [FORMATS[column.kind] for column in table.columns]
    rows = map("".join, chain.from_iterable(table.formatted(formats)))
    yield table.name, islice(rows, max_rows - 1)
    for part, first in enumerate(rows, 2):
        yield f"{table.name} {part}", chain([first], islice(rows, max_rows - 2))


def _sheet_xml(table: OutputTable, rows: Iterator[str]) -> Iterator[str]:
    widths = "".join(
        f'<col min="{at}" max="{at}" width="{max(MIN_COLUMN_WIDTH, len(name) + 2)}" '
        'customWidth="1"/>'
        for at, name in enumerate(table.header, 1)
    )
    header = "".join(map(_text_cell, table.header))
    yield f"{SHEET_START}<cols>{widths}</cols><sheetData><row>{header}</row>"
    while chunk := list(islice(rows, ROWS_PER_CHUNK)):
        yield f"<row>{'</row><row>'.join(chunk)}</row>"
    yield "</sheetData></worksheet>"


def _text_cell(text: str | None) -> str:
    if not text:
        return EMPTY_CELL
    written = UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:MAX_CHARACTERS])
    space = ' xml:space="preserve"' if written != written.strip() else ""
    return f'<c t="inlineStr"><is><t{space}>{escape(written)}</t></is></c>'


def _number_cell(number: float | str | None) -> str:
    if number is None or isinstance(number, str):
        return _text_cell(number)
    return f"<c><v>{number:.16G}</v></c>" if math.isfinite(number) else _text_cell(str(number))


def _boolean_cell(value: bool | None) -> str:
    return EMPTY_CELL if value is None else f'<c t="b"><v>{value:d}</v></c>'


FORMATS: dict[Kind, Format] = {
    "text": _text_cell,
    "integer": _number_cell,
    "number": _number_cell,
    "text or number": _number_cell,
    "boolean": _boolean_cell,
}
"""Text is always typed as text, so none becomes a formula, number or link."""
