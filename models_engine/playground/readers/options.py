"""What the user may say about a file, and what the reader reports back."""

from dataclasses import dataclass
from typing import Literal

from models_engine.errors import InputError
from models_engine.playground.readers.formats import FORMATS

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "d": 86400.0}
TIME_UNITS = (*SECONDS_IN, "frames")
UP_AXES = ("z", "y")
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".h5", ".hdf5", ".npz")

Choice = Literal[
    "fps",
    "format",
    "time_column",
    "time_unit",
    "id_column",
    "x_column",
    "y_column",
    "clip",
    "up_axis",
]


class ChoiceNeeded(InputError):
    """The file can be read once the user sets the field of `ReadOptions` named by `choice`."""

    def __init__(self, problem: str, choice: Choice = "format") -> None:
        super().__init__(problem)
        self.choice = choice


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to what the reader would work out. None or "" leaves a field to the reader.

    `fps` applies only where times count frames. `unit` labels the positions and rescales nothing.
    `clip` picks one recording from a file that holds several. `up_axis` says which axis of a
    3D recording is height; the other two are the ground plane.
    """

    fps: float | None = None
    format: str | None = None
    time_column: str | None = None
    id_column: str | None = None
    x_column: str | None = None
    y_column: str | None = None
    time_unit: str | None = None
    unit: str | None = None
    clip: str | None = None
    up_axis: str | None = None

    def __post_init__(self) -> None:
        if self.fps is not None and not 1e-6 <= self.fps <= 1e6:
            raise InputError(f"The frame rate must be from 0.000001 to 1000000, not {self.fps:g}.")
        closed = {"format": tuple(FORMATS), "time_unit": TIME_UNITS, "up_axis": UP_AXES}
        for field, allowed in closed.items():
            value = (getattr(self, field) or "").strip().lower()
            if value and value not in allowed:
                raise InputError(
                    f'"{value}" is not a known {field.replace("_", " ")}. '
                    f"Choose from {', '.join(allowed)}."
                )
            object.__setattr__(self, field, value or None)


@dataclass
class Layout:
    """How a file was understood, filled in as far as reading got.

    `time_unit` is one of `TIME_UNITS`, or "clock" for clock times and dates. The id, x and y
    columns are None in layouts that have a pair of columns for each object or body part.
    `clips` names the first thousand recordings of a file that holds several. `up_axis` is None
    where positions have two coordinates.
    """

    columns: tuple[str, ...] = ()
    clips: tuple[str, ...] = ()
    format: str | None = None
    time_column: str | None = None
    time_unit: str | None = None
    id_column: str | None = None
    x_column: str | None = None
    y_column: str | None = None
    up_axis: str | None = None
