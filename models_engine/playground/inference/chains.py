"""Inference in hidden Markov chains whose states tend to persist."""

from collections.abc import Callable

import numpy as np

from models_engine.playground.motion.arrays import Floats, Ints

IMPOSSIBLE = -1e4
"""A log likelihood that rules a state out, and unlike -inf can be multiplied by zero."""
COSTS_AT_ONCE = 100_000


def posterior(evidence: Floats, prior: Floats, redraw: float) -> Floats:
    """Forward-backward over many chains at once.

    `evidence` (T, chains, S) holds log likelihoods. At each step a chain keeps its state, or with
    probability `redraw` draws a new one from `prior` (S,). Returns probabilities (T, chains, S).
    """
    from models_engine.playground.inference.kernels import forward_backward

    likelihood = np.exp(evidence - evidence.max(axis=2, keepdims=True), dtype=np.float32, order="F")
    prior = prior.astype(np.float32)
    fresh = prior * np.float32(redraw / (1 - redraw))
    result: Floats = forward_backward(likelihood.T, prior, fresh).T
    return result


def best_path(evidence: Floats, costs: Floats | Callable[[Ints], Floats]) -> tuple[Ints, float]:
    """Viterbi: the likeliest states (T,) given log likelihoods (T, S), and that path's score.

    `costs[new, old]` is the price of a step from one state to another. Where that varies, `costs`
    is a function that gives such a table for entering each of some frames.
    """
    from models_engine.playground.inference.kernels import viterbi_steps

    frames, states = evidence.shape
    evidence = np.ascontiguousarray(evidence, np.float64)
    score, came_from = evidence[0].copy(), np.zeros((frames, states), np.intp)
    size = max(COSTS_AT_ONCE // states**2, 1)
    for start in range(1, frames, size):
        part = np.arange(start, min(start + size, frames))
        tables = np.ascontiguousarray(costs(part) if callable(costs) else costs[None], np.float64)
        came_from[part] = viterbi_steps(score, evidence[part], tables)
    path = [int(score.argmax())]
    for frame in range(frames - 1, 0, -1):
        path.append(came_from.item(frame, path[-1]))
    return np.array(path[::-1]), float(score.max())


def load_kernels() -> None:
    """Start Numba now. It takes as long as several stories, and forked processes can share it."""
    best_path(np.zeros((2, 1)), np.zeros((1, 1)))


def handover_costs(players: int, swap: float, begin_or_end: float) -> Floats:
    """`best_path`'s costs for who holds something: a state for each player, then one for nobody."""
    cost = np.full((players + 1,) * 2, swap)
    cost[-1] = cost[:, -1] = begin_or_end
    np.fill_diagonal(cost, 0)
    return cost
