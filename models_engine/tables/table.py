"""Find the header in a file, and read chosen columns below it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median_low

import polars as pl

from models_engine.errors import InputError
from models_engine.tables.files import MAX_COLUMNS, Grid, read_grids
from models_engine.tables.numbers import NumberParser
from models_engine.tables.wording import MAX_PROBLEMS, quoted

ROW = "row"
_BATCH_CELLS = 1_000_000
_COMMENT = r"^\s*(```|#)"
_TOTALS = r"(?i)^\s*(grand )?totals?:?\s*$"


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark."""
    return len(cell) < 40 and bool(re.fullmatch(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?", cell))


@dataclass(frozen=True)
class Table:
    """Named columns, whose data start after `skip` rows of the grid.

    `other_sheets` names the workbook's visible sheets that hold something, but no such table.
    """

    grid: Grid
    names: tuple[str, ...]
    skip: int
    recognised: bool
    other_sheets: tuple[str, ...] = ()

    @property
    def sheet(self) -> str:
        """The name of the table's sheet; empty in a text file."""
        return self.grid.sheet

    @property
    def above(self) -> list[list[str]]:
        """The rows before the data that are not empty, the header last."""
        return [self._padded(row) for row in self.grid.head[: self.skip] if any(row)]

    @property
    def sample(self) -> list[list[str]]:
        """The first rows of data that are not empty."""
        return [self._padded(row) for row in self.grid.head[self.skip :] if any(row)]

    def _padded(self, row: list[str]) -> list[str]:
        return row + [""] * (len(self.names) - len(row))

    def without_header(self) -> "Table":
        """The same table, where the row taken for its header is data."""
        names = tuple(f"column {index + 1}" for index in range(len(self.names)))
        return replace(self, names=names, skip=self.skip - 1)

    def read(
        self, texts: Mapping[str, int], numbers: Mapping[str, int] | None = None
    ) -> pl.DataFrame:
        """Columns by index, under the given names, with `ROW` as a spreadsheet would number it.

        Text is trimmed. Empty cells are null, as are `NA` and the like among numbers. Empty rows,
        comments and a totals row are left out.
        """
        numbers = numbers or {}
        parser = NumberParser(self.grid.separator)
        batches = []
        for batch in self._batches(sorted({*texts.values(), *numbers.values()})):
            columns = [batch[ROW]]
            for name, index in texts.items():
                text = batch[str(index)].str.strip_chars().alias(name)
                columns.append(text.set(text == "", None))
            parser.learn(batch.select(str(index) for index in set(numbers.values())))
            problems: list[tuple[int, str]] = []
            for name, index in numbers.items():
                values, wrong = parser.parse(batch[str(index)])
                columns.append(values.alias(name))
                problems += [self._not_a_number(batch, index, at) for at in wrong[:MAX_PROBLEMS]]
            if problems:
                raise InputError(*(text for _, text in sorted(problems)[:MAX_PROBLEMS]))
            batches.append(pl.DataFrame(columns))
        if not batches:
            raise InputError("The file has a header but no rows of data. Export it again.")
        return pl.concat(batches, rechunk=False)

    def _not_a_number(self, batch: pl.DataFrame, index: int, at: int) -> tuple[int, str]:
        row, cell = batch[ROW][at], batch[str(index)][at].strip()
        cause = (
            "has an unclear decimal mark. Use one mark throughout, and no thousands separator."
            if is_number(cell)
            else "is not a number. Correct it, or leave the cell empty."
        )
        return row, f"Row {row}, column {quoted(self.names[index])}: {quoted(cell)} {cause}"

    def _batches(self, indices: list[int]) -> Iterator[pl.DataFrame]:
        width = len(self.names)
        wanted = [str(index) for index in indices]
        filled = pl.any_horizontal(pl.col(wanted).str.strip_chars_start() != "")
        # A full row that starts with # is data: "#7" may be a player.
        comment = pl.col("0").str.contains(_COMMENT) & pl.col(str(min(width, 2))).is_null()
        not_data = (comment | pl.col("0").str.contains(_TOTALS)).fill_null(False)
        rows = (
            self.grid.body(self.skip, width + 1)
            .with_row_index(ROW, self.skip + 1)
            .filter(filled & ~not_data)
            .select(ROW, *wanted, spill=pl.col(str(width)).str.strip_chars() != "")
        )
        try:
            for batch in rows.collect_batches(chunk_size=max(_BATCH_CELLS // len(wanted), 10_000)):
                if batch["spill"].any():
                    raise InputError(
                        f"Row {batch.filter('spill')[ROW][0]} has more cells than the {width} "
                        "columns of the table. Name every column, and put quotes around any "
                        "value that holds the separator, such as a decimal comma."
                    )
                if batch.height:
                    yield batch
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(
                f"The rows cannot be told apart{self._stray_quote()}: a quotation mark is not "
                "closed, or stands inside a cell. Remove it, or save the file again from a "
                "spreadsheet."
            ) from error

    def _stray_quote(self) -> str:
        rows = enumerate(self.grid.head[self.skip :], self.skip + 1)
        found = (number for number, row in rows if any('"' in c or "\n" in c for c in row))
        return next((f" near row {number}" for number in found), "")


def open_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table:
    """The first of `open_tables`."""
    return open_tables(path, is_header)[0]


def open_tables(path: Path, is_header: Callable[[list[str]], bool]) -> list[Table]:
    """The table under the first row that `is_header` accepts: one for each such visible sheet.

    Failing that, the likeliest table is returned with `recognised` false, so that the caller can
    say which columns it has and lacks.
    """
    tables, guesses = [], []
    for grid in read_grids(path):
        if any(len(row) > MAX_COLUMNS for row in grid.head):
            if grid.separator == " ":
                continue
            raise InputError(f"The table has more than the limit of {MAX_COLUMNS:,} columns.")
        index = next((at for at, row in enumerate(grid.head) if is_header(row)), None)
        if index is not None:
            tables.append(_table(grid, index, recognised=True))
            if not grid.sheet:
                break
        elif any(map(any, grid.head)):
            guesses.append(grid)
    if tables:
        # A sheet with a header and no rows is a template, and holds nothing to lose.
        filled = [table for table in tables if table.sample] or tables[:1]
        others = tuple(grid.sheet for grid in guesses if grid.sheet)
        return [replace(table, other_sheets=others) for table in filled]
    if not guesses:
        raise InputError("The file is empty, or holds no table.")
    grid = max(guesses, key=_fit)
    width = _usual_width(grid)
    index = next(
        at
        for at, row in enumerate(grid.head)
        if _filled(row) >= width or sum(map(is_number, row)) * 2 > width
    )
    return [_table(grid, index, recognised=False)]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _usual_width(grid: Grid) -> int:
    return median_low(_filled(row) for row in grid.head if any(row))


def _fit(grid: Grid) -> tuple[bool, bool, int]:
    """Commas and spaces also occur inside cells, so any other separator that splits rows wins."""
    width = _usual_width(grid)
    return width > 2, width > 2 and grid.separator not in (",", " "), width


def _table(grid: Grid, index: int, recognised: bool) -> Table:
    names = [unicodedata.normalize("NFC", name) for name in grid.head[index]]
    while grid.separator == " " and not names[-1]:
        names.pop()
    if grid.separator == " " and names[0] == "#":
        names.pop(0)
    return Table(grid, tuple(names), index + 1, recognised)
