"""How two objects move with respect to each other, as numbers free of units and of who is who."""

from collections.abc import Mapping

import numpy as np

from models_engine.playground.arrays import Bools, Floats, length
from models_engine.playground.motion import Motion
from models_engine.playground.relations import APPROACH, AVOID, Attitude

FEWEST_FRAMES = 3


def manner(motion: Motion, pair: tuple[int, int], held: Mapping[Attitude, float]) -> Floats | None:
    """Measures of the pair, then of its members; None if the two are hardly ever both present.

    The members' measures enter as their mean and as two differences: the more active less the
    less active, and the pursuer less the pursued. Swapping the two changes none of these.
    """
    together = motion.present[:, pair].all(axis=1)
    if together.sum() < FEWEST_FRAMES:
        return None
    places = motion.positions[:, pair][together].astype(np.float64)
    velocities = motion.velocities[:, pair][together].astype(np.float64)
    offsets = places[:, 1] - places[:, 0]
    # Lengths are in opening distances, which makes "touching" mean much the same in like scenes.
    opening = max(float(length(offsets[0])), 0.2 * float(length(offsets).mean()), 1e-6)
    places, offsets, steps = places / opening, offsets / opening, velocities * motion.step / opening
    seconds = float(together.sum()) * motion.step

    members = []
    for k, (agent, target) in enumerate((pair, pair[::-1])):
        shares = [held.get((agent, target, sign), 0.0) / seconds for sign in (APPROACH, AVOID)]
        own = _member(places[:, k], steps[:, k], offsets * (1 - 2 * k), motion.step)
        members.append(np.array([*own, *np.sqrt(shares)]))
    paths = length(steps).sum(axis=0)
    pursuits = (steps * _unit(offsets)[:, None]).sum(axis=(0, 2)) * (1, -1)
    activity, pursuit = (
        np.tanh(3 * (x[0] - x[1]) / (paths.sum() + 1e-3)) for x in (paths, pursuits)
    )
    difference = members[0] - members[1]
    joint = [np.log(seconds + 0.1), abs(activity), abs(pursuit), activity * pursuit]
    return np.concatenate(
        [
            joint,
            _pair(offsets, steps),
            (members[0] + members[1]) / 2,
            activity * difference,
            pursuit * difference,
        ]
    )


def _pair(offsets: Floats, steps: Floats) -> list[float]:
    apart = np.log(length(offsets) + 0.1)
    speeds = length(steps)
    effort = speeds.sum(axis=1) + 1e-9
    closing, bearing = np.diff(apart), _turns(offsets)
    half = np.searchsorted(effort.cumsum(), effort.sum() * np.array([0.25, 0.5, 0.75]))
    return [
        *np.quantile(apart, (0, 0.25, 0.5, 0.75, 1)),
        *apart[[*half, -1]],
        *[_mean(length(offsets) < near, effort) for near in (0.35, 0.55, 0.8, 1.3, 2.2)],
        apart[-1] - apart.min(),
        apart.max() - apart[-1],
        np.log(_mean((apart - _mean(apart, effort)) ** 2, effort) + 1e-3),
        _mean(np.linspace(0, 1, apart.size), np.exp(-20 * (apart - apart.min()))),
        np.log(np.abs(closing).sum() + 0.1),
        np.log1p(_swings(apart, 0.08)),
        np.log1p(_swings(apart, 0.4)),
        np.log(np.abs(bearing).sum() + 0.2),
        np.log(abs(bearing.sum()) + 0.5),
        2 * speeds.min(axis=1).sum() / effort.sum(),
        _mean((_unit(steps[:, 0]) * _unit(steps[:, 1])).sum(axis=1), speeds.min(axis=1)),
        length(steps[:, 0] - steps[:, 1]).sum() / effort.sum(),
        _mean(
            np.prod((_unit(steps) * _unit(offsets)[:, None]).sum(axis=2), axis=1),
            speeds.min(axis=1),
        ),
    ]


def _member(places: Floats, steps: Floats, offsets: Floats, step: float) -> list[float]:
    speeds = length(steps)
    path = speeds.sum() + 0.02
    cosines = (_unit(steps) * _unit(offsets)).sum(axis=1)
    pace = (speeds**2).sum() / path
    clock = np.linspace(0, 1, speeds.size)
    turns, carried = _turns(steps), np.minimum(speeds[1:], speeds[:-1])
    spread = np.sqrt(np.maximum(np.linalg.eigvalsh(np.cov(places.T)), 0))
    near = length(offsets) < 0.7

    def share(values: Floats) -> float:
        return float((values * speeds).sum() / path)

    return [
        np.log(path + 0.1),
        np.log(pace / step + 0.1),
        np.log(speeds.max() / step + 0.1),
        np.log(length(places[-1] - places[0]) + 0.1),
        *np.log(spread + 0.03),
        float(length(places[-1] - places[0])) / path,
        float((speeds > 0.3 * pace + 1e-6).mean()),
        share(cosines),
        share(cosines**2),
        share(cosines * (clock - 0.5)),
        share(cosines * near),
        share(near * 1.0),
        share(clock - 0.5),
        share(cosines * speeds) / (pace + 1e-9) - share(cosines),
        np.log1p((np.abs(turns) * np.minimum(carried / (0.3 * pace + 1e-6), 1)).sum()),
        np.log(_mean(np.abs(turns), carried) / step + 0.5),
        np.log(length(np.diff(steps, axis=0)).sum() / path / step + 0.5),
        np.log1p(_swings(speeds, 0.5 * pace + 1e-4)),
    ]


def _unit(vectors: Floats) -> Floats:
    return vectors / (length(vectors)[..., None] + 1e-6)


def _mean(values: Floats | Bools, weights: Floats) -> float:
    return float((values * weights).sum() / (weights.sum() + 1e-4))


def _turns(vectors: Floats) -> Floats:
    """The signed angle from each vector to the next."""
    points = vectors[:, 0] + 1j * vectors[:, 1]
    turns: Floats = np.angle(points[1:] * points[:-1].conj() + 1e-12)
    return turns


def _swings(values: Floats, size: float) -> int:
    """How many times a series turns round and goes back by at least `size`."""
    count, direction, extreme = 0, 0, float(values[0])
    for value in values.tolist():
        if (value - extreme) * direction > 0:
            extreme = value
        elif abs(value - extreme) > size:
            count, direction, extreme = count + 1, 1 if value > extreme else -1, value
    return count
