"""Trajectories and stories as DataFrames."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from models_engine.errors import InputError
from models_engine.frames import table_named, typed_frame
from models_engine.playground.readers import Layout, ReadOptions
from models_engine.playground.trajectory import Trajectory

if TYPE_CHECKING:
    import pandas as pd

    from models_engine.playground.story import Story

UNIT = "position_unit"
_PAIR, _SPAN = {"agent": str, "target": str}, {"start": float, "end": float}
STORY_TABLES: dict[str, dict[str, type]] = {
    "relations": {**_PAIR, "relation": str, **_SPAN, "confidence": float},
    "bouts": {**_PAIR, "behaviour": str, **_SPAN},
    "pursuits": {
        **_PAIR,
        **{"kind": str, "seconds": float, "bouts": int, "chance_seconds": float, "p_value": float},
    },
    "narrative": {**_SPAN, "text": str},
    "role_spells": {"holder": str, **_SPAN},
    "role_changes": {"time": float, "from": str, "to": str},
    "rules": {
        **{"kind": str, "text": str, "p_value": float, "support": int},
        **{"observed": float, "expected": float, "evidence": str},
    },
    "beliefs": {"state": str, "time": float, "belief": float},
}


def trajectory_frame(trajectory: Trajectory) -> "pd.DataFrame":
    import pandas as pd

    samples, objects, _ = trajectory.positions.shape
    return pd.DataFrame(
        {
            "seconds": np.repeat(trajectory.start + trajectory.times, objects),
            "id": np.tile(np.array(trajectory.objects, object), samples),
            "x": trajectory.positions[..., 0].ravel(),
            "y": trajectory.positions[..., 1].ravel(),
            UNIT: trajectory.unit,
            "simulated": trajectory.simulated,
        }
    )


def read_frame(frame: Any, corrections: Mapping[str, Any]) -> Trajectory:
    # These load Polars.
    from models_engine.playground.readers.pipeline import read_recording
    from models_engine.tables import key
    from models_engine.tables.frames import SOURCE, as_text, columns_of, grid_of

    known = [field.name for field in fields(ReadOptions)]
    if unknown := [name for name in corrections if name not in known]:
        raise InputError(f"There is no option {unknown[0]}. The options are {', '.join(known)}.")
    labels = {
        key(str(name)): as_text(column).str.strip_chars().drop_nulls().unique().sort().to_list()
        for name, column in columns_of(frame)
        if key(str(name)) in (key(UNIT), "simulated")
    }
    unit, *others = labels.get(key(UNIT)) or [""]
    if others:
        raise InputError(f"It mixes positions in {unit!r} and {others[0]!r}.", source=SOURCE)
    options = ReadOptions(**{"unit": unit, **corrections})
    trajectory = read_recording([grid_of(frame)], [SOURCE], options, Layout())
    simulated = any(text.lower() in ("true", "1") for text in labels.get("simulated", ()))
    return replace(trajectory, simulated=simulated)


def story_frame(story: "Story", table: str, names: Mapping[str, str] | None) -> "pd.DataFrame":
    columns, entry = table_named(STORY_TABLES, table), story.to_dict(names)
    if table == "beliefs":
        beliefs = story.belief_curves(names)
        entry[table] = [
            (curve["label"], *point)
            for curve in beliefs["curves"]
            for point in zip(beliefs["times"], curve["values"], strict=True)
        ]
    rows = bout_records(entry) if table == "bouts" else entry[table]
    return typed_frame(
        rows, columns, tested_against_chance=story.tested_against_chance, simulated=story.simulated
    )


def bout_records(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    """From `Story.to_dict`: the chases and followings that beat chance, rests and absences."""
    pursuing = [
        pursuit | bout | {"behaviour": bout["kind"]}
        for pursuit in entry["pursuits"]
        for bout in pursuit["intervals"]
    ]
    inactive = [
        state | {"agent": state["object"], "target": None, "behaviour": state["state"]}
        for state in entry["states"]
    ]
    return sorted(pursuing + inactive, key=lambda row: row["start"])
