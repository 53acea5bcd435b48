"""The compiled loops: shortest paths, and one step of backward induction.

A table of values has a row for each arrangement, and in it a's squares, with a grid row of padding
at either end. Each move of a is then a fixed offset along the row, so the inner loops read
contiguous memory. Indices are unsigned because Numba's check for negative ones prevents vector
instructions.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy import uint64 as unsigned
from numpy.typing import NDArray

Table = NDArray[Any]
Offsets = tuple[unsigned, ...]

MOVES = 5
"""A wait and four directions."""
EFFORT = 1.0
"""Any action but waiting costs b what a step costs a."""
ILLEGAL = -1e30
"""The value of what cannot be done. Fast arithmetic allows no infinity."""
FIRST_ORDER, SEEKER, SECOND_ORDER = range(3)
"""The tables: b's value at depth 1, a's value against such a b, and b's value against such an a."""

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@kernel
def walk_outward(distances: Table, boxes: Table, exits: Table, target: int) -> None:
    """For each layout, lower the distances to those of the shortest paths around its boxes."""
    queue = np.empty(len(exits), np.int32)
    for layout in range(len(boxes)):
        distances[layout, target] = 0
        queue[0], taken, added = target, 0, 1
        while taken < added:
            square = queue[taken]
            taken += 1
            if not boxes[layout, square]:
                onward = distances[layout, square] + 1
                for way in range(4):
                    beside = exits[square, way]
                    if beside >= 0 and onward < distances[layout, beside]:
                        distances[layout, beside] = onward
                        queue[added] = beside
                        added += 1


@kernel
def back_up(
    later: Table,
    now: Table,
    graph: tuple[Table, Table, Table, Table],
    naive: Table,
    offsets: Offsets,
    arrival: tuple[int, Table],
    betas: tuple[float, float],
    watched: tuple[int, int],
    watched_values: Table,
) -> None:
    """Fill `now` (tables, arrangements, padded squares) from the values one step `later`.

    In a step a moves and then b acts, so b's turn is backed up first. `naive` (layouts, moves,
    squares) is the policy of an a who takes the boxes to be fixed, and `offsets` say where each
    move leads. `arrival` is the target, and each table's value if a reaches it in this step.
    `watched_values` gets the value of each of b's actions at one (arrangement, square of a).
    """
    first_action, successor, landing, layout = graph
    beta, seeker_beta = betas
    squares, pad = unsigned(naive.shape[2]), offsets[0]
    most = max(len(watched_values), MOVES)
    values = np.empty((most, naive.shape[2]))
    b_policy, foreseeing = np.empty_like(values), np.empty_like(values)
    scratch = np.empty(naive.shape[2])
    midway = np.zeros(later.shape[2])  # The values between a's move and b's action.

    for here in range(now.shape[1]):
        first = first_action[here]
        actions = first_action[here + 1] - first
        for table in range(len(now)):
            for action in range(actions):
                after, box = successor[first + action], landing[first + action]
                cost = EFFORT if action and table != SEEKER else 0.0
                for a in range(squares):
                    values[action, a] = later[table, after, pad + a] - cost
                if box >= 0:  # A box cannot be moved onto a.
                    values[action, box] = ILLEGAL
            if here == watched[0]:
                for action in range(actions):
                    watched_values[action] = values[action, watched[1]]
            if table != SEEKER:  # a's table follows the policy of b at depth 1.
                _softmax(values, actions, beta, b_policy, scratch)
            for a in range(squares):
                midway[pad + a] = 0
            for action in range(actions):
                for a in range(squares):
                    midway[pad + a] += b_policy[action, a] * values[action, a]
            midway[pad + unsigned(arrival[0])] = arrival[1][table]

            a_policy = naive[layout[here]] if table != SECOND_ORDER else foreseeing
            if table == SEEKER:
                for move in range(MOVES):
                    to = offsets[move]
                    for a in range(squares):
                        values[move, a] = midway[a + to] if a_policy[move, a] > 0 else ILLEGAL
                _softmax(values, MOVES, seeker_beta, foreseeing, scratch)
                a_policy = foreseeing
            for a in range(squares):
                expected = 0.0
                for move in range(MOVES):
                    expected += a_policy[move, a] * midway[a + offsets[move]]
                now[table, here, pad + a] = expected


@kernel
def _softmax(values: Table, options: int, beta: float, policy: Table, scratch: Table) -> None:
    """Fill the first rows of `policy` from those of `values`, square by square."""
    squares, best = len(scratch), scratch
    for a in range(squares):
        best[a] = values[0, a]
    for option in range(1, options):
        for a in range(squares):
            best[a] = max(best[a], values[option, a])
    for option in range(options):
        for a in range(squares):
            policy[option, a] = _exp(beta * (values[option, a] - best[a]))
    total = scratch
    for a in range(squares):
        total[a] = policy[0, a]
    for option in range(1, options):
        for a in range(squares):
            total[a] += policy[option, a]
    for option in range(options):
        for a in range(squares):
            policy[option, a] /= total[a]


@kernel
def _exp(x: float) -> float:
    """For x ≤ 0, within 1e-13: a Taylor series for x / 64, squared six times.

    Numba cannot turn the library's exponential into vector instructions, and it took half the time.
    """
    small, result = max(x, -40.0) / 64, 1.0
    for term in range(8, 0, -1):
        result = 1 + result * small * (1 / term)
    for _ in range(6):
        result *= result
    return result if x > -40 else 0.0
