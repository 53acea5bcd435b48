"""Cutting clips that people can watch out of recordings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.playground.trajectory import Trajectory
from models_engine.stimuli.base import AGENT_IDS
from models_engine.stimuli.tracks import MAX_FRAMES, Track, TrackClip
from models_engine.stimuli.values import shown

FASTEST_FPS = 60
MARGIN = 0.04
"""Around the movement, as a share of its longer side, so that no shape is cut off."""
LONGEST_GAP = 3.5
"""In usual time steps. Across a longer gap, an agent is out of view instead of interpolated."""


@dataclass(frozen=True)
class Arena:
    """The part of the plane that clips show, in the recording's own coordinates."""

    x_min: float
    y_min: float
    x_max: float
    y_max: float

    @classmethod
    def around(cls, trajectories: Sequence[Trajectory]) -> Self:
        """All the movement, without a tracker's stray points far outside it."""
        points = np.concatenate([each.positions[each.present] for each in trajectories])
        inner = np.quantile(points, [0.005, 0.995], axis=0)
        reach = 0.5 * np.ptp(inner, axis=0).max() or np.inf
        low = np.maximum(points.min(axis=0), inner[0] - reach).astype(float)
        high = np.minimum(points.max(axis=0), inner[1] + reach).astype(float)
        longer = (high - low).max() or 1
        half = np.maximum(high - low, longer / 4) / 2 + MARGIN * longer
        return cls(*((low + high) / 2 - half).tolist(), *((low + high) / 2 + half).tolist())


def cut_clip(
    trajectory: Trajectory,
    id: str,
    start: float = 0,
    stop: float | None = None,
    agents: Sequence[str] = (),
    arena: Arena | None = None,
    y_down: bool = True,
    factors: Mapping[str, str] | None = None,
) -> TrackClip:
    """A stretch of a recording, at an even frame rate near its own.

    `start` and `stop` are seconds from its first sample. `agents` are the objects that become a, b
    and so on: by default, all that are seen in that stretch. `y_down` says that the recording's y
    grows downwards, as in a video.
    """
    stop = trajectory.duration if stop is None else stop
    # A length that was rounded for display is the end too.
    if not 0 <= start < min(stop, trajectory.duration) or stop > trajectory.duration + 0.1:
        raise InputError(
            f"The clip runs from {start:g} to {stop:g} s; it must start before it stops, and lie "
            f"within the recording’s {trajectory.duration:g} s."
        )
    fps = min(max(round(trajectory.rate), 1), FASTEST_FPS)
    frames = math.floor((min(stop, trajectory.duration) - start) * fps + 1e-6) + 1
    if not 2 <= frames <= MAX_FRAMES:
        raise InputError(
            f"At {fps} frames a second, a clip lasts from {1 / fps:.2g} to "
            f"{(MAX_FRAMES - 1) // fps} s. Choose another start or stop."
        )
    times, arena = start + np.arange(frames) / fps, arena or Arena.around([trajectory])
    size = np.array([arena.x_max - arena.x_min, arena.y_max - arena.y_min])
    digits = 3 - math.floor(math.log10(size.max()))  # finer than a thousandth of the arena
    size, tracks = size.round(digits), []
    for name in _chosen(trajectory, agents, start, stop):
        points = _positions_at(trajectory, name, times) - (arena.x_min, arena.y_min)
        if not y_down:
            points[:, 1] = size[1] - points[:, 1]
        tracks.append(_as_track(points.round(digits), size))
        if not any(tracks[-1]):
            raise InputError(f"{shown(name)} is never in view from {start:g} to {stop:g} s.")
    return TrackClip(id, fps, tuple(size.tolist()), tuple(tracks), factors or {})


def _chosen(
    trajectory: Trajectory, agents: Sequence[str], start: float, stop: float
) -> Sequence[str]:
    known = ", ".join(map(shown, trajectory.objects[:12]))
    for name in agents:
        if name not in trajectory.objects:
            raise InputError(f"The recording has no {shown(name)}. It has {known}.")
    if len(set(agents)) < len(agents):
        raise InputError("Two agents are the same object; give each its own.")
    during = trajectory.positions[(trajectory.times >= start) & (trajectory.times <= stop), :, 0]
    seen = np.flatnonzero(~np.isnan(during).all(axis=0))
    chosen = agents or [trajectory.objects[index] for index in seen]
    if not 1 <= len(chosen) <= len(AGENT_IDS):
        raise InputError(
            f"A clip shows 1 to {len(AGENT_IDS)} agents, not {len(chosen)}. Choose among {known}."
        )
    return chosen


def _positions_at(
    trajectory: Trajectory, name: str, times: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Interpolated between sightings, and NaN where there are none close enough."""
    track = trajectory.positions[:, trajectory.objects.index(name)]
    seen = ~np.isnan(track[:, 0])
    if not seen.any():
        return np.full((len(times), 2), np.nan)
    known = trajectory.times[seen]
    points = np.column_stack([np.interp(times, known, axis) for axis in track[seen].T])
    padded = np.concatenate([[-np.inf], known, [np.inf]])
    before = padded[np.searchsorted(padded, times + 1e-6) - 1]
    after = padded[np.searchsorted(padded, times - 1e-6)]
    points[after - before > LONGEST_GAP / trajectory.rate] = np.nan
    return points


def _as_track(points: NDArray[np.float64], size: NDArray[np.float64]) -> Track:
    inside = np.all((points >= 0) & (points <= size), axis=1).tolist()
    return tuple((x, y) if ok else None for (x, y), ok in zip(points.tolist(), inside, strict=True))
