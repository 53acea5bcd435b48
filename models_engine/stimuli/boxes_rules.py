"""The box world and the rules for moving in it. See docs/box-world.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from models_engine.stimuli.grids import MOVES, Position

Turns = Literal["together", "alternating"]
Wall = tuple[Position, Position]
"""The two squares that it separates, the upper or left one first."""

Names = tuple[str, str]
"""What a message calls a and b."""

DIRECTIONS = MOVES[:4]
ROLES: Names = ("a", "b")


class Frame(NamedTuple):
    """Where everything is at one moment. `held` is the square of the box that b holds."""

    a: Position
    b: Position
    boxes: tuple[Position, ...] = ()
    held: Position | None = None


@dataclass(frozen=True)
class World:
    """All that stays the same during an episode."""

    rows: int
    columns: int
    walls: frozenset[Wall]
    target: Position
    steps_allowed: int
    turns: Turns = "together"

    @property
    def frames_per_step(self) -> int:
        return 2 if self.turns == "alternating" else 1

    def movers(self, number: int) -> str:
        """Who may act to make the frame with this number. Frame 0 is the start."""
        if self.turns == "together":
            return "ab"
        return "a" if number % 2 else "b"

    def steps_left(self, number: int) -> int:
        """How many more steps a may take after the frame with this number."""
        return self.steps_allowed - (number + self.frames_per_step - 1) // self.frames_per_step

    def contains(self, square: Position) -> bool:
        return 0 <= square[0] < self.rows and 0 <= square[1] < self.columns

    def has_wall(self, one: Position, other: Position) -> bool:
        return (min(one, other), max(one, other)) in self.walls

    def neighbours(self, square: Position) -> list[Position]:
        """The squares one move away, with no wall between."""
        beside = (shifted(square, direction) for direction in DIRECTIONS)
        return [one for one in beside if self.contains(one) and not self.has_wall(square, one)]


def shifted(square: Position, by: Position) -> Position:
    return square[0] + by[0], square[1] + by[1]


def offset(start: Position, end: Position) -> Position:
    return end[0] - start[0], end[1] - start[1]


def are_adjacent(one: Position, other: Position) -> bool:
    return offset(one, other) in DIRECTIONS


def placement_faults(world: World, frame: Frame, names: Names = ROLES) -> Iterator[str]:
    """A clause for each rule that a frame breaks by itself."""
    a, b = names
    things = [(a, frame.a), (b, frame.b), *(("a box", box) for box in frame.boxes)]
    for name, square in things:
        if not world.contains(square):
            size = f"{world.rows} × {world.columns}"
            yield f"{name} is at {list(square)}, outside the {size} grid (counting from 0)"
    for name, square in things[:2]:
        if square in frame.boxes:
            yield f"{name} and a box are both at {list(square)}"
    for box in sorted({box for box in frame.boxes if frame.boxes.count(box) > 1}):
        yield f"two boxes are at {list(box)}"
    if frame.held is None:
        return
    if frame.held not in frame.boxes:
        yield f"{b} holds {list(frame.held)}, where there is no box"
    elif not are_adjacent(frame.b, frame.held):
        held = f"the box at {list(frame.held)}"
        yield f"{b}, at {list(frame.b)}, holds {held}, which is not next to it"
    elif world.has_wall(frame.b, frame.held):
        yield f"{b} holds the box at {list(frame.held)} through a wall"


def step_faults(
    world: World, number: int, before: Frame, after: Frame, names: Names = ROLES
) -> Iterator[str]:
    """A clause for each rule that is broken on the way to the frame with this number."""
    movers, (a, b) = world.movers(number), names
    yield from _walking_faults(world, a, before.a, after.a)
    yield from _walking_faults(world, b, before.b, after.b)
    yield from _box_faults(world, before, after, names)
    if after.a != before.a:
        if "a" not in movers:
            yield f"{a} moves in {b}’s turn"
        if before.a == world.target:
            yield f"{a} leaves the target"
    if "b" not in movers and (after.b, after.held) != (before.b, before.held):
        yield f"{b} acts in {a}’s turn ({a} goes first, and each turn is a frame)"
    if movers == "b" and _actions_taken(before, after) > 1:
        yield f"{b} does two things in one turn; taking hold and letting go each cost a turn"


def _actions_taken(before: Frame, after: Frame) -> int:
    """How many of these b does: move, let go, take hold."""
    kept = before.held
    if kept and kept not in after.boxes:
        kept = shifted(kept, offset(before.b, after.b))
    grips = 0 if after.held == kept else bool(kept) + bool(after.held)
    return (after.b != before.b) + grips


def _walking_faults(world: World, name: str, start: Position, end: Position) -> Iterator[str]:
    way = f"from {list(start)} to {list(end)}"
    if start != end and not are_adjacent(start, end):
        yield f"{name} jumps {way}; a move is one square up, down, left or right"
    elif world.has_wall(start, end):
        yield f"{name} goes through the wall {way}"


def _box_faults(world: World, before: Frame, after: Frame, names: Names) -> Iterator[str]:
    a, b = names
    if len(after.boxes) != len(before.boxes):
        yield f"the number of boxes changes from {len(before.boxes)} to {len(after.boxes)}"
        return
    left = sorted(set(before.boxes) - set(after.boxes))
    if unheld := [box for box in left if box != before.held]:
        yield f"the box at {list(unheld[0])} moves, but {b} did not hold it in the frame before"
    elif left:
        [start], [end] = left, set(after.boxes) - set(before.boxes)
        move = offset(before.b, after.b)
        if offset(start, end) != move:
            yield f"the box goes from {list(start)} to {list(end)}, which is not how {b} moves"
        elif move not in (offset(before.b, start), offset(start, before.b)):
            yield f"{b} drags the box at {list(start)} sideways; it can only push or pull in line"
        elif world.has_wall(start, end):
            yield f"the box goes through the wall from {list(start)} to {list(end)}"
        elif (before.a, after.a) == (end, start):
            yield f"{a} and the box pass through each other"


def legal_frames(world: World, number: int, before: Frame) -> list[Frame]:
    """Every frame with this number that may follow `before`. Each box keeps its place in order."""
    if world.steps_left(number) < 0:
        return []
    candidates = (
        Frame(a, b, boxes, held)
        for b in (before.b, *world.neighbours(before.b))
        for boxes in dict.fromkeys([before.boxes, _carried(before, b)])
        for held in (None, *(box for box in boxes if are_adjacent(b, box)))
        for a in (before.a, *world.neighbours(before.a))
    )
    return [
        after
        for after in candidates
        if not (
            any(placement_faults(world, after)) or any(step_faults(world, number, before, after))
        )
    ]


def _carried(before: Frame, b: Position) -> tuple[Position, ...]:
    """The boxes, if b takes the one that it holds along to its new square."""
    move = offset(before.b, b)
    return tuple(shifted(box, move) if box == before.held else box for box in before.boxes)
