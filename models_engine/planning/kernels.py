"""The compiled inner loops of value iteration.

A table holds one row for each square of the planner, and in it the other agent's whole grid,
flattened. Each move of the other is then a fixed offset along the row, so that the loops can take
a block of LANES squares at a time. Tables that are read at such offsets have a margin at both ends
of each row.

Sweeps work in place (Gauss-Seidel), so a row already sees the new values of those before it in
`order`. Each returns the largest change that it made.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from models_engine.planning.arena import Table
from models_engine.planning.vectors import (
    LANES,
    filled,
    if_greater,
    largest,
    load,
    maximum,
    prefetch,
    store,
    union,
)

IMPOSSIBLE = 1e30
"""The cost of an illegal move. It is finite so that multiplying it by zero gives zero."""

_NEGLIGIBLE_LOGIT = -50.0  # Any lower and `exp` would give denormal floats, which are slow.
_FLOATS_PER_CACHE_LINE = 16

kernel = njit(cache=True, nogil=True, fastmath=True)
inlined = njit(inline="always")


class World(NamedTuple):
    """A maze as the kernels read it, in one float type. An axis of 8 follows MOVES."""

    targets: Table
    """(n, 8) Where each of the planner's moves leads. An illegal one stays put."""
    costs: Table
    """(n, 8) What each costs."""
    legal: Table
    """(n) The legal ones, as bits."""
    free: Table
    """(1, length) 1 where the other can stand, and 0 on walls and padding."""
    distances: Table
    """(n, length) The distance between the two."""
    width: int
    """How far along a row the square to the south is."""
    margin: int


@inlined
def _around(table: Table, row: int, at: int, width: int) -> Any:
    """A row's entries after each of the other's moves from the block of squares at `at`."""
    north, south = at - width, at + width
    return (
        load(table, row, north),
        load(table, row, at + 1),
        load(table, row, south),
        load(table, row, at - 1),
        load(table, row, north + 1),
        load(table, row, south + 1),
        load(table, row, south - 1),
        load(table, row, north - 1),
    )


@inlined
def _by_move(table: Table, row: int, column: int) -> Any:
    """A block's eight vectors, from a table that stores them together: (rows, 8 × length)."""
    at = 8 * column
    return (
        load(table, row, at),
        load(table, row, at + LANES),
        load(table, row, at + 2 * LANES),
        load(table, row, at + 3 * LANES),
        load(table, row, at + 4 * LANES),
        load(table, row, at + 5 * LANES),
        load(table, row, at + 6 * LANES),
        load(table, row, at + 7 * LANES),
    )


@inlined
def _dot(a: Any, b: Any) -> Any:
    straight = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    return straight + (a[4] * b[4] + a[5] * b[5] + a[6] * b[6] + a[7] * b[7])


@inlined
def _sum(a: Any, zero: Any) -> Any:
    """The sum of eight vectors, in the precision of `zero`."""
    return zero + a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7]


@inlined
def _best_move(table: Table, targets: Any, costs: Any, column: int) -> Any:
    """The maximum, over the planner's moves, of the target's entry less the cost."""
    best = load(table, targets[0], column) - costs[0]
    for move in range(1, 8):
        best = maximum(best, load(table, targets[move], column) - costs[move])
    return best


@inlined
def _eight(table: Table, row: int) -> Any:
    """A row as a tuple, which can stay in registers while other tables are written."""
    x = table[row]
    return x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]


@inlined
def _replace(table: Table, row: int, column: int, new: Any, change: Any) -> Any:
    """Store a block, and return the running maximum of the absolute change."""
    old = load(table, row, column)
    store(table, row, column, new)
    return maximum(change, maximum(new - old, old - new))


@kernel
def relax_distances(nearness: Table, targets: Table, costs: Table) -> None:
    """Raise negated distances (n, n padded to whole blocks) until they are the geodesic ones."""
    order = np.arange(len(targets))
    while True:
        change = filled(nearness, 0)
        for own in order:
            to, cost = _eight(targets, own), _eight(costs, own)
            for j in range(0, nearness.shape[1], LANES):
                best = maximum(load(nearness, own, j), _best_move(nearness, to, cost, j))
                change = _replace(nearness, own, j, best, change)
        if largest(change) < 1e-9:
            return
        order = order[::-1].copy()


