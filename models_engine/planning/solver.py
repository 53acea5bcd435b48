"""Optimal values (Eq. 5) over joint positions, by modified policy iteration.

Every table returned is indexed [..., planner's square, other's square]. Goals and beliefs are
indices into GOALS.
"""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models_engine.planning import kernels
from models_engine.planning.arena import COSTS, Arena, Table
from models_engine.planning.cache import memoised
from models_engine.planning.layout import aligned, layout_of, scratch, whole_blocks
from models_engine.planning.symmetry import symmetry_of
from models_engine.planning.vectors import LANES
from models_engine.stimuli.grids import MOVES

SIGNS = (-1.0, 1.0)
LOGIT_TOLERANCE = 0.001
"""The bound on β times the error of any value. Errors in neighbouring values all but cancel in
the softmax, so posteriors are far more exact than this."""

_SWEEPS_PER_ROUND = 4
"""One from each corner, so that every round is alike."""
_PATIENCE = 6
"""How many rounds may pass without progress, or more if the horizon is longer."""
_ALIGNMENT = 0.96
"""The squared cosine above which two rounds' changes count as pointing the same way."""
_SAMPLED_ROWS = slice(None, None, 7)
"""Enough of a table to tell that."""


class _Stage(NamedTuple):
    """A float type to sweep in, until no entry changes by more than `limit`."""

    dtype: type
    limit: float
    enough: int
    """How many sweeps plain value iteration could need."""


@memoised
def distances(arena: Arena) -> Table:
    """Geodesic distances (n, n)."""
    nearness = aligned((arena.size, whole_blocks(arena.size)), np.float64)
    nearness[:] = -2.0 * arena.size
    np.fill_diagonal(nearness, 0)
    kernels.relax_distances(nearness, *_moves(arena))
    return np.abs(nearness[:, : arena.size])


def first_order(
    arena: Arena, goal: int, alpha: float, beta: float, gamma: float, strictness: float
) -> Table:
    """L1's values, and their discounted expectation over the other's move: (2, n, n).

    β only sets the tolerance, and is rounded up to 2, 8, 32... so that nearby values share a solve.
    L2 plans against this policy and magnifies its errors, so large rewards tighten it further.
    """
    ceiling = 2.0 * 4.0 ** math.ceil(math.log(max(beta, 2) / 2, 4))
    stakes = max(1, ceiling * alpha / (1 - gamma) / 10)
    return _first_order(arena, goal, alpha, gamma, LOGIT_TOLERANCE / ceiling / stakes / strictness)


@memoised
def _first_order(arena: Arena, goal: int, alpha: float, gamma: float, tolerance: float) -> Table:
    layout, symmetry, reward = layout_of(arena), symmetry_of(arena), SIGNS[goal] * alpha
    legal, order = arena.moves >= 0, symmetry.only_solved(_outwards(arena))

    def refine(start: Table, stage: _Stage) -> tuple[Table, Table]:
        world = _world(arena, stage.dtype)
        shares = layout.by_move(gamma * legal / legal.sum(1, keepdims=True), stage.dtype)
        expected = layout.spread(start, stage.dtype)
        values = aligned((arena.size, layout.length + 2 * layout.margin), stage.dtype)
        values[:] = 0

        def sweep(_: bool) -> float:
            symmetry.copy_border(expected)
            return float(kernels.sweep_first_order(expected, values, reward, shares, order, world))

        _converge(expected, sweep, gamma, stage)
        symmetry.copy_rest(expected)
        symmetry.copy_rest(values, layout.margin)
        return layout.gather(values), layout.gather(expected)

    expected = gamma * _at_constant_distance(arena, reward, gamma)
    for stage in _stages(arena, alpha, gamma, tolerance):
        values, expected = refine(expected, stage)
    return np.stack([values, expected])


