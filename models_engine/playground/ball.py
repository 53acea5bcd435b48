"""Whether one of the objects is a ball, and who has it when.

A ball has no motion of its own. It is either with one player, moving as that player does, or on a
fast, straight flight to the next; and it changes hands, which tells it from its carrier.
"""

from dataclasses import dataclass

import numpy as np

from models_engine.playground.arrays import NOBODY, Ints, length, quantile, runs, spaced
from models_engine.playground.chains import best_path
from models_engine.playground.motion import Motion


@dataclass(frozen=True, eq=False)
class Ball:
    """`holders` (T,) has the ball, or NOBODY; `receivers` (T,) is next to, while it is loose.

    `carried_share` is the share of its path that it travels in someone's hands.
    """

    index: int
    holders: Ints
    receivers: Ints
    carried_share: float

    @property
    def is_carried(self) -> bool:
        return self.carried_share > 0.7


def find_ball(motion: Motion, cast: Ints) -> Ball | None:
    """The object among `cast` that behaves as a ball, if any does."""
    if cast.size < 3:
        return None
    sample = motion.positions[spaced(len(motion.times), 600)][:, cast]
    apart = np.nan_to_num(length(sample[:, :, None] - sample[:, None]), nan=np.inf)
    apart[:, np.arange(cast.size), np.arange(cast.size)] = np.inf
    nearest, second = np.moveaxis(np.sort(apart, axis=2)[..., :2], 2, 0)
    closeness = np.array([quantile(column, 0.7, np.inf) for column in nearest.T])
    # A carried ball is the object most often near another, and a thrown one is the fastest.
    for candidate in dict.fromkeys([*np.argsort(closeness)[:2], motion.paces[cast].argmax()]):
        grip = quantile(nearest[:, candidate], 0.25, np.inf)
        elbow_room = quantile(second[:, candidate][nearest[:, candidate] <= 2 * grip], 0.5)
        # In a huddle everyone is near someone. A ball is much nearer to one than to any other.
        if not grip < 0.3 * elbow_room:
            continue
        index, players = int(cast[candidate]), np.delete(cast, candidate)
        holders = _holders(motion, index, players, reach=max(2.5 * grip, 0.15 * elbow_room))
        # An animal may dash to a neighbour or two, but its body keeps it from coinciding with them.
        fewest_passes = 2 if grip < 0.05 * elbow_room else 4
        if _behaves_as_ball(motion, index, players, holders, fewest_passes):
            speeds = motion.speeds[:, index]
            carried = float(speeds[holders != NOBODY].sum() / speeds.sum())
            return Ball(index, holders, _receivers(holders), carried)
    return None


def _holders(motion: Motion, ball: int, players: Ints, reach: float) -> Ints:
    """Who has the ball in each frame: someone near it, whom it is not simply flying past."""
    distance = length(motion.positions[:, players] - motion.positions[:, [ball]]) / reach
    brisk = max(0.6 * float(motion.paces[ball]), 4 * motion.jitter, 1e-9)
    slip = length(motion.velocities[:, players] - motion.velocities[:, [ball]]) / brisk
    # A ball that turns sharply beside someone was touched, however briefly.
    velocity = np.pad(motion.velocities[:, ball], ((1, 1), (0, 0)), "edge")
    before, after = velocity[:-2], velocity[2:]
    swerve = length(after - before) - np.abs(length(after) - length(before))
    touch = np.minimum(np.nan_to_num(swerve) / brisk, 1)[:, None]
    held = 2 - 1.5 * distance**2 - 1.5 * (slip * (1 - touch)) ** 2 + 3 * touch
    held = np.nan_to_num(np.maximum(held, -6), nan=-1.0)
    evidence = np.column_stack([held, np.zeros(len(held))]) * (5 * motion.step / motion.beat)
    cost = np.full((players.size + 1,) * 2, 2.0)
    cost[-1] = cost[:, -1] = 1.0
    np.fill_diagonal(cost, 0)
    holders: Ints = np.append(players, NOBODY)[best_path(evidence, cost)[0]]
    return holders


def _behaves_as_ball(
    motion: Motion, ball: int, players: Ints, holders: Ints, fewest_passes: int
) -> bool:
    spells = runs(holders)
    handovers = np.count_nonzero(np.diff([holder for holder, _, _ in spells if holder != NOBODY]))
    seen = motion.present[:, ball]
    loose, held = (holders == NOBODY) & seen, np.flatnonzero((holders != NOBODY) & seen)
    loose_share = loose.sum() / seen.sum()

    own, theirs = motion.velocities[held, ball], motion.velocities[held, holders[held]]
    slip = np.nansum(length(own - theirs)) / (np.nansum(length(own) + length(theirs)) + 1e-12)
    carried = handovers >= 2 and loose_share < 0.12 and slip < 0.35

    steps = np.nan_to_num(np.diff(motion.positions[:, ball], axis=0))
    flights = [steps[start : stop - 1] for holder, start, stop in spells if holder == NOBODY]
    gained = sum(float(length(flight.sum(axis=0))) for flight in flights)
    straightness = gained / (sum(float(length(flight).sum()) for flight in flights) + 1e-12)
    swiftness = quantile(motion.speeds[loose, ball], 0.5) / (motion.paces[players].max() + 1e-12)
    thrown = (
        handovers >= fewest_passes and loose_share < 0.75 and straightness > 0.9 and swiftness > 1.3
    )
    return bool(carried or thrown)


def _receivers(holders: Ints) -> Ints:
    receivers = np.full_like(holders, NOBODY)
    for holder, start, stop in runs(holders):
        if holder == NOBODY and stop < holders.size:
            receivers[start:stop] = holders[stop]
    return receivers
