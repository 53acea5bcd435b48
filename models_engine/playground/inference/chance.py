"""Null models: surrogate tracks, which move as an object did but ignore the other objects.

A long recording is shifted in time, which keeps each object's habits and the arena's shape. A clip
has too little to shift, so its objects take random walks made of their own steps and turns.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.playground import parameters as p
from models_engine.playground.motion.arrays import Floats, Ints
from models_engine.playground.motion.preparation import Motion

Points = NDArray[np.complexfloating[Any, Any]]
"""Positions or velocities as x + iy."""


@dataclass(frozen=True)
class Surrogates:
    """Versions of one object's track, each array (frames, versions). The first is the real one.

    `in_step` lists the shifted versions that never get far out of step with it.
    """

    positions: Points
    velocities: Points
    in_step: Ints = field(default_factory=lambda: np.empty(0, np.intp))


def time_shifts(frames: int, count: int) -> Ints:
    """Up to `count` circular shifts, evenly spread over a series of `frames` samples.

    Rolling one object's track by each of them (`np.roll`) keeps where and how it moved, but not
    its timing relative to the others. Shifts under a tenth of the length would keep some of that.
    """
    shifts = np.unique(np.linspace(0.1 * frames, 0.9 * frames, count).round().astype(np.intp))
    return shifts[(shifts > 0) & (shifts < frames)]


class NullModel:
    """Draws surrogates for the objects of one recording.

    The draws are seeded, and do not depend on the order of the objects or on the axes.
    """

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        self.eventful = np.flatnonzero((motion.moving > 0.5).any(axis=1))
        seconds = len(motion.times) * motion.step
        self.has_little_movement = self.eventful.size * motion.step < p.LITTLE_MOVEMENT_SECONDS
        self.is_clip = self.has_little_movement and seconds < p.LONGEST_CLIP_SECONDS
        self.is_brief = seconds < p.LITTLE_MOVEMENT_SECONDS
        self.significance = p.BRIEF_SIGNIFICANCE if self.is_brief else p.SIGNIFICANCE
        self.positions, self.velocities = as_points(motion.positions), as_points(motion.velocities)
        seen = self.positions[motion.present]
        self._centre = seen.mean() if seen.size else np.complex64(0)
        self._width = 2 * float(seen.std()) if seen.size else 0.0
        self._paths = (motion.speeds * motion.moving).sum(axis=0) * motion.step
        self._seeds = np.argsort(np.argsort(-self._paths, kind="stable"))
        # Random angles take the sign of the recording's net rotation, so a mirror flips them too.
        swept = np.nansum(((self.positions - self._centre).conj() * self.velocities).imag)
        self._handedness = 1 if swept >= 0 else -1

    def frames_of(self, index: int) -> Ints:
        """The frames from an object's first appearance to its last."""
        seen = np.flatnonzero(self.motion.present[:, index])
        return np.arange(seen[0], seen[-1] + 1) if seen.size else seen

    def real(self, index: int, frames: Ints) -> Surrogates:
        """An object's own track at some frames, as the only version."""
        return Surrogates(self.positions[frames, index, None], self.velocities[frames, index, None])

    def surrogates(self, index: int, count: int, frames: Ints) -> Surrogates:
        """`count` versions of an object's track at some frames, the real one first."""
        draw = self._random_walks if self.is_clip else self._shifted
        drawn = draw(index, count, frames, np.random.default_rng(self._seeds[index]))
        drawn.positions[:, 0] = self.positions[frames, index]
        drawn.velocities[:, 0] = self.velocities[frames, index]
        return drawn

    def recordings(self, count: int) -> list[Motion]:
        """Surrogate recordings, in which every object ignores every other."""
        positions = np.full((count, *self.positions.shape), np.nan * (1 + 1j), np.complex64)
        velocities = positions.copy()
        for index in np.flatnonzero(self.motion.present.any(axis=0)).tolist():
            frames = self.frames_of(index)
            drawn = self.surrogates(index, count + 1, frames)
            positions[:, frames, index] = drawn.positions[:, 1:].T
            velocities[:, frames, index] = drawn.velocities[:, 1:].T
        return [
            replace(self.motion, positions=_as_pairs(places), velocities=_as_pairs(moves))
            for places, moves in zip(positions, velocities, strict=True)
        ]

    def _shifted(self, index: int, count: int, at: Ints, rng: np.random.Generator) -> Surrogates:
        """The track replayed in a loop from a random moment, a little faster or slower.

        The change of tempo matters on a straight or circular course, where a shift alone would
        leave two objects in step. Small shifts keep slow trends that the objects share, such as a
        common route or a time of day.
        """
        from models_engine.playground.inference.kernels import replay

        frames, scale = self.frames_of(index), self.motion.time_scale / self.motion.step
        shifts = rng.uniform(0, frames.size, count)
        tempos = np.exp(rng.normal(0, p.TEMPO_SPREAD, count))
        if frames.size > 2 * p.NEAR_SHIFTS[1] * scale:
            near = count // 2
            shifts[1::2] = rng.choice([-scale, scale], near) * rng.uniform(*p.NEAR_SHIFTS, near)
            tempos[1::2] = 1 + rng.normal(0, p.NEAR_SHIFT_DRIFT * scale / frames.size, near)
        middle = frames.size / 2
        track = self.positions[frames, index], self.velocities[frames, index]
        positions, velocities = replay(*track, at - frames[0] - middle, tempos, middle + shifts)
        if self._paths[index] < p.SEDENTARY_PATH * self._width:
            turns = np.exp(1j * self._angles(count, rng)).astype(np.complex64)
            positions = self._centre + (positions - self._centre) * turns
            velocities = velocities * turns
        lag = np.minimum(np.abs(shifts), frames.size - shifts) + np.abs(tempos - 1) * middle
        return Surrogates(positions, velocities, np.flatnonzero(lag < p.IN_STEP * frames.size))

    def _random_walks(
        self, index: int, count: int, at: Ints, rng: np.random.Generator
    ) -> Surrogates:
        """Walks from the object's own start at its own speeds, with its turns block-bootstrapped.

        Each sets off in a random direction, and each block of turns goes left or right at random.
        """
        real = np.nan_to_num(self.velocities[:, index])
        steps = np.flatnonzero(real)
        moving = self.motion.moving[steps, index]
        turns = np.angle(real[steps] * np.roll(real[steps], 1).conj())
        turns *= np.minimum(moving, np.roll(moving, 1))
        turns[:1] = 0
        block, size = self.motion.frames(p.TURN_BLOCK), max(steps.size, 1)
        shape = (-(-size // block), 1, count)
        drawn = (rng.integers(size, size=shape) + np.arange(block)[:, None]) % size
        resampled = np.append(turns, 0)[drawn] * rng.choice([-1, 1], shape)
        angles = self._angles(count, rng) + resampled.reshape(-1, count)[: steps.size].cumsum(0)
        first = real[steps[:1]] / np.abs(real[steps[:1]])
        walked = np.zeros((steps.size + 1, count), np.complex64)
        walked[1:] = (first * np.abs(real[steps]))[:, None] * np.exp(1j * angles)

        taken, start = np.cumsum(real != 0)[at], self.positions[self.frames_of(index)[0], index]
        positions = start + walked.cumsum(0)[taken] * self.motion.step
        velocities = walked[taken] * (real[at, None] != 0)
        absent = ~self.motion.present[at, index]
        positions[absent] = velocities[absent] = np.nan * (1 + 1j)
        return Surrogates(positions, velocities)

    def _angles(self, count: int, rng: np.random.Generator) -> Floats:
        return self._handedness * rng.uniform(0, 2 * np.pi, count)


def p_values(statistics: Floats) -> Floats:
    """For each version, the share of versions that score at least as high."""
    return (statistics.size - np.sort(statistics).searchsorted(statistics)) / statistics.size


def as_points(pairs: Floats) -> Points:
    return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]


def _as_pairs(points: Points) -> Floats:
    return points[..., None].view(np.float32)
