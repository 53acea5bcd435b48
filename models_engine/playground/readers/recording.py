"""From files to a trajectory: plan each table, read its tracks, join them, and align them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.readers.clips import choose_clip
from models_engine.playground.readers.joining import file_labels, join
from models_engine.playground.readers.options import Layout, ReadOptions
from models_engine.playground.readers.planning import make_plans, record_plan
from models_engine.playground.readers.timeline import Tracking, to_trajectory
from models_engine.playground.readers.tracks import read_tracks
from models_engine.playground.trajectory import Trajectory
from models_engine.tables import listed, quoted


def read_recording(
    paths: list[Path], names: list[str], options: ReadOptions, layout: Layout
) -> Trajectory:
    """Read the files as one recording, adding each decision to `layout` as it is made."""
    if not paths:
        raise InputError("Give at least one file.")
    files = []
    # Absurd values may overflow on the way; the checks on the result refuse them.
    with np.errstate(over="ignore", invalid="ignore"):
        for path, name in zip(paths, names, strict=True):
            with _blaming(name):
                files.append(_read_file(path, options, layout))
        with _blaming(", ".join(names)):
            return to_trajectory(join(files, file_labels(names)))


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.source = source
        raise


def _read_file(path: Path, options: ReadOptions, layout: Layout) -> Tracking:
    plans = make_plans(path, options, layout)
    notes: list[str] = []
    clips = list(dict.fromkeys(plan.clip for plan in plans))
    if len(clips) > 1:
        clip = choose_clip(clips, options.clip, "their sheets", layout)
        plans = [plan for plan in plans if plan.clip == clip]
        notes.append(f"Of the workbook's {len(clips)} recordings, only {quoted(clip)} was read.")

    sheets = []
    for plan in plans:
        record_plan(plan, layout)
        try:
            sheets.append(read_tracks(plan, options, layout, chosen_clip=len(clips) > 1))
        except InputError as error:
            if len(plans) > 1:
                error.problems = tuple(
                    f"Sheet {quoted(plan.table.sheet)}: {p}" for p in error.problems
                )
            raise
    labels = [plan.table.sheet for plan in plans]
    if len(sheets) > 1:
        notes.append(f"The sheets {listed(labels)} were read as one recording.")
    tracking = join(sheets, labels)
    tracking.notes[:0] = notes
    return tracking
