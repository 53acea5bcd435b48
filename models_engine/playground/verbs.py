"""What a pair's manner suggests that it is doing, as a probability for each of 32 verbs.

The weights in `verbs.json` are a linear discriminant fitted to clips that people acted in Triangle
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
SOLO = 0.9
"""The first measure of manner is above this when one of the two does nearly all the moving."""


@dataclass(frozen=True, eq=False)
class VerbModel:
    """`weights` (2, measures + 1, verbs): for when both move, and for when one does."""

    centre: Floats
    spread: Floats
    weights: Floats

    def standardized(self, manners: Floats) -> Floats:
        scores: Floats = np.clip((manners - self.centre) / self.spread, -3, 3)
        return scores

    def probabilities(self, manners: Floats) -> Floats:
        """(n, measures) to (n, verbs)."""
        inputs = np.column_stack([self.standardized(manners), np.ones(len(manners))])
        scores = inputs @ self.weights
        both, solo = np.exp(scores - np.logaddexp.reduce(scores, axis=2, keepdims=True))
        share = np.interp(manners[:, :1], [SOLO - 0.05, SOLO + 0.05], [0, 1])
        blended: Floats = share * solo + (1 - share) * both
        return blended


@cache
def fitted_model() -> VerbModel:
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    return VerbModel(*(np.array(stored[key]) for key in ("centre", "spread", "weights")))


def sampled(pair: tuple[Track, Track], start: float, end: float, rate: float = RATE) -> Floats:
    """The places (T, 2, 2) of two objects between two times, as `manner` takes them."""
    instants = np.linspace(start, end, max(round((end - start) * rate) + 1, 6))
    return np.stack([track.at(instants) for track in pair], axis=1)
