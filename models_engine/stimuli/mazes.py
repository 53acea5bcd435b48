"""One or two agents walking through a maze."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from models_engine.stimuli.base import AnyStimulus, Json
from models_engine.stimuli.grids import FREE, WALL, Maze, Position, as_path, illegal_steps
from models_engine.stimuli.values import (
    MAX_NAME_LENGTH,
    NAME_RULE,
    POSITION_SCHEMA,
    as_name,
    is_position,
    shown,
)

AGENTS = ("a", "b")
MAX_MAZE_SIDE = 48
MAX_MAZES = 500
MAX_STEPS = 200

_PATH = {"type": "array", "items": POSITION_SCHEMA, "minItems": 2, "maxItems": MAX_STEPS + 1}


@dataclass(frozen=True)
class Stimulus(AnyStimulus):
    """The simultaneous paths of agents a and b, starting squares included. `b` may be empty."""

    kind = "mazes"
    properties = {
        "maze": {"type": ["string", "number"], "description": "A name under `mazes`."},
        "a": _PATH | {"description": "[row, column] at the start and after each step."},
        "b": _PATH | {"description": "As `a`, and as long. Leave it out for one agent."},
    }
    shared_properties = {
        "mazes": {
            "type": "object",
            "description": "Named mazes, each a list of rows with # for a wall and . for a floor.",
            "additionalProperties": {"type": "array", "items": {"type": "string"}},
        }
    }
    time_unit = "step"
    can_flip = True

    id: str
    maze: Maze
    a: tuple[Position, ...]
    b: tuple[Position, ...] = ()
    factors: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        """A notebook may give the paths as lists or arrays."""
        for agent in AGENTS:
            object.__setattr__(self, agent, as_path(getattr(self, agent)))

    @property
    def paths(self) -> dict[str, tuple[Position, ...]]:
        return {"a": self.a, "b": self.b} if self.b else {"a": self.a}

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(self.paths)

    @property
    def steps(self) -> int:
        return len(self.a) - 1

    @property
    def length(self) -> float:
        return self.steps

    def flipped(self) -> Self:
        bottom = self.maze.height - 1
        a, b = (tuple((bottom - row, column) for row, column in path) for path in (self.a, self.b))
        return replace(self, maze=self.maze.flipped(), a=a, b=b)

    def scene(self, order: Sequence[str]) -> Json:
        paths = [self.paths.get(agent, ()) for agent in order]
        return {"kind": self.kind, "background": self.maze.rows, "paths": paths}

    def path_problems(
        self, names: tuple[str, str] = ("agent a", "agent b"), may_wait: bool = True
    ) -> list[str]:
        """A clause for each way in which the paths break the rules."""
        found = [
            f"{name} {fault.reason} ({f'step {fault.step}' if fault.step else 'start'})."
            for name, path in zip(names, (self.a, self.b), strict=True)
            for fault in illegal_steps(self.maze, path, may_wait)
        ]
        if min(map(len, self.paths.values())) < 2:
            return [*found, "each path needs a start and at least one step."]
        if not self.b:
            return found
        if len(self.a) != len(self.b):
            found.append(
                f"{names[0]} stops after step {len(self.a) - 1} and {names[1]} after step "
                f"{len(self.b) - 1}; their paths must be the same length."
            )
        if (
            self.maze.is_free(*self.a[0])
            and self.maze.is_free(*self.b[0])
            and self.b[0] not in self.maze.region(self.a[0])
        ):
            found.append("the agents cannot reach each other; open a gap in the wall between them.")
        return found

    def to_entry(self, shared: Json) -> Json:
        """Different mazes that share a name are numbered apart."""
        mazes = shared.setdefault("mazes", {})
        name, rows, number = self.maze.name, list(self.maze.rows), 1
        while mazes.setdefault(name, rows) != rows:
            number += 1
            name = f"{self.maze.name[: MAX_NAME_LENGTH - 5]}-{number}"
        paths = {agent: [list(square) for square in path] for agent, path in self.paths.items()}
        return {"maze": name, **paths}

    @classmethod
    def parse_shared(cls, top: Json, problems: list[str]) -> dict[str, Maze | None] | None:
        drawings = top.get("mazes")
        if not isinstance(drawings, dict) or not 1 <= len(drawings) <= MAX_MAZES:
            problems.append(f'The set needs "mazes": an object with 1 to {MAX_MAZES} named mazes.')
            return None
        return {name: _parse_maze(name, rows, problems) for name, rows in drawings.items()}

    @classmethod
    def from_entry(
        cls,
        name: str,
        factors: Mapping[str, str],
        entry: Json,
        shared: Mapping[str, Maze | None] | None,
        problems: list[str],
    ) -> Self | None:
        if shared is None:
            return None
        maze_name = as_name(entry.get("maze"))
        if maze_name not in shared:
            problems.append(f'its "maze", {shown(entry.get("maze"))}, is not a name under "mazes".')
        a = _parse_path("a", entry.get("a"), problems)
        b = _parse_path("b", entry["b"], problems) if "b" in entry else ()
        maze = shared.get(maze_name)
        if maze is None or a is None or b is None:
            return None
        stimulus = cls(name, maze, a, b, factors)
        problems += stimulus.path_problems()
        return stimulus


def _parse_maze(name: str, rows: object, problems: list[str]) -> Maze | None:
    label = f"Maze {shown(name)}"
    if not as_name(name):
        problems.append(f"{label}: its name must be {NAME_RULE}.")
    if not (isinstance(rows, list) and any(rows) and all(isinstance(row, str) for row in rows)):
        problems.append(f'{label}: it must be a list of rows of text, such as ["..#", "..."].')
        return None
    widest = max(map(len, rows))
    if max(len(rows), widest) > MAX_MAZE_SIDE:
        problems.append(
            f"{label}: it is {len(rows)} × {widest} squares, "
            f"above the limit of {MAX_MAZE_SIDE} × {MAX_MAZE_SIDE}."
        )
        return None
    [(width, _)] = Counter(map(len, rows)).most_common(1)
    found = []
    for number, row in enumerate(rows):
        if len(row) != width:
            found.append(
                f"{label}: row {number} has {len(row)} squares where other rows have {width}; "
                "all rows must be the same length."
            )
        if strange := row.lstrip(WALL + FREE):
            found.append(
                f"{label}: row {number} holds {strange[0]!r} at column {len(row) - len(strange)}; "
                f"use {WALL!r} for a wall and {FREE!r} for a free square."
            )
    problems += found
    return None if found else Maze(name, tuple(rows))


def _parse_path(agent: str, path: object, problems: list[str]) -> tuple[Position, ...] | None:
    if not isinstance(path, list | tuple):
        problems.append(f'"{agent}" must be a list of [row, column] positions.')
        return None
    if len(path) > MAX_STEPS + 1:
        problems.append(f"path {agent} has {len(path) - 1} steps, above the limit of {MAX_STEPS}.")
        return None
    found = [
        f"position {step} of path {agent} is {shown(position)}; "
        "it must be [row, column] in whole numbers."
        for step, position in enumerate(path)
        if not is_position(position)
    ]
    problems += found
    return None if found else tuple(path)
