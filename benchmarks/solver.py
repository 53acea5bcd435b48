"""Time L1 + L2 on fresh, asymmetric mazes against QuantEcon's DiscreteDP on the same six problems.

Chaselab is timed end to end, from stimuli to posteriors, in a process of its own. QuantEcon is
timed on `solve` alone, with its fastest method and with L2 started from L1's values; building its
matrices is free. Both are compiled beforehand, and take each maze in turn. The two sets of
posteriors are compared. Numba, which both use, is held to AVX2, since many processors have no more.
"""

import argparse
import json
import multiprocessing
import os
import platform
import re
import resource
import secrets
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding as llvm

from models_engine.observers.parameters import Floats
from models_engine.observers.predicting import logistic
from models_engine.planning import (
    PAPER_PARAMETERS,
    Maze,
    Parameters,
    Stimulus,
    StimulusSet,
    explain,
    predict,
)
from models_engine.planning.agents import Agent
from models_engine.planning.arena import COSTS, Board, board_at
from models_engine.planning.inference import goal_log_odds, step_log_likelihoods

REQUIRED_RATIO = 15
MEMORY_LIMIT_MB = 500
TOLERANCE = 0.001


def hold_numba_to_avx2() -> str:
    """Turn off AVX-512 here and in child processes, and describe the processor."""
    if "numba" in sys.modules:
        raise RuntimeError("Numba has already read its settings.")
    features = llvm.get_host_cpu_features()
    for feature in features:
        if feature.startswith(("avx512", "avx10", "evex512")):
            features[feature] = False
    os.environ["NUMBA_CPU_FEATURES"] = features.flatten()
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    name = named[1] if named else platform.processor()
    return f"{name} ({llvm.get_host_cpu_name()}), {'' if features.get('avx2') else 'no '}AVX2"


