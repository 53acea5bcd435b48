"""A maze as arrays of numbered squares, in a form that its mirror images and rotations share."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_engine.stimuli.grids import MOVES, Maze, Position

Squares = NDArray[np.intp]
Table = NDArray[Any]
COSTS = np.hypot(*np.array(MOVES).T)

_KEY = np.array([3, 1])
"""Three times the change of row plus the change of column tells the moves apart."""
_MOVE_BY_KEY = np.zeros(9, np.intp)
_MOVE_BY_KEY[MOVES @ _KEY] = range(len(MOVES))


@dataclass(frozen=True)
class Arena:
    """One connected region, cropped and turned to a standard orientation: what a solver needs.

    Its n squares are numbered in reading order. `moves` (n, 8) holds the square to which each
    move leads, or -1 if it is illegal.
    """

    shape: tuple[int, ...]
    content: bytes = field(repr=False)
    moves: Squares = field(compare=False, repr=False)

    @property
    def size(self) -> int:
        return len(self.moves)

    @property
    def free(self) -> NDArray[np.bool_]:
        return np.frombuffer(self.content, np.bool_).reshape(self.shape)


@dataclass(frozen=True, eq=False)
class Board:
    """A region of a maze as it was drawn, with its squares numbered as in its arena.

    `numbers` (height, width) is -1 outside the region, `positions` (n, 2) is its inverse, and
    `moves` (n, 8) follows the directions of the drawing.
    """

    arena: Arena
    numbers: Squares
    positions: Squares
    moves: Squares

    @property
    def points(self) -> NDArray[np.complex128]:
        """Positions (n) as complex numbers, whose differences are straight-line distances."""
        points: NDArray[np.complex128] = self.positions @ np.array([1, 1j])
        return points

    def squares(self, positions: ArrayLike) -> Squares:
        """The numbers (...) of positions (..., 2)."""
        rows, columns = np.moveaxis(np.asarray(positions), -1, 0)
        found: Squares = self.numbers[rows, columns]
        return found

    def directions(self, paths: Squares) -> Squares:
        """The index into MOVES (..., steps) of each step of legal paths (..., steps + 1)."""
        found: Squares = _MOVE_BY_KEY[np.diff((self.positions @ _KEY)[paths])]
        return found


def board_at(maze: Maze, position: Position) -> Board:
    """The board for agents that can reach the given square."""
    return _board(maze.height, maze.width, maze.region(position))


def orientations(grid: Table) -> list[Table]:
    """Views of a grid in its eight rotations and mirror images, starting with itself."""
    return [np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4)]


@lru_cache(maxsize=64)
def _board(height: int, width: int, region: frozenset[Position]) -> Board:
    rows, columns = np.array(list(region)).T
    numbers = np.full((height, width), -1)
    numbers[rows, columns] = 0
    crop = numbers[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    standard = min(orientations(crop), key=lambda view: (view.shape, (view == 0).tobytes()))
    free = standard == 0
    standard[free] = np.arange(len(region))  # A view, so this numbers the drawing too.
    arena = Arena(free.shape, free.tobytes(), _moves(standard))
    return Board(arena, numbers, _positions(numbers), _moves(numbers))


def _positions(numbers: Squares) -> Squares:
    return np.argwhere(numbers >= 0)[np.argsort(numbers[numbers >= 0])]


def _moves(numbers: Squares) -> Squares:
    padded = np.pad(numbers, 1, constant_values=-1)
    rows, columns = _positions(numbers).T[..., None] + 1
    down, right = np.array(MOVES).T
    clear = (padded[rows + down, columns] >= 0) & (padded[rows, columns + right] >= 0)
    return np.where(clear, padded[rows + down, columns + right], -1)
