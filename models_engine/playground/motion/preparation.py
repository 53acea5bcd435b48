"""A trajectory made ready for inference: cleaned, evenly sampled, smoothed and free of units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.motion.arrays import Bools, Floats, Ints, length, window_mean
from models_engine.playground.motion.scales import Scales, measure_scales, usual_spacing
from models_engine.playground.motion.tracks import Track, find_jumps, without_spikes
from models_engine.playground.trajectory import Trajectory

FRAMES_PER_TIME_SCALE = 8
PAPER_STEP = 0.2
"""The paper's sensors reported five times a second, and its learning rate assumes as much."""


@dataclass(frozen=True)
class Jump:
    """An object turned up at `end` just after being at `start`; both are in spacings."""

    time: float
    index: int
    start: Floats
    end: Floats


@dataclass(frozen=True, eq=False)
class Motion:
    """N objects over T frames, `step` seconds apart except across long pauses in the recording.

    `positions` (T, N, 2) are in spacings, and `velocities` in spacings a second; both are NaN
    while an object is absent. One spacing is `spacing` in the trajectory's unit. `jitter` (N,) is
    the speed that noise alone gives each object at rest.
    """

    times: Floats
    positions: Floats
    velocities: Floats
    step: float
    time_scale: float
    spacing: float
    jitter: Floats
    jumps: tuple[Jump, ...] = ()
    spikes: int = 0

    @cached_property
    def present(self) -> Bools:
        return ~np.isnan(self.positions[..., 0])

    @cached_property
    def speeds(self) -> Floats:
        """Shape (T, N); zero while absent."""
        return np.nan_to_num(length(self.velocities))

    @cached_property
    def paces(self) -> Floats:
        """Shape (N,): the speed at which each object covers its ground, which rests leave alone."""
        paces: Floats = (self.speeds**2).sum(axis=0) / (self.speeds.sum(axis=0) + 1e-12)
        return paces

    @cached_property
    def mean_speeds(self) -> Floats:
        """Shape (N,): each object's speed over the time it is present; never quite zero."""
        seen = np.maximum(self.present.sum(axis=0), 1).astype(np.float32)
        means: Floats = self.speeds.sum(axis=0) / seen + 1e-12
        return means

    @cached_property
    def resting_speeds(self) -> Floats:
        """Shape (N,): the speed below which an object's heading means little."""
        scene = float((self.speeds**2).sum() / (self.speeds.sum() + 1e-12))
        floor = np.maximum(p.REST_JITTERS * self.jitter, p.REST_SHARE_OF_SCENE * scene + 1e-9)
        speeds: Floats = np.maximum(p.REST_SHARE_OF_PACE * self.paces, floor)
        return speeds

    @cached_property
    def moving(self) -> Floats:
        """Shape (T, N): from 0 at rest, or absent, to 1 in motion."""
        return moving_weight(self.speeds, self.resting_speeds)

    def distance(self, first: Ints | int, second: Ints | int) -> Floats:
        """Shape (T,): how far apart two objects are. Each may be another object in each frame."""
        frames = np.arange(len(self.times))
        return length(self.positions[frames, first] - self.positions[frames, second])

    def frames(self, time_scales: float) -> int:
        """How many frames last about this many time scales; at least one."""
        return max(1, round(time_scales * self.time_scale / self.step))

    def frames_between(self, start: float, end: float) -> slice:
        """The frames from one time to another, both included."""
        slack = 1e-3 * self.step + 1e-4
        return slice(*np.searchsorted(self.times, (start - slack, end + slack)).tolist())

    def interval(self, start: int, stop: int, pair: tuple[int, int]) -> tuple[float, float]:
        """The times of some frames. Each end is halfway to the next frame, if both are in it."""
        times, present, (first, second) = self.times, self.present.item, pair

        def edge(inside: int, outside: int) -> float:
            seen = (
                0 <= outside < len(times) and present(outside, first) and present(outside, second)
            )
            return round(float(times.item(inside) + times.item(outside if seen else inside)) / 2, 4)

        return edge(start, start - 1), edge(stop - 1, stop)

    def frame_at(self, time: float) -> int:
        """The first frame at or after a time, or the last frame."""
        return min(int(np.searchsorted(self.times, time)), len(self.times) - 1)

    def time_before(self, frame: int) -> float:
        """The time halfway between a frame and the one before it."""
        before, at = max(frame - 1, 0), min(frame, len(self.times) - 1)
        return round((self.times.item(before) + self.times.item(at)) / 2, 4)

    def of(self, objects: Ints, frames: Ints | slice = slice(None)) -> "Motion":
        """The motion of these objects alone, in some or all of the frames."""
        return replace(
            self,
            times=self.times[frames],
            positions=self.positions[frames][:, objects],
            velocities=self.velocities[frames][:, objects],
            jitter=self.jitter[objects],
        )


