"""When each object was at rest, and when it was out of view."""

from dataclasses import dataclass
from typing import Literal

from models_engine.playground.arrays import runs
from models_engine.playground.headings import resting_speeds
from models_engine.playground.motion import Motion


@dataclass(frozen=True)
class Inactivity:
    """The object at `index` was at rest, or absent, from `start` to `end`."""

    index: int
    state: Literal["rest", "absent"]
    start: float
    end: float


def find_inactivity(motion: Motion) -> tuple[Inactivity, ...]:
    """Every rest and absence of at least two time scales."""
    resting = motion.present & (motion.speeds < resting_speeds(motion))
    return tuple(
        Inactivity(
            index,
            "rest" if resting[start, index] else "absent",
            *map(motion.time_before, (start, stop)),
        )
        for index in range(resting.shape[1])
        for code, start, stop in runs(resting[:, index] + 2 * ~motion.present[:, index])
        if code and stop - start >= motion.frames(2)
    )
