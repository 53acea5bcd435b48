"""SLEAP: its analysis HDF5 file, and CSV with a row for each instance, point or frame."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.readers.binary.arrays import Arrays, as_texts
from models_engine.playground.readers.binary.as_table import check_size, table_of
from models_engine.playground.readers.headers.columns import Point, matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import Table, key

CUTOFF = 0.2  # SLEAP's own default
_AXES = ("track", "xy", "node", "frame")


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    names = sheet.names
    points, ids = sheet.points, sheet.id_columns(options)
    framed, scored = matching(names, "frameidx"), matching(names, "instancescore")
    if not points or not (framed or scored or options.format == "sleap"):
        return None
    spec = _describe(sheet.table, sheet.time_column())
    dotted = all(names[point.x].lower().endswith(".x") for point in points)
    if dotted and all(names[point.x].count(".") > 1 for point in points) and not ids:
        # A row for each frame: fly.head.x, or inst0.head.x with the fly's name in inst0.track.
        for point in points:
            owner, node = names[point.x].split(".", 1)
            spec.bodies.setdefault(owner, []).append(replace(point, name=node[:-2]))
        index = {key(name): at for at, name in enumerate(names)}
        slots = {owner: index.get(key(f"{owner}.track")) for owner in spec.bodies}
        spec.slots = {owner: at for owner, at in slots.items() if at is not None}
        nodes = {tuple(point.name for point in body) for body in spec.bodies.values()}
        if spec.slots and (len(spec.slots) < len(slots) or len(nodes) > 1):
            raise InputError("The instances do not all have the same columns. Export them again.")
    elif scored or options.format == "sleap" or (dotted and matching(names, "track")):
        spec.bodies, spec.ids = {"" if ids else "animal": points}, ids
    else:
        return None
    return spec


def describe_arrays(arrays: Arrays) -> TableSpec | None:
    if arrays.has("instances") and arrays.has("frames"):
        raise InputError(
            'This is a SLEAP project (.slp). In SLEAP, choose File, then "Export Analysis HDF5".'
        )
    if not (arrays.has("tracks") and arrays.has("node_names")):
        return None
    nodes, tracks = as_texts(arrays.read("node_names")), arrays.read("tracks")
    axes = _axes(arrays, tracks.shape, len(nodes))
    tracks = tracks.transpose([axes.index(axis) for axis in _AXES])
    check_size(tracks.shape[-1], 3 * len(tracks) * len(nodes))
    scores = None
    if arrays.has("point_scores"):
        order = [axis for axis in axes if axis != "xy"]
        scores = arrays.read("point_scores").transpose([order.index(a) for a in _AXES if a != "xy"])
    names = as_texts(arrays.read("track_names")) if arrays.has("track_names") else []
    if not any(names) and len(tracks) > 1:
        raise InputError(
            "The file names no tracks: its instances have not been linked into animals. Run the "
            "tracking step, and export again."
        )
    if len(set(filter(None, names))) != len(tracks):
        names = ["animal"] if len(tracks) == 1 else [f"track_{at}" for at in range(len(tracks))]

    values = {"frame": np.arange(tracks.shape[-1])}
    bodies: dict[str, list[Point]] = {}
    for track, (name, (xs, ys)) in enumerate(zip(names, tracks, strict=True)):
        for node, (part, x, y) in enumerate(zip(nodes, xs, ys, strict=True)):
            at, stem = len(values), f"{name}.{part}"
            if f"{stem}.x" in values:
                raise InputError("Two nodes have the same name. Rename one, and export again.")
            values |= {f"{stem}.x": x, f"{stem}.y": y}
            values |= {} if scores is None else {f"{stem}.score": scores[track, node]}
            point = Point(part, at, at + 1, None if scores is None else at + 2)
            bodies.setdefault(name, []).append(point)
    return replace(_describe(table_of(values), time=0), bodies=bodies)


def _axes(arrays: Arrays, shape: tuple[int, ...], nodes: int) -> Sequence[str]:
    """Newer files name their axes. Older ones are transposed for MATLAB, unless told not to be."""
    if stated := arrays.attribute("dims", of="tracks"):
        return as_texts(json.loads(stated))
    transposed = arrays.attribute("transpose")
    if transposed is None:
        transposed = shape[1:3] == (2, nodes)
    return _AXES if transposed else ("frame", "node", "xy", "track")


def _describe(table: Table, time: int | None) -> TableSpec:
    return TableSpec(
        table,
        {},
        time,
        unit="px",
        cutoff=CUTOFF,
        zero_is_manual=True,
        untracked_is_one=True,
        repeats_expected=True,
    )


READER = Reader(describe_table, describe_arrays)
