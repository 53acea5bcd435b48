"""Small recordings whose story is plain. Points are complex numbers."""

from functools import cache
from pathlib import Path

import numpy as np

from models_engine.playground import Trajectory, narrate, simulate_game

DATA = Path(__file__).with_name("data")
TIMES = np.arange(0, 10, 0.04)
LEADER = 3 * np.exp(0.5j * TIMES)
FOLLOWER = 3 * np.exp(0.5j * (TIMES - 1))


def scene(*paths, times=TIMES, noise=0.0):
    """Objects A, B, ... along `paths`; a single point stands still."""
    points = np.column_stack([np.broadcast_to(path, np.shape(times)) for path in paths])
    positions = np.stack([points.real, points.imag], axis=2)
    positions = np.random.default_rng(0).normal(positions, noise)
    return Trajectory(tuple("ABCDEFGH"[: len(paths)]), times, positions)


def attitudes(story):
    return {(r["agent"], r["relation"], r["target"]) for r in story.to_dict()["relations"]}


@cache
def played(game, seed=0, **options):
    """A simulated game's story and truth."""
    trajectory, truth = simulate_game(game, np.random.default_rng(seed), **options)
    return narrate(trajectory), truth
