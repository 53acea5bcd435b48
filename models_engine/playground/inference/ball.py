"""Whether one of the objects is a ball, and who has it when.

A ball has no motion of its own. It is either with one player, moving as that player does, or on a
fast, straight flight to the next; and it changes hands, which tells it from its carrier.
"""

from dataclasses import dataclass

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.chains import best_path, handover_costs
from models_engine.playground.motion.arrays import (
    NOBODY,
    Ints,
    length,
    pair_distances,
    quantile,
    runs,
    spaced,
    two_least,
)
from models_engine.playground.motion.preparation import Motion

MOST_FRAMES, MOST_PAIR_FRAMES = 600, 4_000_000
"""The size of the sample from which candidates are picked."""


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
        return self.carried_share > p.CARRIED_PATH_SHARE


def find_ball(motion: Motion, objects: Ints) -> Ball | None:
    """The object among `objects` that behaves as a ball, if any does."""
    if objects.size < 3:
        return None
    count = min(MOST_FRAMES, MOST_PAIR_FRAMES // objects.size**2 + 5)
    apart = pair_distances(motion.positions[spaced(len(motion.times), count)][:, objects])
    nearest, second = two_least(apart)
    closeness = np.array([quantile(column, p.CANDIDATE_QUANTILE, np.inf) for column in nearest.T])
    # A carried ball is the object most often near another, and a thrown one is the fastest.
    for candidate in dict.fromkeys([*np.argsort(closeness)[:2], motion.paces[objects].argmax()]):
        grip = quantile(nearest[:, candidate], p.GRIP_QUANTILE, np.inf)
        to_second = quantile(second[:, candidate][nearest[:, candidate] <= 2 * grip], 0.5)
        if not grip < p.GRIP_OVER_SECOND * to_second:
            continue
        among_others = np.delete(np.delete(apart, candidate, axis=1), candidate, axis=2)
        closest_approach = quantile(among_others.min(axis=(1, 2)), p.CLOSEST_QUANTILE)
        index, players = int(objects[candidate]), np.delete(objects, candidate)
        reach = max(p.REACH_IN_GRIPS * grip, p.REACH_OVER_SECOND * to_second)
        holders = _holders(motion, index, players, reach)
        handovers = np.count_nonzero(np.diff(holders[holders != NOBODY]))
        # The tighter the grip, the fewer handovers rule out an animal visiting its neighbours.
        carried = handovers >= 2 and grip < p.CARRIED_GRIP * closest_approach
        needed = 2 if grip < p.TIGHT_GRIP * closest_approach else 4
        thrown = handovers >= needed and grip < p.THROWN_GRIP * closest_approach
        if (carried and _rides_along(motion, index, holders)) or (
            thrown and _flies(motion, index, players, holders)
        ):
            speeds = motion.speeds[:, index]
            carried_share = float(speeds[holders != NOBODY].sum() / speeds.sum())
            return Ball(index, holders, _receivers(holders), carried_share)
    return None


def _holders(motion: Motion, ball: int, players: Ints, reach: float) -> Ints:
    """Who has the ball in each frame: someone near it, whom it is not simply flying past."""
    distance = length(motion.positions[:, players] - motion.positions[:, [ball]]) / reach
    brisk = p.SLIP_SHARE_OF_PACE * float(motion.paces[ball])
    brisk = max(brisk, p.SLIP_JITTERS * float(motion.jitter[ball]), 1e-9)
    slip = length(motion.velocities[:, players] - motion.velocities[:, [ball]]) / brisk
    # A ball that turns sharply beside someone was touched, however briefly.
    velocity = np.pad(motion.velocities[:, ball], ((1, 1), (0, 0)), "edge")
    before, after = velocity[:-2], velocity[2:]
    swerve = length(after - before) - np.abs(length(after) - length(before))
    touch = np.minimum(np.nan_to_num(swerve) / brisk, 1)[:, None]
    held = p.HELD_WEIGHT + p.TOUCH_WEIGHT * touch - p.DISTANCE_WEIGHT * distance**2
    held -= p.SLIP_WEIGHT * (slip * (1 - touch)) ** 2
    held = np.nan_to_num(np.maximum(held, p.LEAST_HOLDING_ODDS), nan=p.UNSEEN_HOLDING_ODDS)
    evidence = np.column_stack([held, np.zeros(len(held))])
    evidence *= p.HOLDING_OBSERVATIONS * motion.step / motion.time_scale
    cost = handover_costs(players.size, 2 * p.RELEASE_COST, p.RELEASE_COST)
    holders: Ints = np.append(players, NOBODY)[best_path(evidence, cost)[0]]
    return holders


def _rides_along(motion: Motion, ball: int, holders: Ints) -> bool:
    """Whether it is nearly always held, at a steady distance, and moves as its holder does."""
    seen = motion.present[:, ball]
    held = np.flatnonzero((holders != NOBODY) & seen)
    own, theirs = motion.velocities[held, ball], motion.velocities[held, holders[held]]
    slip = np.nansum(length(own - theirs)) / (np.nansum(length(own) + length(theirs)) + 1e-12)
    ahead = motion.positions[held, holders[held]] - motion.positions[held, ball]
    steady = (
        quantile(length(ahead), 0.9)
        <= p.CARRIED_SPREAD * quantile(length(ahead), 0.4) + p.CARRIED_SLACK
    )
    # What keeps right behind one runner after another is chasing them.
    trailing = np.nansum(ahead * own) / (np.nansum(length(ahead) * length(own)) + 1e-12)
    always = held.size > p.CARRIED_HELD_SHARE * seen.sum()
    return bool(always and steady and slip < p.CARRIED_SLIP and trailing < p.CARRIED_TRAILING)


def _flies(motion: Motion, ball: int, players: Ints, holders: Ints) -> bool:
    """Whether it goes from one holder to the next in straight lines, faster than anyone runs."""
    seen = motion.present[:, ball]
    loose = (holders == NOBODY) & seen
    steps = np.nan_to_num(np.diff(motion.positions[:, ball], axis=0))
    flights = [steps[start : stop - 1] for holder, start, stop in runs(holders) if holder == NOBODY]
    gained = sum(float(length(flight.sum(axis=0))) for flight in flights)
    straight = gained > p.FLIGHT_STRAIGHTNESS * sum(float(length(f).sum()) for f in flights)
    in_hand = quantile(motion.speeds[seen & ~loose, ball], 0.5)
    running = max(float(motion.paces[players].max()), in_hand)
    swift = quantile(motion.speeds[loose, ball], 0.5) > p.FLIGHT_SPEED * running
    far = gained > p.FLIGHT_PATH_SHARE * length(steps).sum()
    return bool(loose.sum() < p.FLIGHT_TIME_SHARE * seen.sum() and straight and swift and far)


def _receivers(holders: Ints) -> Ints:
    receivers = np.full_like(holders, NOBODY)
    for holder, start, stop in runs(holders):
        if holder == NOBODY and stop < holders.size:
            receivers[start:stop] = holders[stop]
    return receivers
