"""Who followed or chased whom more than chance gives."""

from dataclasses import dataclass
from itertools import permutations
from statistics import NormalDist
from typing import Literal

import numpy as np

from models_engine.playground.arrays import Floats, Ints, length, runs, window_mean
from models_engine.playground.chance import time_shifts
from models_engine.playground.motion import Motion

SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Bout:
    start: float
    end: float
    kind: Literal["chase", "follow"]


@dataclass(frozen=True)
class PursuitTest:
    """Whether `agent` pursued `target`. `p_value` allows for the number of pairs tested.

    `seconds` is the length of the `bouts`, and `chance_seconds` its mean under the null model.
    Unless the pursuit was `found`, the bouts may well be coincidences.
    """

    agent: int
    target: int
    seconds: float
    chance_seconds: float
    p_value: float
    found: bool
    bouts: tuple[Bout, ...]

    @property
    def kind(self) -> str:
        """Whichever of "chase" and "follow" took more of the time."""
        chasing = sum(bout.end - bout.start for bout in self.bouts if bout.kind == "chase")
        return "chase" if 2 * chasing >= self.seconds else "follow"


def find_pursuits(motion: Motion, players: Ints) -> tuple[PursuitTest, ...]:
    """Test each ordered pair against itself with the target's track shifted in time."""
    pairs, tests = list(permutations(players.tolist(), 2)), []
    shifts = time_shifts(len(motion.times), 20)
    for agent, target in pairs if len(shifts) else ():
        observed, *chance = (_aim(motion, agent, target, shift) for shift in (0, *shifts))
        means = np.mean(chance, axis=1)
        z = float((observed.mean() - means.mean()) / (means.std() + 0.02))
        p_value = min(NormalDist().cdf(-z) * len(pairs), 1.0)
        bouts = tuple(
            Bout(motion.time_before(start), motion.time_before(stop), "chase")
            for inside, start, stop in runs(observed > 0.6)
            if inside
        )
        seconds = round(sum(bout.end - bout.start for bout in bouts), 2)
        by_chance = round(float((np.array(chance) > 0.6).sum(axis=1).mean()) * motion.step, 2)
        found = p_value <= SIGNIFICANCE and bool(bouts)
        tests.append(PursuitTest(agent, target, seconds, by_chance, p_value, found, bouts))
    return tuple(tests)


def _aim(motion: Motion, agent: int, target: int, shift: int) -> Floats:
    offsets = np.roll(motion.positions[:, target], shift, axis=0) - motion.positions[:, agent]
    speeds = np.maximum(motion.speeds[:, agent], 0.3 * motion.paces[agent] + 1e-9)
    cosines = (
        (offsets * motion.velocities[:, agent]).sum(axis=1) / (length(offsets) + 1e-9) / speeds
    )
    return window_mean(np.nan_to_num(cosines), motion.frames(1))
