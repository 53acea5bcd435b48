"""CPU time and peak memory of `narrate`, on simulated games."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from models_engine.playground import GAMES, Trajectory, narrate, simulate_game


def short_game_seconds(method: str) -> float:
    """The mean over the four games, each of three minutes and four objects at 5 Hz."""
    games = [simulate_game(game, np.random.default_rng(7))[0] for game in GAMES]
    narrate(simulate_game("tag", np.random.default_rng(8), duration=5)[0], method)
    started = time.process_time()
    for game in games:
        narrate(game, method)
    return (time.process_time() - started) / len(games)


def long_game_cost(method: str, minutes: int) -> tuple[float, float]:
    """Seconds and peak megabytes for Tag among 23 at 25 Hz, in a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_long_game_cost, method, minutes).result()


def _long_game_cost(method: str, minutes: int) -> tuple[float, float]:
    """Five minutes are simulated and then repeated, because simulating is the slower part."""
    part, _ = simulate_game("tag", np.random.default_rng(9), duration=300, rate=25, players=23)
    positions = np.tile(part.positions, (minutes // 5, 1, 1))
    trajectory = Trajectory(part.objects, np.arange(len(positions)) / 25, positions, "m")
    started = time.process_time()
    narrate(trajectory, method).to_dict()
    seconds = time.process_time() - started
    # Unlike getrusage, this peak does not start from that of the parent process.
    peak_kilobytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return seconds, int(peak_kilobytes) / 1024
