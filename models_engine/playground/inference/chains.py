"""Inference in hidden Markov chains whose states tend to persist."""

from collections.abc import Callable

import numpy as np

from models_engine.playground.motion.arrays import Floats, Ints

IMPOSSIBLE = -1e4
"""A log likelihood that rules a state out, and unlike -inf can be multiplied by zero."""


def posterior(evidence: Floats, prior: Floats, redraw: float) -> Floats:
    """Forward-backward over many chains at once.

    `evidence` (T, chains, S) holds log likelihoods. At each step a chain keeps its state, or with
    probability `redraw` draws a new one from `prior` (S,). Returns probabilities (T, chains, S).
    """
    from models_engine.playground.inference.kernels import predictions

    likelihood = np.exp(evidence - evidence.max(axis=2, keepdims=True), dtype=np.float32)
    prior = prior.astype(np.float32)
    fresh = prior * np.float32(redraw / (1 - redraw))
    # The chain is reversible, so the backward pass is the forward pass on reversed time.
    backward = predictions(likelihood[::-1].copy(), prior, fresh)[::-1]
    likelihood *= predictions(likelihood, prior, fresh) * backward / prior
    result: Floats = likelihood / (likelihood @ np.ones((prior.size, 1), np.float32))
    return result


def best_path(evidence: Floats, cost: Floats | Callable[[int], Floats]) -> tuple[Ints, float]:
    """Viterbi: the likeliest states (T,) given log likelihoods (T, S), and that path's score.

    `cost[new, old]` is the price of a step from one state to another. It may be a function of
    the index of the frame being entered.
    """
    frames, states = evidence.shape
    came_from = np.zeros((frames, states), np.intp)
    rows = np.arange(states)
    score = evidence[0].astype(np.float64)
    for frame in range(1, frames):
        options = score - (cost(frame) if callable(cost) else cost)
        came_from[frame] = best = options.argmax(axis=1)
        score = options[rows, best] + evidence[frame]
    path = np.empty(frames, np.intp)
    state = int(score.argmax())
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state = came_from[frame, state]
    return path, float(score.max())


def handover_costs(players: int, swap: float, begin_or_end: float) -> Floats:
    """`best_path`'s costs for who holds something: a state for each player, then one for nobody."""
    cost = np.full((players + 1,) * 2, swap)
    cost[-1] = cost[:, -1] = begin_or_end
    np.fill_diagonal(cost, 0)
    return cost
