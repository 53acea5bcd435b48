"""Flocks: whether a crowd is all going one way, and who is outside it.

Whoever is last in a flock seems to drive it, and whoever is first to be chased by it. A true driver
keeps further off than the members do from each other, or moves differently. `find_driver` asks that
of a whole recording, and `role_adjustment` of each frame, since a game may flock for only a moment.
"""

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.headings import Block
from models_engine.playground.motion.arrays import Floats, length, quantile, ramp, two_least


def apartness(distance: Floats, straying: Floats) -> Floats:
    """How much of an outsider each object is: about 1 for a member of the flock.

    `distance` is to its neighbours, and `straying` is how much its velocity differs from the
    flock's. Both are relative to a typical member's.
    """
    scores: Floats = distance * np.sqrt(straying)
    return scores


def find_driver(apart: Floats, retreat: Floats, velocities: Floats) -> tuple[int, float] | None:
    """An outsider with the flock ahead of it throughout, and the distance at which it drives.

    `apart` and `retreat`, the speed at which the other moves away, are [frame, agent, other].
    """
    seen, speeds = np.isfinite(apart).any(axis=2), length(velocities)
    others = velocities.sum(axis=1, keepdims=True) - velocities
    effort = (seen * (speeds.sum(axis=1, keepdims=True) - speeds)).sum(axis=0) + 1e-9
    aligned = (seen * length(others)).sum(axis=0) / effort
    # A median over the others, since a shepherd who follows is not giving way.
    retreats = retreat.sum(axis=0) / (seen.T @ speeds + 1e-9)
    behind = np.median(retreats[~np.eye(len(retreats), dtype=bool)].reshape(len(retreats), -1), 1)
    if not (candidates := (aligned > p.FLOCK_ALIGNMENT) & (behind > p.FLOCK_RETREAT)).any():
        return None

    travel = length(np.median(velocities, axis=1))[:, None] * seen

    def while_travelling(values: Floats) -> Floats:
        means: Floats = (travel * values).sum(axis=0) / (travel.sum(axis=0) + 1e-12) + 1e-9
        return means

    # The second nearest, so that a shepherd at its side does not make a dog one of the flock.
    _, second = two_least(apart)
    distance = while_travelling(np.where(np.isfinite(second), second, 0))
    straying = while_travelling(length(velocities - np.median(velocities, axis=1, keepdims=True)))
    distances, strayings, paces = (
        v / np.median(v) for v in (distance, straying, while_travelling(speeds))
    )
    outside = apartness(distances, np.maximum(strayings, p.LEAST_STRAYING))
    candidates &= (outside > p.DRIVER_APARTNESS) & (paces > p.DRIVER_SPEED)
    if not candidates.any():
        return None
    # Of two outsiders, such as a dog and a shepherd, the nearer and faster one is driving.
    score = (
        (np.minimum(outside, 2 * p.DRIVER_APARTNESS) * behind) ** 2
        * paces
        * np.sqrt(strayings)
        / distances
    )
    driver = int(np.where(candidates, score, -np.inf).argmax())
    return driver, 2 * quantile(second[:, driver], 0.9)


def role_adjustment(block: Block) -> Floats:
    """Log odds (frames, n) against a role for a flock's members, and for one for an outsider."""
    velocities = block.velocities
    present = np.isfinite(block.distances).any(axis=2)
    count = np.maximum(present.sum(axis=1, keepdims=True), 1)
    headings = block.moving * velocities / (length(velocities)[..., None] + 1e-9)
    alignment = length(headings.sum(axis=1, keepdims=True)) / count
    drift = velocities.sum(axis=1, keepdims=True) / count[..., None]

    def over_geometric_mean(values: Floats) -> Floats:
        logs = present * np.log(np.minimum(values, 1e3) + 1e-3)
        ratios: Floats = np.exp(logs - logs.sum(axis=1, keepdims=True) / count)
        return ratios

    nearest, second = two_least(block.distances)
    apart = over_geometric_mean((nearest + second) / 2)
    straying = over_geometric_mean(length(velocities - drift) + p.STRAYING_FLOOR * length(drift))
    member = 1 - ramp(apartness(apart, straying), *p.OUTSIDER_APARTNESS)
    flock = ramp(alignment, *p.FLOCK_ALIGNMENTS) * ramp(count, *p.FLOCK_SIZES)
    adjustment: Floats = flock * (member * p.FLOCK_MEMBER + (1 - member) * p.FLOCK_OUTSIDER)
    return adjustment
