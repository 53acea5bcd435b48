"""What a format's reader returns: which of a table's columns hold whose position."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from models_engine.playground.readers.binary.arrays import Arrays
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import Table

Box = Literal["size", "corner"]


@dataclass
class TableSpec:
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
    # What `load_all_clips` gave, when several clips are read from one table.
    loaded: tuple[pl.DataFrame, dict[str, str]] | None = None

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
    unassigned: list[Point] = field(default_factory=list)  # points of no individual; some may move

    @property
    def points(self) -> list[Point]:
        return [point for body in (*self.bodies.values(), self.unassigned) for point in body]


@dataclass(frozen=True)
class Reader:
    """One format. Each function returns None for a file of another format.

    `is_header` is for a header that does not name an x and a y column.
    """

    describe_table: Callable[[TrackerSheet, ReadOptions], TableSpec | None]
    describe_arrays: Callable[[Arrays], TableSpec | None] | None = None
    is_header: Callable[[list[str]], bool] | None = None
