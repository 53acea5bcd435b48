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
    offsets: Table,
    b_moves: bool,
    parameters: tuple[float, float, float],
    watched: tuple[int, int],
    watched_values: Table,
) -> None:
    """Fill `now` (tables, arrangements, padded squares) from the values one frame `later`.

    `naive` (layouts, moves, squares) is the policy of an a who takes the boxes to be fixed. The
    first move is a wait, and the only one in b's turn. `offsets` say where each move leads.
    `watched_values` gets the value of each of b's actions at one (arrangement, square of a).
    """
    first_action, successor, landing, layout = graph
    effort, beta, seeker_beta = parameters
    moves, squares, pad = len(offsets), unsigned(naive.shape[2]), offsets[0]
    values = np.empty((len(watched_values), naive.shape[2]))
    policy = np.empty((moves, naive.shape[2]))
    best, total = np.empty(naive.shape[2]), np.empty(naive.shape[2])
    outcome = np.empty(later.shape[2])

    for here in range(now.shape[1]):
        first = first_action[here] if b_moves else 0
        actions = first_action[here + 1] - first if b_moves else 1
        for move in range(moves):
            for a in range(squares):
                policy[move, a] = naive[layout[here], move, a]

        for table in range(len(now)):
            if table == SEEKER:
                # b's action values become its policy, and a's policy its action values.
                _softmax(values, actions, best, beta, total)
                policy[:] = 0
            for action in range(actions):
                after = successor[first + action] if action else here
                box = landing[first + action] if action else -1
                for place in range(unsigned(len(outcome))):
                    outcome[place] = later[table, after, place]
                if box >= 0:  # If a ends up where the box would land, b's action fails.
                    outcome[pad + unsigned(box)] = later[table, here, pad + unsigned(box)]
                if table == SEEKER:
                    for move in range(moves):
                        for a in range(squares):
                            policy[move, a] += values[action, a] * outcome[a + offsets[move]]
                    continue
                for a in range(squares):
                    values[action, a] = -effort if action else 0.0
                for move in range(moves):
                    for a in range(squares):
                        values[action, a] += policy[move, a] * outcome[a + offsets[move]]
                if box >= 0 and moves == 1:
                    values[action, box] = ILLEGAL

            if table == SEEKER:
                for move in range(moves):
                    for a in range(squares):
                        if naive[layout[here], move, a] == 0:
                            policy[move, a] = ILLEGAL
                _maximum(policy, moves, best)
                _softmax(policy, moves, best, seeker_beta, total)
            else:
                _maximum(values, actions, best)
            for a in range(squares):
                now[table, here, pad + a] = best[a]

        if here == watched[0]:
            for action in range(actions):
                watched_values[action] = values[action, watched[1]]


@kernel
def _maximum(values: Table, options: int, best: Table) -> None:
    best[:] = ILLEGAL
    for option in range(options):
        for a in range(len(best)):
            best[a] = max(best[a], values[option, a])


@kernel
def _softmax(values: Table, options: int, best: Table, beta: float, total: Table) -> None:
    """Turn the first rows of values into probabilities, square by square."""
    total[:] = 0
    for option in range(options):
        for a in range(len(best)):
            value = values[option, a]
            values[option, a] = np.exp(beta * (value - best[a])) if value > ILLEGAL else 0.0
            total[a] += values[option, a]
    for option in range(options):
        for a in range(len(best)):
            values[option, a] /= total[a]
