"""One table of a file while it is being read, with a record of all that is left out of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import polars as pl

from models_engine.judgment_files.places import row_list
from models_engine.tables import ROW, Table, key, listed
from models_engine.wording import counted

MAX_NAMED_COLUMNS = 40
# How R, pandas, JavaScript and Python write "no value".
MISSING = ("na", "nan", "null", "none", "")


@dataclass
class Sheet:
    """`cells` has ROW and a column of text for each key of `names`, which gives its heading.

    The columns are categorical, which takes a quarter of the memory of strings.
    """

    cells: pl.DataFrame
    names: dict[str, str]
    questions: dict[str, str] = field(default_factory=dict)  # a column's wording, if it is known
    used: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: Table) -> "Sheet":
        indices = {str(index): index for index in range(len(table.names))}
        names = {column: table.names[index] for column, index in indices.items()}
        cells = table.read({}, labels=indices)
        return cls(cells.with_columns(_trimmed(cells[column]) for column in names), names)

    def named(self, *names: str) -> list[str]:
        """The columns that have one of these names, in the order of the names."""
        keys = {column: key(name) for column, name in self.names.items()}
        return [column for name in names for column in keys if keys[column] == key(name)]

    def values(self, column: str) -> list[str]:
        return self.cells[column].drop_nulls().unique().to_list()

    def where(self, column: str, test: Callable[[str], object]) -> pl.Expr:
        """Whether a row's cell passes the test, which runs once for each distinct value."""
        passing = pl.Series([cell for cell in self.values(column) if test(cell)], dtype=pl.String)
        return pl.col(column).is_in(passing.implode()).fill_null(False)

    def filled(self, column: str) -> pl.Expr:
        return self.where(column, lambda cell: not is_missing(cell))

    def add(self, name: str, values: pl.Series | pl.Expr) -> str:
        column = str(len(self.names))
        self.cells, self.names[column] = self.cells.with_columns(values.alias(column)), name
        return column

    def leave_out(self, which: pl.Expr, what: str) -> None:
        """`what` follows a count of rows: "of practice"."""
        rows = self.cells.filter(which)[ROW]
        if len(rows):
            self.notes.append(f"Left out {counted(len(rows), 'row')} {what} ({row_list(rows)}).")
            self.cells = self.cells.filter(~which)

    def headings(self, columns: Iterable[str]) -> str:
        names = [self.names[column] or f"column {int(column) + 1}" for column in columns]
        return listed(names, MAX_NAMED_COLUMNS)


def _trimmed(labels: pl.Series) -> pl.Series:
    """With null for an empty cell, and in the categories that all columns share."""
    spellings = labels.unique().drop_nulls()
    trimmed = spellings.cast(pl.String).str.strip_chars().replace("", None).cast(pl.Categorical)
    return labels.to_physical().replace_strict(spellings.to_physical(), trimmed, default=None)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or cell in ("[]", "N/A", "n/a", "#N/A", "<NA>")
