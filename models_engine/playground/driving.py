"""Whether some objects drive the rest, as a dog does sheep.

A driver seldom heads for its animals: it weaves behind them or circles them. What gives it away,
over the whole recording, is that they give way to it.
"""

from dataclasses import dataclass

import numpy as np

from models_engine.playground.arrays import Floats, Ints, length, quantile, spaced
from models_engine.playground.motion import Motion

MOST_CELLS = 1_000_000
CLOSE = 0.75
"""In spacings, how near one who circles a herd must come for an animal to give way."""


@dataclass(frozen=True)
class Drive:
    """`drivers` press on whichever of the rest are within `reach` spacings."""

    drivers: tuple[int, ...]
    reach: float


def find_drive(motion: Motion, cast: Ints) -> Drive | None:
    """One who keeps behind a travelling flock, or else any who dart round a slow herd."""
    if cast.size < 4 or len(motion.times) < motion.frames(4):
        return None
    frames = spaced(len(motion.times), min(1500, MOST_CELLS // cast.size**2 + 5))
    places, velocities = (v[frames][:, cast] for v in (motion.positions, motion.velocities))
    offsets = places[:, None] - places[:, :, None]
    apart = np.nan_to_num(length(offsets), nan=np.inf)
    apart[:, np.arange(cast.size), np.arange(cast.size)] = np.inf
    velocities = np.nan_to_num(velocities)
    # [frame, agent, other]: how fast the other is moving straight away from the agent.
    retreat = np.nan_to_num((offsets * velocities[:, None]).sum(axis=3) / (apart + 1e-9))
    seconds = len(motion.times) * motion.step
    drive = _behind_flock(apart, retreat, velocities, seconds) or _round_herd(
        apart, retreat, length(velocities), motion.paces[cast]
    )
    return drive and Drive(tuple(cast[list(drive.drivers)].tolist()), drive.reach)


def _behind_flock(
    apart: Floats, retreat: Floats, velocities: Floats, seconds: float
) -> Drive | None:
    """The last of a flock has it ahead too, but keeps as close and moves as the others do."""
    seen, speeds = np.isfinite(apart).any(axis=2), length(velocities)
    others = velocities.sum(axis=1, keepdims=True) - velocities
    effort = (seen * (speeds.sum(axis=1, keepdims=True) - speeds)).sum(axis=0) + 1e-9
    aligned = (seen * length(others)).sum(axis=0) / effort
    # A median over the others, since a shepherd who follows is not giving way.
    retreats = retreat.sum(axis=0) / (seen.T @ speeds + 1e-9)
    behind = np.median(retreats[~np.eye(len(retreats), dtype=bool)].reshape(len(retreats), -1), 1)
    if not (candidates := (aligned > 0.65) & (behind > 0.5)).any():
        return None

    travel = length(np.median(velocities, axis=1))[:, None] * seen

    def while_travelling(values: Floats) -> Floats:
        means: Floats = (travel * values).sum(axis=0) / (travel.sum(axis=0) + 1e-12) + 1e-9
        return means

    # The second nearest, so that a shepherd at its side does not make a dog one of the flock.
    second = np.partition(apart, 1, axis=2)[..., 1]
    distance = while_travelling(np.where(np.isfinite(second), second, 0))
    straying = while_travelling(length(velocities - np.median(velocities, axis=1, keepdims=True)))
    aloof, astray, busy = (v / np.median(v) for v in (distance, straying, while_travelling(speeds)))
    outside = aloof * np.sqrt(np.maximum(astray, 0.7))
    candidates &= (outside > 2) & (busy > 0.8)
    # Players who scatter from a chaser also go one way, but not for long.
    if not candidates.any() or travel.max(axis=1).mean() * seconds < 5 * np.median(distance):
        return None
    # Of two outsiders, such as a dog and a shepherd, the nearer and busier one is driving.
    merit = (np.minimum(outside, 4) * behind) ** 2 * busy * np.sqrt(astray) / aloof
    driver = int(np.where(candidates, merit, -np.inf).argmax())
    return Drive((driver,), 2 * quantile(second[:, driver], 0.9))


def _round_herd(apart: Floats, retreat: Floats, speeds: Floats, paces: Floats) -> Drive | None:
    """Those far quicker than most, from whom the slow ones move off when they come close."""
    quick = paces > 3 * quantile(paces, 0.4)
    if not quick.any() or paces[quick].min() < 2 * paces[~quick].max():
        return None
    close = (apart < CLOSE) & ~quick
    given = (close * retreat).sum(axis=(0, 2))
    drivers = np.flatnonzero(quick & (given > 0) & (close.any(axis=2).mean(axis=0) > 0.05))
    moved = (close * speeds[:, None])[:, drivers].sum()
    stirred = moved > 0.7 * close[:, drivers].sum() * speeds[:, ~quick].mean()
    gave_way = given[drivers].sum() > 0.15 * moved
    return Drive(tuple(drivers.tolist()), CLOSE) if stirred and gave_way else None