def random_set(side: int, rng: np.random.Generator) -> StimulusSet:
    """Random walks in a maze of two long walls with gaps and a scatter of blocks."""
    walls = rng.random((side, side)) < 0.02
    for view in (walls, walls.T):
        line = rng.integers(2, side - 2)
        view[line, rng.integers(side // 2) :] = True
        view[line, rng.integers(side, size=3)] = False
    maze = Maze("random", tuple("".join(row) for row in np.where(walls, "#", ".")))
    regions = {maze.region((row, column)) for row, column in np.argwhere(~walls).tolist()}
    region = max(regions, key=len)
    if len(region) < 0.8 * side * side:
        return random_set(side, rng)
    board = board_at(maze, min(region))

    def walk() -> tuple[tuple[int, int], ...]:
        path = [rng.integers(board.arena.size)]
        for _ in range(5):
            path.append(rng.choice([to for to in board.moves[path[-1]] if to >= 0]))
        return tuple((row, column) for row, column in board.positions[path].tolist())

    return StimulusSet(tuple(Stimulus(f"s{i}", maze, walk(), walk()) for i in range(28)))


def run_chaselab(
    stimuli: StimulusSet, parameters: Parameters
) -> tuple[float, float, float, float, list[Floats]]:
    """CPU and wall seconds, seconds to explain one clip, peak MB, and the L1 and L2 posteriors."""
    cpu, wall = time.process_time(), time.perf_counter()
    second, first = predict(stimuli, "L2", parameters), predict(stimuli, "L1", parameters)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    start = time.perf_counter()
    for model in PAPER_PARAMETERS:
        explain(stimuli.stimuli[0], model, parameters)
    explained = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    return cpu, wall, explained, peak, [first, second]


def solve_with_quantecon(
    board: Board, rewards: Floats, forecast: Floats, gamma: float, start: Floats | None
) -> tuple[Floats, float]:
    """Values (n, n) and CPU seconds, given the other's move probabilities (own, other, 8)."""
    from quantecon.markov import DiscreteDP
    from scipy import sparse

    size, legal = board.arena.size, board.moves >= 0
    own, other, move = np.nonzero(np.broadcast_to(legal[:, None], (size, size, 8)))
    targets = board.moves[own, move, None] * size + board.moves[other]
    starts = np.concatenate([[0], legal[other].sum(1).cumsum()])
    transitions = sparse.csr_matrix(
        (forecast[own, other][legal[other]], targets[legal[other]], starts), (len(own), size**2)
    )
    payoffs = rewards[own, other] - COSTS[move]
    problem = DiscreteDP(payoffs, transitions, gamma, own * size + other, move)
    began = time.process_time()
    result = problem.solve("modified_policy_iteration", None if start is None else start.ravel())
    return result.v.reshape(size, size), time.process_time() - began


def run_quantecon(stimuli: StimulusSet, parameters: Parameters) -> tuple[float, list[Floats]]:
    """CPU seconds for the six solves, and the L1 and L2 posteriors that they imply."""
    from scipy import sparse
    from scipy.sparse.csgraph import dijkstra

    board = board_at(stimuli.stimuli[0].maze, stimuli.stimuli[0].a[0])
    beta, gamma = parameters.beta, parameters.gamma or 0.0
    size, legal = board.arena.size, board.moves >= 0
    squares, moves = np.nonzero(legal)
    graph = sparse.csr_matrix((COSTS[moves], (squares, board.moves[legal])), (size, size))
    rewards = [sign * parameters.alpha * dijkstra(graph) for sign in (-1, 1)]
    seconds = []

    def solve(goal: int, forecast: Floats, start: Floats | None = None) -> Floats:
        values, cpu = solve_with_quantecon(board, rewards[goal], forecast, gamma, start)
        seconds.append(cpu)
        return values

    uniform = np.broadcast_to(legal / legal.sum(1, keepdims=True), (size, size, 8))
    first = Agent(board, beta, gamma, tuple((solve(goal, uniform),) for goal in (0, 1)))
    own, other = np.indices((size, size))
    forecasts = np.exp(first.log_policy(other, own)[:, 0])
    values = tuple(
        tuple(solve(goal, forecast, first.values[goal][0]) for forecast in forecasts)
        for goal in (0, 1)
    )
    paths = board.squares([(stimulus.a, stimulus.b) for stimulus in stimuli])
    return sum(seconds), [
        logistic(goal_log_odds(step_log_likelihoods(agent, paths).sum(-1)))
        for agent in (first, Agent(board, beta, gamma, values, first))
    ]


def measure(seed: int, mazes: int, side: int, parameters: Parameters) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    sets = [random_set(side, rng) for _ in range(mazes + 1)]
    ours, theirs = [], []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(run_chaselab, sets[0], parameters).result()
        run_quantecon(random_set(9, rng), parameters)
        for stimuli in sets[1:]:
            ours.append(pool.submit(run_chaselab, stimuli, parameters).result())
            theirs.append(run_quantecon(stimuli, parameters))
    cpu, wall, explained, peaks, posteriors = zip(*ours, strict=True)
    peer, expected = zip(*theirs, strict=True)
    ratios = np.array(peer) / cpu
    difference = float(np.abs(np.array(posteriors) - expected).max())
    return {
        "seed": seed,
        "chaselab_cpu_s": float(np.mean(cpu)),
        "chaselab_wall_s": float(np.mean(wall)),
        "quantecon_cpu_s": float(np.mean(peer)),
        "cpu_ratio": sum(peer) / sum(cpu),
        "lowest_cpu_ratio": float(ratios.min()),
        "cores_used": sum(cpu) / sum(wall),
        "peak_mb": max(peaks),
        "explain_four_models_ms": 1000 * float(np.mean(explained)),
        "largest_posterior_difference": difference,
        "passed": bool(
            ratios.min() >= REQUIRED_RATIO
            and max(peaks) <= MEMORY_LIMIT_MB
            and difference <= TOLERANCE
        ),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    parser.add_argument("--mazes", type=int, default=3)
    parser.add_argument("--side", type=int, default=23)
    for name in ("alpha", "beta", "gamma"):
        parser.add_argument(f"--{name}", type=float, default=getattr(PAPER_PARAMETERS["L2"], name))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    parameters = Parameters(options.alpha, options.beta, options.gamma)
    report: dict[str, Any] = {"processor": hold_numba_to_avx2()}
    report |= measure(options.seed, options.mazes, options.side, parameters)
    if options.json:
        print(json.dumps(report))
    else:
        for name, value in report.items():
            print(f"{name:30} {f'{value:.3g}' if isinstance(value, float) else value}")
    return 0 if report["passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
