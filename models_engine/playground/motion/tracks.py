"""One object's raw samples: their noise, and the tracker errors in them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models_engine.playground import parameters as p
from models_engine.playground.motion.arrays import Floats, Ints, length, quantile
from models_engine.playground.trajectory import Trajectory


@dataclass(frozen=True)
class Track:
    """The instants (n,) at which one object was seen, and where it was (n, 2)."""

    times: Floats
    points: Floats

    @classmethod
    def of(cls, trajectory: Trajectory, index: int) -> "Track":
        seen = ~np.isnan(trajectory.positions[:, index, 0])
        return cls(trajectory.times[seen], trajectory.positions[seen, index].astype(np.float64))

    def at(self, instants: Floats, outside: float | None = None) -> Floats:
        """Interpolated points. Beyond the track's ends they are `outside`, or else its ends."""
        axes = [np.interp(instants, self.times, axis, outside, outside) for axis in self.points.T]
        return np.stack(axes, axis=1)

    @cached_property
    def interval(self) -> float:
        """The usual time between samples; NaN for fewer than two."""
        steps = np.diff(self.times)
        if steps.size == 0:
            return np.nan
        regular = steps[steps <= 1.5 * quantile(steps, 0.5)].mean()
        # Touch screens deliver samples in bursts, which the median takes for a high rate.
        return float(max(regular, 0.7 * steps[steps <= quantile(steps, 0.9)].mean()))

    @cached_property
    def noise(self) -> float:
        """Standard deviation of the position error along one axis.

        Third differences cancel smooth motion and multiply white noise by sqrt(20). The median
        length of a two-dimensional standard normal vector is 1.177.
        """
        return quantile(length(np.diff(self.points, 3, axis=0)), 0.5) / (1.177 * math.sqrt(20))

    def travel(self, lag: int) -> float:
        """How far the object gets in `lag` samples when it is moving briskly.

        That is a high quantile, unless the object rests nearly always. Then it is the median of its
        few lasting moves, which take three steps in a row, unlike a tracker's errors.
        """
        steps = length(self.points[lag:] - self.points[:-lag])
        brisk, least = quantile(steps, 0.97, np.nan), p.MOVEMENT_OVER_NOISE * self.noise + 1e-9
        if not brisk <= least or steps.size <= 2 * lag:
            return brisk
        lasting = np.minimum.reduce([steps[: -2 * lag], steps[lag:-lag], steps[2 * lag :]])
        return quantile(lasting[lasting > least], 0.5, brisk)


def without_spikes(track: Track, noise: float, spacing: float) -> Track:
    """Drop single samples that leap out and straight back."""
    if track.times.size < 5:
        return track
    steps = length(np.diff(track.points, axis=0))
    across = length(track.points[2:] - track.points[:-2])
    detour = steps[:-1] + steps[1:] - across
    padded = np.pad(steps, 1, mode="edge")
    beside = np.maximum(padded[:-3], padded[3:])
    ordinary = np.maximum(p.SPIKE_NOISES * noise, p.SPIKE_STEPS * beside)
    spike = detour > ordinary + p.SPIKE_CHORD_SHARE * across + p.SPIKE_LENGTH * spacing
    keep = np.concatenate([[True], ~spike, [True]])
    return Track(track.times[keep], track.points[keep])


def find_jumps(track: Track, noise: float, spacing: float, longest_gap: float) -> Ints:
    """Indices of the samples after which the object turns up where it could not have run to.

    A jump is far faster than the steps around it and than the object's own fast steps, and is
    long beside both the noise and the `spacing` between objects. Coming back elsewhere after an
    absence longer than `longest_gap` is no jump.
    """
    if track.times.size < 8:
        return np.empty(0, np.intp)
    steps, elapsed = length(np.diff(track.points, axis=0)), np.diff(track.times)
    speeds = steps / np.maximum(elapsed, track.interval)
    suspects = np.flatnonzero(
        (speeds > p.JUMP_OVER_FAST_STEPS * quantile(speeds, 0.9))
        & (steps > max(p.JUMP_NOISES * noise, p.JUMP_LENGTH * spacing))
        & (elapsed <= longest_gap)
    )
    around = sliding_window_view(np.pad(speeds, 3), 7)[suspects][:, [0, 1, 2, 4, 5, 6]]
    # The second fastest neighbour, so that a jump and the jump back do not excuse each other.
    return suspects[speeds[suspects] > p.JUMP_OVER_NEIGHBOURS * np.sort(around, axis=1)[:, -2]]
