"""Mazes and the rules for moving in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

Position = tuple[int, int]
"""(row, column), counted from 0 at the top left."""

WALL, FREE = "#", "."
MOVES: tuple[Position, ...] = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
"""N, E, S, W, NE, SE, SW, NW: the order of every axis of length 8."""


@dataclass(frozen=True)
class Maze:
    """A grid drawn as text, with `#` for a wall and `.` for a free square."""

    name: str
    rows: tuple[str, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", tuple(self.rows))

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def contains(self, row: int, column: int) -> bool:
        return 0 <= row < self.height and 0 <= column < self.width

    def is_free(self, row: int, column: int) -> bool:
        return self.contains(row, column) and self.rows[row][column] == FREE

    def region(self, position: Position) -> frozenset[Position]:
        """The squares that can be reached from a free square."""
        return _regions(self.rows)[position]

    def flipped(self) -> "Maze":
        """The maze upside down. It is named apart, so that one set can hold both."""
        suffix = " (flipped)"
        name = self.name.removesuffix(suffix) if self.name.endswith(suffix) else self.name + suffix
        return Maze(name, self.rows[::-1])


@dataclass(frozen=True)
class IllegalStep:
    """`path[step]` cannot be reached as drawn; step 0 is the start. `reason` has no subject."""

    step: int
    reason: str


def as_path(positions: Iterable[Sequence[float]]) -> tuple[Position, ...]:
    """A path from [row, column] pairs, as JSON holds them."""
    return tuple((int(row), int(column)) for row, column in positions)


def illegal_steps(
    maze: Maze, path: Sequence[Position], may_wait: bool = False
) -> list[IllegalStep]:
    """Every place at which a path breaks the rules of movement. The planners never wait."""
    reasons = (
        _fault(maze, path[step - 1] if step else None, position, may_wait)
        for step, position in enumerate(path)
    )
    return [IllegalStep(step, reason) for step, reason in enumerate(reasons) if reason]


def _fault(maze: Maze, before: Position | None, position: Position, may_wait: bool) -> str:
    row, column = position
    here = f"[{row}, {column}]"
    if not maze.contains(row, column):
        return f"is at {here}, outside the {maze.height} × {maze.width} maze (counting from 0)"
    if not maze.is_free(row, column):
        return f"is inside the wall at {here}"
    if before is None:
        return ""
    reach = max(abs(row - before[0]), abs(column - before[1]))
    if reach == 0:
        return "" if may_wait else f"stands still at {here}, but agents must move at every step"
    if reach > 1:
        return f"jumps from {list(before)} to {here}, which is not a neighbouring square"
    beside_are_free = maze.is_free(before[0], column) and maze.is_free(row, before[1])
    if maze.is_free(*before) and not beside_are_free:
        return f"cuts the corner of a wall between {list(before)} and {here}"
    return ""


@lru_cache(maxsize=16)
def _regions(rows: tuple[str, ...]) -> dict[Position, frozenset[Position]]:
    # A diagonal move needs both squares beside it free, so straight moves alone connect a region.
    unseen = {(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == FREE}
    regions: dict[Position, frozenset[Position]] = {}
    while unseen:
        found = [unseen.pop()]
        for row, column in found:
            for down, right in MOVES[:4]:
                if (neighbour := (row + down, column + right)) in unseen:
                    unseen.remove(neighbour)
                    found.append(neighbour)
        regions.update(dict.fromkeys(found, frozenset(found)))
    return regions