def moving_weight(speeds: Floats, resting_speeds: Floats) -> Floats:
    """A smooth step from 0 to 1, which is a half at the resting speed. Numba compiles it too."""
    ratio: Floats = np.square(np.square(np.minimum(speeds / resting_speeds, np.float32(100))))
    return ratio / (np.float32(1) + ratio)


def prepare(trajectory: Trajectory, *, smooth: bool = True) -> Motion:
    """Remove tracker errors, bridge gaps of up to a time scale, resample and differentiate.

    With `smooth` off, frames are the paper's 0.2 s apart where the recording allows, and
    velocities are the forward differences of Eq. 2.
    """
    tracks, spacing = _tracks_in_spacings(trajectory)
    scales = measure_scales(tracks)
    longest_gap = max(scales.time_scale, p.LONGEST_GAP_SAMPLES * scales.interval)
    # Long pauses are cut short, so that two sessions a day apart cost no more than two in a row.
    pauses = np.minimum(np.diff(trajectory.times), 4 * longest_gap)
    clock = np.concatenate([[0.0], np.cumsum(pauses)])
    tick, every = _sampling(scales, float(clock[-1]), smooth)
    ticks = np.arange(int(clock[-1] / tick + 1e-6) + 1) * tick
    instants = np.interp(ticks, clock, trajectory.times)

    shape = (instants[::every].size, len(tracks), 2)
    positions, velocities = np.full(shape, np.nan, np.float32), np.full(shape, np.nan, np.float32)
    jumps: list[Jump] = []
    spikes, jitter = 0, np.zeros(len(tracks), np.float32)
    for index, raw in enumerate(tracks):
        if raw.times.size < 2:
            continue
        noise = max(scales.noise, raw.noise)
        track = without_spikes(raw, noise, 1.0)
        spikes += raw.times.size - track.times.size
        own_gap = max(longest_gap, min(2.5 * track.interval, 4 * longest_gap))
        leaps = find_jumps(track, noise, 1.0, own_gap)
        jumps += [Jump(float(track.times[k + 1]), index, *track.points[k : k + 2]) for k in leaps]

        first = int(np.searchsorted(instants, track.times[0] - 1e-6 * tick)) // every
        span = instants[first * every : np.searchsorted(instants, track.times[-1] + tick)]
        if span.size == 0:
            continue
        path, offsets, seen = _resample(track, leaps, span, own_gap, 1e-6 * tick)
        if smooth:
            smoothing = scales.smoothing_for(track)
            path, slope = _local_lines(path, seen, smoothing / tick)
            reach = round(p.STILL_WINDOW * scales.time_scale / tick)
            slope[_standing_still(path, seen, noise, reach)] = 0
            jitter[index] = scales.jitter(smoothing) * np.sqrt(tick / scales.interval)
        else:
            slope = _forward_differences(path, seen)
        rows = first + np.flatnonzero(seen[::every])
        kept = (rows - first) * every
        positions[rows, index], velocities[rows, index] = (path + offsets)[kept], slope[kept] / tick

    return Motion(
        times=instants[::every],
        positions=positions,
        velocities=velocities,
        step=tick * every,
        time_scale=scales.time_scale,
        spacing=spacing,
        jitter=jitter,
        jumps=tuple(sorted(jumps, key=lambda jump: jump.time)),
        spikes=spikes,
    )


