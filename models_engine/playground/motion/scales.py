"""The recording's own scales, which stand in for metres and seconds in every later stage."""

from dataclasses import dataclass

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.motion.arrays import length, quantile, spaced
from models_engine.playground.motion.tracks import Track

_KERNEL_SPAN = 3.5
_SLOPE_GAIN = 2 * np.pi**0.25
"""A Gaussian-weighted slope over w samples divides white noise by this times w ** 1.5."""
_SPACING_SAMPLES = 200
_LAGS = (1, 2, 4, 8, 16, 32, 64, 128)
"""In samples, the lags over which speed may be measured."""


@dataclass(frozen=True)
class Scales:
    """`noise` is a position error, in spacings. The rest are seconds.

    `interval` separates one object's samples. `time_scale` is about how long an intention takes to
    show in motion. `smoothing` is the standard deviation of the kernel that yields velocities.
    """

    noise: float
    interval: float
    time_scale: float
    smoothing: float

    def smoothing_for(self, track: Track) -> float:
        """`smoothing` suits the fastest object. A slower one may need up to twice as much."""
        stride = track.travel(4) / 4 if track.times.size > 32 else np.inf
        needed = _width_needed(self.noise, stride + 1e-12) * self.interval
        return float(np.clip(needed, self.smoothing, 2 * self.smoothing))

    def jitter(self, smoothing: float) -> float:
        """The speed, along one axis, that noise alone gives an object at rest."""
        width = smoothing / self.interval
        return float(self.noise / self.interval / (_SLOPE_GAIN * width**1.5))


def usual_spacing(tracks: list[Track]) -> float:
    """The median distance between two objects, or failing that the spread of all points."""
    seen = [track for track in tracks if track.times.size]
    if not seen:
        return 1.0
    instants = np.sort(
        np.concatenate([track.times[spaced(track.times.size, _SPACING_SAMPLES)] for track in seen])
    )
    instants = instants[spaced(instants.size, _SPACING_SAMPLES)]
    places = np.stack([track.at(instants, np.nan) for track in seen], axis=1)
    distances, comings_and_goings = [], np.diff(np.isnan(places[..., 0]), axis=0).any(axis=1)
    for rows in np.split(places, np.flatnonzero(comings_and_goings) + 1):
        here = rows[:, ~np.isnan(rows[0, :, 0])]
        distances.append(length(here[:, :, None] - here[:, None]).ravel())
    apart = np.concatenate(distances)
    points = np.concatenate([track.points for track in seen])
    spread = float(length(points - points.mean(axis=0)).max())
    return quantile(apart[apart > 1e-9 * spread], 0.5) or spread or 1.0


def measure_scales(tracks: list[Track]) -> Scales:
    """Scales of tracks whose points are in spacings.

    The time scale is one second for anything that moves like a person among people. It shrinks for
    brief clips and fast animals, and grows for slow or sparse tracks.
    """
    tracks = [track for track in tracks if track.times.size > 1]
    if not tracks:
        return Scales(noise=0.0, interval=1.0, time_scale=1.0, smoothing=1.0)
    tracks = sorted(tracks, key=lambda track: -track.times.size)
    tracks = [track for track in tracks if 10 * track.times.size >= tracks[0].times.size]
    interval = float(np.median([track.interval for track in tracks]))
    noise = float(np.median([track.noise for track in tracks]))
    samples = tracks[0].times.size

    # The brisk speed, measured over the shortest lag at which movement stands out from noise.
    lags = [lag for lag in _LAGS if lag == 1 or 8 * lag < samples]
    stride = np.inf
    for lag in lags:
        travel = quantile(np.array([track.travel(lag) for track in tracks]), 0.98)
        if travel > max(p.MOVEMENT_OVER_NOISE * noise, 1e-9):
            stride = travel / lag
            break
    crossing = interval / stride if np.isfinite(stride) else 1.0
    fewest, most = p.CROSSINGS_PER_TIME_SCALE
    scale = min(max(1.0, fewest * crossing), most * crossing)
    scale = min(scale, samples * interval / p.FEWEST_TIME_SCALES)
    width = max(_width_needed(noise, stride), p.LEAST_SMOOTHING_SAMPLES)
    smoothing = max(p.LEAST_SMOOTHING * scale, width * interval)
    # Nothing can show in less time than the kernel spans.
    return Scales(noise, interval, max(scale, _KERNEL_SPAN * smoothing), smoothing)


def _width_needed(noise: float, stride: float) -> float:
    """In samples, the smoothing at which jitter is a small share of `stride`, the step a sample."""
    return float((noise / stride / p.JITTER_SHARE / _SLOPE_GAIN) ** (2 / 3))
