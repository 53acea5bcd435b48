"""What the default method keeps of a recording in order to compare it with others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from models_engine.playground.arrays import NOBODY, Floats
from models_engine.playground.game import Game, Role
from models_engine.playground.headings import resting_speeds
from models_engine.playground.manner import manner
from models_engine.playground.motion import Motion
from models_engine.playground.relations import APPROACH, AVOID, Relation, time_held

PLOT_SIZE = 12
MOST_PAIRS = 6


def signature(motion: Motion, game: Game, relations: Sequence[Relation]) -> tuple[float, ...]:
    """`PLOT_SIZE` numbers on the whole group, then the manner of its most engaged pairs, if any."""
    held = time_held(relations)
    engagement: Counter[tuple[int, int]] = Counter()
    for (agent, target, _), seconds in held.items():
        engagement[min(agent, target), max(agent, target)] += round(1000 * seconds)
    if not engagement and game.players.size == 2:
        engagement[int(game.players[0]), int(game.players[1])] = 1
    manners = [
        (measures, weight + 1)
        for pair, weight in engagement.most_common(MOST_PAIRS)
        if (measures := manner(motion, pair, held)) is not None
    ]
    parts = [_plot(motion, game, relations)]
    if manners:
        parts.append(np.average([m for m, _ in manners], axis=0, weights=[w for _, w in manners]))
    return tuple(np.concatenate(parts).round(4).tolist())


def _plot(motion: Motion, game: Game, relations: Sequence[Relation]) -> Floats:
    """Group size, ball, role and activity. A difference of about 1 makes a different activity."""
    attendance = max(int(motion.present.sum()), 1)
    size = max(attendance / len(motion.times), 2)
    group = float(np.clip(size - 2, 0, 1))
    staffed = float((game.holders != NOBODY).mean())
    seconds = attendance * motion.step
    shares = [
        sum(r.duration for r in relations if r.sign == s) / seconds for s in (APPROACH, AVOID)
    ]
    moving = (motion.speeds > resting_speeds(motion)).sum() / attendance
    # A lone pair's doings are left to its manner, which tells them apart far better.
    return np.array(
        [
            group,
            0.4 * np.log(size),
            0.6 * (game.ball is not None),
            0.6 * (game.ball.carried_share if game.ball else 0),
            0.4 * game.keeps_stations,
            *(0.8 * group * staffed * (game.role is role) for role in Role),
            *(group * np.sqrt(shares)),
            group * moving,
        ]
    )