@kernel
def sweep_first_order(
    expected: Table, values: Table, reward: float, shares: Table, order: Table, world: World
) -> float:
    """Update `values`, and `expected`, the discounted value after a random move by the other.

    That expectation does not depend on where the planner came from, so it is taken once a row
    rather than once a move. `reward` is per square of distance, and `shares` (1, 8 × length) is γ
    times the chance of each move.
    """
    targets, costs, _, _, distances, width, margin = world
    change = filled(values, 0)
    for own in order:
        to, cost = _eight(targets, own), _eight(costs, own)
        for j in range(0, distances.shape[1], LANES):
            value = reward * load(distances, own, j) + _best_move(expected, to, cost, j)
            store(values, own, margin + j, value)
        for j in range(0, distances.shape[1], LANES):
            mean = _dot(_by_move(shares, 0, j), _around(values, own, margin + j, width))
            change = _replace(expected, own, j, mean, change)
    return largest(change)  # type: ignore[no-any-return]


@kernel
def sweep_second_order(
    values: Table,
    reward: float,
    gamma: float,
    policy: Table,
    best_moves: Table,
    every_move: bool,
    order: Table,
    world: World,
) -> float:
    """Update `values` against an agent whose `policy` (n, 8 × length) depends on the planner.

    A sweep over every move notes in `best_moves` (n, blocks), as bits, those that are best for any
    square of a block. Other sweeps try only these, of which there are usually one or two.
    """
    targets, costs, legal, free, distances, width, margin = world
    change = filled(values, 0)
    for place, own in enumerate(order):
        upcoming = order[min(place + 1, len(order) - 1)]
        for block in range(best_moves.shape[1]):
            j = block * LANES
            # The policy outgrows a core's cache, and waiting for it would take a quarter longer.
            for at in range(0, 8 * LANES, _FLOATS_PER_CACHE_LINE):
                prefetch(policy, upcoming, 8 * j + at)
            chances = _by_move(policy, own, j)
            discount = filled(values, gamma)
            if values.itemsize > policy.itemsize:
                # Any rounding in the sum of the chances would compound like a change in γ.
                discount = discount / _sum(chances, filled(values, 0))
            best, winner = filled(values, -IMPOSSIBLE), filled(values, 0)
            untried = np.int64(legal[own] if every_move else best_moves[own, block])
            while untried:
                move = np.uint64(trailing_zeros(untried))
                bit = untried & -untried
                untried -= bit
                onward = _around(values, targets[own, move], margin + j, width)
                worth = discount * _dot(chances, onward) - costs[own, move]
                if every_move:
                    winner = if_greater(worth, best, bit, winner)
                best = maximum(worth, best)
            if every_move:
                best_moves[own, block] = union(load(free, 0, j) * winner)
            value = load(free, 0, j) * (reward * load(distances, own, j) + best)
            change = _replace(values, own, margin + j, value, change)
    return largest(change)  # type: ignore[no-any-return]


@kernel
def fill_logits(logits: Table, onward: Table, costs: Table, beta: float, offsets: Table) -> None:
    """The other's logits (n, 8 × length), less their maximum, from the worth of its next square.

    Each of its moves has `costs` (1, 8 × length), and an offset along the rows of `onward`.
    """
    for own in range(len(logits)):
        for j in range(0, logits.shape[1] // 8, LANES):
            best = filled(onward, -IMPOSSIBLE)
            for move in range(8):
                cost = load(costs, 0, 8 * j + move * LANES)
                best = maximum(best, load(onward, own, j + offsets[move]) - cost)
            for move in range(8):
                cost = load(costs, 0, 8 * j + move * LANES)
                logit = beta * (load(onward, own, j + offsets[move]) - cost - best)
                # An illegal move is ruled out by name, since β may be 0.
                logit = if_greater(cost, IMPOSSIBLE / 2, _NEGLIGIBLE_LOGIT, logit)
                store(logits, own, 8 * j + move * LANES, maximum(logit, _NEGLIGIBLE_LOGIT))


@kernel
def normalise(policy: Table) -> None:
    """Turn weights (n, 8 × length) into probabilities."""
    for own in range(len(policy)):
        for j in range(0, policy.shape[1] // 8, LANES):
            total = _sum(_by_move(policy, own, j), filled(policy, 0))
            for at in range(8 * j, 8 * (j + LANES), LANES):
                store(policy, own, at, load(policy, own, at) / total)


@kernel
def copy_images(table: Table, rows: Table, images: Table, columns: Table, margin: int) -> None:
    """Fill each of `rows` from the row of its first image. See `symmetry.Symmetry`."""
    for row in rows:
        turn = images[:, row].argmin()
        source = images[turn, row]
        for other in range(columns.shape[1]):
            table[row, margin + columns[0, other]] = table[source, margin + columns[turn, other]]
