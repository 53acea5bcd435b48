"""Optimal values (Eq. 5) over joint positions, by value iteration.

Every table returned is indexed [..., planner's square, other's square]. Goals and beliefs are
indices into GOALS.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models_engine.planning import kernels
from models_engine.planning.arena import COSTS, Arena, Squares, Table
from models_engine.planning.cache import memoised
from models_engine.stimuli.grids import MOVES

SIGNS = (-1.0, 1.0)
LOGIT_TOLERANCE = 0.001
"""The bound on β times the error of any value. Errors in neighbouring values all but cancel in
the softmax, so posteriors are far more exact than this."""

_SWEEPS_PER_ROUND = 2
_CACHE_LINE = 64
_VECTOR = 32
_BLOCK_ROWS = 16
_NEGLIGIBLE_LOGIT = -50.0


@dataclass(frozen=True, eq=False)
class _Layout:
    """Where the other agent's squares lie in the kernels' rows."""

    squares: Squares
    length: int
    margin: int
    offsets: tuple[int, ...]

    def spread(self, table: Table, dtype: type, margin: int = 0) -> Table:
        rows = _aligned((len(table), self.length + 2 * margin), dtype)
        rows[:, self.squares + margin] = table
        return rows

    def gather(self, rows: Table) -> Table:
        table: Table = rows.take(self.squares + (rows.shape[1] - self.length) // 2, axis=1)
        return table


def _aligned(shape: tuple[int, ...], dtype: type) -> Table:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    table: Table = memory[start : start + size].view(dtype).reshape(shape)
    return table


@lru_cache(maxsize=16)
def _layout(arena: Arena) -> _Layout:
    height, width = arena.shape
    rows, columns = np.nonzero(arena.free)
    # Rows need no gap between them: a move that would wrap around is illegal and has no weight.
    margin = width + 1
    offsets = tuple(margin + down * width + right for down, right in MOVES)
    length = math.ceil(height * width / _VECTOR) * _VECTOR
    return _Layout(rows * width + columns, length, margin, offsets)


@memoised
def distances(arena: Arena) -> Table:
    """Geodesic distances (n, n)."""
    table = np.full((arena.size, arena.size), 2.0 * arena.size)
    np.fill_diagonal(table, 0)
    kernels.relax_distances(table, arena.moves, COSTS)
    return table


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
    layout = _layout(arena)
    dtype, largest = _precision(arena, alpha, gamma, tolerance)
    rewards = layout.spread(SIGNS[goal] * alpha * distances(arena), dtype)
    legal = arena.moves.T >= 0
    shares = layout.spread(gamma * legal / legal.sum(0), dtype)
    expected = _aligned(rewards.shape, dtype)
    expected[:] = (rewards - 1) * (gamma / (1 - gamma))  # As if the distance never changed.
    values: Table = np.zeros((arena.size, layout.length + 2 * layout.margin), dtype)
    schedule = _sweep_schedule(arena, dtype)
    _converge(
        expected,
        lambda: kernels.sweep_first_order(expected, values, rewards, shares, schedule),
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
    layout = _layout(arena)
    tolerance = LOGIT_TOLERANCE / max(beta, 0.25) / strictness
    dtype, largest = _precision(arena, alpha, gamma, tolerance)
    _, expected = first_order(arena, belief, alpha, beta, gamma, strictness)
    weights, scales = _policy(arena, expected, beta, gamma, dtype)
    schedule = _sweep_schedule(arena, dtype)

    def solve(goal: int) -> Table:
        rewards = layout.spread(SIGNS[goal] * alpha * distances(arena), dtype)
        start, _ = first_order(arena, goal, alpha, beta, gamma, strictness)
        values, best = layout.spread(start, dtype, layout.margin), _aligned((layout.length,), dtype)
        _converge(
            values,
            lambda: kernels.sweep_second_order(values, rewards, weights, scales, best, schedule),
            gamma,
            tolerance,
            largest,
        )
        return layout.gather(values)

    return np.stack([solve(0), solve(1)])


def _precision(arena: Arena, alpha: float, gamma: float, tolerance: float) -> tuple[type, float]:
    """The faster float type whose rounding stays within tolerance, and a bound on all values.

    Rounding errors have either sign, so over the 1 / (1 - γ) steps that count they add in squares.
    """
    largest = (alpha * float(distances(arena).max()) + 2) / (1 - gamma)
    rounding = float(np.finfo(np.float32).eps) * largest / math.sqrt(1 - gamma)
    return np.float32 if rounding < tolerance else np.float64, largest


def _sweep_schedule(arena: Arena, dtype: type) -> kernels.Schedule:
    moves = np.argsort(arena.moves < 0, axis=1, kind="stable")
    moves = np.where(np.take_along_axis(arena.moves, moves, 1) >= 0, moves, moves[:, :1])
    from_the_centre = np.argsort(distances(arena).sum(1), kind="stable")  # Takes fewest sweeps.
    return (
        from_the_centre,
        np.take_along_axis(arena.moves, moves, 1),
        COSTS[moves].astype(dtype),
        np.uint64(arena.shape[1]),
    )


def _policy(
    arena: Arena, expected: Table, beta: float, gamma: float, dtype: type
) -> tuple[Table, Table]:
    """The other's L1 policy (Eq. 7) as the weights and scales of `sweep_second_order`.

    The weights are the largest array in a solve, so they are always float32; the scales make them
    sum to γ at full precision.
    """
    layout = _layout(arena)
    exact = expected.dtype.type
    onward = layout.spread(beta * expected.T, exact, layout.margin)
    costs = layout.spread(np.where(arena.moves >= 0, beta * COSTS, 1e30).T, exact)
    weights = _aligned((arena.size, len(MOVES), layout.length), np.float32)
    scales = _aligned((arena.size, layout.length), dtype)
    for first in range(0, arena.size, _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        logits = np.stack([onward[block, at : at + layout.length] for at in layout.offsets], axis=1)
        logits -= costs
        logits -= logits.max(1, keepdims=True)
        np.maximum(logits, _NEGLIGIBLE_LOGIT, out=weights[block])  # Denormal floats are slow.
        np.exp(weights[block], out=weights[block])
        scales[block] = gamma / weights[block].sum(1, dtype)
    walls = np.ones(layout.length, bool)
    walls[layout.squares] = False
    scales[:, walls] = 0
    return weights, scales


def _converge(
    table: Table, sweep: Callable[[], None], gamma: float, tolerance: float, largest: float
) -> None:
    """Schedule until no entry of the table is further than `tolerance` from its fixed point.

    A round of sweeps contracts by `rate`, which bounds the error by the last change. When two
    successive changes point the same way, the rest of their geometric series is added at once.
    The last half of the rounds never jumps, and is alone enough to converge from anywhere.
    """
    rate = max(gamma, 0.1) ** _SWEEPS_PER_ROUND
    limit = max(tolerance * (1 - rate) / rate, float(np.finfo(table.dtype).eps) * largest)
    enough = max(1, math.ceil(math.log(limit / (4 * largest), rate)))
    now = table.reshape(-1)
    before, change = now.copy(), np.zeros_like(now)
    previous = 0.0
    for round_ in range(2 * enough):
        for _ in range(_SWEEPS_PER_ROUND):
            sweep()
        moving, square, overlap = kernels.track_change(now, before, change, limit)
        if not moving:
            return
        ratio = overlap / previous if previous else 0.0
        previous = square
        if round_ < enough and 0 < ratio < 1 and ratio * overlap > 0.96 * square:
            ratio = min(ratio, rate)
            now += change * (ratio / (1 - ratio))
            before[:] = now
            previous = 0.0
