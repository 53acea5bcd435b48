"""Rows of cells, from text or from a sheet, before any row is known to be a header."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from models_engine.errors import InputError
from models_engine.file_limits import MAX_ROWS, MAX_SHEET_CELLS

HEAD_ROWS = 120
_HEAD_BYTES = 2**22

Types = Sequence[pl.DataType]


@dataclass(frozen=True)
class RawGrid:
    """`head` holds the first rows, trimmed.

    `body(skip, types)` gives the rows after `skip`, as a column "0", "1", … for each type. Text is
    parsed to those types; cells that were stored with a type keep it. `text` is the UTF-8 behind
    a text file's grid, and `rows_before` counts the file's rows above it.
    """

    head: list[list[str]]
    body: Callable[[int, Types], pl.LazyFrame]
    separator: str = ""
    sheet: str = ""
    text: bytes = b""
    rows_before: int = 0
    hidden: bool = False
    is_frame: bool = False

    def only(self, kept: pl.Series) -> "RawGrid":
        """With the other rows of data emptied, so that those that are `kept` keep their numbers."""

        def body(skip: int, types: Types) -> pl.LazyFrame:
            return self.body(skip, types).select(pl.when(kept).then(pl.all()))

        return replace(self, body=body)


def frame_grid(cells: pl.DataFrame, sheet: str = "") -> RawGrid:
    cells.columns = [str(index) for index in range(cells.width)]
    head = cells.head(HEAD_ROWS).cast(pl.String).fill_null("").rows()

    def body(skip: int, types: Types) -> pl.LazyFrame:
        absent = [pl.lit(None, pl.String).alias(str(at)) for at in range(cells.width, len(types))]
        return cells.lazy().slice(skip).with_columns(absent)

    return RawGrid([[cell.strip() for cell in row] for row in head], body, sheet=sheet)


def text_grid(text: bytes, separator: str, rows_before: int = 0) -> RawGrid:
    start = b"".join(islice(io.BytesIO(text), HEAD_ROWS))[:_HEAD_BYTES]
    lines = io.StringIO(_unpadded(start, separator).decode(errors="ignore"))
    reader = csv.reader(lines, delimiter=separator)
    head, lines_before = [], [0]
    for row in reader:
        head.append(list(map(str.strip, row)))
        lines_before.append(reader.line_num)
    body = partial(_scan, text, separator, lines_before)
    return RawGrid(head, body, separator, text=text, rows_before=rows_before)


def count_lines(text: bytes) -> int:
    """The line ends in `text`, several times faster than `bytes.count`."""
    letters, block = np.frombuffer(text, np.uint8), 2**18
    starts = range(0, len(text), block)
    return sum(int(np.count_nonzero(letters[at : at + block] == ord("\n"))) for at in starts)


def _unpadded(data: bytes, separator: str) -> bytes:
    """Remove the spaces that would hide a quote, or that align columns."""
    if separator == " ":
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        return data.replace(b"\n ", b"\n").removeprefix(b" ")
    mark = re.escape(separator)
    if b'"' not in data or f'{separator} "'.encode() not in data:
        return data
    # A doubled quote stands inside a cell, as in "he said, ""no""", unless it is an empty cell.
    return re.sub(f'({mark}) (?="(?!"[^{mark}\r\n]))'.encode(), rb"\1", data)


def _scan(
    data: bytes, separator: str, lines_before: list[int], skip: int, types: Types
) -> pl.LazyFrame:
    rows = count_lines(data)
    if rows > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it.")
    if rows * len(types) > 4 * len(data) + MAX_SHEET_CELLS:
        raise InputError("Most rows are empty or far shorter than the header. Remove them.")
    return pl.scan_csv(
        _unpadded(data, separator),
        has_header=False,
        separator=separator,
        skip_lines=lines_before[skip],
        quote_char='"' if b'"' in data else None,
        schema={str(index): kind for index, kind in enumerate(types)},
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
    )
