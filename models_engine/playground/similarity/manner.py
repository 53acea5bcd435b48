"""How two objects move with respect to each other, as numbers free of units and of who is who.

Small added constants keep logarithms and ratios finite for an object at rest.
The verb model is fitted to these measures; refit it after changing any (see docs/narratives.md).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models_engine.playground.motion.arrays import Bools, Floats, length

RATE = 30
"""Samples a second of the positions that `manner` takes."""
_LAGS = (3, 8, 15, 25, 40, 60, 90)
LIGHT_BLUR, HEAVY_BLUR = 1.2, 6
"""In samples, the widths of the Gaussians that give a path and its outline."""
MEETING_MARGIN, NEAR = 0.1, 0.7
"""In opening distances: two meet on coming this near to their closest, and are near within this."""
DISTANCE_BANDS, SPEED_BANDS = (0.15, 0.3, 0.45, 0.6, 0.8, 1.1, 1.6, 2.5, 4), (0.1, 0.3, 1, 3, 10)


@dataclass(frozen=True)
class _Mover:
    """One of the two: its path raw, lightly and heavily smoothed, and the middle one's steps."""

    raw: Floats
    path: Floats
    outline: Floats
    steps: Floats
    speeds: Floats
    advances: Floats
    """The part of each step that is towards the other."""


def manner(places: Floats) -> Floats:
    """Measures of two objects at `places` (T, 2, 2), sampled at `RATE`, with T at least 4.

    The pair's measures come first. Each member's then enter as their mean and as two differences:
    the more active less the less active, and the pursuer less the pursued. Swapping the two
    changes none of these.
    """
    places = in_opening_distances(places)
    paths, outlines = blurred(places, LIGHT_BLUR), blurred(places, HEAVY_BLUR)
    steps, offsets = np.gradient(paths, axis=0), paths[:, 1] - paths[:, 0]
    advances = (steps * _unit(offsets)[:, None]).sum(axis=2) * (1, -1)
    a, b = (
        _Mover(
            *(series[:, k] for series in (places, paths, outlines, steps, length(steps), advances))
        )
        for k in (0, 1)
    )
    apart, effort = length(offsets), a.speeds + b.speeds + 1e-9
    meeting = int(np.argmax(apart <= apart.min() + MEETING_MARGIN))
    activity, pursuit = (
        np.tanh(3 * difference.sum() / (effort.sum() + 1e-3))
        for difference in (a.speeds - b.speeds, a.advances - b.advances)
    )
    first, second = (
        np.array([*_gait(own), *_aim(own, apart, effort, meeting), *_echo(own, other)])
        for own, other in ((a, b), (b, a))
    )
    return np.concatenate(
        [
            [abs(activity), abs(pursuit), activity * pursuit],
            _distance(apart, effort, meeting),
            _togetherness(a, b, offsets),
            (first + second) / 2,
            activity * (first - second),
            pursuit * (first - second),
        ]
    )


def _distance(apart: Floats, effort: Floats, meeting: int) -> list[float]:
    """How the distance between the two ran, before and after they first came closest."""
    logs, progress = np.log(apart + 0.1), effort.cumsum() / effort.sum()
    bands = _bands(apart + 0.05, DISTANCE_BANDS, 0.2)
    return [
        *np.quantile(logs, (0, 0.25, 0.5, 0.75, 1)),
        *np.interp(np.linspace(0.05, 0.95, 7), progress, logs),
        *np.sqrt(bands.mean(axis=0)),
        *np.sqrt(effort @ bands / effort.sum()),
        *bands[-1],
        logs[-1],
        logs[-1] - logs.min(),
        logs.max() - logs[-1],
        np.log(_mean((logs - _mean(logs, effort)) ** 2, effort) + 1e-3),
        np.log(np.abs(np.diff(logs)).sum() + 0.1),
        _swings(logs, 0.08),
        _swings(logs, 0.4),
        progress[meeting],
        *np.log(np.array([meeting, apart.size - meeting, apart.size]) / RATE + 0.1),
        np.log(apart[meeting:].mean() + 0.1),
        np.log(apart[meeting:].std() + 0.03),
    ]


