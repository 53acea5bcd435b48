"""A table that is read a few rows at a time, and the declaration of a column."""

import os
import pickle
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain, count
from operator import itemgetter
from typing import IO, Any, Literal

from models_engine.progress import Progress

Row = Sequence[Any]
Kind = Literal["text", "integer", "number", "boolean", "text or number"]


class Privacy(IntEnum):
    """How far a column may travel. A table cut to one level keeps the levels below it."""

    PUBLIC = 0  # may enter the archive
    PRIVATE = 1  # free text and demographics, which enter it only on request
    TEAM = 2  # times and typed notes, which could single someone out
    IDENTIFYING = 3  # only for an editor who asks


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    privacy: Privacy = Privacy.PUBLIC


def renamed_apart(columns: Iterable[Column], others: Iterable[Column] = ()) -> list[Column]:
    """Columns that users named, with a number added to a name that is taken in any case."""
    taken, result = {column.name.casefold() for column in others}, []
    for column in columns:
        names = chain([column.name], (f"{column.name}_{number}" for number in count(2)))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        result.append(replace(column, name=name))
    return result


@dataclass(frozen=True)
class OutputTable:
    name: str
    columns: Sequence[Column]
    batches: Callable[[], Iterable[Sequence[Row]]]

    @property
    def header(self) -> list[str]:
        return [column.name for column in self.columns]

    def without(self, unwanted: Container[Column]) -> "OutputTable":
        kept = [at for at, column in enumerate(self.columns) if column not in unwanted]
        if len(kept) == len(self.columns):
            return self
        pick = itemgetter(*kept)

        def batches() -> Iterator[list[Row]]:
            return (list(map(pick, batch)) for batch in self.batches())

        return replace(self, columns=pick(self.columns), batches=batches)

    def copied_to(self, spool: IO[bytes]) -> "OutputTable":
        """Read every row now, into a temporary file from which the returned table takes them."""
        offsets = []
        for batch in self.batches():
            offsets.append(spool.seek(0, os.SEEK_END))
            pickle.dump(batch, spool)

        def batches() -> Iterator[Sequence[Row]]:
            for offset in offsets:
                spool.seek(offset)
                yield pickle.load(spool)

        return replace(self, batches=batches)


@dataclass
class RowCounter:
    """Reports progress as the rows of one or more tables are read."""

    expected: int
    progress: Progress
    done: int = 0

    def counting(self, table: OutputTable) -> OutputTable:
        def batches() -> Iterator[Sequence[Row]]:
            for batch in table.batches():
                yield batch
                self.done += len(batch)
                self.progress(min(self.done, self.expected), self.expected)

        return replace(table, batches=batches)


def codebook(tables: Iterable[OutputTable]) -> OutputTable:
    columns = [
        Column("table", "text", "The table that holds the column."),
        Column("column", "text", "The column's name."),
        Column("type", "text", "text, integer, number or boolean. An empty cell means unknown."),
        Column("meaning", "text", "What the column records."),
    ]
    rows = [(t.name, c.name, c.kind, c.meaning) for t in tables for c in t.columns]
    return OutputTable("codebook", columns, lambda: [rows])
