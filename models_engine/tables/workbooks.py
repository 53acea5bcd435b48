"""Open XLSX workbooks, after checking what they unpack to."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES, MAX_SHEET_CELLS, MAX_SHEETS
from models_engine.tables.grid import RawGrid, frame_grid

_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]+)(\d+)["'][^<>/]*>""")


def sheets(data: bytes) -> Iterator[RawGrid]:
    """A grid of text cells for each sheet."""
    import fastexcel

    try:
        _check_workbook(zipfile.ZipFile(io.BytesIO(data)))
        book = fastexcel.read_excel(data)
        if len(book.sheet_names) > MAX_SHEETS:
            raise InputError(f"The workbook has more than the limit of {MAX_SHEETS} sheets.")
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width:
                grid = frame_grid(sheet.to_polars(), sheet=name)
                yield replace(grid, hidden=sheet.visible != "visible")
    except InputError:
        raise
    except (
        fastexcel.FastExcelError,
        pl.exceptions.PanicException,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(
            "This is a zip archive or a damaged workbook. Save the table as XLSX or CSV."
        ) from error


def _check_workbook(archive: zipfile.ZipFile) -> None:
    """A small workbook can unpack to a huge one, and a sheet is loaded as a full rectangle."""
    archive_parts = archive.infolist()
    if "xl/workbook.xml" not in archive.namelist():
        raise zipfile.BadZipFile
    if sum(part.file_size for part in archive_parts) > MAX_BYTES:
        raise InputError(
            f"The workbook unpacks to more than the limit of {MAX_BYTES >> 20} MB. Save it as CSV."
        )
    cells = 0
    for part in archive_parts:
        columns = rows = 0
        with archive.open(part) as file:
            tail = b""
            while chunk := file.read(2**22):
                found = _FILLED_CELL.findall(tail + chunk)
                tail = chunk[-200:]
                if found:
                    letters, digits = map(set, zip(*found, strict=True))
                    columns = max(columns, *map(_column_number, letters))
                    rows = max(rows, *map(int, digits))
        cells += columns * rows
        if cells > MAX_SHEET_CELLS:
            raise InputError(
                f"The sheets span more than the limit of {MAX_SHEET_CELLS:,} cells. Delete stray "
                "cells far from the table, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-6:-1]))
