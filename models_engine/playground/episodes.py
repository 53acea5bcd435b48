"""Where to cut a recording into episodes, few enough to read."""

from collections.abc import Sequence

import numpy as np

from models_engine.playground.arrays import spaced
from models_engine.playground.relations import Relation, time_held

MOST_EPISODES = 24
MOST_SPELLS = 40
CHAPTERS = 10
MOST_CUTS = 200


def cut_at_changes(changes: Sequence[float], duration: float) -> list[float]:
    """Episode edges at the role's changes; where there are too many, at every so many of them."""
    every = 1 if len(changes) < MOST_SPELLS else len(changes) // CHAPTERS + 1
    return [0.0, *changes[every - 1 :: every], duration]


def cut_by_relations(relations: Sequence[Relation], duration: float, beat: float) -> list[float]:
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

    most = min(MOST_EPISODES, 2 + round(np.sqrt(duration / beat)))
    while edges.size > 2:
        lengths = np.diff(edges)
        differences = (np.diff(seconds / lengths[:, None], axis=0) ** 2).sum(axis=1)
        losses = differences / (1 / lengths[:-1] + 1 / lengths[1:])
        first = int(losses.argmin())
        if lengths.size <= most and losses[first] > 0.6 * beat:
            break
        seconds[first] += seconds[first + 1]
        seconds, edges = np.delete(seconds, first + 1, axis=0), np.delete(edges, first + 1)
    return edges.tolist() if edges.size > 1 else [0.0, duration]
