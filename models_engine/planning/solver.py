"""Optimal values (Eq. 5) over joint positions, by modified policy iteration.

Every table returned is indexed [..., planner's square, other's square]. Goals and beliefs are
indices into GOALS.
"""

import math
from collections.abc import Callable

import numpy as np

from models_engine.planning import kernels
from models_engine.planning.arena import COSTS, Arena, Table
from models_engine.planning.cache import memoised
from models_engine.planning.layout import aligned, layout_of, scratch, whole_blocks
from models_engine.planning.vectors import LANES
from models_engine.stimuli.grids import MOVES

SIGNS = (-1.0, 1.0)
LOGIT_TOLERANCE = 0.001
"""The bound on β times the error of any value. Errors in neighbouring values all but cancel in
the softmax, so posteriors are far more exact than this."""

_SWEEPS_PER_ROUND = 5
_ALIGNMENT = 0.96
"""The squared cosine above which two rounds' changes count as pointing the same way."""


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
    layout, reward = layout_of(arena), SIGNS[goal] * alpha
    dtype, largest = _precision(arena, alpha, gamma, tolerance)
    world = _world(arena, dtype)
    legal = arena.moves >= 0
    shares = layout.by_move(gamma * legal / legal.sum(1, keepdims=True), dtype)
    expected = aligned(world.distances.shape, dtype)
    # Start as if the distance never changed.
    expected[:] = (reward * world.distances - 1) * (gamma / (1 - gamma))
    values = aligned((arena.size, layout.length + 2 * layout.margin), dtype)
    values[:] = 0
    _converge(
        expected,
        lambda _: kernels.sweep_first_order(expected, values, reward, shares, world),
        gamma,
        tolerance,
        largest,
    )
    return np.stack([layout.gather(values), layout.gather(expected)])


@memoised
def second_order(
    arena: Arena, belief: int, alpha: float, beta: float, gamma: float, strictness: float
) -> Table:
    """L2's values for each goal (2, n, n), when it expects an L1 agent with the believed goal."""
    layout = layout_of(arena)
    tolerance = LOGIT_TOLERANCE / max(beta, 0.25) / strictness
    dtype, largest = _precision(arena, alpha, gamma, tolerance)
    world = _world(arena, dtype)
    _, expected = first_order(arena, belief, alpha, beta, gamma, strictness)
    best_moves = np.zeros((arena.size, layout.length // LANES), np.uint8)

    def solve(goal: int, policy: Table) -> Table:
        start, _ = first_order(arena, goal, alpha, beta, gamma, strictness)
        values = layout.spread(start, dtype, layout.margin)
        _converge(
            values,
            lambda every_move: kernels.sweep_second_order(
                values, SIGNS[goal] * alpha, gamma, policy, best_moves, every_move, world
            ),
            gamma,
            tolerance,
            largest,
        )
        return layout.gather(values)

    # The policy is by far the largest array, so it is always float32.
    with scratch((arena.size, len(MOVES) * layout.length)) as policy:
        _fill_policy(policy, arena, expected, beta)
        return np.stack([solve(0, policy), solve(1, policy)])


def _precision(arena: Arena, alpha: float, gamma: float, tolerance: float) -> tuple[type, float]:
    """The faster float type whose rounding stays within tolerance, and a bound on all values.

    Rounding errors have either sign, so over the 1 / (1 - γ) steps that count they add in squares.
    """
    largest = (alpha * float(distances(arena).max()) + 2) / (1 - gamma)
    rounding = float(np.finfo(np.float32).eps) * largest / math.sqrt(1 - gamma)
    return np.float32 if rounding < tolerance else np.float64, largest


def _moves(arena: Arena) -> tuple[Table, Table]:
    """The targets and costs of `kernels.World`."""
    legal = arena.moves >= 0
    targets = np.where(legal, arena.moves, np.arange(arena.size)[:, None])
    return np.ascontiguousarray(targets), np.where(legal, COSTS, kernels.IMPOSSIBLE).copy("C")


@memoised
def _distance_rows(arena: Arena, dtype: type) -> Table:
    return layout_of(arena).spread(distances(arena), dtype)


@memoised
def _sweep_order(arena: Arena) -> Table:
    """Outwards from the centre, which takes fewest sweeps.

    It goes row by row within each quadrant, so that a square's neighbours are still in the cache.
    """
    positions = np.argwhere(arena.free)
    down, right = (positions - positions[distances(arena).sum(1).argmin()]).T
    return np.lexsort((abs(right), abs(down), right < 0, down < 0)).astype(np.uintp)


def _world(arena: Arena, dtype: type) -> kernels.World:
    layout = layout_of(arena)
    targets, costs = _moves(arena)
    return kernels.World(
        order=_sweep_order(arena),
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


def _converge(
    table: Table, sweep: Callable[[bool], float], gamma: float, tolerance: float, largest: float
) -> None:
    """Sweep until no entry of the table is further than `tolerance` from its fixed point.

    A round starts with `sweep(True)`, over every move. That contracts by γ, so its largest change
    bounds the error. The round's other sweeps may keep to the moves that it found best. When two
    rounds' changes point the same way, the rest of their geometric series is added at once.
    Neither shortcut is sure to converge, so the last resort is plain value iteration.
    """
    rate = max(gamma, 0.1)
    limit = max(tolerance * (1 - rate) / rate, float(np.finfo(table.dtype).eps) * largest)
    enough = max(1, math.ceil(math.log(limit / (4 * largest), rate)))
    now = table.reshape(-1)
    before, change = now.copy(), np.zeros_like(now)
    previous = 0.0
    for _ in range(enough):
        if sweep(True) <= limit:
            return
        for _ in range(_SWEEPS_PER_ROUND - 1):
            if sweep(False) <= limit:
                break
        square, overlap = kernels.track_change(now, before, change)
        ratio = overlap / previous if previous else 0.0
        previous = square
        if 0 < ratio < 1 and ratio * overlap > _ALIGNMENT * square:
            ratio = min(ratio, rate**_SWEEPS_PER_ROUND)
            now += change * (ratio / (1 - ratio))
            before[:] = now
            previous = 0.0
    for _ in range(enough):
        if sweep(True) <= limit:
            return
