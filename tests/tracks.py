"""Small trajectory files for the tests of recordings."""

import numpy as np

from models_engine.playground import Trajectory, simulate_game


def game_csv(game="tag", seed=0, time="t", duration=40):
    """A simulated game as a long table at 5 Hz. With `time="frame"` it counts frames."""
    played, _ = simulate_game(game, np.random.default_rng(seed), duration=duration, dropout=0)
    rows = [
        f"{frame if time == 'frame' else frame / 5},{name},{x:.3f},{y:.3f}"
        for frame, positions in enumerate(played.positions)
        for name, (x, y) in zip(played.objects, positions, strict=True)
    ]
    return "\n".join([f"{time},id,x,y", *rows]).encode()


def chase_csv(hunter="cat", prey="mouse", time="t"):
    """For 10 s, the hunter runs straight after the prey and gains on it."""
    rows = [
        f"{frame if time == 'frame' else frame / 10},{name},{start + pace * frame:.2f},0"
        for frame in range(101)
        for name, start, pace in ((hunter, 0, 0.12), (prey, 3, 0.1))
    ]
    return "\n".join([f"{time},id,x,y", *rows]).encode()


def mice(seed, chases=0, duration=60, rate=10, first_at=None):
    """Two simulated mice that wander in a 50 cm box, ignoring each other but for some chases.

    Returns the trajectory and the (start, end) of each chase, in which `resident` runs after
    `intruder` for 3 s.
    """
    rng, frames = np.random.default_rng(seed), duration * rate + 1
    slots = np.arange(5, duration - 5, 6)
    starts = np.sort(rng.choice(slots, chases, replace=False)) if first_at is None else [first_at]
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


def as_csv(trajectory, only=None, start=0):
    """A long table, of all objects or of one."""
    rows = [
        f"{start + time:.3f},{name},{x:.2f},{y:.2f}"
        for time, positions in zip(trajectory.times, trajectory.positions, strict=True)
        for name, (x, y) in zip(trajectory.objects, positions, strict=True)
        if only in (None, name)
    ]
    return "\n".join([f"time_s,id,x_{trajectory.unit},y_{trajectory.unit}", *rows]).encode()


def boris_csv(observations):
    """An aggregated export, from each observation's (subject, behaviour, start, stop) rows."""
    rows = [",".join(map(str, (name, *bout))) for name, own in observations.items() for bout in own]
    return "\n".join(["Observation id,Subject,Behavior,Start (s),Stop (s)", *rows]).encode()
