"""Read chosen columns below a header."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from models_engine.errors import MAX_PROBLEMS, InputError
from models_engine.tables.grid import RawGrid
from models_engine.tables.numbers import NumberParser
from models_engine.tables.wording import quoted

ROW = "row"
_BATCH_CELLS = 1_000_000
_COMMENT = r"^\s*(```|#)"
_TOTALS = r"(?i)^\s*(grand )?totals?:?\s*$"
_UNPARSED = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

Columns = Mapping[str, int]


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark."""
    return len(cell) < 40 and bool(re.fullmatch(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?", cell))


@dataclass(frozen=True)
class Table:
    """Named columns, whose data start after `skip` rows of the grid.

    `other_sheets` names the workbook's sheets that hold something, but are hidden or have
    no such table.
    """

    grid: RawGrid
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

    @cached_property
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
        self, texts: Columns, numbers: Columns | None = None, labels: Columns | None = None
    ) -> pl.DataFrame:
        """Columns by index, under the given names, with `ROW` as a spreadsheet would number it.

        Text is trimmed. Empty cells are null, as are `NA` and the like among numbers. Empty rows,
        comments and a totals row are left out. `labels` are texts with few distinct values, which
        come untrimmed, as a categorical column.
        """
        numbers, labels = numbers or {}, labels or {}
        # Most files hold plain numbers, which polars parses twice as fast as it splits the rows.
        # Any other cell stops it, and then the numbers are read as text.
        if self._has_decimal_points(numbers):
            types: dict[int, pl.DataType] = {index: label_type() for index in labels.values()}
            types |= dict.fromkeys(numbers.values(), pl.Float64())
            for index in {*texts.values(), *({*labels.values()} & {*numbers.values()})}:
                types[index] = pl.String()
            with suppress(*_UNPARSED):
                return self._convert(self._batches(types), texts, numbers, labels)
        indices = [*texts.values(), *numbers.values(), *labels.values()]
        try:
            batches = self._batches(dict.fromkeys(indices, pl.String()))
            return self._convert(batches, texts, numbers, labels)
        except _UNPARSED as error:
            raise InputError(
                f"The rows cannot be told apart{self._stray_quote()}: a quotation mark is not "
                "closed, or stands inside a cell. Remove it, or save the file again from a "
                "spreadsheet."
            ) from error

    def _has_decimal_points(self, numbers: Columns) -> bool:
        """Between semicolons 1.200 may be twelve hundred, so there a cell such as 0.5 must show."""
        if self.grid.separator != ";":
            return bool(numbers)
        cells = (row[index] for row in self.sample for index in numbers.values())
        return any(re.fullmatch(r"-?\d*\.(\d{1,2}|\d{4,})", cell) for cell in cells)

    def _convert(
        self, batches: Iterator[pl.DataFrame], texts: Columns, numbers: Columns, labels: Columns
    ) -> pl.DataFrame:
        parser = NumberParser(self.grid.separator)
        label_types = {name: label_type() for name in labels}
        converted = []
        for batch in batches:
            columns = [batch[ROW]]
            for name, index in texts.items():
                text = batch[str(index)].cast(pl.String).str.strip_chars().alias(name)
                columns.append(text.set(text == "", None))
            for name, index in labels.items():
                cells = batch[str(index)].alias(name)
                parsed = isinstance(cells.dtype, pl.Categorical)
                columns.append(cells if parsed else cells.cast(pl.String).cast(label_types[name]))
            unparsed = {str(at) for at in numbers.values() if batch[str(at)].dtype == pl.String}
            parser.learn(batch.select(unparsed))
            problems: list[tuple[int, str]] = []
            for name, index in numbers.items():
                values = batch[str(index)]
                if values.name in unparsed:
                    values, wrong = parser.parse(values)
                    listed = wrong[: MAX_PROBLEMS + 1]
                    problems += [self._not_a_number(batch, index, at) for at in listed]
                columns.append(values.alias(name))
            if problems:
                raise InputError(*(text for _, text in sorted(problems)))
            converted.append(pl.DataFrame(columns))
        if not converted:
            raise InputError("The file has a header but no rows of data. Export it again.")
        return pl.concat(converted, rechunk=False)

    def _not_a_number(self, batch: pl.DataFrame, index: int, at: int) -> tuple[int, str]:
        row, cell = batch[ROW][at], batch[str(index)][at].strip()
        cause = (
            "has an unclear decimal mark. Use one mark throughout, and no thousands separator."
            if is_number(cell)
            else "is not a number. Correct it, or leave the cell empty."
        )
        return row, f"Row {row}, column {quoted(self.names[index])}: {quoted(cell)} {cause}"

    def _batches(self, types: Mapping[int, pl.DataType]) -> Iterator[pl.DataFrame]:
        """The rows of data. Text takes much memory, so numbers read as text come in batches."""
        width = len(self.names)
        wanted = [str(index) for index in sorted(types)]
        parsed = pl.Float64() in types.values()
        # The first cells mark comments and totals. One past the last shows a row that is too long,
        # and as a small number it takes less memory to be empty.
        third, beyond = str(min(width, 2)), str(width)
        all_types = [types.get(at, pl.String()) for at in range(width)]
        rows = (
            self.grid.body(self.skip, [*all_types, pl.Int8() if parsed else pl.String()])
            .with_row_index(ROW, self.grid.rows_before + self.skip + 1)
            .select(ROW, *{"0", third, beyond, *wanted})
        )
        size = max(_BATCH_CELLS // len(wanted), 10_000)
        for batch in [rows.collect()] if parsed else rows.collect_batches(chunk_size=size):
            batch = _data_rows(batch, wanted, third)
            spill = batch[beyond]
            if spill.count() and (spill := spill.cast(pl.String).str.strip_chars() != "").any():
                raise InputError(
                    f"Row {batch.filter(spill)[ROW][0]} has more cells than the {width} "
                    "columns of the table. Name every column, and put quotes around any "
                    "value that holds the separator, such as a decimal comma."
                )
            if batch.height:
                yield batch

    def _stray_quote(self) -> str:
        rows = enumerate(self.grid.head[self.skip :], self.grid.rows_before + self.skip + 1)
        found = (number for number, row in rows if any('"' in c or "\n" in c for c in row))
        return next((f" near row {number}" for number in found), "")


def label_type() -> pl.DataType:
    """Categories of its own, so that a column's codes count from 0 whatever was read before."""
    return pl.Categorical(pl.Categories.random())


def _data_rows(batch: pl.DataFrame, wanted: list[str], third: str) -> pl.DataFrame:
    """Without empty rows, comments and totals."""
    cells = [batch[name] for name in wanted]
    if not any(column.dtype.is_numeric() and not column.has_nulls() for column in cells):
        filled = (
            pl.col(column.name).is_not_null()
            if column.dtype.is_numeric()
            else pl.col(column.name).cast(pl.String).str.strip_chars_start() != ""
            for column in cells
        )
        batch = batch.filter(pl.any_horizontal(filled))
    first = batch["0"]
    if first.dtype.is_numeric():
        return batch
    spellings = first if first.dtype == pl.String else first.unique().cast(pl.String)
    if not spellings.str.contains_any(["#", "`", "total"], ascii_case_insensitive=True).any():
        return batch
    text = pl.col("0").cast(pl.String)
    # A full row that starts with # is data: "#7" may be a player.
    comment = text.str.contains(_COMMENT) & pl.col(third).is_null()
    return batch.filter(~(comment | text.str.contains(_TOTALS)).fill_null(False))
