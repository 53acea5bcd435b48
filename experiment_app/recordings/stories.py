"""Reading back what is stored of a recording: its tracks, and an analysis's story."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from experiment_app.models import Analysis, Recording
from experiment_app.recordings.chunks import copy_files, read_part
from models_engine.errors import InputError
from models_engine.playground import Story, simulate_game
from models_engine.playground.readers import Layout, Reading, ReadOptions, try_joining


def read_tracks(recording: Recording) -> Reading:
    """This is slow, so only jobs call it."""
    if sample := recording.sample:
        trajectory, _ = simulate_game(sample["game"], np.random.default_rng(sample["seed"]))
        return Reading(Layout(), trajectory)
    with tempfile.TemporaryDirectory(prefix="chaselab-") as folder:
        paths, names = copy_files(recording, Path(folder)), [name for name, _ in recording.files]
        return try_joining(paths, ReadOptions(**recording.options), names)


def coverage_of(analysis: Analysis) -> list[dict[str, Any]]:
    """`Trajectory.coverage`, or nothing if the file has not been read."""
    return list(json.loads(read_part(analysis, "coverage"))) if analysis.facts else []


def story_of(analysis: Analysis, part: str = "story") -> Story:
    if not analysis.finished:
        raise InputError(analysis.problem or "This recording's analysis has not finished.")
    return Story.from_stored(json.loads(read_part(analysis, part)))


def story_entry(analysis: Analysis, part: str = "story") -> dict[str, Any]:
    """An entry of `narrate --json`, with the researcher's names and label."""
    recording = analysis.recording
    about = {"file": recording.name, "simulated": recording.simulated}
    story = story_of(analysis, part).to_dict(recording.names)
    return {**about, "label": recording.label or None, "outdated": analysis.outdated, **story}
