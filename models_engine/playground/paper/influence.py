"""Influence constants: Eq. 1 and 2."""

import numpy as np

from models_engine.playground.motion.arrays import Floats, Ints, length
from models_engine.playground.motion.preparation import Motion

WINDOW = 3
"""Samples in the centred window: the paper's half second at five samples a second."""
FRAMES_PER_BLOCK = 2048


def influence_constants(velocity: Floats, offsets: Floats) -> Floats:
    """Fit Eq. 1 for one agent: its velocity as a sum of pulls along the lines to the others.

    `velocity` is (T, 2) and `offsets` (T, n, 2) lead from the agent to each other object. NaN marks
    absence. Returns one constant a pair (T, n), positive for attraction: the least-squares fit over
    the window, and of equally good fits the smallest.
    """
    offsets = offsets.astype(np.float64)
    directions = np.nan_to_num(offsets / np.maximum(length(offsets), 1e-12)[..., None])
    directions[np.isnan(velocity[:, 0])] = 0
    design = _windows(directions.transpose(0, 2, 1))
    observed = _windows(np.nan_to_num(velocity)[..., None])
    # A vanishing ridge gives the minimum-norm fit at a tenth of the cost of a pseudo-inverse.
    gram = design @ design.transpose(0, 2, 1) + 1e-8 * np.eye(2 * WINDOW)
    constants: Floats = (design.transpose(0, 2, 1) @ np.linalg.solve(gram, observed))[..., 0]
    return constants


def influence_signs(motion: Motion, agent: int, targets: Ints, frames: slice) -> Ints:
    """The signs (frames, targets) of one agent's constants; zero where either object is absent."""
    signs = np.zeros((frames.stop - frames.start, targets.size), np.int8)
    for start in range(frames.start, frames.stop, FRAMES_PER_BLOCK):
        stop = min(start + FRAMES_PER_BLOCK, frames.stop)
        padded = slice(max(start - WINDOW // 2, 0), stop + WINDOW // 2)
        here = np.flatnonzero(motion.present[padded][:, targets].any(axis=0))
        places = motion.positions[padded]
        offsets = places[:, targets[here]] - places[:, [agent]]
        constants = influence_constants(motion.velocities[padded, agent], offsets)
        constants[np.isnan(offsets[..., 0]) | (np.abs(constants) < 1e-5 / motion.step)] = 0
        inner = constants[start - padded.start : stop - padded.start]
        signs[start - frames.start : stop - frames.start, here] = np.sign(inner)
    return signs


def _windows(rows: Floats) -> Floats:
    """(T, 2, n) to (T, 2 * WINDOW, n): the equations of each frame with those of its neighbours."""
    padded = np.pad(rows, ((WINDOW // 2, WINDOW // 2), (0, 0), (0, 0)))
    return np.concatenate([padded[lag : lag + len(rows)] for lag in range(WINDOW)], axis=1)
