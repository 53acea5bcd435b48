"""The compiled inner loops of value iteration.

A table holds one row for each square of the planner, and in it the other agent's whole grid,
flattened and padded. Each move of the other is then a fixed offset along the row, so that every
inner loop reads contiguous memory and becomes vector instructions. Indices are unsigned because
Numba's check for negative ones prevents that.

Sweeps work in place, so a row already sees the new values of the rows before it.
"""

from typing import Any

import numpy as np
from numba import njit

from models_engine.planning.arena import Table

Schedule = tuple[Table, Table, Table, np.uint64]
"""The order of the rows; each row's moves (n, 8) as targets and costs, legal ones first and the
first repeated to fill up; and the width of the grid, which has width + 1 entries of padding.
"""

kernel = njit(cache=True, nogil=True, fastmath=True)
inlined = njit(inline="always")


@kernel
def relax_distances(distances: Table, moves: Table, costs: Table) -> None:
    """Lower the (n, n) distances until they are the geodesic ones."""
    size = len(moves)
    changes, backward = 1, False
    while changes:
        changes = 0
        for turn in range(size):
            own = size - 1 - turn if backward else turn
            row = distances[own]
            for move in range(8):
                if moves[own, move] >= 0:
                    onward, cost = distances[moves[own, move]], costs[move]
                    for j in range(size):
                        changes += onward[j] + cost < row[j] - 1e-9
                        row[j] = min(row[j], onward[j] + cost)
        backward = not backward


@inlined
def _weighted(row: Table, weights: Table, width: np.uint64, j: np.uint64) -> Any:
    """Sum a row over the other's moves from square j; `weights` (8, length) follows MOVES."""
    above, level, below = j, j + width, j + width + width  # Each starts one square to the west.
    middle, east = np.uint64(1), np.uint64(2)
    return (
        weights[0, j] * row[above + middle]
        + weights[1, j] * row[level + east]
        + weights[2, j] * row[below + middle]
        + weights[3, j] * row[level]
        + weights[4, j] * row[above + east]
        + weights[5, j] * row[below + east]
        + weights[6, j] * row[below]
        + weights[7, j] * row[above]
    )


@kernel
def sweep_first_order(
    expected: Table, values: Table, rewards: Table, shares: Table, schedule: Schedule
) -> None:
    """Update `expected`, the discounted value after a random move by the other, and `values`.

    That expectation does not depend on where the planner came from, so it is taken once a row
    rather than once a move. `shares` (8, length) is γ times the chance of each move.
    """
    order, targets, costs, width = schedule
    length, margin = np.uint64(rewards.shape[1]), width + np.uint64(1)
    for own in order:
        row, reward, to, cost = values[own], rewards[own], targets[own], costs[own]
        e0, e1, e2, e3 = expected[to[0]], expected[to[1]], expected[to[2]], expected[to[3]]
        e4, e5, e6, e7 = expected[to[4]], expected[to[5]], expected[to[6]], expected[to[7]]
        c0, c1, c2, c3 = cost[0], cost[1], cost[2], cost[3]
        c4, c5, c6, c7 = cost[4], cost[5], cost[6], cost[7]
        for j in range(length):
            first = max(max(e0[j] - c0, e1[j] - c1), max(e2[j] - c2, e3[j] - c3))
            second = max(max(e4[j] - c4, e5[j] - c5), max(e6[j] - c6, e7[j] - c7))
            row[j + margin] = reward[j] + max(first, second)
        updated = expected[own]
        for j in range(length):
            updated[j] = _weighted(row, shares, width, j)


@kernel
def sweep_second_order(
    values: Table, rewards: Table, weights: Table, scales: Table, best: Table, schedule: Schedule
) -> None:
    """Update `values` against an agent whose moves depend on where the planner stands.

    `weights` (n, 8, length) times `scales` (n, length) is γ times the chance of each move.
    `best` (length) is scratch space.
    """
    order, targets, costs, width = schedule
    length, margin = np.uint64(rewards.shape[1]), width + np.uint64(1)
    for own in order:
        weight, scale, to, cost = weights[own], scales[own], targets[own], costs[own]
        best[:] = -1e30
        for move in range(0, 8, 2):  # In pairs, which share their loads of the weights.
            if move and to[move] == to[0]:
                break
            one, two = values[to[move]], values[to[move + 1]]
            cost_one, cost_two = cost[move], cost[move + 1]
            for j in range(length):
                first = scale[j] * _weighted(one, weight, width, j) - cost_one
                second = scale[j] * _weighted(two, weight, width, j) - cost_two
                best[j] = max(best[j], max(first, second))
        row, reward = values[own], rewards[own]
        for j in range(length):
            row[j + margin] = reward[j] + best[j]


@kernel
def track_change(
    now: Table, before: Table, change: Table, limit: float
) -> tuple[int, float, float]:
    """Move flat tables on by a round: `change` becomes `now - before`, and `before` becomes `now`.

    Returns how many entries moved by more than `limit`, the change's squared length, and its dot
    product with the previous change.
    """
    moving, square, overlap = 0, 0.0, 0.0
    for j in range(len(now)):
        step = now[j] - before[j]
        moving += abs(step) > limit
        square += step * step
        overlap += step * change[j]
        change[j], before[j] = step, now[j]
    return moving, square, overlap
