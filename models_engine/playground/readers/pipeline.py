"""From files to a trajectory: detect each table's format, extract its tracks, and merge them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np

from models_engine.errors import InputError, naming
from models_engine.playground.readers.detection import detect_format, record_spec
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.playground.readers.merging.joining import file_labels, join
from models_engine.playground.readers.merging.timeline import Tracking, to_trajectory
from models_engine.playground.readers.options import Layout, ReadOptions
from models_engine.playground.readers.tracks.clips import choose_clip
from models_engine.playground.readers.tracks.extraction import read_tracks
from models_engine.playground.readers.tracks.loading import load_all_clips
from models_engine.playground.trajectory import Trajectory
from models_engine.tables import listed, quoted
from models_engine.tables.grid import RawGrid


def read_recording(
    paths: Sequence[Path | RawGrid], names: list[str], options: ReadOptions, layout: Layout
) -> Trajectory:
    """Read the files as one recording, adding each decision to `layout` as it is made."""
    if not paths:
        raise InputError("Give at least one file.")
    files = []
    # Absurd values may overflow on the way; the checks on the result refuse them.
    with np.errstate(over="ignore", invalid="ignore"):
        for path, name in zip(paths, names, strict=True):
            with naming(name):
                files.append(_read_tables(detect_format(path, options, layout), options, layout))
        with naming(", ".join(names)):
            return to_trajectory(join(files, file_labels(names)))


class ClipReader:
    """Reads any number of the recordings in one file, which it loads only once."""

    def __init__(self, path: Path, name: str, options: ReadOptions, layout: Layout) -> None:
        self.name, self.options = name, options
        with naming(name):
            self.specs = detect_format(path, options, layout)
            if len(self.specs) == 1:  # several are sheets, of which each clip has its own
                record_spec(self.specs[0], layout)
                self.specs[0].loaded = load_all_clips(self.specs[0], layout)

    def read(self, clip: str | None, layout: Layout) -> Trajectory:
        shared = {id(part): part for spec in self.specs for part in (spec.table, spec.loaded)}
        specs = deepcopy(self.specs, shared)  # reading changes them
        with np.errstate(over="ignore", invalid="ignore"), naming(self.name):
            tracking = _read_tables(specs, replace(self.options, clip=clip), layout)
            return to_trajectory(join([tracking], file_labels([self.name])))


def _read_tables(specs: list[TableSpec], options: ReadOptions, layout: Layout) -> Tracking:
    notes: list[str] = []
    clips = list(dict.fromkeys(spec.clip for spec in specs))
    if len(clips) > 1:
        clip = choose_clip(clips, options.clip, "their sheets", layout)
        specs = [spec for spec in specs if spec.clip == clip]
        notes.append(f"Of the workbook's {len(clips)} recordings, only {quoted(clip)} was read.")

    sheets = []
    for spec in specs:
        if spec.loaded is None:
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
