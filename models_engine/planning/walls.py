"""Random mazes simple enough to take in at a glance."""

import numpy as np
from numpy.typing import NDArray

from models_engine.stimuli.grids import FREE, WALL

SIDE = 13
KINDS = ("door", "room", "screen", "two-doors", "corner", "tee")


def random_walls(kind: str, rng: np.random.Generator) -> tuple[str, ...]:
    """Rows of a connected maze of one or two straight walls, in a random orientation."""
    walls = np.zeros((SIDE, SIDE), bool)
    _draw(walls, kind, rng)
    walls = np.rot90(walls.T if rng.integers(2) else walls, int(rng.integers(4)))
    return tuple("".join(row) for row in np.where(walls, WALL, FREE))


def _draw(walls: NDArray[np.bool_], kind: str, rng: np.random.Generator) -> None:
    row, column = rng.integers(3, 7), rng.integers(6, 9)
    match kind:
        case "door":
            walls[row] = True
            walls[row, rng.integers(2, 6)] = False
        case "two-doors":
            walls[row] = True
            walls[row, [rng.integers(1, 4), rng.integers(6, 9)]] = False
        case "room":
            walls[row, : column + 1] = walls[:row, column] = True
            walls[row, rng.integers(1, column - 1)] = False
        case "screen":
            walls[row, rng.integers(2, 4) : column + 1] = True
        case "corner":
            walls[row, rng.integers(2, 4) : column + 1] = True
            walls[row : row + rng.integers(4, 6), column] = True
        case "tee":
            walls[:row, column] = True
            walls[row, column - rng.integers(3, 5) : column + 3] = True
