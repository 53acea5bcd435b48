"""The one type that every reader produces and every analysis consumes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from models_engine.display import Displayed
from models_engine.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Coverage:
    """When one object was seen. A gap is a run of missing samples between two sightings."""

    name: str
    samples: int
    first: float | None
    last: float | None
    gaps: int
    longest_gap: float


@dataclass(frozen=True, eq=False)
class Trajectory(Displayed):
    """Where N objects were at T instants.

    `times` has shape (T,): seconds from the first sample, strictly increasing, possibly irregular.
    `positions` has shape (T, N, 2), in `unit`; both coordinates are NaN where an object is missing.
    `notes` are sentences for the user on how the file was read.
    `start` is the first sample's time in the file, in seconds, which is what a scorer of the same
    video counts from. It is 0 where the file gives dates or times of day.
    `simulated` says that a program made it. Its story, frames and figures then say so too.
    """

    drawn_by = "stories"

    objects: tuple[str, ...]
    times: NDArray[np.float64]
    positions: NDArray[np.floating]
    unit: str = ""
    notes: tuple[str, ...] = ()
    start: float = 0.0
    simulated: bool = False

    def __post_init__(self) -> None:
        objects = tuple(self.objects)
        times = np.asarray(self.times, dtype=np.float64)
        positions = np.asarray(self.positions)
        if positions.dtype not in (np.float32, np.float64):
            positions = positions.astype(np.float64)

        if not objects or not all(isinstance(name, str) and name for name in objects):
            raise InputError("A recording needs at least one object, and a name for each.")
        if len(set(objects)) < len(objects):
            raise InputError("Two objects have the same name. Give each its own.")
        if times.ndim != 1 or times.size == 0:
            raise InputError("A recording needs a flat list of at least one time.")
        if not np.isfinite(times).all() or (np.diff(times) <= 0).any():
            raise InputError("Times must be finite numbers, each later than the one before.")
        expected = (times.size, len(objects), 2)
        if positions.shape != expected:
            raise InputError(
                f"Positions have shape {positions.shape}, but these times and objects need "
                f"{expected}."
            )
        if not np.isfinite(positions).all():
            if np.isinf(positions).any():
                raise InputError("Positions must be finite. Mark a missing point with NaN.")
            half_missing = np.isnan(positions[..., 0]) != np.isnan(positions[..., 1])
            if half_missing.any():
                positions = positions.copy()
                positions[half_missing] = np.nan

        object.__setattr__(self, "objects", objects)
        object.__setattr__(self, "times", times - times[0])
        object.__setattr__(self, "positions", positions)
        object.__setattr__(self, "notes", tuple(self.notes))

    @classmethod
    def from_frame(cls, frame: Any, **corrections: Any) -> "Trajectory":
        """Read a pandas or Polars DataFrame in any layout that a tracker's file may have.

        `corrections` are the fields of `readers.ReadOptions`, such as `fps=30`.
        """
        from models_engine.playground.frames import read_frame

        return read_frame(frame, corrections)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each instant and object, which `from_frame` reads back."""
        from models_engine.playground.frames import trajectory_frame

        return trajectory_frame(self)

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the last."""
        return float(self.times[-1])

    @property
    def rate(self) -> float:
        """Typical samples a second, ignoring pauses; 0 for a single sample."""
        steps = np.diff(self.times)
        if steps.size == 0:
            return 0.0
        # A mean, unlike the median, undoes the rounding of 1/28 s to 0.035 and 0.036.
        return float(1 / steps[steps <= 1.5 * np.median(steps)].mean())

    @property
    def present(self) -> NDArray[np.bool_]:
        """Shape (T, N): whether each object was seen at each instant."""
        seen: NDArray[np.bool_] = ~np.isnan(self.positions[..., 0])
        return seen

    @property
    def most_present(self) -> int:
        """The largest number of objects seen at one instant."""
        return int(self.present.sum(axis=1).max())

    def coverage(self) -> tuple[Coverage, ...]:
        """When each object was seen, in the order of `objects`."""
        present, rate = self.present, self.rate
        return tuple(
            self._coverage_of(name, np.flatnonzero(present[:, index]), rate)
            for index, name in enumerate(self.objects)
        )

    def _coverage_of(self, name: str, seen: NDArray[np.intp], rate: float) -> Coverage:
        if seen.size == 0:
            return Coverage(name, 0, None, None, 0, 0.0)
        times = self.times[seen]
        steps = np.diff(times)
        # Instants at which nothing was seen may have no sample at all, so long steps count too.
        gaps = steps[(np.diff(seen) > 1) | (steps * rate > 3)]
        longest = float(gaps.max(initial=0))
        return Coverage(name, seen.size, float(times[0]), float(times[-1]), gaps.size, longest)
