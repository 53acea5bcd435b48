"""What each object's heading says about its attitude to each other object, frame by frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.motion.arrays import Floats, Ints
from models_engine.playground.motion.preparation import Motion

PAIR_FRAMES_PER_BLOCK = 1_000_000
BLOCK_FRAMES = (16, 4096)
"""The fewest and most frames in a block."""

_bessel_i0 = cache(np.i0)


@dataclass(frozen=True)
class Block:
    """A stretch of frames and the n objects present in it. Arrays are [frame, agent, target].

    `toward` and `away` are the log likelihood ratios of approach and of avoidance against neutral,
    for one observed heading. `distances` are infinite from an object to itself or to an absent
    one. `moving` (frames, n, 1) runs from 0 at rest to 1, and `velocities` (frames, n, 2) are 0
    for the absent. `core` is the part that is not margin.

    The arrays are in Fortran order, which NumPy's arithmetic keeps. Its inner loops then run along
    the many frames, and not along the few objects, which is several times faster.
    """

    frames: slice
    core: slice
    objects: Ints
    distances: Floats
    moving: Floats
    velocities: Floats
    toward: Floats
    away: Floats


def blocks(motion: Motion, margin: int = 0) -> Iterator[Block]:
    """Cover the recording in blocks of bounded size, with `margin` extra frames either side."""
    total, start = len(motion.times), 0
    while start < total:
        fewest, size = BLOCK_FRAMES
        while (
            size > max(2 * margin, fewest)
            and _pair_frames(motion, start, size) > PAIR_FRAMES_PER_BLOCK
        ):
            size //= 2
        stop = min(start + size, total)
        frames = slice(max(start - margin, 0), min(stop + margin, total))
        objects = np.flatnonzero(motion.present[frames].any(axis=0))
        if objects.size > 1:
            core = slice(start - frames.start, stop - frames.start)
            yield _block(motion, frames, core, objects)
        start = stop


def _pair_frames(motion: Motion, start: int, size: int) -> int:
    present = motion.present[start : start + size]
    return len(present) * int(present.any(axis=0).sum()) ** 2


def _block(motion: Motion, frames: slice, core: slice, objects: Ints) -> Block:
    places, velocities, speeds, moving = (
        np.asfortranarray(series[frames][:, objects])
        for series in (motion.positions, motion.velocities, motion.speeds, motion.moving)
    )
    x, y, velocities = places[..., 0], places[..., 1], np.nan_to_num(velocities)
    heading = velocities / (speeds[..., None] + 1e-12)
    dx, dy = x[:, None] - x[..., None], y[:, None] - y[..., None]
    distances = np.sqrt(dx * dx + dy * dy)
    cosines = (dx * heading[..., :1] + dy * heading[..., 1:]) / (distances + 1e-4)
    missing = np.isnan(distances)
    missing |= np.eye(objects.size, dtype=bool)
    np.copyto(distances, np.inf, where=missing)
    np.copyto(cosines, 0, where=missing)

    toward, away = (
        _log_ratio(cosines, p.APPROACH_CONCENTRATION),
        _log_ratio(-cosines, p.AVOID_CONCENTRATION),
    )
    return Block(frames, core, objects, distances, moving[..., None], velocities, toward, away)


def _log_ratio(cosines: Floats, concentration: float) -> Floats:
    """A von Mises density with uniform outliers, over a uniform density."""
    scale = float((1 - p.STRAY_HEADINGS) / _bessel_i0(concentration))
    ratios: Floats = np.log(p.STRAY_HEADINGS + scale * np.exp(concentration * cosines))
    return ratios
