"""Whether some objects drive the rest, as a dog does sheep.

A driver seldom heads for its animals: it weaves behind them or circles them. What gives it away,
over the whole recording, is that they give way to it.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference import flocks
from models_engine.playground.motion.arrays import (
    Floats,
    Ints,
    pair_distances,
    quantile,
    spaced,
)
from models_engine.playground.motion.preparation import Motion

MOST_FRAMES, MOST_PAIR_FRAMES = 1500, 1_000_000
"""The size of the sample in which a drive is looked for."""


@dataclass(frozen=True)
class Drive:
    """`drivers` press on whichever of the rest are within `reach` spacings."""

    drivers: tuple[int, ...]
    reach: float
    p_value: float = 1.0


def find_drive(motion: Motion, players: Ints) -> Drive | None:
    """One who keeps behind a travelling flock, or else any who dart round a slow herd."""
    if players.size < 4 or len(motion.times) < motion.frames(p.SHORTEST_GAME):
        return None
    frames = spaced(len(motion.times), min(MOST_FRAMES, MOST_PAIR_FRAMES // players.size**2 + 5))
    places, velocities = (v[frames][:, players] for v in (motion.positions, motion.velocities))
    offsets = places[:, None] - places[:, :, None]
    apart = pair_distances(places)
    velocities = np.nan_to_num(velocities)
    # [frame, agent, other]: how fast the other is moving straight away from the agent.
    retreat = np.nan_to_num((offsets * velocities[:, None]).sum(axis=3) / (apart + 1e-9))
    if behind := flocks.find_driver(apart, retreat, velocities):
        drive: Drive | None = Drive((behind[0],), behind[1])
    else:
        drive = _round_herd(apart, retreat, motion.paces[players])
    if drive is None:
        return None
    block = max(round(motion.frames(p.DRIVE_BLOCK) * len(frames) / len(motion.times)), 1)
    p_value = _giving_way_p_value(apart, retreat, drive, block)
    drivers = tuple(players[list(drive.drivers)].tolist())
    return Drive(drivers, drive.reach, p_value) if p_value <= p.SIGNIFICANCE else None


def _giving_way_p_value(apart: Floats, retreat: Floats, drive: Drive, block: int) -> float:
    """Do the others move away from a driver who is near more than they move towards it?

    A sign-flip test over each animal's blocks of frames, by its normal approximation.
    """
    drivers = list(drive.drivers)
    given = (retreat * (apart < drive.reach))[:, drivers].sum(axis=1)
    sums = np.add.reduceat(np.delete(given, drivers, axis=1), np.arange(0, len(given), block))
    return NormalDist().cdf(-float(sums.sum() / (np.linalg.norm(sums) + 1e-12)))


def _round_herd(apart: Floats, retreat: Floats, paces: Floats) -> Drive | None:
    """Those far quicker than most, from whom the slow ones move off when they come close."""
    quick = paces > p.HERDER_PACE * quantile(paces, p.TYPICAL_ANIMAL)
    if not quick.any() or paces[quick].min() < p.HERDER_PACE_GAP * paces[~quick].max():
        return None
    close = (apart < p.HERDER_REACH) & ~quick
    given = (close * retreat).sum(axis=(0, 2))
    often_near = close.any(axis=2).mean(axis=0) > p.HERDER_NEAR_SHARE
    drivers = np.flatnonzero(quick & (given > 0) & often_near)
    return Drive(tuple(drivers.tolist()), p.HERDER_REACH) if drivers.size else None
