"""Solving only part of a symmetric arena: a joint position is worth the same as its images."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models_engine.planning import kernels
from models_engine.planning.arena import Arena, Squares, Table, orientations
from models_engine.planning.layout import layout_of


@dataclass(frozen=True, eq=False)
class Symmetry:
    """Of each set of squares that are images of each other, only the first has its row solved."""

    images: Squares
    """(symmetries, n) Where each symmetry takes each square. The first is the identity."""
    columns: Squares
    """The same, as places in a row."""
    solved: Table
    """(n) Whether a square's row is."""
    border: Squares
    """The others that are one move from a solved one."""

    def only_solved(self, order: Table) -> Table:
        kept: Table = order[self.solved[order]]
        return kept

    def copy_border(self, rows: Table, margin: int = 0) -> None:
        """Bring up to date what the next sweep reads."""
        kernels.copy_images(rows, self.border, self.images, self.columns, margin)

    def copy_rest(self, rows: Table, margin: int = 0) -> None:
        kernels.copy_images(rows, np.flatnonzero(~self.solved), self.images, self.columns, margin)


@lru_cache(maxsize=16)
def symmetry_of(arena: Arena) -> Symmetry:
    numbers = np.full(arena.shape, -1)
    numbers[arena.free] = np.arange(arena.size)
    views = [view for view in orientations(numbers) if np.array_equal(view >= 0, arena.free)]
    images = np.array([view[arena.free] for view in views])
    solved = images.argmin(axis=0) == 0
    reached = np.unique(arena.moves[solved])
    border = reached[(reached >= 0) & ~solved[reached]]
    columns = np.ascontiguousarray(layout_of(arena).squares[images])
    return Symmetry(images, columns, solved, border)
