"""Read what trackers write into a `Trajectory`. docs/tracker-files.md describes each format.

`pipeline` takes each file through three stages:

1. `detection` asks the `formats` in turn, until one describes the file's table as a `TableSpec`.
   They read column names with `headers`, and HDF5 and NPZ files with `binary`.
2. `tracks` follows that description, to each object's positions and times in seconds.
3. `merging` joins files and sheets, and puts all objects on one timeline.

`options` holds what the user may correct, and what is reported back.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES, MAX_OBJECTS, MAX_PRESENT
from models_engine.playground.readers.formats import FORMATS
from models_engine.playground.readers.options import (
    SUFFIXES,
    TIME_UNITS,
    UP_AXES,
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
    "SUFFIXES",
    "TIME_UNITS",
    "UP_AXES",
    "Layout",
    "ReadOptions",
    "Reading",
    "read_joined",
    "read_trajectory",
    "try_clips",
    "try_joining",
    "try_reading",
    "y_points_down",
]

_AUTOMATIC = ReadOptions()
_Y_DOWN_FORMATS = (
    "deeplabcut", "sleap", "idtracker", "trackmate", "mot", "trex", "bonsai", "metrica", "motive",
)  # fmt: skip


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
    return read_joined([path], options, [name] if name else None)


def try_reading(
    path: str | Path, options: ReadOptions = _AUTOMATIC, name: str | None = None
) -> Reading:
    """As `read_trajectory`, but bad input is returned with the columns that were found."""
    return try_joining([path], options, [name] if name else None)


def read_joined(
    paths: Sequence[str | Path],
    options: ReadOptions = _AUTOMATIC,
    names: Sequence[str] | None = None,
) -> Trajectory:
    """Read files that share a clock, such as one for each animal, as one recording.

    `names` stand for the files in messages, and name the animals that the files do not.
    """
    return _read(paths, options, names, Layout())


def try_joining(
    paths: Sequence[str | Path],
    options: ReadOptions = _AUTOMATIC,
    names: Sequence[str] | None = None,
) -> Reading:
    """As `read_joined`, but bad input is returned with the layout of the last file opened."""
    layout = Layout()
    try:
        return Reading(layout, trajectory=_read(paths, options, names, layout))
    except InputError as error:
        return Reading(layout, error=error.with_traceback(None))


def try_clips(
    path: str | Path,
    clips: Sequence[str | None],
    options: ReadOptions = _AUTOMATIC,
    name: str | None = None,
) -> dict[str | None, Reading]:
    """As `try_reading` with each `clip` in turn, but the file is loaded only once."""
    from models_engine.playground.readers.pipeline import ClipReader

    layout, readings = Layout(), {}
    try:
        reader = ClipReader(Path(path), name or str(path), replace(options, clip=clips[0]), layout)
    except InputError as error:
        return dict.fromkeys(clips, Reading(layout, error=error.with_traceback(None)))
    for clip in dict.fromkeys(clips):
        own = replace(layout)
        try:
            readings[clip] = Reading(own, trajectory=reader.read(clip, own))
        except InputError as error:
            readings[clip] = Reading(own, error=error.with_traceback(None))
    return readings


def y_points_down(trajectory: Trajectory, format: str | None) -> bool:
    """Whether y grows downwards, as it does in pixels and for trackers that work on video."""
    return format in _Y_DOWN_FORMATS or trajectory.unit.lower() in ("px", "pixel", "pixels")


def _read(
    paths: Sequence[str | Path], options: ReadOptions, names: Sequence[str] | None, layout: Layout
) -> Trajectory:
    # This loads Polars, which is slow to import and must not precede a fork.
    from models_engine.playground.readers.pipeline import read_recording

    files = [Path(path) for path in paths]
    return read_recording(files, list(names or map(str, paths)), options, layout)
