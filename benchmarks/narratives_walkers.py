"""Simulated objects that ignore each other, and chases planted among them.

Each path is drawn alone, so any pursuit found among them is false. Points are complex numbers, in
metres, in a square arena.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

from models_engine.playground import Trajectory
from models_engine.playground.motion.arrays import Floats

Points = NDArray[Any]
ARENA = 10.0


def smooth(rng: Generator, times: Floats) -> Points:
    """A correlated random walk that bounces off the walls."""
    turning = rng.uniform(0.3, 1.5) * _drifting(rng, times, rng.uniform(0.3, 2))
    headings = rng.uniform(0, 2 * np.pi) + turning.cumsum() * times[1]
    path = _spot(rng) + (_speeds(rng, times) * np.exp(1j * headings)).cumsum() * times[1]
    x, y = (ARENA - np.abs(axis % (2 * ARENA) - ARENA) for axis in (path.real, path.imag))
    return np.asarray(x + 1j * y)


def waypoint(rng: Generator, times: Floats) -> Points:
    """Straight lines from one random spot to the next."""
    return _along(_spots(rng, times), _speeds(rng, times), times)


def wall_following(rng: Generator, times: Floats) -> Points:
    """Round the walls in either direction, with an about-turn every 40 s on average."""
    turned = (rng.random(times.size) < times[1] / 40).cumsum() + rng.integers(2)
    walked = rng.uniform(0, 4 * ARENA) + (_speeds(rng, times) * (-1) ** turned).cumsum() * times[1]
    corners = ARENA * np.array([0, 1, 1 + 1j, 1j])
    on_wall = np.interp(walked, ARENA * np.arange(4), corners, period=4 * ARENA)
    return np.asarray(on_wall + 0.03 * (ARENA * (0.5 + 0.5j) - on_wall) * _speeds(rng, times))


def stop_and_go(rng: Generator, times: Floats) -> Points:
    """Dashes between random spots, for a few seconds at a time."""
    going = _drifting(rng, times, 3.0) > rng.uniform(-0.5, 0.8)
    kernel = np.hanning(int(1 / times[1]) + 3)
    easing = np.convolve(going, kernel / kernel.sum(), "same")
    return _along(_spots(rng, times), 1.5 * _speeds(rng, times) * easing, times)


def home_base(rng: Generator, times: Floats) -> Points:
    """Excursions from one corner, which is the same for all, as a nest or a feeder is."""
    stops = _spots(rng, times)
    stops[rng.integers(2) :: 2] *= 0.1
    return _along(stops, _speeds(rng, times), times)


def diffusing(rng: Generator, times: Floats) -> Points:
    """Brownian motion, with no heading to speak of."""
    steps = rng.normal(0, 0.3 * np.sqrt(times[1]), (times.size, 2)) @ np.array([1, 1j])
    return np.asarray(_spot(rng) + steps.cumsum())


def resting(rng: Generator, times: Floats) -> Points:
    """No movement but a tracker's, whose error may linger for some samples."""
    memory = rng.uniform(0.1, 5) * times[1]
    return _spot(rng) + 0.02 * (_drifting(rng, times, memory) + 1j * _drifting(rng, times, memory))


WALKERS: dict[str, Callable[[Generator, Floats], Points]] = {
    walker.__name__: walker
    for walker in (smooth, waypoint, wall_following, stop_and_go, home_base, diffusing, resting)
}


def independent(kind: str, rng: Generator, count: int, seconds: float) -> Trajectory:
    """`count` objects of one kind from `WALKERS`, or of "mixed" kinds, at 5 to 30 Hz."""
    times = np.arange(0, seconds, 1 / rng.choice([5, 10, 30]))
    kinds = rng.choice(list(WALKERS), count) if kind == "mixed" else [kind] * count
    return tracked(rng, times, [WALKERS[one](rng, times) for one in kinds])


def weaving_pair(kind: str, rng: Generator, seconds: float) -> Trajectory:
    """Two independent objects that stray about 10 cm from their routes, so are always turning."""
    times = np.arange(0, seconds, 0.1)
    strays = (_drifting(rng, times, 1.0) + 1j * _drifting(rng, times, 1.0) for _ in range(2))
    return tracked(rng, times, [WALKERS[kind](rng, times) + 0.1 * stray for stray in strays])


def planted_chase(
    kind: str, rng: Generator, count: int, seconds: float, chase_seconds: float
) -> tuple[Trajectory, float]:
    """Independent objects, but for one chase of the second by the first; and when it starts.

    Both break off at a moment when they are near, run, and then go back to where they left off.
    """
    times = np.arange(0, seconds, 0.1)
    paths = [WALKERS[kind](rng, times) for _ in range(count)]
    frames, margin = round(chase_seconds / 0.1), times.size // 5
    first = margin + int(np.abs(np.abs(paths[0] - paths[1]) - 2.5)[margin : -2 * margin].argmin())
    speed, places = rng.uniform(1.5, 2.5), np.empty((frames, 2), complex)
    chaser, quarry = paths[0][first], paths[1][first]
    heading = np.angle(quarry - chaser)
    for frame, swerve in enumerate(_drifting(rng, times[:frames], 1.0)):
        inward = ARENA * (0.5 + 0.5j) - quarry
        heading += 0.1 * (swerve + (abs(inward) / 3) ** 2 * np.sin(np.angle(inward) - heading))
        quarry += 0.1 * speed * np.exp(1j * heading)
        aim = np.angle(quarry - chaser) + rng.normal(0, 0.3)
        chaser += 0.1 * min(1.15 * speed, 2 * abs(quarry - chaser)) * np.exp(1j * aim)
        places[frame] = chaser, quarry
    for k in (0, 1):
        later = paths[k][first:-frames]
        fading = 1 if kind == "resting" else np.exp(-times[: later.size] / 20)
        later = later + (places[-1, k] - later[0]) * fading
        paths[k] = np.concatenate([paths[k][:first], places[:, k], later])
    return tracked(rng, times, paths), float(times[first])


def tracked(rng: Generator, times: Floats, paths: list[Points]) -> Trajectory:
    """The paths as objects A, B, ..., seen with up to 2 cm of error."""
    points = np.column_stack(paths)
    positions = rng.normal(np.stack([points.real, points.imag], axis=2), rng.uniform(0, 0.02))
    names = tuple("ABCDEFGHIJ"[: len(paths)])
    return Trajectory(names, times.astype(np.float64), positions, "m", ("Simulated.",))


def _drifting(rng: Generator, times: Floats, memory: float) -> Floats:
    """A standard Ornstein-Uhlenbeck process with a time constant of `memory` seconds."""
    kept = np.exp(-times[1] / memory)
    shocks = rng.normal(0, np.sqrt(1 - kept**2), times.size)
    shocks[0] = rng.normal()
    return np.asarray(lfilter([1], [1, -kept], shocks))


def _speeds(rng: Generator, times: Floats) -> Floats:
    return np.asarray(rng.uniform(0.7, 1.4) * np.exp(0.2 * _drifting(rng, times, 3.0)))


def _spot(rng: Generator) -> complex:
    return complex(*rng.uniform(0, ARENA, 2))


def _spots(rng: Generator, times: Floats) -> Points:
    return np.array([_spot(rng) for _ in range(int(times[-1]) + 5)])


def _along(stops: Points, speeds: Floats, times: Floats) -> Points:
    marks = np.append(0, np.abs(np.diff(stops)).cumsum())
    return np.asarray(np.interp(speeds.cumsum() * times[1], marks, stops))
