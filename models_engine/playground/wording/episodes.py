"""Where to cut a recording into episodes, few enough to read."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from models_engine.playground.inference.relations import Relation
from models_engine.playground.motion.activity import Inactivity
from models_engine.playground.wording.clauses import CHASE
from models_engine.playground.wording.turns import LONGEST_CHAIN, Turn

MOST_EPISODES = 12
SPOTLIGHTS = 3
MOST_CUTS = 200
PURSUIT_WEIGHT, INACTIVITY_WEIGHT = 2.0, 0.7
"""How much each shapes the episodes, beside an approach or an avoidance."""
LEAST_DIFFERENCE, SHORTEST_QUIET = 0.6, 2.0
"""In time scales: the least loss that keeps two episodes apart, and the shortest uneventful one."""
QUIET_SHARE = 0.1
"""An episode is uneventful if actions fill under this share of it."""


def group_turns(turns: Sequence[Turn], spotlight: bool) -> list[Sequence[Turn]]:
    """Turns as episodes: one each if they are few, else several together.

    With `spotlight`, the longest turns stand alone, as does the last, which has no ending.
    """
    if len(turns) <= MOST_EPISODES:
        return [[turn] for turn in turns]
    longest = sorted(range(len(turns) - 1), key=lambda k: -turns[k].seconds)
    alone = [*longest[:SPOTLIGHTS], len(turns) - 1] if spotlight else []
    size = ceil(len(turns) / (MOST_EPISODES - 1))
    if size > LONGEST_CHAIN:
        size *= 2  # Digests are much alike, so fewer of them are enough.
    edges = [0]
    for stop in sorted({len(turns), *alone, *(k + 1 for k in alone)} - {0}):
        parts = ceil((stop - edges[-1]) / size)
        edges += np.linspace(edges[-1], stop, parts + 1).round().astype(int)[1:].tolist()
    return [turns[start:stop] for start, stop in pairwise(edges)]


def cut_into_episodes(
    actions: Sequence[Relation],
    states: Sequence[Inactivity],
    duration: float,
    time_scale: float,
    most: int = MOST_EPISODES,
) -> list[float]:
    """Episode edges that keep like stretches together.

    Starts from every time that an action, a rest or an absence begins or ends. Then joins the two
    neighbours that differ least (Ward's criterion), until few remain and all differ clearly.
    """
    intervals: dict[object, list[tuple[float, float]]] = defaultdict(list)
    weights: dict[object, float] = {}
    for action in actions:
        intervals[action.attitude].append((action.start, action.end))
        weights[action.attitude] = PURSUIT_WEIGHT if action.sign >= CHASE else 1
    for state in states:
        intervals[state.index, state.state].append((state.start, state.end))
        weights[state.index, state.state] = INACTIVITY_WEIGHT
    amounts = {key: weights[key] * np.diff(own).sum() for key, own in intervals.items()}
    kinds = sorted(intervals, key=lambda key: -amounts[key])[:MOST_CUTS]
    # Of too many candidate edges, those of the weightiest intervals are kept.
    ranked = sorted(
        (
            (weights[key] ** 2 * (end - start), start, end)
            for key in kinds
            for start, end in intervals[key]
        ),
        reverse=True,
    )
    edges = np.unique([0.0, duration, *(t for _, *ends in ranked[: MOST_CUTS // 2] for t in ends)])
    seconds = np.zeros((edges.size - 1, len(kinds)))
    for column, key in enumerate(kinds):
        starts, ends = np.array(intervals[key]).T
        seconds[:, column] = weights[key] * np.diff(np.clip(edges[:, None], starts, ends).sum(1))

    most = min(most, 1 + round(np.sqrt(duration / time_scale)))
    while edges.size > 2:
        lengths = np.diff(edges)
        differences = (np.diff(seconds / lengths[:, None], axis=0) ** 2).sum(axis=1)
        losses = differences / (1 / lengths[:-1] + 1 / lengths[1:])
        first = int(losses.argmin())
        if lengths.size <= most and losses[first] > LEAST_DIFFERENCE * time_scale:
            shortest = min(SHORTEST_QUIET * time_scale, duration / 3)
            brief = (seconds.sum(axis=1) < QUIET_SHARE * lengths) & (lengths < shortest)
            if not brief.any():
                break
            first = max(int(brief.argmax()) - 1, 0)
        seconds[first] += seconds[first + 1]
        seconds, edges = np.delete(seconds, first + 1, axis=0), np.delete(edges, first + 1)
    return edges.tolist() if edges.size > 1 else [0.0, duration]
