"""Every arrangement of b and the boxes that b can bring about before the deadline.

Squares are numbered row by row, and a set of boxes is a bit mask over them. None of this depends
on a, or on any parameter.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from models_engine.stimuli.boxes_rules import DIRECTIONS, Frame, World, shifted
from models_engine.stimuli.grids import Position

MAX_STATES = 5_000_000
"""Arrangements times squares. The deeper planner needs about 70 bytes for each."""
CACHE_BYTES = 100_000_000
NOWHERE = -1

Ints = NDArray[np.int32]
Arrangement = tuple[int, int, int]
"""The boxes, b's square, and the square of the box that it holds."""
Action = tuple[Arrangement, int]
"""What it leads to, and the square onto which it moves a box."""


@dataclass(frozen=True)
class Graph:
    """Arrangements in breadth-first order from the start, and b's actions between them."""

    reachable: tuple[int, ...]
    """For each number of turns by b: how many arrangements it can have reached."""
    first_action: Ints
    """Arrangement n has the actions from `first_action[n]` to the next one's. The first waits."""
    successor: Ints
    """For each action, the arrangement that it leads to."""
    landing: Ints
    """For each action, the square onto which it moves a box, or NOWHERE."""
    layout: Ints
    """For each arrangement, its row of `boxes`."""
    boxes: NDArray[np.bool_]
    """(layouts, squares): where the boxes are."""

    @property
    def nbytes(self) -> int:
        arrays = (self.first_action, self.successor, self.landing, self.layout, self.boxes)
        return sum(array.nbytes for array in arrays)


def number(world: World, square: Position | None) -> int:
    return NOWHERE if square is None else square[0] * world.columns + square[1]


def arrangement(world: World, frame: Frame) -> Arrangement:
    boxes = sum(1 << number(world, box) for box in frame.boxes)
    return boxes, number(world, frame.b), number(world, frame.held)


@lru_cache(maxsize=256)
def exits(world: World) -> list[list[int]]:
    """For each square and each of DIRECTIONS, the square that way, or NOWHERE at a wall."""
    table = []
    for square in np.ndindex(world.rows, world.columns):
        here = (square[0], square[1])
        beside, is_open = (shifted(here, way) for way in DIRECTIONS), world.neighbours(here)
        table.append([number(world, one) if one in is_open else NOWHERE for one in beside])
    return table


def box_table(world: World, masks: Iterable[int]) -> NDArray[np.bool_]:
    """A row of squares for each set of boxes."""
    squares = world.rows * world.columns
    size = squares // 8 + 1
    packed = np.frombuffer(b"".join(mask.to_bytes(size, "little") for mask in masks), np.uint8)
    bits = np.unpackbits(packed.reshape(-1, size), axis=1, count=squares, bitorder="little")
    return bits.astype(np.bool_)


class Actions:
    """What b can do in a world, leaving a aside. Waiting comes first."""

    def __init__(self, world: World) -> None:
        self._exits = exits(world)
        self._beside = [[one for one in row if one != NOWHERE] for row in self._exits]
        self.of = self._together if world.turns == "together" else self._alternating

    def _alternating(self, now: Arrangement) -> Sequence[Action]:
        boxes, b, held = now
        if held != NOWHERE:
            return [(now, NOWHERE), ((boxes, b, NOWHERE), NOWHERE), *self._carries(now)]
        return [(now, NOWHERE)] + [
            ((boxes, b, square) if boxes >> square & 1 else (boxes, square, NOWHERE), NOWHERE)
            for square in self._beside[b]
        ]

    def _together(self, now: Arrangement) -> Sequence[Action]:
        """Any move, with or without the box, and then any grip."""
        boxes, b, held = now
        moves = [(boxes, to, NOWHERE) for to in (b, *self._beside[b]) if not boxes >> to & 1]
        if held != NOWHERE:
            moves += [(moved, to, landing) for (moved, to, _), landing in self._carries(now)]
        actions = [(now, NOWHERE)]
        for after, to, landing in moves:
            actions.append(((after, to, NOWHERE), landing))
            for grip in self._beside[to]:
                if after >> grip & 1:
                    actions.append(((after, to, grip), landing))
        del actions[actions.index(actions[0], 1)]
        return actions

    def _carries(self, now: Arrangement) -> Iterator[Action]:
        """The push and the pull, where there is room."""
        boxes, b, held = now
        ahead = self._exits[held][self._exits[b].index(held)]
        behind = self._exits[b][self._exits[held].index(b)]
        for entered, to, landing in ((ahead, held, ahead), (behind, behind, b)):
            if entered != NOWHERE and not boxes >> entered & 1:
                yield (boxes ^ (1 << held) | (1 << landing), to, landing), landing


def most_arrangements(world: World) -> int:
    return MAX_STATES // (world.rows * world.columns)


GRAPHS: LRUCache[Any, Graph | None] = LRUCache(
    CACHE_BYTES, lambda graph: 2000 + (graph.nbytes if graph else 0)
)


@cached(GRAPHS, lock=Lock())
def explore(world: World, start: Arrangement) -> Graph | None:
    """None as soon as it is clear that there are too many to plan over."""
    actions_of, limit = Actions(world).of, most_arrangements(world)
    found, index = [start], {start: 0}
    reachable, first_action = [1], [0]
    successors: list[int] = []
    landings: list[int] = []
    for _ in range(world.steps_allowed):
        for now in found[len(first_action) - 1 :]:
            for after, landing in actions_of(now):
                if (place := index.get(after)) is None:
                    place = index[after] = len(found)
                    found.append(after)
                successors.append(place)
                landings.append(landing)
            first_action.append(len(successors))
            if len(found) > limit:
                return None
        reachable.append(len(found))
    layouts: dict[int, int] = {}
    layout = [layouts.setdefault(boxes, len(layouts)) for boxes, _, _ in found]
    return Graph(
        tuple(reachable),
        np.array(first_action, np.int32),
        np.array(successors, np.int32),
        np.array(landings, np.int32),
        np.array(layout, np.int32),
        box_table(world, layouts),
    )