def _togetherness(a: _Mover, b: _Mover, offsets: Floats) -> list[float]:
    """Whether the two move at once, alike, in mirror image or round each other."""
    both, paths = np.minimum(a.speeds, b.speeds), np.array([a.speeds.sum(), b.speeds.sum()])
    scale, turns = _energy(a, b), _turns(offsets)
    return [
        np.log(np.abs(turns).sum() + 0.2),
        np.log(abs(turns.sum()) + 0.5),
        2 * both.sum() / (paths.sum() + 1e-6),
        length(a.steps - b.steps).sum() / (paths.sum() + 1e-6),
        _mean((_unit(a.steps) * _unit(b.steps)).sum(axis=1), both),
        _mean(a.advances * b.advances / (a.speeds * b.speeds + 1e-12), both),
        abs(_complex(a.steps) @ _complex(b.steps)) / scale,
        (a.steps * b.steps).sum() / scale,
        float(a.speeds @ b.speeds) / scale,
        np.ptp(np.log(paths + 0.05)),
        np.log(paths.min() + 0.02),
        np.exp(-paths.min() / 0.03),
        _swings((a.speeds - b.speeds).cumsum(), 0.15),
    ]


def _gait(own: _Mover) -> list[float]:
    """How far, how fast and how smoothly one moves."""
    speeds, travelled = own.speeds, own.speeds.sum() + 0.02
    pace, gained = speeds @ speeds / travelled, float(length(own.path[-1] - own.path[0]))
    turns, through = np.abs(_turns(own.steps)), np.minimum(speeds[1:], speeds[:-1])
    sweep = np.gradient(own.outline, axis=0)
    return [
        *np.log(np.array([travelled, gained, pace * RATE, speeds.max() * RATE]) + 0.1),
        *np.log(np.sqrt(np.maximum(np.linalg.eigvalsh(np.cov(own.path.T)), 0)) + 0.03),
        *np.sqrt(_bands(speeds * RATE + 0.01, SPEED_BANDS, 0.6).mean(axis=0)),
        gained / travelled,
        (speeds > 0.3 * pace + 1e-6).mean(),
        np.log((speeds > 0.002).sum() / RATE + 0.1),
        np.log(np.argmax(speeds.cumsum() >= min(0.05, speeds.sum() / 2) - 1e-6) / RATE + 0.2),
        _lateness(speeds) / travelled,
        np.log1p(turns @ np.minimum(through / (0.3 * pace + 1e-6), 1)),
        np.log(_mean(turns, through) * RATE + 0.5),
        np.log1p(abs(float(_turns(sweep) @ np.minimum(length(sweep[1:]) * 100, 1)))),
        np.log(length(np.diff(own.steps, axis=0)).sum() / travelled * RATE + 0.5),
        np.log((travelled + 0.03) / (length(sweep).sum() + 0.05)),
        np.log(length(own.path - own.outline).mean() + 0.003),
        np.log(length(own.raw - own.path).mean() + 0.001),
        _swings(speeds, 0.5 * pace + 1e-4),
    ]


