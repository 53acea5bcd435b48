"""The compiled loops: shortest paths, and one frame of backward induction.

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
    movers: tuple[bool, bool],
    parameters: tuple[float, float, float],
    watched: tuple[int, int],
    watched_values: Table,
) -> None:
    """Fill `now` (tables, arrangements, padded squares) from the values one frame `later`.

    `naive` (layouts, moves, squares) is the policy of an a who takes the boxes to be fixed. Its
    first move is a wait, which is certain in b's turn. `offsets` say where each move leads.
    `watched_values` gets the value of each of b's actions at one (arrangement, square of a).
    """
    first_action, successor, landing, layout = graph
    effort, beta, seeker_beta = parameters
    a_moves, b_moves = movers
    squares, pad = naive.shape[2], offsets[0]
    b_options = np.empty((len(watched_values), squares))
    a_options = np.empty((MOVES, squares))
    best, total, outcome = np.empty(squares), np.empty(squares), np.empty(later.shape[2])

    for here in range(now.shape[1]):
        first = first_action[here] if b_moves else 0
        actions = first_action[here + 1] - first if b_moves else 1
        a_policy = naive[layout[here]]
        for table in range(len(now)):
            if table == SEEKER:
                _softmax(b_options, actions, best, beta, total)
                for move in range(MOVES):
                    for a in range(squares):
                        a_options[move, a] = 0.0 if a_policy[move, a] > 0 else ILLEGAL

            for action in range(actions):
                after = successor[first + action] if action else here
                box = landing[first + action] if action else -1
                for place in range(len(outcome)):
                    outcome[place] = later[table, after, place]
                if box >= 0:  # If a ends up where the box would land, b's action fails.
                    outcome[pad + unsigned(box)] = later[table, here, pad + unsigned(box)]
                if table == SEEKER:
                    for move in range(MOVES):
                        to = offsets[move]
                        for a in range(unsigned(squares)):
                            a_options[move, a] += b_options[action, a] * outcome[a + to]
                    continue
                for a in range(unsigned(squares)):
                    value = -effort if action else 0.0
                    for move in range(MOVES):
                        value += a_policy[move, a] * outcome[a + offsets[move]]
                    b_options[action, a] = value
                if box >= 0 and not a_moves:
                    b_options[action, box] = ILLEGAL

            if table == SEEKER:
                _maximum(a_options, MOVES, best)
                _softmax(a_options, MOVES, best, seeker_beta, total)
                a_policy = a_options
            else:
                _maximum(b_options, actions, best)
            for a in range(unsigned(squares)):
                now[table, here, pad + a] = best[a]

        if here == watched[0]:
            for action in range(actions):
                watched_values[action] = b_options[action, watched[1]]


@kernel
def _maximum(values: Table, options: int, best: Table) -> None:
    for a in range(len(best)):
        best[a] = values[0, a]
    for option in range(1, options):
        for a in range(len(best)):
            best[a] = max(best[a], values[option, a])


@kernel
def _softmax(values: Table, options: int, best: Table, beta: float, total: Table) -> None:
    """Turn the first rows of values into probabilities, square by square."""
    for a in range(len(best)):
        total[a] = 0
    for option in range(options):
        for a in range(len(best)):
            values[option, a] = _exp(beta * (values[option, a] - best[a]))
            total[a] += values[option, a]
    for a in range(len(best)):
        total[a] = 1 / total[a]
    for option in range(options):
        for a in range(len(best)):
            values[option, a] *= total[a]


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