@memoised
def second_order(
    arena: Arena, belief: int, alpha: float, beta: float, gamma: float, strictness: float
) -> Table:
    """L2's values for each goal (2, n, n), when it expects an L1 agent with the believed goal."""
    layout, symmetry = layout_of(arena), symmetry_of(arena)
    first = [first_order(arena, goal, alpha, beta, gamma, strictness) for goal in (0, 1)]
    best_moves = np.zeros((arena.size, layout.length // LANES), np.uint8)

    def refine(start: Table, stage: _Stage, goal: int, policy: Table) -> Table:
        world = _world(arena, stage.dtype)
        values = layout.spread(start, stage.dtype, layout.margin)
        # A chase goes in laps, which no single order of sweeping follows.
        ways = [_outwards(arena)] if goal == belief else _from_each_corner(arena)
        orders = itertools.cycle(map(symmetry.only_solved, ways))
        reward = SIGNS[goal] * alpha

        def sweep(every_move: bool) -> float:
            symmetry.copy_border(values, layout.margin)
            change: float = kernels.sweep_second_order(
                values, reward, gamma, policy, best_moves, every_move, next(orders), world
            )
            return change

        _converge(values, sweep, gamma, stage)
        symmetry.copy_rest(values, layout.margin)
        return layout.gather(values)

    # The policy is by far the largest array, so it is always float32.
    with scratch((arena.size, len(MOVES) * layout.length)) as policy:
        _fill_policy(policy, arena, first[belief][1], beta)
        # L1 expects to catch up or get away, so in a chase its values are a poor first guess.
        tables = [
            values if goal == belief else _at_constant_distance(arena, SIGNS[goal] * alpha, gamma)
            for goal, (values, _) in enumerate(first)
        ]
        for stage in _stages(arena, alpha, gamma, LOGIT_TOLERANCE / max(beta, 0.25) / strictness):
            tables = [refine(start, stage, goal, policy) for goal, start in enumerate(tables)]
    return np.stack(tables)


def _at_constant_distance(arena: Arena, reward: float, gamma: float) -> Table:
    """A first guess: the values if the distance between the two never changed."""
    return (reward * distances(arena).astype(np.float32) - 1) / (1 - gamma)


def _stages(arena: Arena, alpha: float, gamma: float, tolerance: float) -> list[_Stage]:
    """Float32, which is twice as fast, and then float64 if rounding could exceed the tolerance.

    A sweep contracts by γ, so its largest change bounds the error that remains. Rounding errors
    have either sign, so over the 1 / (1 - γ) steps that count they add in squares.
    """
    largest = (alpha * float(distances(arena).max()) + 2) / (1 - gamma)
    rate = max(gamma, 0.1)

    def stage(dtype: type, roundings: int = 1) -> _Stage:
        resolution = roundings * float(np.finfo(dtype).eps) * largest
        limit = max(tolerance * (1 - rate) / rate, resolution)
        return _Stage(dtype, limit, max(1, math.ceil(math.log(limit / (4 * largest), rate))))

    if float(np.finfo(np.float32).eps) * largest / math.sqrt(1 - gamma) < tolerance:
        return [stage(np.float32)]
    return [stage(np.float32, roundings=2), stage(np.float64)]


def _moves(arena: Arena) -> tuple[Table, Table]:
    """The targets and costs of `kernels.World`."""
    legal = arena.moves >= 0
    targets = np.where(legal, arena.moves, np.arange(arena.size)[:, None])
    return np.ascontiguousarray(targets), np.where(legal, COSTS, kernels.IMPOSSIBLE).copy("C")


@memoised
def _distance_rows(arena: Arena, dtype: type) -> Table:
    return layout_of(arena).spread(distances(arena), dtype)


@memoised
def _outwards(arena: Arena) -> Table:
    """The order of the planner's squares that mostly takes fewest sweeps: from the centre.

    It goes row by row within each quadrant, so that a square's neighbours are still in the cache.
    """
    positions = np.argwhere(arena.free)
    down, right = (positions - positions[distances(arena).sum(1).argmin()]).T
    return np.lexsort((abs(right), abs(down), right < 0, down < 0)).astype(np.uintp)


def _from_each_corner(arena: Arena) -> list[Table]:
    """Four orders, row by row or column by column, as in the fast sweeping method."""
    rows, columns = np.nonzero(arena.free)
    by_row, by_column = np.lexsort((columns, rows)), np.lexsort((rows, columns))
    return [each.astype(np.uintp) for each in (by_row, by_column[::-1], by_row[::-1], by_column)]


def _world(arena: Arena, dtype: type) -> kernels.World:
    layout = layout_of(arena)
    targets, costs = _moves(arena)
    return kernels.World(
        targets=targets,
        costs=costs.astype(dtype),
        legal=np.packbits(arena.moves >= 0, axis=1, bitorder="little").ravel(),
        free=layout.free[None].astype(dtype),
        distances=_distance_rows(arena, dtype),
        width=arena.shape[1],
        margin=layout.margin,
    )


def _fill_policy(policy: Table, arena: Arena, expected: Table, beta: float) -> None:
    """The other's L1 policy (Eq. 7), from the `expected` of `first_order`."""
    layout, exact = layout_of(arena), expected.dtype.type
    onward = layout.spread(expected.T, exact, layout.margin)
    costs = layout.by_move(_moves(arena)[1], exact)
    offsets = layout.margin + np.array(MOVES) @ (arena.shape[1], 1)
    kernels.fill_logits(policy, onward, costs, beta, offsets)
    kernels.normalise(np.exp(policy, out=policy))


def _converge(table: Table, sweep: Callable[[bool], float], gamma: float, stage: _Stage) -> None:
    """Sweep until a sweep over every move, `sweep(True)`, stays within the stage's limit.

    A round starts with such a sweep, and its others may keep to the moves that it found best. When
    two rounds' changes point the same way, the rest of their geometric series is added at once.
    Neither shortcut is sure to converge, so if they stall, plain value iteration finishes the job.
    """
    _, limit, enough = stage
    before = np.empty_like(table)
    previous, lowest, stalled = None, math.inf, 0
    patience = max(_PATIENCE, 1 / (1 - gamma))
    for _ in range(enough):
        before[:] = table
        residual = sweep(True)
        if residual <= limit:
            return
        lowest, stalled = (residual, 0) if residual < lowest else (lowest, stalled + 1)
        if stalled > patience:
            break
        for _ in range(_SWEEPS_PER_ROUND - 1):
            if sweep(False) <= limit:
                break
        change = table[_SAMPLED_ROWS] - before[_SAMPLED_ROWS]
        ratio = 0.0 if previous is None else _common_ratio(previous, change)
        previous = change
        if ratio:
            ratio = min(ratio, gamma**_SWEEPS_PER_ROUND)
            before -= table
            before *= ratio / (1 - ratio)
            table -= before
            previous = None
    for _ in range(enough):
        if sweep(True) <= limit:
            return


def _common_ratio(earlier: Table, later: Table) -> float:
    """The factor by which a change has shrunk, or 0 if it has grown or turned."""
    # `np.vdot` would wake BLAS's threads, which cost more than they save.
    overlap, first, second = (
        float(np.einsum("ij,ij", one, other))
        for one, other in ((earlier, later), (earlier, earlier), (later, later))
    )
    return (
        overlap / first if 0 < overlap < first and overlap**2 > _ALIGNMENT * first * second else 0
    )
