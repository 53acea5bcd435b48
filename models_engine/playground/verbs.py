"""What a pair's manner suggests that it is doing, as a probability for each of 32 verbs.

The weights in `verbs.json` are linear discriminants fitted to clips that people acted in Triangle
Charades (Roemmele, Archer-McClellan and Gordon 2014). They serve only to compare recordings.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models_engine.playground.arrays import Floats
from models_engine.playground.manner import RATE
from models_engine.playground.tracks import Track

WEIGHTS_FILE = Path(__file__).with_name("verbs.json")
VERBS = 32
SOLO = 0.9
"""The first measure of manner is above this when one of the two does nearly all the moving."""


@dataclass(frozen=True, eq=False)
class VerbModel:
    """`weights` (2, measures + 1, VERBS) are for when both move, and for when one does.

    `axes` (measures, k) are the directions in which verbs differ most.
    """

    centre: Floats
    spread: Floats
    weights: Floats
    axes: Floats

    def describe(self, manners: Floats) -> Floats:
        """(n, measures) to (n, VERBS + k): each verb's probability, then the place on the axes."""
        standard = standardized(manners, self.centre, self.spread)
        scores = np.column_stack([standard, np.ones(len(manners))]) @ self.weights
        both, solo = np.exp(scores - np.logaddexp.reduce(scores, axis=2, keepdims=True))
        share = np.interp(manners[:, :1], [SOLO - 0.05, SOLO + 0.05], [0, 1])
        return np.column_stack([share * solo + (1 - share) * both, standard @ self.axes])


def standardized(manners: Floats, centre: Floats, spread: Floats) -> Floats:
    """Z-scores, with outliers drawn in."""
    scores: Floats = 1.8 * np.tanh((manners - centre) / spread / 1.5)
    return scores


def verb_similarity(descriptions: Floats) -> Floats:
    """For each two rows from `VerbModel.describe`, roughly the chance that the verb is the same.

    The odds are those of drawing the same verb from both, against chance, raised if the two lie in
    the same direction on the axes. Equal rows get 1 however unsure they are.
    """
    probabilities, places = descriptions[:, :VERBS], descriptions[:, VERBS:]
    directions = places / (np.linalg.norm(places, axis=1, keepdims=True) + 1e-12)
    cosines = np.minimum(directions @ directions.T, 1)
    odds = VERBS * probabilities @ probabilities.T * np.exp(3 * cosines - 1)
    similarity: Floats = 1 + np.expm1(50 * (cosines - 1)) / (1 + odds)
    return similarity


@cache
def fitted_model() -> VerbModel:
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    return VerbModel(*(np.array(stored[key]) for key in VerbModel.__match_args__))


def sampled(pair: tuple[Track, Track], start: float, end: float, rate: float = RATE) -> Floats:
    """The places (T, 2, 2) of two objects between two times, as `manner` takes them."""
    instants = np.linspace(start, end, max(round((end - start) * rate) + 1, 6))
    return np.stack([track.at(instants) for track in pair], axis=1)
