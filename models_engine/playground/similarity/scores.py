"""How alike two stories are, from 0 to 1."""

from collections.abc import Sequence

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.motion.arrays import Floats
from models_engine.playground.paper.transitions import dice
from models_engine.playground.similarity.verbs import verb_similarity
from models_engine.playground.story import Story


def compare(stories: Sequence[Story]) -> Floats:
    """The symmetric (n, n) similarity of stories told by one method, with 1 on the diagonal.

    Each entry depends on its two stories alone.
    """
    if len({story.method for story in stories}) > 1:
        raise InputError("These stories were told by different methods. Narrate all by one.")
    if not stories:
        return np.empty((0, 0))
    if stories[0].method == "paper":
        sets = [frozenset(story.bigrams) for story in stories]
        similarity = np.array([[dice(first, second) for second in sets] for first in sets])
    else:
        signatures = np.array([story.signature for story in stories])
        similarity = np.exp(-2 * _squared_distances(signatures))
        if clips := [k for k, story in enumerate(stories) if story.verbs]:
            others = [k for k, story in enumerate(stories) if not story.verbs]
            verbs = np.array([stories[k].verbs for k in clips])
            similarity[np.ix_(clips, clips)] = verb_similarity(verbs)
            similarity[np.ix_(clips, others)] = similarity[np.ix_(others, clips)] = 0
    symmetric: Floats = (similarity + similarity.T) / 2
    np.fill_diagonal(symmetric, 1.0)
    return symmetric


def _squared_distances(points: Floats) -> Floats:
    squares = (points**2).sum(axis=1)
    distances: Floats = np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)
    return distances
