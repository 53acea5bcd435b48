"""Turn a file into grids of cells: one for each sheet, or for each possible separator."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES
from models_engine.tables.grid import RawGrid, text_grid

ZIP_SIGNATURE = b"PK\x03\x04"
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_OTHER_KINDS = {
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy file",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook",
    b"\x1f\x8b": "a compressed file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"MATLAB": "a MATLAB file",
    b"<?xml": "an XML file",
}


def read_bytes(path: Path, count: int = -1) -> bytes:
    """The file's first `count` bytes, or all of them. A file past the size limit is refused."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size <= MAX_BYTES:
                return file.read(count)
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    raise InputError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")


def read_grids(path: Path) -> Iterator[RawGrid]:
    """Every way to see the file as a grid, the likeliest first."""
    data = read_bytes(path)
    for start, kind in _OTHER_KINDS.items():
        if data.startswith(start):
            raise InputError(f"This is {kind}, not a table. Export it as CSV or XLSX.")
    if data.startswith(ZIP_SIGNATURE):
        from models_engine.tables.workbooks import sheets  # Slow to import.

        yield from sheets(data)
        return
    data = _as_utf8(data)
    for separator in ",\t;| ":
        with suppress(csv.Error):  # An overlong cell, as the wrong separator makes of a wide row.
            yield text_grid(data, separator)


def _as_utf8(data: bytes) -> bytes:
    if b"\0" in data[:4] or not _is_utf8(data):
        from charset_normalizer import from_bytes  # Slow to import, and most files are UTF-8.

        text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, steps=1).best()
        if text is None:
            raise InputError("This is not text in a known encoding. Save it as CSV UTF-8 or XLSX.")
        data = str(text).encode()
    data = data.removeprefix(BOM_UTF8)
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = re.sub(rb"\r+\n?", b"\n", data)
    return data.replace(b"\0", b"")


def _is_utf8(data: bytes) -> bool:
    """Text that is valid UTF-8 is UTF-8, though a detector may rate its Chinese as Latin."""
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False
