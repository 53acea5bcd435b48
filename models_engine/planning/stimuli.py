"""Stimuli, sets of them, and the JSON form in which they are read and written."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from models_engine.errors import InputError
from models_engine.json_files import decode_json
from models_engine.planning.maze import FREE, WALL, Maze, Position, as_path, illegal_steps

AGENTS = ("a", "b")
BUILTIN_SETS = ("social-goals", "first-or-second-order")
MAX_MAZE_SIDE = 48
MAX_MAZES = 500
MAX_STIMULI = 2000
MAX_STEPS = 200
MAX_FACTORS = 20
MAX_NAME_LENGTH = 64
MAX_FILE_BYTES = 20_000_000

NAME_RULE = f"printable text of 1 to {MAX_NAME_LENGTH} characters, with no space at either end"


@dataclass(frozen=True)
class Stimulus:
    """One clip: the simultaneous paths of agents a and b, starting squares included."""

    id: str
    maze: Maze
    a: tuple[Position, ...]
    b: tuple[Position, ...]
    factors: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def steps(self) -> int:
        return len(self.a) - 1

    def flipped(self) -> "Stimulus":
        """The same clip upside down."""
        bottom = self.maze.height - 1
        a, b = (tuple((bottom - row, column) for row, column in path) for path in (self.a, self.b))
        return replace(self, maze=self.maze.flipped(), a=a, b=b)

    def problems(self) -> list[str]:
        """A sentence for each way in which the paths break the rules."""
        return [f"Stimulus {self.id!r}: {problem}" for problem in self.path_problems()]

    def path_problems(self, names: tuple[str, str] = ("agent a", "agent b")) -> list[str]:
        """The same without the id, and with the agents called by other names."""
        found = [
            f"{name} {fault.reason} ({f'step {fault.step}' if fault.step else 'start'})."
            for name, path in zip(names, (self.a, self.b), strict=True)
            for fault in illegal_steps(self.maze, path)
        ]
        if min(len(self.a), len(self.b)) < 2:
            return [*found, "each path needs a start and at least one step."]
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


@dataclass(frozen=True)
class StimulusSet:
    """Stimuli in a fixed order, which is also the order of the rows of any prediction."""

    stimuli: tuple[Stimulus, ...]

    def __iter__(self) -> Iterator[Stimulus]:
        return iter(self.stimuli)

    def __len__(self) -> int:
        return len(self.stimuli)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. Different mazes that share a name are numbered apart."""
        mazes: dict[str, list[str]] = {}
        stimuli = []
        for stimulus in self.stimuli:
            name, rows, number = stimulus.maze.name, list(stimulus.maze.rows), 1
            while mazes.setdefault(name, rows) != rows:
                number += 1
                name = f"{stimulus.maze.name[: MAX_NAME_LENGTH - 5]}-{number}"
            stimuli.append(
                {
                    "id": stimulus.id,
                    "maze": name,
                    "factors": dict(stimulus.factors),
                    "a": [list(position) for position in stimulus.a],
                    "b": [list(position) for position in stimulus.b],
                }
            )
        return {"mazes": mazes, "stimuli": stimuli}

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the content, in hexadecimal."""
        return hashlib.sha256(json.dumps(self.to_dict(), sort_keys=True).encode()).hexdigest()


@cache
def builtin_stimuli(name: str) -> StimulusSet:
    """One of the sets that ship with Chaselab."""
    if name not in BUILTIN_SETS:
        raise InputError(f"There is no built-in set {name!r}; choose {' or '.join(BUILTIN_SETS)}.")
    return load_stimuli(Path(__file__).parent / "data" / f"{name}.json")


def load_stimuli(path: str | Path) -> StimulusSet:
    """Read and check a JSON file."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.", source=str(path)) from None
    return read_stimuli(content, str(path))