def _aim(own: _Mover, apart: Floats, effort: Floats, meeting: int) -> list[float]:
    """How one moves towards and away from the other: overall, in each third, and on meeting."""
    speeds, advances, travelled = own.speeds, own.advances, own.speeds.sum() + 0.02
    near, thirds = apart < NEAR, np.minimum(3 * effort.cumsum() / effort.sum(), 2.5).astype(int)
    arriving, leaving = (
        advances[max(meeting - 8, 0) : meeting + 1],
        advances[meeting : meeting + 12],
    )
    totals = [
        arriving.mean() * RATE,
        leaving.mean() * RATE,
        advances[:meeting].sum(),
        advances[meeting:].sum(),
    ]
    return [
        advances.sum() / travelled,
        advances @ (advances / (speeds + 1e-9)) / travelled,
        _lateness(advances) / travelled,
        advances @ near / travelled,
        speeds @ near / travelled,
        advances @ speeds / (speeds @ speeds + 1e-8) - advances.sum() / travelled,
        np.log(np.abs(advances).sum() + 0.05),
        np.log(np.sqrt(np.maximum(speeds**2 - advances**2, 0)).sum() + 0.05),
        _swings(advances.cumsum(), 0.04),
        _swings(advances.cumsum(), 0.25),
        *np.bincount(thirds, advances, 3) / (effort.sum() / 3 + 0.02),
        *np.bincount(thirds, speeds, 3) / (effort.sum() / 3 + 0.02),
        *np.arcsinh(3 * np.array(totals)),
        np.log(speeds[:meeting].sum() + 0.05),
        np.log(speeds[meeting:].sum() + 0.05),
        np.log(float(length(own.path[-1] - own.path[meeting])) + 0.05),
    ]


def _echo(own: _Mover, other: _Mover) -> list[float]:
    """How well the other repeats, mirrors or matches one's moves later, and shares its path."""

    def lagged(first: Floats, second: Floats) -> Floats:
        return np.array([first[:-lag] @ second[lag:] for lag in _LAGS]) / _energy(own, other)

    mine, theirs = _complex(own.steps), _complex(other.steps)
    off_path = length(own.path[::3, None] - other.path[::3]).min(axis=1)
    return [
        lagged(mine, theirs.conj()).real.max(),
        np.abs(lagged(mine, theirs)).max(),
        lagged(own.speeds, other.speeds).max(),
        np.log(_mean(off_path, own.speeds[::3]) + 0.05),
    ]


def in_opening_distances(places: Floats) -> Floats:
    """In this unit, "touching" means much the same in like scenes."""
    gaps = length(places[:, 1] - places[:, 0])
    return places / max(float(gaps[0]), 0.2 * float(gaps.mean()), 1e-9)


def blurred(places: Floats, width: float) -> Floats:
    reach = int(4 * width)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    padded = np.pad(places, ((reach, reach), (0, 0), (0, 0)), "edge")
    smooth: Floats = sliding_window_view(padded, kernel.size, axis=0) @ (kernel / kernel.sum())
    return smooth


def _bands(values: Floats, centres: tuple[float, ...], width: float) -> Floats:
    """Soft membership (T, centres) of each value in bands on a log scale."""
    bands: Floats = np.exp(-0.5 * ((np.log(values)[:, None] - np.log(centres)) / width) ** 2)
    bands /= np.maximum(bands.sum(axis=1, keepdims=True), 1e-3)
    return bands


def _lateness(amounts: Floats) -> float:
    return float(amounts @ np.linspace(-0.5, 0.5, amounts.size))


def _energy(a: _Mover, b: _Mover) -> float:
    return float(np.sqrt((a.speeds @ a.speeds) * (b.speeds @ b.speeds)) + 1e-5)


def _unit(vectors: Floats) -> Floats:
    return vectors / (length(vectors)[..., None] + 1e-6)


def _complex(vectors: Floats) -> Any:
    return vectors[:, 0] + 1j * vectors[:, 1]


def _mean(values: Floats | Bools, weights: Floats) -> float:
    return float(values @ weights / (weights.sum() + 1e-4))


def _turns(vectors: Floats) -> Floats:
    """The signed angle from each vector to the next."""
    points = _complex(vectors)
    turns: Floats = np.angle(points[1:] * points[:-1].conj() + 1e-10)
    return turns


def _swings(values: Floats, size: float) -> float:
    """The log of one more than the times that a series turns and goes back by at least `size`."""
    count, direction, extreme = 0, 0, float(values[0])
    for value in values.tolist():
        if (value - extreme) * direction > 0:
            extreme = value
        elif abs(value - extreme) > size:
            count, direction, extreme = count + 1, 1 if value > extreme else -1, value
    return float(np.log1p(count))
