"""Small trajectory files for the tests of recordings."""

import numpy as np

from models_engine.playground import simulate_game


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
