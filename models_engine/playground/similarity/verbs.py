"""What a pair's manner suggests that it is doing, as a probability for each of 32 verbs.

The weights in `verbs.npz` are linear discriminants fitted to clips that people acted in Triangle
Charades (Roemmele, Archer-McClellan and Gordon 2014). They serve only to compare recordings.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models_engine.playground.motion.arrays import Floats
from models_engine.playground.motion.tracks import Track
from models_engine.playground.similarity.manner import RATE, manner
from models_engine.playground.similarity.motifs import motifs

WEIGHTS_FILE = Path(__file__).with_name("verbs.npz")
VERBS = 32
VIEW_WEIGHTS, AXES_WEIGHTS = (0.7, 0.3), (0.4, 0.6)
"""How much each view counts towards the verb, and towards the direction."""
LONGEST_CLIP_SECONDS, FARTHEST_CLIP = 40.0, 2.0
"""The clips behind the weights last up to 38 s, and their z-scores have an RMS under 2."""
SOLO = 0.9
"""The first measure of each view is above this when one of the two does nearly all the moving."""
DIRECTION_WEIGHT, IDENTITY_SHARPNESS = 5, 50
"""The log odds per unit of cosine, and how fast similarity rises to 1 as the cosine nears 1."""


@dataclass(frozen=True, eq=False)
class VerbModel:
    """`weights` (2, measures + 1, VERBS) are for when both move, and for when one does.

    `axes` (measures, k) lead to a space in which clips of one verb vary alike in all directions.
    """

    centre: Floats
    spread: Floats
    weights: Floats
    axes: Floats

    def covers(self, measures: Floats) -> bool:
        """Whether one clip's measures lie among those that the model was fitted to."""
        return bool((((measures - self.centre) / self.spread) ** 2).mean() <= FARTHEST_CLIP**2)

    def read(self, measures: Floats) -> tuple[Floats, Floats]:
        """For (n, measures), each verb's probability (n, VERBS) and a direction on the axes."""
        standard = standardized(measures, self.centre, self.spread)
        both, solo = _normalized(np.column_stack([standard, np.ones(len(measures))]) @ self.weights)
        share = np.interp(measures[:, :1], [SOLO - 0.05, SOLO + 0.05], [0, 1])
        return share * solo + (1 - share) * both, _directions(standard @ self.axes)


def views(places: Floats) -> tuple[Floats, Floats]:
    """Two sets of measures of a pair at `places` (T, 2, 2). Each has a model of its own."""
    measures = manner(places)
    return measures, np.append(measures[0], motifs(places))


def describe(models: Sequence[VerbModel], measures: Sequence[Floats]) -> Floats:
    """(n, VERBS + k): each verb's probability by all views together, then the places on their axes.

    `measures` holds an (n, measures) array for each view.
    """
    probabilities, directions = zip(*map(VerbModel.read, models, measures), strict=True)
    pooled = _normalized(np.average(np.log(np.array(probabilities) + 1e-30), 0, VIEW_WEIGHTS))
    return np.column_stack([pooled, *map(np.multiply, directions, np.sqrt(AXES_WEIGHTS))])


def standardized(measures: Floats, centre: Floats, spread: Floats) -> Floats:
    """Z-scores, with outliers drawn in."""
    scores: Floats = 1.8 * np.tanh((measures - centre) / spread / 1.5)
    return scores


def verb_similarity(descriptions: Floats) -> Floats:
    """For each two rows from `describe`, roughly the chance that the verb is the same.

    The odds are those of drawing the same verb from both, against chance, raised if the two lie in
    the same direction on the axes. Equal rows get 1 however unsure they are.
    """
    probabilities, directions = descriptions[:, :VERBS], _directions(descriptions[:, VERBS:])
    cosines = np.minimum(directions @ directions.T, 1)
    odds = VERBS * probabilities @ probabilities.T * np.exp(DIRECTION_WEIGHT * (cosines - 0.5))
    similarity: Floats = 1 + np.expm1(IDENTITY_SHARPNESS * (cosines - 1)) / (1 + odds)
    return similarity


@cache
def fitted_models() -> list[VerbModel]:
    with np.load(WEIGHTS_FILE) as stored:
        return [
            VerbModel(*(stored[f"{key} {view}"].astype(float) for key in VerbModel.__match_args__))
            for view in range(len(VIEW_WEIGHTS))
        ]


def _normalized(scores: Floats) -> Floats:
    probabilities: Floats = np.exp(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))
    return probabilities


def _directions(places: Floats) -> Floats:
    directions: Floats = places / (np.linalg.norm(places, axis=1, keepdims=True) + 1e-12)
    return directions


def sampled(pair: tuple[Track, Track], start: float, end: float, rate: float = RATE) -> Floats:
    """The places (T, 2, 2) of two objects between two times, as `manner` takes them."""
    instants = np.linspace(start, end, max(round((end - start) * rate) + 1, 6))
    return np.stack([track.at(instants) for track in pair], axis=1)
