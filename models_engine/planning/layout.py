"""An arena's tables as the kernels want them: see `kernels` for the layout."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models_engine.planning.arena import Arena, Squares, Table
from models_engine.planning.vectors import LANES

_CACHE_LINE = 64
_MAX_SPARE_BYTES = 30_000_000
_spares: deque[Table] = deque(maxlen=2)


def aligned(shape: tuple[int, ...], dtype: type) -> Table:
    """An unfilled array that starts on a cache line, so that no block straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    table: Table = memory[start : start + size].view(dtype).reshape(shape)
    return table


@contextmanager
def scratch(shape: tuple[int, ...]) -> Iterator[Table]:
    """Lend an unfilled float32 array. Faulting in fresh pages would take a tenth of a solve."""
    size = math.prod(shape)
    try:
        memory = _spares.pop()
    except IndexError:
        memory = np.empty(0)
    if len(memory) < size:
        memory = aligned((size + size // 8,), np.float32)  # With room for a similar maze.
    yield memory[:size].reshape(shape)
    if memory.nbytes <= _MAX_SPARE_BYTES:
        _spares.append(memory)


def whole_blocks(count: int) -> int:
    return math.ceil(count / LANES) * LANES


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the other agent's squares lie in a row, and which entries of the row are squares."""

    squares: Squares
    free: Table
    margin: int

    @property
    def length(self) -> int:
        return len(self.free)

    def spread(self, table: Table, dtype: type, margin: int = 0) -> Table:
        """Rows for a table (rows, n). Walls and margins repeat the first square's entry."""
        sources = np.zeros(self.length + 2 * margin, np.intp)
        sources[self.squares + margin] = np.arange(len(self.squares))
        rows = aligned((len(table), len(sources)), dtype)
        table.astype(dtype, copy=False).take(sources, axis=1, out=rows, mode="clip")
        return rows

    def gather(self, rows: Table) -> Table:
        """The inverse of `spread`."""
        margin = (rows.shape[1] - self.length) // 2
        table: Table = rows.take(self.squares + margin, axis=1, mode="clip")
        return table

    def by_move(self, table: Table, dtype: type) -> Table:
        """One row (1, 8 × length) for a table (n, 8) of the other's moves. Walls have zeros."""
        rows = self.spread(table.T, dtype) * self.free
        blocks = aligned((self.length // LANES, len(rows), LANES), dtype)
        blocks[:] = rows.reshape(len(rows), -1, LANES).swapaxes(0, 1)
        return blocks.reshape(1, -1)


@lru_cache(maxsize=16)
def layout_of(arena: Arena) -> Layout:
    # The grid's rows need no gap between them: a move that would wrap around is illegal, and has
    # no weight.
    squares = np.flatnonzero(arena.free)
    free = np.zeros(whole_blocks(arena.free.size), bool)
    free[squares] = True
    return Layout(squares, free, whole_blocks(arena.shape[1] + 1))
