"""How strongly a pair's movement shows each of some hundreds of brief, random patterns.

The patterns are random convolutions over unit-free series. Nobody chose them, so they catch what
the measures of `manner` overlook. The verb model is fitted to them; refit it after any change.
"""

from functools import cache

import numpy as np

from models_engine.playground.motion.arrays import Floats, length
from models_engine.playground.similarity.manner import (
    LIGHT_BLUR,
    RATE,
    blurred,
    in_opening_distances,
)

STRIDES = (2, 4, 9, 20)
"""Samples between the taps of a pattern, so that patterns last from 0.3 s to 2.7 s."""
PATTERNS, SERIES, TAPS = 96, 13, 5


def motifs(places: Floats) -> Floats:
    """Measures of two objects at `places` (T, 2, 2), sampled at `RATE`, whichever comes first.

    Each pattern enters as its mean over the two, and as the more active one's excess.
    """
    places = in_opening_distances(places)
    paths = blurred(places, LIGHT_BLUR)
    velocities, offsets = np.gradient(paths, axis=0) * RATE, paths[:, 1] - paths[:, 0]
    apart, speeds = length(offsets), length(velocities)
    advances = (velocities * offsets[:, None]).sum(axis=2) * (1, -1) / (apart[:, None] + 1e-6)
    accord = (velocities[:, 0] * velocities[:, 1]).sum(axis=1) / (speeds.prod(axis=1) + 0.05)
    shared = [1.5 * np.log(apart + 0.1) + 0.5, 2 * np.exp(-4 * apart**2) - 0.6, 2 * accord]
    own = [
        np.arcsinh(2 * speeds) - 0.7,
        np.arcsinh(2 * advances),
        np.arcsinh(2 * np.sqrt(np.maximum(speeds**2 - advances**2, 0))) - 0.5,
        np.arcsinh(30 * length(paths - blurred(places, 5))) - 0.5,
        np.arcsinh(2 * length(paths - paths[0])) - 1,
    ]
    activity_weights = np.sqrt(speeds.sum(axis=1) + 0.02)
    first, second = (
        _strengths(
            np.column_stack([*shared, *(series[:, ::order] for series in own)]), activity_weights
        )
        for order in (1, -1)
    )
    activity = np.tanh(3 * (speeds[:, 0] - speeds[:, 1]).sum() / (speeds.sum() + 0.01))
    return np.concatenate([first + second, activity * (first - second)]) / 2


def _strengths(series: Floats, weights: Floats) -> Floats:
    """How far each pattern's response to `series` (T, SERIES) passes its threshold, on average."""
    taps = np.multiply.outer(STRIDES, np.arange(TAPS) - TAPS // 2)[:, None]
    rows = np.clip(np.arange(0, len(series), 2)[:, None] + taps, 0, len(series) - 1)
    kernels, thresholds = _patterns()
    responses = series[rows].reshape(len(STRIDES), -1, TAPS * SERIES) @ kernels - thresholds
    strengths: Floats = np.sqrt(weights[::2] @ np.maximum(responses, 0) / weights[::2].sum())
    return strengths.ravel()


@cache
def _patterns() -> tuple[Floats, Floats]:
    """Kernels over one to four series each, half of them blind to level, and their thresholds."""
    # Unlike Generator, RandomState gives the same numbers in every version of NumPy.
    chance, count = np.random.RandomState(0), len(STRIDES)
    kernels = chance.normal(size=(count, TAPS, SERIES, PATTERNS))
    ranks = chance.random_sample((count, 1, SERIES, PATTERNS)).argsort(axis=2)
    kernels *= ranks <= np.arange(PATTERNS) % 4
    kernels[..., : PATTERNS // 2] -= kernels[..., : PATTERNS // 2].mean(axis=1, keepdims=True)
    kernels = kernels.reshape(count, TAPS * SERIES, PATTERNS)
    kernels /= np.linalg.norm(kernels, axis=1, keepdims=True)
    return kernels, chance.normal(0, 0.6, (count, 1, PATTERNS))
