"""Simulated pairs of mice with a known number of chases."""

import numpy as np

from models_engine.playground import Trajectory


def mice(
    seed: int, chases: int = 0, duration: int = 60, rate: int = 10
) -> tuple[Trajectory, list[tuple[float, float]]]:
    """Two simulated mice that wander in a 50 cm box, ignoring each other but for some chases.

    Returns the trajectory and the (start, end) of each chase, in which `resident` runs after
    `intruder` for 3 s.
    """
    rng, frames = np.random.default_rng(seed), duration * rate + 1
    slots = np.arange(5, duration - 5, 6)
    starts = np.sort(rng.choice(slots, chases, replace=False))
    bouts = [(float(start), start + 3.0) for start in starts]
    paces = rng.uniform(4, 9, 2)  # mice differ
    places = rng.uniform(-15, 15, 2) + 1j * rng.uniform(-15, 15, 2)
    headings, path = np.exp(2j * np.pi * rng.random(2)), []
    for time in np.arange(frames) / rate:
        headings *= np.exp(1j * rng.normal(0, 1.1 / np.sqrt(rate), 2))
        speeds, apart = paces, places[1] - places[0]
        if any(start <= time < end for start, end in bouts):
            headings = np.array([apart / abs(apart), headings[1] + 0.2 * apart / abs(apart)])
            speeds = np.array([np.clip(30 + 5 * (abs(apart) - 6), 10, 50), 30])
        headings -= places / abs(places) * np.clip(abs(places) - 14, 0, None) * speeds / 25 / rate
        headings /= abs(headings)
        places = places + speeds * headings / rate
        path.append(places)
    positions = np.stack([np.real(path), np.imag(path)], axis=-1) + 25
    positions += rng.normal(0, 0.05, positions.shape)
    return Trajectory(("resident", "intruder"), np.arange(frames) / rate, positions, "cm"), bouts