def _tracks_in_spacings(trajectory: Trajectory) -> tuple[list[Track], float]:
    tracks = [Track.of(trajectory, index) for index in range(len(trajectory.objects))]
    spacing = usual_spacing(tracks)
    count = sum(track.times.size for track in tracks)
    centre = sum(track.points.sum(axis=0) for track in tracks) / max(count, 1)
    return [Track(track.times, (track.points - centre) / spacing) for track in tracks], spacing


def _sampling(scales: Scales, duration: float, smooth: bool) -> tuple[float, int]:
    """The step at which tracks are interpolated, and how many such steps make a frame."""
    if not smooth:
        return max(scales.interval, min(PAPER_STEP, duration / 10)), 1
    tick = max(scales.interval, scales.smoothing / 32)
    return tick, max(1, int(scales.time_scale / FRAMES_PER_TIME_SCALE / tick + 0.01))


def _resample(
    track: Track, leaps: Ints, instants: Floats, longest_gap: float, slack: float
) -> tuple[Floats, Floats, Bools]:
    """The path with its jumps taken out, the offsets that put them back, and when it is known."""
    shifts = np.zeros_like(track.points)
    shifts[leaps + 1] = track.points[leaps + 1] - track.points[leaps]
    shifts = shifts.cumsum(axis=0)
    path = Track(track.times, track.points - shifts).at(instants)
    before = np.searchsorted(track.times, instants + slack) - 1
    gap_after = np.append(np.diff(track.times), np.inf)[before]
    on_sample = np.abs(instants - track.times[before]) <= slack
    return path, shifts[before], (before >= 0) & (on_sample | (gap_after <= longest_gap + slack))


def _local_lines(path: Floats, seen: Bools, width: float) -> tuple[Floats, Floats]:
    """Value and slope of a Gaussian-weighted line through the samples around each."""
    reach = int(3 * width + 0.99)
    lags = np.arange(-reach, reach + 1)
    kernel = np.exp(-0.5 * (lags / width) ** 2)

    def moment(values: Floats, power: int) -> Floats:
        return np.correlate(np.pad(values, reach), kernel * lags**power).astype(np.float64)

    weight = seen.astype(np.float64)
    s0, s1, s2 = (moment(weight, power)[:, None] for power in range(3))
    m0, m1 = (np.stack([moment(axis * weight, power) for axis in path.T], 1) for power in range(2))
    spread = np.maximum(s2 - s1**2 / np.maximum(s0, 1e-12), 1e-6)
    slope = (m1 - s1 * m0 / np.maximum(s0, 1e-12)) / spread
    # Near a track's ends a slope rests on fewer samples; it is scaled down to be no noisier.
    trust = np.sqrt(spread / (kernel @ lags**2))
    return (m0 - slope * s1) / np.maximum(s0, 1e-12), slope * trust


def _standing_still(path: Floats, seen: Bools, noise: float, reach: int) -> Bools:
    """Where the path only wobbles about one spot, within `reach` samples or throughout.

    A tracker's error often lingers from frame to frame, and then has a velocity like real motion.
    """
    wobble = p.STILL_NOISE_RADIUS * noise if seen.sum() > 20 else 0.0
    radius = length(path[seen] - path[seen].mean(axis=0)).max() if seen.any() else 0.0
    if radius < max(wobble, p.STILL_RADIUS):
        return np.ones_like(seen)
    variance = (window_mean(path**2, reach) - window_mean(path, reach) ** 2).sum(axis=1)
    still: Bools = variance < min(wobble, p.STILL_WINDOW_RADIUS) ** 2
    return still


def _forward_differences(path: Floats, seen: Bools) -> Floats:
    steps = np.diff(path, axis=0, append=np.nan)
    steps[:-1][~seen[1:]] = np.nan
    return steps
