"""Saying where in a file something is, and keeping lists of problems short."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from models_engine.errors import InputError
from models_engine.tables import ROW, quoted
from models_engine.wording import counted

SHEET, COLUMN = "sheet", "column"
EXAMPLES = 3  # of each kind of problem


@dataclass(frozen=True)
class Places:
    """Where each answer stood. Answers are numbered from 0, in the order of the file.

    SHEET is null unless several sheets were read, and COLUMN unless a row holds several answers.
    """

    frame: pl.DataFrame  # SHEET, ROW, COLUMN

    def __getitem__(self, answer: int) -> str:
        sheet, row, column = self.frame.row(answer)
        parts = [f"sheet {quoted(sheet)}"] if sheet else []
        parts += [f"row {row}", f"column {quoted(column)}"] if column else [f"row {row}"]
        return ", ".join(parts)

    def both(self, first: int, second: int) -> str:
        if self.frame.select(SHEET, COLUMN).row(first) == (None, None):
            return f"rows {self.frame[ROW][first]} and {self.frame[ROW][second]}"
        return f"{self[first]} and {self[second]}"

    def problem(self, answer: int, cause: str) -> str:
        place = self[answer]
        return f"{place[0].upper()}{place[1:]}: {cause}"


def examples(problems: Sequence[str], total: int | None = None, unit: str = "row") -> list[str]:
    """The first few problems of one kind. The last says how many more there are."""
    shown = list(problems[:EXAMPLES])
    if more := (len(problems) if total is None else total) - len(shown):
        shown[-1] += f" Likewise {counted(more, f'more {unit}')}."
    return shown


def refuse(problems: Sequence[str], unit: str = "row") -> None:
    """The problems are all of one kind, so a few of them and a count say enough."""
    if problems:
        raise InputError(*examples(problems, unit=unit))


def row_list(rows: pl.Series) -> str:
    """As in "rows 2, 7, 12 and 40 more"."""
    numbers = rows.unique().sort()
    shown = ", ".join(map(str, numbers.head(EXAMPLES)))
    more = f" and {len(numbers) - EXAMPLES:,} more" if len(numbers) > EXAMPLES else ""
    return f"row{'s' * (len(numbers) > 1)} {shown}{more}"


def empty_answer_notes(rows: pl.Series) -> list[str]:
    """`rows` has the row of each answer that was left out for being empty."""
    count = counted(len(rows), "empty answer")
    return [f"Left out {count} ({row_list(rows)})."] if len(rows) else []