def read_stimuli(content: bytes | str, source: str = "") -> StimulusSet:
    """Read and check the content of a JSON file, such as an upload."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"The file is over {MAX_FILE_BYTES // 10**6} MB; split it.", source=source)
    return parse_stimuli(decode_json(content, source), source)


def parse_stimuli(data: object, source: str = "") -> StimulusSet:
    """Check the JSON form of a set, and collect every problem in one InputError."""
    top = data if isinstance(data, dict) else {}
    drawings, entries = top.get("mazes"), top.get("stimuli")
    problems = []
    if not isinstance(drawings, dict) or not 1 <= len(drawings) <= MAX_MAZES:
        problems.append(f'The set needs "mazes": an object with 1 to {MAX_MAZES} named mazes.')
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_STIMULI:
        problems.append(f'The set needs "stimuli": a list of 1 to {MAX_STIMULI} stimuli.')
    if problems:
        raise InputError(*problems, source=source)

    mazes = {name: _parse_maze(name, rows, problems) for name, rows in top["mazes"].items()}
    stimuli = [
        _parse_stimulus(number, entry, mazes, problems)
        for number, entry in enumerate(top["stimuli"], start=1)
    ]
    ids = [as_name(entry.get("id")) for entry in top["stimuli"] if isinstance(entry, dict)]
    problems += [
        f"{count} stimuli have the id {name!r}; give each its own."
        for name, count in Counter(ids).items()
        if name and count > 1
    ]
    if problems:
        raise InputError(*problems, source=source)
    return StimulusSet(tuple(stimulus for stimulus in stimuli if stimulus))


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= MAX_NAME_LENGTH + 2 else text[:MAX_NAME_LENGTH] + "…"


def as_name(value: object) -> str:
    """An id, name or factor level as text (numbers are welcome), or "" if it cannot be one."""
    text = str(value) if isinstance(value, str | int | float) else ""
    return (
        text if len(text) <= MAX_NAME_LENGTH and text.isprintable() and text == text.strip() else ""
    )


def _parse_maze(name: str, rows: object, problems: list[str]) -> Maze | None:
    label = f"Maze {_shown(name)}"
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


def _parse_stimulus(
    number: int, entry: object, mazes: Mapping[str, Maze | None], problems: list[str]
) -> Stimulus | None:
    if not isinstance(entry, dict):
        problems.append(f'Stimulus number {number} must be an object with "id", "maze", "a", "b".')
        return None
    found = []
    if not (name := as_name(entry.get("id"))):
        name = f"number {number}"
        found.append(f'"id" must be {NAME_RULE}.')
    maze_name = as_name(entry.get("maze"))
    if maze_name not in mazes:
        found.append(f'its "maze", {_shown(entry.get("maze"))}, is not a name under "mazes".')
    factors = _parse_factors(entry.get("factors") or _misspelt_factors(entry), found)
    a, b = (_parse_path(agent, entry.get(agent), found) for agent in AGENTS)
    problems += [f"Stimulus {name!r}: {problem}" for problem in found]
    maze = mazes.get(maze_name)
    if maze is None or a is None or b is None:
        return None
    stimulus = Stimulus(name, maze, a, b, factors)
    problems += stimulus.problems()
    return stimulus


def _misspelt_factors(entry: dict[Any, object]) -> object:
    """Unknown keys are ignored, so a slip in the one optional key would lose its labels unseen."""
    for key, value in entry.items():
        if str(key).lower() in ("factor", "factors") and isinstance(value, dict):
            return value
    return {}


def _parse_factors(factors: object, problems: list[str]) -> dict[str, str]:
    if not isinstance(factors, dict) or len(factors) > MAX_FACTORS:
        problems.append(f'"factors" must be an object with at most {MAX_FACTORS} entries.')
        return {}
    problems += [
        f"the name and level of factor {_shown(name)} must each be {NAME_RULE}."
        for name, level in factors.items()
        if not (as_name(name) and as_name(level))
    ]
    return {as_name(name): as_name(level) for name, level in factors.items()}


def _parse_path(agent: str, path: object, problems: list[str]) -> tuple[Position, ...] | None:
    if not isinstance(path, list | tuple):
        problems.append(f'"{agent}" must be a list of [row, column] positions.')
        return None
    if len(path) > MAX_STEPS + 1:
        problems.append(f"path {agent} has {len(path) - 1} steps, above the limit of {MAX_STEPS}.")
        return None
    found = [
        f"position {step} of path {agent} is {_shown(position)}; "
        "it must be [row, column] in whole numbers."
        for step, position in enumerate(path)
        if not _is_position(position)
    ]
    problems += found
    return None if found else as_path(path)


def _is_position(value: object) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) == 2
        and all(type(number) in (int, float) and number % 1 == 0 for number in value)
    )
