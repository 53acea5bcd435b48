"""Turn a file into grids of text cells: one for each sheet, or for each possible separator."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_SHEET_CELLS = 10_000_000
MAX_SHEETS = 100
HEAD_ROWS = 120

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_OTHER_KINDS = {
    b"\x89HDF": "an HDF5 file (.h5, .slp)",
    b"\x93NUMPY": "a NumPy file",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook",
    b"\x1f\x8b": "a compressed file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"MATLAB": "a MATLAB file",
    b"<?xml": "an XML file",
}
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]+)(\d+)["'][^<>/]*>""")


@dataclass(frozen=True)
class Grid:
    """`head` holds the first rows. `body(skip, width)` gives columns "0", "1", … after `skip`."""

    head: list[list[str]]
    body: Callable[[int, int], pl.LazyFrame]
    separator: str = ""
    sheet: str = ""


def read_grids(path: Path) -> Iterator[Grid]:
    """Every way to see the file as a grid, the likeliest first."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > MAX_BYTES
            data = b"" if too_large else file.read()
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    if too_large:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    for start, kind in _OTHER_KINDS.items():
        if data.startswith(start):
            raise InputError(f"This is {kind}, not a table. Export it as CSV or XLSX.")
    return _sheets(data) if data.startswith(b"PK\x03\x04") else _separated(_as_utf8(data))


def _as_utf8(data: bytes) -> bytes:
    if not data.isascii() or b"\0" in data[:4]:
        from charset_normalizer import from_bytes  # Slow to import, and most files are ASCII.

        text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, steps=1).best()
        if text is None:
            raise InputError("This is not text in a known encoding. Save it as CSV UTF-8 or XLSX.")
        data = str(text).removeprefix("\ufeff").encode()
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = re.sub(rb"\r+\n?", b"\n", data)
    return data.replace(b"\0", b"")


def _separated(data: bytes) -> Iterator[Grid]:
    start = b"".join(islice(io.BytesIO(data[: 2**22]), HEAD_ROWS))
    for separator in ",\t;| ":
        lines = io.StringIO(_unpadded(start, separator).decode(errors="ignore"))
        reader = csv.reader(lines, delimiter=separator)
        head, lines_before = [], [0]
        try:
            for row in reader:
                head.append([cell.strip() for cell in row])
                lines_before.append(reader.line_num)
        except csv.Error:  # An overlong cell, as the wrong separator makes of a wide row.
            continue
        yield Grid(head, partial(_scan, data, separator, lines_before), separator)


def _unpadded(data: bytes, separator: str) -> bytes:
    """Remove the spaces that would hide a quote, or that align columns."""
    if separator == " ":
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        return data.replace(b"\n ", b"\n").removeprefix(b" ")
    if b'"' not in data:
        return data
    return data.replace(f'{separator} "'.encode(), f'{separator}"'.encode())


def _scan(
    data: bytes, separator: str, lines_before: list[int], skip: int, width: int
) -> pl.LazyFrame:
    rows = data.count(b"\n")
    if rows > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it.")
    if rows * width > 4 * len(data) + MAX_SHEET_CELLS:
        raise InputError("Most rows are empty or far shorter than the header. Remove them.")
    return pl.scan_csv(
        _unpadded(data, separator),
        has_header=False,
        separator=separator,
        skip_lines=lines_before[skip],
        schema={str(index): pl.String for index in range(width)},
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
    )


def _sheets(data: bytes) -> Iterator[Grid]:
    import fastexcel

    try:
        _check_workbook(zipfile.ZipFile(io.BytesIO(data)))
        book = fastexcel.read_excel(data)
        for name in book.sheet_names[:MAX_SHEETS]:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible" and sheet.width:
                cells = sheet.to_polars()
                cells.columns = [str(index) for index in range(cells.width)]
                head = cells.head(HEAD_ROWS).fill_null("").rows()
                rows = [[cell.strip() for cell in row] for row in head]
                yield Grid(rows, partial(_cut, cells), sheet=name)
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


def _cut(cells: pl.DataFrame, skip: int, width: int) -> pl.LazyFrame:
    absent = [pl.lit(None, pl.String).alias(str(index)) for index in range(cells.width, width)]
    return cells.lazy().slice(skip).with_columns(absent)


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
