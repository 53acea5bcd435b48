"""Where to cut a recording into episodes, few enough to read."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from models_engine.playground.arrays import spaced
from models_engine.playground.relations import Relation, time_held
from models_engine.playground.turns import LONGEST_CHAIN, Turn

MOST_EPISODES = 12
SPOTLIGHTS = 3
MOST_CUTS = 200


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


def cut_by_relations(
    relations: Sequence[Relation], duration: float, beat: float, most: int = MOST_EPISODES
) -> list[float]:
    """Episode edges that keep like stretches together.

    Starts from every time a relation begins or ends. Then joins the two neighbours whose relations
    differ least (Ward's criterion), until few remain and every further join would lose something.
    """
    times = np.unique([0.0, duration, *(t for r in relations for t in (r.start, r.end))])
    edges = times[spaced(times.size, MOST_CUTS)]
    columns = {attitude: k for k, attitude in enumerate(list(time_held(relations))[:MOST_CUTS])}
    seconds = np.zeros((edges.size - 1, len(columns)))
    for relation in relations:
        if relation.attitude in columns:
            overlap = np.diff(np.clip(edges, relation.start, relation.end))
            seconds[:, columns[relation.attitude]] += overlap

    most = min(most, 1 + round(0.7 * np.sqrt(duration / beat)))
    while edges.size > 2:
        lengths = np.diff(edges)
        differences = (np.diff(seconds / lengths[:, None], axis=0) ** 2).sum(axis=1)
        losses = differences / (1 / lengths[:-1] + 1 / lengths[1:])
        first = int(losses.argmin())
        if lengths.size <= most and losses[first] > 0.6 * beat:
            # A brief lull is not worth a sentence.
            brief = (seconds.sum(axis=1) < 0.1 * lengths) & (lengths < min(2 * beat, duration / 3))
            if not brief.any():
                break
            first = max(int(brief.argmax()) - 1, 0)
        seconds[first] += seconds[first + 1]
        seconds, edges = np.delete(seconds, first + 1, axis=0), np.delete(edges, first + 1)
    return edges.tolist() if edges.size > 1 else [0.0, duration]
