"""From files to a trajectory: detect each table's format, extract its tracks, and merge them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.readers.detection import detect_format, record_spec
from models_engine.playground.readers.merging.joining import file_labels, join
from models_engine.playground.readers.merging.timeline import Tracking, to_trajectory
from models_engine.playground.readers.options import Layout, ReadOptions
from models_engine.playground.readers.tracks.clips import choose_clip
from models_engine.playground.readers.tracks.extraction import read_tracks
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
    specs = detect_format(path, options, layout)
    notes: list[str] = []
    clips = list(dict.fromkeys(spec.clip for spec in specs))
    if len(clips) > 1:
        clip = choose_clip(clips, options.clip, "their sheets", layout)
        specs = [spec for spec in specs if spec.clip == clip]
        notes.append(f"Of the workbook's {len(clips)} recordings, only {quoted(clip)} was read.")

    sheets = []
    for spec in specs:
        record_spec(spec, layout)
        try:
            sheets.append(read_tracks(spec, options, layout, chosen_clip=len(clips) > 1))
        except InputError as error:
            if len(specs) > 1:
                error.problems = tuple(
                    f"Sheet {quoted(spec.table.sheet)}: {p}" for p in error.problems
                )
            raise
    labels = [spec.table.sheet for spec in specs]
    if len(sheets) > 1:
        notes.append(f"The sheets {listed(labels)} were read as one recording.")
    tracking = join(sheets, labels)
    tracking.notes[:0] = notes
    return tracking
