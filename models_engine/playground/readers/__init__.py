"""Read what trackers write into a `Trajectory`. docs/tracker-files.md describes each format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES, MAX_OBJECTS, MAX_PRESENT
from models_engine.playground.readers.options import (
    FORMATS,
    TIME_UNITS,
    Choice,
    ChoiceNeeded,
    Layout,
    ReadOptions,
)
from models_engine.playground.trajectory import Trajectory

__all__ = [
    "FORMATS",
    "MAX_BYTES",
    "MAX_OBJECTS",
    "MAX_PRESENT",
    "TIME_UNITS",
    "Layout",
    "ReadOptions",
    "Reading",
    "read_trajectory",
    "try_reading",
]

_AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class Reading:
    """How a file was understood, with either its trajectory or the reason why there is none."""

    layout: Layout
    trajectory: Trajectory | None = None
    error: InputError | None = None

    @property
    def needs(self) -> Choice | None:
        """The field of `ReadOptions` that the user must set, if that is what stopped the reader."""
        return self.error.choice if isinstance(self.error, ChoiceNeeded) else None


def read_trajectory(
    path: str | Path, options: ReadOptions = _AUTOMATIC, name: str | None = None
) -> Trajectory:
    """Read one recording, or raise `InputError`. `name` stands for the file in messages."""
    return _read(path, options, name, Layout())


def try_reading(
    path: str | Path, options: ReadOptions = _AUTOMATIC, name: str | None = None
) -> Reading:
    """As `read_trajectory`, but bad input is returned with the columns that were found."""
    layout = Layout()
    try:
        return Reading(layout, trajectory=_read(path, options, name, layout))
    except InputError as error:
        return Reading(layout, error=error.with_traceback(None))


def _read(path: str | Path, options: ReadOptions, name: str | None, layout: Layout) -> Trajectory:
    # These load polars, which web processes do without and which must not precede a fork.
    from models_engine.playground.readers.plan import make_plan
    from models_engine.playground.readers.timeline import align
    from models_engine.playground.readers.tracks import TrackReader

    notes: list[str] = []
    try:
        # Absurd values may overflow on the way; the checks on the result refuse them.
        with np.errstate(over="ignore", invalid="ignore"):
            plan = make_plan(Path(path), options, layout)
            tracks, instants = TrackReader(plan, options.fps, options.clip, layout, notes).read()
            times, positions = align(tracks, instants, notes)
        objects = tuple(track.name for track in tracks)
        return Trajectory(objects, times, positions, plan.unit, tuple(notes))
    except InputError as error:
        error.source = name or str(path)
        raise
