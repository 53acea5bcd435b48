"""When each object was at rest, and when it was out of view."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.motion.arrays import Bools, spans
from models_engine.playground.motion.preparation import Motion


@dataclass(frozen=True)
class Inactivity:
    """The object at `index` was at rest, or absent, from `start` to `end`."""

    index: int
    state: Literal["rest", "absent"]
    start: float
    end: float


def rests(motion: Motion) -> Bools:
    """Shape (T, N): whether each object is in a lasting rest, which a twitch does not end."""
    slow = np.maximum(motion.resting_speeds / 2, p.REST_JITTERS * motion.jitter)
    lasting = np.zeros_like(motion.present)
    shortest = min(motion.frames(p.SHORTEST_REST), len(lasting))
    for index, still in enumerate((motion.speeds < slow).T):
        for start, stop in spans(~still):
            between_rests = start > 0 or stop < still.size
            still[start:stop] = between_rests and stop - start <= motion.frames(p.LONGEST_TWITCH)
        for start, stop in spans(still & motion.present[:, index]):
            lasting[start:stop, index] = stop - start >= shortest
    return lasting


def find_inactivity(motion: Motion, resting: Bools, duration: float) -> tuple[Inactivity, ...]:
    """Every rest, and every absence from the last sighting to the next, in order of their start."""
    # One time before the first frame and one after the last, so that frame k is at k + 1.
    times = np.concatenate([[0], motion.times[:-1], [duration] * 2]).round(4).tolist()
    found = []
    for index in range(resting.shape[1]):
        for start, stop in spans(resting[:, index]):
            found.append(Inactivity(index, "rest", times[start + 1], times[stop]))
        for start, stop in spans(~motion.present[:, index]):
            found.append(Inactivity(index, "absent", times[start], times[stop + 1]))
    return tuple(sorted((s for s in found if s.end > s.start), key=lambda s: (s.start, s.index)))
