"""What a format's reader is given, and what it decides: which columns hold whose position."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal

import polars as pl
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_ARRAY_BYTES, MAX_COLUMNS, MAX_ROWS
from models_engine.playground.readers import columns
from models_engine.playground.readers.arrays import Arrays
from models_engine.playground.readers.columns import Point
from models_engine.playground.readers.options import Choice, ChoiceNeeded, ReadOptions
from models_engine.tables import Table, key, listed, quoted
from models_engine.tables.grid import frame_grid

Box = Literal["size", "corner"]


@dataclass
class Plan:
    """How to read one table. Columns are given by index.

    `bodies` gives each object's points. With `ids`, rows say whom they are about, and the one
    body, named "", serves them all.
    """

    table: Table
    bodies: dict[str, list[Point]]
    time: int | None = None
    time_unit: str | None = None  # None: infer it from the column's name and values
    unit: str = ""
    ids: list[int] = field(default_factory=list)  # candidates, the likeliest first
    format: str = ""  # set from the name under which the reader is registered
    notes: list[str] = field(default_factory=list)
    clip: str = ""  # sheets with the same clip are one recording

    rate: float | None = None  # frames a second, where the file states it
    rows_are_frames: bool = False  # whether the format may lack a time column
    seconds_or_frames: bool = False  # times are seconds, unless they copy the frame column
    frames_in_names: bool = False  # the time column names images, such as img0042.png

    slots: dict[str, int] = field(default_factory=dict)  # each body's own id column
    untracked_is_one: bool = False  # whether an id column may be empty for a lone animal
    no_id: tuple[str, ...] = ("-1",)  # how the tracker marks a detection without a track
    flag: int | None = None  # rows with 0 in this column are to be ignored
    repeats_expected: bool = False  # whether a track may have two positions at one time

    box: Box | None = None  # the body's two points are a box's corner, and its size or far corner
    degrees: bool = False
    up_axis: str = "z"  # the format's convention, for points with a z
    origin_is_lost: bool = False
    cutoff: float = 0  # points that score less are missing
    zero_is_manual: bool = False  # a score of 0 marks a point that a person placed
    scenery: list[Point] = field(default_factory=list)  # points of no individual; some may move

    @property
    def points(self) -> list[Point]:
        return [point for body in (*self.bodies.values(), self.scenery) for point in body]


@dataclass(frozen=True)
class Sheet:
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


@dataclass(frozen=True)
class Reader:
    """One format. Each function returns None for a file of another format.

    `is_header` is for a header that does not name an x and a y column.
    """

    plan_table: Callable[[Sheet, ReadOptions], Plan | None]
    plan_arrays: Callable[[Arrays], Plan | None] | None = None
    is_header: Callable[[list[str]], bool] | None = None


def as_sheet(table: Table) -> Sheet:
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
    return Sheet(replace(table, names=tuple(names), skip=skip), header, above, units)


def filled_rightwards(row: list[str]) -> list[str]:
    """A label above a group of columns is often written only above the first."""
    return list(accumulate(row, lambda left, cell: cell or left, initial=""))[1:]


def check_size(frames: int, values: int) -> None:
    if frames > MAX_ROWS or values > MAX_COLUMNS or 8 * frames * values > MAX_ARRAY_BYTES:
        raise InputError(
            f"{frames:,} frames of {values:,} values pass the limit of {MAX_ROWS:,} frames, "
            f"{MAX_COLUMNS:,} values or {MAX_ARRAY_BYTES >> 20:,} MB. Split the recording, or "
            "merge its short tracks."
        )


def table_of(arrays: Mapping[str, NDArray[Any] | list[str]]) -> Table:
    """Arrays of one length as a table, so that binary files are read as text files are."""
    lengths = {len(values) for values in arrays.values()}
    if len(lengths) > 1:
        raise InputError("The file's arrays differ in length. Export it again.")
    check_size(max(lengths), len(arrays))
    series = {
        name: pl.Series(values if isinstance(values, list) else values.astype(float, copy=False))
        for name, values in arrays.items()
    }
    return Table(frame_grid(pl.DataFrame(series)), tuple(arrays), skip=0, recognised=True)
