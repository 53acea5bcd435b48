"""A lab's own definition of a chase, and how much of it chance alone gives."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.inference.chance import time_shifts
from models_engine.playground.motion.arrays import Floats, Ints
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.paper.locations import CENTIMETRES

WIDEST_AIM = math.radians(60)
"""How far the chaser's heading may be from the direction of its target."""
LONGEST_LAPSE = 0.25
"""Seconds for which the limits may be missed, as in a sharp turn, without ending a bout."""
SHIFTS = 40
"""The number of time shifts over which the chance level is averaged."""
LARGEST_LIMIT = 1e9


@dataclass(frozen=True)
class ChaseDefinition:
    """A chase: two animals within `distance`, both at `speed` or more, for `shortest` seconds.

    The chaser is the one that heads for the other while that one moves away. `distance` is in
    `unit` and `speed` in `unit` a second. Without a unit, they are in the recording's own.
    """

    distance: float
    speed: float
    shortest: float = 0.0
    unit: str = ""

    def __post_init__(self) -> None:
        if not 0 < self.distance < LARGEST_LIMIT:
            raise InputError(f"A chase's distance must be above 0, not {self.distance:g}.")
        for name, value in (("speed", self.speed), ("shortest bout", self.shortest)):
            if not 0 <= value < LARGEST_LIMIT:
                raise InputError(f"A chase's {name} must be 0 or more, not {value:g}.")

    def __str__(self) -> str:
        unit = self.unit or "units"
        return (
            f"within {self.distance:g} {unit}, both at {self.speed:g} {unit}/s or more, "
            f"for at least {self.shortest:g} s"
        )

    def check_units(self, units: Iterable[str]) -> None:
        """Refuse to read the same limits as centimetres in one recording and pixels in another."""
        stated = sorted(set(units) - {""})
        if not self.unit and len(stated) > 1:
            raise InputError(
                f"The recordings are in {' and '.join(stated)}. Say which unit the chase is in."
            )

    def scale_to(self, unit: str) -> float:
        """The factor that turns the definition's lengths into a recording's unit."""
        own, other = self.unit.lower(), unit.lower()
        if own in ("", other):
            return 1.0
        if own in CENTIMETRES and other in CENTIMETRES:
            return CENTIMETRES[own] / CENTIMETRES[other]
        stated = f"its positions are in {unit}" if unit else "it states no unit"
        raise InputError(f"The chase is defined in {self.unit}, but {stated}.")


class ChaseFinder:
    """Applies one definition to the pairs of one recording."""

    def __init__(self, motion: Motion, definition: ChaseDefinition, unit: str) -> None:
        scale = definition.scale_to(unit) / motion.spacing
        self.motion = motion
        self.distance = definition.distance * scale
        self.fewest_frames = math.ceil(definition.shortest / motion.step - 1e-6)
        # Complex numbers, a row for each object, make each shift a few operations on flat arrays.
        self.positions, self.velocities = (
            np.ascontiguousarray((xy[..., 0] + 1j * xy[..., 1]).T)
            for xy in (motion.positions, motion.velocities)
        )
        self.fast = np.abs(self.velocities) >= definition.speed * scale

    def chases(self, agent: int, target: int) -> tuple[Floats, float]:
        """The bouts in which `agent` chased `target`, and the seconds that chance gives.

        For chance, the target's track is shifted in time, wrapping round. Each animal keeps its
        own speeds and favourite places, but neither can be responding to the other.
        """
        together = np.flatnonzero(self.motion.present[:, agent] & self.motion.present[:, target])
        running = np.flatnonzero(self.fast[agent, together])
        frames = together[running]

        def bouts_at(shift: int) -> Ints:
            return self._bouts(agent, frames, target, together[running - shift])

        shifts = time_shifts(together.size, SHIFTS)
        by_chance = sum(np.diff(bouts_at(shift)).sum() for shift in shifts) / max(shifts.size, 1)
        times = [self.motion.time_before(frame) for frame in bouts_at(0).ravel().tolist()]
        return np.reshape(times, (-1, 2)), float(by_chance * self.motion.step)

    def _bouts(self, agent: int, frames: Ints, target: int, target_frames: Ints) -> Ints:
        """(first frame, frame past the last) of each bout, with the target at `target_frames`."""
        gap = self.positions[target][target_frames] - self.positions[agent][frames]
        close = np.flatnonzero((np.abs(gap) <= self.distance) & self.fast[target][target_frames])
        frames, towards = frames[close], gap[close].conj()
        aim = self.velocities[agent][frames] * towards
        escape = self.velocities[target][target_frames[close]] * towards
        frames = frames[(aim.real > math.cos(WIDEST_AIM) * np.abs(aim)) & (escape.real > 0)]
        if not frames.size:
            return np.empty((0, 2), np.intp)
        breaks = (np.diff(frames) - 1) * self.motion.step > LONGEST_LAPSE
        starts, stops = frames[np.append(True, breaks)], frames[np.append(breaks, True)] + 1
        bouts: Ints = np.column_stack([starts, stops])[stops - starts >= self.fewest_frames]
        return bouts
