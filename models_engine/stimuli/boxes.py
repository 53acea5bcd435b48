"""An episode of the box world: a heads for a target, and b may move boxes to help or hinder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

from models_engine.stimuli.base import AnyStimulus, Json
from models_engine.stimuli.boxes_rules import (
    ROLES,
    Frame,
    Names,
    Turns,
    World,
    are_adjacent,
    legal_frames,
    placement_faults,
    step_faults,
)
from models_engine.stimuli.grids import IllegalStep, Position, as_path
from models_engine.stimuli.values import POSITION_SCHEMA, is_number, is_position, shown

MAX_SIDE = 16
MAX_BOXES = 8
MAX_STEPS_ALLOWED = 40

_LIMITS = {"rows": MAX_SIDE, "columns": MAX_SIDE, "steps_allowed": MAX_STEPS_ALLOWED}
_SQUARES = {"type": "array", "items": POSITION_SCHEMA}
_FRAME = {
    "a": POSITION_SCHEMA,
    "b": POSITION_SCHEMA,
    "boxes": _SQUARES | {"maxItems": MAX_BOXES},
    "held": {"anyOf": [POSITION_SCHEMA, {"type": "null"}], "description": "The box that b holds."},
}


@dataclass(frozen=True)
class Episode(AnyStimulus):
    """Its steps are its frames: with alternating turns, two for each step that a is allowed."""

    kind = "boxes"
    properties = {
        **{key: {"type": "integer", "minimum": 1, "maximum": top} for key, top in _LIMITS.items()},
        "walls": {
            "type": "array",
            "description": "Each wall is the pair of squares that it separates.",
            "items": _SQUARES | {"minItems": 2, "maxItems": 2},
        },
        "target": POSITION_SCHEMA | {"description": "The [row, column] that a is heading for."},
        "turns": {"enum": list(get_args(Turns))},
        "frames": {
            "type": "array",
            "description": "The start, then each step, or each turn if they alternate (a first).",
            "minItems": 2,
            "items": {"type": "object", "additionalProperties": False, "properties": _FRAME},
        },
    }
    time_unit = "step"
    can_flip = True

    id: str
    world: World
    frames: tuple[Frame, ...]
    """Each box has the same place in `boxes` in every frame."""
    factors: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def agents(self) -> tuple[str, ...]:
        return ("a", "b")

    @property
    def steps(self) -> int:
        return len(self.frames) - 1

    @property
    def length(self) -> float:
        return self.steps

    def next_frames(self) -> list[Frame]:
        """Every frame that may come next. There is none after the deadline."""
        return legal_frames(self.world, len(self.frames), self.frames[-1])

    def extended(self, frame: Frame) -> Self:
        """The episode with one of its `next_frames` added."""
        return replace(self, frames=(*self.frames, frame))

    def problems(self) -> list[str]:
        """A clause for each rule that the first illegal frame breaks."""
        world = self.world
        if world.steps_left(self.steps) < 0:
            most = world.steps_allowed * world.frames_per_step + 1
            return [
                f'it has {len(self.frames)} frames, but "steps_allowed" is {world.steps_allowed}, '
                f'which gives at most {most} with the start when "turns" is "{world.turns}".'
            ]
        return [f"{fault.reason} ({_place(fault.step)})." for fault in self.first_faults()]

    def first_faults(self, names: Names = ROLES) -> list[IllegalStep]:
        """Each rule that the first illegal frame breaks. Here a `reason` is a whole clause."""
        world, seeker = self.world, names[0]
        if self.frames[0].a == world.target:
            reason = f"{seeker} starts on the target, so there is nothing to help or hinder"
            return [IllegalStep(0, reason)]
        for number, frame in enumerate(self.frames):
            if world.steps_left(number) < 0:
                return [IllegalStep(number, f"the deadline was step {world.steps_allowed}")]
            faults = list(placement_faults(world, frame, names))
            if number and not faults:
                faults += step_faults(world, number, self.frames[number - 1], frame, names)
            if faults:
                return [IllegalStep(number, fault) for fault in faults]
        return []

    def flipped(self) -> Self:
        def over(square: Position) -> Position:
            return self.world.rows - 1 - square[0], square[1]

        walls = frozenset(_wall([over(one), over(other)]) for one, other in self.world.walls)
        frames = tuple(
            Frame(over(a), over(b), tuple(map(over, boxes)), held and over(held))
            for a, b, boxes, held in self.frames
        )
        world = replace(self.world, walls=walls, target=over(self.world.target))
        return replace(self, world=world, frames=frames)

    def scene(self, order: Sequence[str]) -> Json:
        world, frames = self.world, self.frames
        paths = {"a": [frame.a for frame in frames], "b": [frame.b for frame in frames]}
        return {
            "kind": self.kind,
            "background": self._layout(),
            "paths": [paths.get(agent, []) for agent in order],
            "boxes": [frame.boxes for frame in frames],
            "held": [frame.held and frame.boxes.index(frame.held) for frame in frames],
            "seeker": order.index("a"),
            "mover": order.index("b"),
            "steps_left": [world.steps_left(number) for number in range(len(frames))],
        }

    def _layout(self) -> Json:
        world = self.world
        return {
            "rows": world.rows,
            "columns": world.columns,
            "walls": [[list(one), list(other)] for one, other in sorted(world.walls)],
            "target": list(world.target),
            "steps_allowed": world.steps_allowed,
        }

    def to_entry(self, shared: Json) -> Json:
        frames = [
            {"a": [*a], "b": [*b], "boxes": [[*box] for box in boxes], "held": held and [*held]}
            for a, b, boxes, held in self.frames
        ]
        return self._layout() | {"turns": self.world.turns, "frames": frames}

    @classmethod
    def from_entry(
        cls, name: str, factors: Mapping[str, str], entry: Json, shared: Any, problems: list[str]
    ) -> Self | None:
        world = parse_world(entry, problems)
        frames = _parse_frames(entry.get("frames"), problems)
        if world is None or frames is None:
            return None
        if faults := cls(name, world, frames).problems():
            problems += faults
            return None
        return cls(name, world, _with_boxes_in_order(frames), factors)


def parse_world(entry: Json, problems: list[str]) -> World | None:
    """Check all of an entry but its frames, and add to `problems` a clause for each fault."""
    found = []
    for key, limit in _LIMITS.items():
        value = entry.get(key)
        if not is_number(value, low=1) or entry[key] % 1:
            found.append(f'"{key}" is {shown(value)}; it must be a whole number, 1 to {limit}.')
        elif entry[key] > limit:
            found.append(f'"{key}" is {value}, above the limit of {limit}.')
    turns, walls = entry.get("turns"), entry.get("walls", [])
    if turns not in get_args(Turns):
        found.append(f'"turns" is {shown(turns)}; it must be "together" or "alternating".')
    if not is_position(entry.get("target")):
        found.append('"target" must be [row, column] in whole numbers.')
    if not (isinstance(walls, list | tuple) and all(_are_squares(wall, 2, 2) for wall in walls)):
        found.append('"walls" must be a list of pairs of squares, such as [[[0, 2], [0, 3]]].')
    if found:
        problems += found
        return None

    rows, columns, steps = (int(entry[key]) for key in _LIMITS)
    [target] = as_path([entry["target"]])
    world = World(rows, columns, frozenset(map(_wall, walls)), target, steps, entry["turns"])
    grid = f"the {rows} × {columns} grid (counting from 0)"
    if not world.contains(target):
        found.append(f"the target, {list(target)}, is outside {grid}.")
    found += [
        f"the wall between {list(one)} and {list(other)} must separate two neighbouring squares "
        f"of {grid}."
        for one, other in sorted(world.walls)
        if not (are_adjacent(one, other) and world.contains(one) and world.contains(other))
    ]
    problems += found
    return None if found else world


def _parse_frames(frames: object, problems: list[str]) -> tuple[Frame, ...] | None:
    if not isinstance(frames, list | tuple) or len(frames) < 2:
        problems.append('"frames" must be a list that holds the start and at least one step.')
        return None
    for number, frame in enumerate(frames):
        if fault := _shape_fault(frame):
            problems.append(f"{fault} ({_place(number)}).")
            return None
    return tuple(map(as_frame, frames))


def as_frame(entry: Json) -> Frame:
    """From its JSON, which has the right shape."""
    a, b, *held = as_path(entry[key] for key in ("a", "b", "held") if entry.get(key))
    return Frame(a, b, as_path(entry["boxes"]), *held)


def _shape_fault(frame: object) -> str:
    if not isinstance(frame, dict):
        return 'a frame must be an object with "a", "b", "boxes" and "held"'
    if strange := [key for key in frame if key not in _FRAME]:
        return f'a frame has "a", "b", "boxes" and "held", but no key {shown(strange[0])}'
    for key in ("a", "b", "held"):
        value = frame.get(key)
        if not is_position(value) and (key, value) != ("held", None):
            return f'"{key}" is {shown(value)}; it must be [row, column] in whole numbers'
    boxes = frame.get("boxes")
    if isinstance(boxes, list | tuple) and len(boxes) > MAX_BOXES:
        return f"there are {len(boxes)} boxes, above the limit of {MAX_BOXES}"
    if not _are_squares(boxes, 0, MAX_BOXES):
        return f'"boxes" is {shown(boxes)}; it must be a list of [row, column] positions'
    return ""


def _with_boxes_in_order(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """A file may list a frame's boxes in any order. At most one moves, which identifies it."""
    ordered = [frames[0]]
    for frame in frames[1:]:
        before = ordered[-1].boxes
        arrived = set(frame.boxes) - set(before)
        boxes = tuple(box if box in frame.boxes else arrived.pop() for box in before)
        ordered.append(frame._replace(boxes=boxes))
    return tuple(ordered)


def _are_squares(value: object, fewest: int, most: int) -> bool:
    return (
        isinstance(value, list | tuple)
        and fewest <= len(value) <= most
        and all(map(is_position, value))
    )


def _wall(squares: Sequence[Sequence[float]]) -> tuple[Position, Position]:
    one, other = sorted(as_path(squares))
    return one, other


def _place(number: int) -> str:
    return f"frame {number}" if number else "frame 0, the start"
