"""idtracker.ai: trajectories.h5, or trajectories.csv with x1, y1, x2, y2, …"""

import re
from dataclasses import replace

import numpy as np

from models_engine.playground.readers.binary.arrays import Arrays, as_texts
from models_engine.playground.readers.binary.as_table import check_size, table_of
from models_engine.playground.readers.formats import wide
from models_engine.playground.readers.headers.columns import Point, matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions

# For a lone animal, the export numbers the coordinates instead of the animals.
_LONE_ANIMAL = "trajectories1 trajectories2"


def is_header(row: list[str]) -> bool:
    return len(matching(row, _LONE_ANIMAL)) == 2


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    names = sheet.names
    if is_header(list(names)):
        bodies = {"animal": [Point("", *matching(names, _LONE_ANIMAL))]}
        return TableSpec(sheet.table, bodies, sheet.time_column(), rows_are_frames=True)
    numbered = (re.fullmatch(r"[xX]\d+", names[p.x]) for p in sheet.points)
    if options.format != "idtracker" and not all(numbered):
        return None
    spec = wide.describe_table(sheet, options)
    return spec and replace(spec, rows_are_frames=True)


def describe_arrays(arrays: Arrays) -> TableSpec | None:
    if not arrays.has("trajectories"):
        return None
    positions = arrays.read("trajectories")
    frames, animals, _ = positions.shape
    check_size(frames, 2 * animals)
    stated = arrays.attribute("identities_labels")
    names = [] if stated is None else as_texts(stated)
    if len(set(filter(None, names))) != animals or len(names) != animals:
        names = [str(number + 1) for number in range(animals)]
    values = {"frame": np.arange(frames)}
    for name, (x, y) in zip(names, positions.transpose(1, 2, 0), strict=True):
        values |= {f"{name}.x": x, f"{name}.y": y}
    bodies = {name: [Point("", 2 * at + 1, 2 * at + 2)] for at, name in enumerate(names)}
    rate = float(arrays.attribute("frames_per_second") or 0)
    return TableSpec(table_of(values), bodies, 0, "frames", "px", rate=rate if rate > 0 else None)


READER = Reader(describe_table, describe_arrays, is_header)
