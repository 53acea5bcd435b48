"""Sets of stimuli as DataFrames, and back."""

from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from models_engine.errors import InputError, naming
from models_engine.frames import table_named, typed_frame
from models_engine.stimuli.base import AnyStimulus, Json
from models_engine.stimuli.reading import MAX_STIMULI, parse_stimuli
from models_engine.stimuli.sets import StimulusSet
from models_engine.stimuli.values import as_name

if TYPE_CHECKING:
    import pandas as pd

FACTOR = "factor_"
"""Begins the name of a factor's column, as in the downloads."""
MAZE_ROWS = "maze_rows"
TEXTS = ("stimulus", "id", "kind", "maze", "file", "sha256", "description")
"""The columns that hold text, even where it looks like a number or a list."""


def set_frame(stimuli: StimulusSet, table: str) -> "pd.DataFrame":
    return table_named({"stimuli": _entries, "positions": _positions}, table)(stimuli)


def _entries(stimuli: StimulusSet) -> "pd.DataFrame":
    """A row for each entry of the set's JSON, with its maze's drawing beside the maze's name."""
    top, rows = stimuli.to_dict(), []
    for stimulus, entry in zip(stimuli, top["stimuli"], strict=True):
        factors = {FACTOR + name: level for name, level in entry.pop("factors").items()}
        drawing = {MAZE_ROWS: top["mazes"][entry["maze"]]} if "maze" in entry else {}
        rows.append(
            {"stimulus": entry.pop("id"), "kind": stimulus.kind} | factors | entry | drawing
        )
    names = dict.fromkeys(["stimulus", "kind", *(name for row in rows for name in row)])
    ordered = sorted(names, key=lambda name: not name.startswith(("stimulus", "kind", FACTOR)))
    return typed_frame(rows, dict.fromkeys(ordered, object))


def _positions(stimuli: StimulusSet) -> "pd.DataFrame":
    rows = [row for stimulus in stimuli for row in _sightings(stimulus)]
    return typed_frame(rows, {"stimulus": str, "agent": str, "at": float, "x": float, "y": float})


def _sightings(stimulus: AnyStimulus) -> Iterator[tuple[str, str, float, float, float]]:
    """On a grid, x is the column and y the row. Videos and images have no paths."""
    scene, on_grid = stimulus.scene(stimulus.agents), stimulus.time_unit == "step"
    for agent, path in zip(stimulus.agents, scene["paths"], strict=False):
        for frame, point in enumerate(path):
            if point:
                x, y = point[::-1] if on_grid else point
                yield stimulus.id, agent, frame / scene.get("fps", 1), x, y


def read_set(frame: Any) -> StimulusSet:
    """Rebuild the set's JSON from the rows, and check it as a file is checked."""
    from models_engine.tables.frames import SOURCE  # Loads Polars.

    with naming(SOURCE):
        columns = _columns(frame)
        mazes: Json = {}
        rows = (zip(columns, values, strict=True) for values in zip(*columns.values(), strict=True))
        filled = ({name: value for name, value in row if value not in (None, "")} for row in rows)
        entries = [_entry(row, mazes) for row in filled if row]
        if not entries:
            raise InputError("It has no rows.")
        return parse_stimuli({"stimuli": entries} | ({"mazes": mazes} if mazes else {}))


def _columns(frame: Any) -> dict[str, list[Any]]:
    """Named in lower case, except that a factor keeps its spelling."""
    from models_engine.tables.frames import as_text, columns_of

    columns = {}
    for given, column in columns_of(frame):
        heading = str(given).strip("\ufeff ")
        is_factor = heading.lower().startswith(FACTOR)
        name = FACTOR + heading[len(FACTOR) :] if is_factor else heading.lower()
        if name in columns:
            raise InputError(f"Two columns are named {name}; keep one.")
        if len(column) > MAX_STIMULI:
            raise InputError(f"It has more than the limit of {MAX_STIMULI} rows.")
        if is_factor or name in TEXTS:
            columns[name] = as_text(column).str.strip_chars().to_list()
        else:
            columns[name] = _values(column)
    if "stimulus" not in columns and "id" not in columns:
        raise InputError("It needs a column named stimulus, with each one’s id.")
    return columns


def _entry(row: Json, mazes: Json) -> Json:
    """Its maze's drawing, if it has one, is added to `mazes`."""
    factors = {n.removeprefix(FACTOR): row.pop(n) for n in list(row) if n.startswith(FACTOR)}
    entry: Json = {"factors": factors} | row
    if "stimulus" in entry:
        entry["id"] = entry.pop("stimulus")
    if "kind" in entry:
        entry["kind"] = entry["kind"].lower()
    if drawing := entry.pop(MAZE_ROWS, None):
        drawing = drawing.split() if isinstance(drawing, str) else drawing
        name = as_name(entry.setdefault("maze", entry.get("id")))
        if mazes.setdefault(name, drawing) != drawing:
            raise InputError(f"Two different mazes are named {name!r}; give each its own name.")
    return entry


def _values(column: Any) -> list[Any]:
    """As JSON would give them, with None for an empty cell."""
    empty = column.isna() if hasattr(column, "isna") else column.is_null()
    return [None if gap else _plain(v) for v, gap in zip(column.to_list(), empty, strict=True)]


def _plain(value: Any) -> Any:
    """A gap in a column makes floats of its integers, and a CSV makes text of its lists."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, str) and value.startswith(("[", "{", "(")):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            value = literal_eval(value)
    return _listed(value)


def _listed(value: Any) -> Any:
    """Arrays and tuples become lists."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _listed(each) for key, each in value.items()}
    return list(map(_listed, value)) if isinstance(value, list | tuple) else value
