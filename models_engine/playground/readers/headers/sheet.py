"""A tracker's table with its header tidied, as each format is given it."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.options import Choice, ChoiceNeeded, ReadOptions
from models_engine.tables import Table, key, listed, quoted


@dataclass(frozen=True)
class TrackerSheet:
    """A table whose columns have distinct names, with its header as the file has it.

    `above` holds the filled rows before the header, and `units` the row of units below it, if any.
    """

    table: Table
    header: list[str]
    above: list[list[str]]
    units: list[str]

    @property
    def names(self) -> tuple[str, ...]:
        return self.table.names

    @cached_property
    def points(self) -> list[Point]:
        """The pairs of columns that are named as an x and a y."""
        return columns.find_points(self.names)

    def unit_of(self, at: int) -> str:
        unit = columns.split_unit(self.names[at])[1] or self.units[at].strip("()[] -")
        return unit.lower() if len(unit) <= 2 else unicodedata.normalize("NFC", unit)[:20]

    def column(self, name: str | None, choice: Choice) -> int:
        """The index of a column that the user named."""
        what = choice.replace("_", " ")
        if not name:
            raise ChoiceNeeded(f"Choose the {what} too.", choice)
        if name in self.names:
            return self.names.index(name)
        alike = [at for at, other in enumerate(self.names) if key(other) == key(name)]
        if len(alike) != 1:
            raise ChoiceNeeded(
                f"There is no column {quoted(name)}. Choose the {what} from {listed(self.names)}.",
                choice,
            )
        return alike[0]

    def id_columns(self, options: ReadOptions) -> list[int]:
        if options.id_column:
            return [self.column(options.id_column, "id_column")]
        return columns.matching(self.names, columns.IDS)

    def time_column(self) -> int | None:
        """The likeliest time column that is not empty."""
        times, sample = columns.time_columns(self.names), self.table.sample
        return min(times, key=lambda at: not any(row[at] for row in sample), default=None)


def as_sheet(table: Table) -> TrackerSheet:
    """Give each column a distinct name, and step over rows of labels and units below the header."""
    header, above = list(table.names), table.above[:-1]
    names = [header[0].removeprefix("# "), *header[1:]]  # NumPy saves a header as a comment.
    if sum(key(name) == "x" for name in names) > 1 and above:
        groups = filled_rightwards(above[-1])
        for at, (name, group) in enumerate(zip(header, groups, strict=False)):
            if key(name) in ("x", "y", "z", *columns.CONFIDENCES.split()):
                names[at] = f"{group} {name}".strip()
            names[at] = names[at] or above[-1][at]
    seen: Counter[str] = Counter()
    for at, name in enumerate(names):
        seen[name] += 1
        if not name or seen[name] > 1:
            names[at] = f"{name} (column {at + 1})" if name else f"column {at + 1}"

    units, skip = [""] * len(names), table.skip
    below = [(at, row) for at, row in enumerate(table.grid.head) if at >= skip and any(row)]
    for at, row in below[:3] if table.recognised else []:
        # A cell that starts with a number, or names an image, belongs to the data.
        if any(re.match(r"(?i)[+-]?[.,]?\d|nan?$|.*\d\.[a-z]{3,4}$", cell) for cell in row):
            break
        units, skip = row + [""] * len(names), at + 1
    return TrackerSheet(replace(table, names=tuple(names), skip=skip), header, above, units)


def filled_rightwards(row: list[str]) -> list[str]:
    """A label above a group of columns is often written only above the first."""
    return list(accumulate(row, lambda left, cell: cell or left, initial=""))[1:]
