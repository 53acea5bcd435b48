"""Whether an agent in a brief recording steered after its target, or only went the same way.

Walls, nests and goals line up independent walkers more often than a clip's random walks do, and a
few seconds cannot reveal those habits. But such a walker holds its course wherever the other goes,
so a whole leg of its path is a single coincidence. A pursuer has to keep turning to stay on target.
"""

from collections.abc import Iterable

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.chance import NullModel


def is_steered(null: NullModel, pair: tuple[int, int], bouts: Iterable[tuple[int, int]]) -> bool:
    """Whether the agent kept turning near the target's bearing in its bouts, or never had to.

    The second is a straight chase, in which the agent is on target nearly whenever it moves.
    """
    motion, (agent, target) = null.motion, pair
    velocities = np.nan_to_num(null.velocities[:, agent])
    bearings = np.nan_to_num(null.positions[:, target] - null.positions[:, agent])
    errors = np.abs(np.angle(bearings * velocities.conj()))
    moving = motion.moving[:, agent] * motion.present[:, target]
    if moving[errors < p.ON_TARGET_ANGLE].sum() > p.ON_TARGET_SHARE * moving.sum():
        return True

    lag, step = motion.frames(p.TURN_LAG), motion.step / motion.time_scale
    later = np.minimum(np.arange(moving.size) + lag, moving.size - 1)
    turn_rates = np.abs(np.angle(velocities[later] * velocities.conj())) / (lag * step)
    within_reach = errors < np.minimum(turn_rates * p.CORRECTION_TIME, np.pi / 2)
    steering = moving * moving[later] * within_reach * (turn_rates > p.LEAST_TURN_RATE)
    return bool(sum(steering[start:stop].sum() for start, stop in bouts) * step >= p.LEAST_STEERING)
