"""Read one described table into each object's positions, timed in seconds."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from models_engine.errors import InputError
from models_engine.playground.motion.arrays import Floats
from models_engine.playground.readers.headers.spec import TableSpec
from models_engine.playground.readers.merging.timeline import Tracking, Tracks, distinct_times
from models_engine.playground.readers.options import Layout, ReadOptions
from models_engine.playground.readers.tracks import centroids, missing_points, reshaping, time_units
from models_engine.playground.readers.tracks.ground_plane import project_to_ground, without_origin
from models_engine.playground.readers.tracks.loading import load_rows
from models_engine.tables import ROW, quoted


def read_tracks(
    spec: TableSpec, options: ReadOptions, layout: Layout, chosen_clip: bool
) -> Tracking:
    """`chosen_clip` says that the user's clip has already picked this table among others."""
    rows = load_rows(spec, None if chosen_clip else options.clip, layout)
    rows = without_origin(spec, rows)
    layout.up_axis = project_to_ground(spec, rows, options.up_axis)
    rows = reshaping.stack_slots(spec, rows)
    names, rows = reshaping.number_objects(spec, rows, as_given=bool(options.id_column))
    layout.id_column = spec.table.names[spec.ids[0]] if spec.ids else None
    rows = reshaping.parts_side_by_side(spec, rows)

    grid = reshaping.on_shared_clock(rows, len(names))
    if grid is None:
        rows = reshaping.by_object(spec, rows, names)
    xy = missing_points.confident_points(spec, rows)
    parts = centroids.find_bodies(spec, xy)
    if grid:
        times, indices = grid
        groups = [(names, times, reshaping.scatter(xy, indices, times.size * len(names)))]
    else:
        codes, times = rows["code"].to_numpy(), rows["time"].to_numpy()
        edges = np.searchsorted(codes, np.arange(len(names) + 1, dtype=codes.dtype))
        spans = zip(names, pairwise(edges), strict=True)
        groups = [([name], times[a:b], xy[a:b]) for name, (a, b) in spans if a < b]
    tracks = [_locate(spec, *group, parts) for group in groups]

    instants = distinct_times(tracks)
    scale = _seconds_per_unit(spec, rows, tracks, instants, options, layout)
    _check_times(rows, instants, scale, layout)
    tracks = [replace(track, times=track.times * scale) for track in tracks]
    wall_clock = layout.time_unit == "clock" or instants[0] * scale >= time_units.EPOCH_FROM
    return Tracking(
        tracks, spec.unit, spec.notes, wall_clock, spec.degrees, layout.up_axis, spec.clip
    )


def _locate(
    spec: TableSpec, names: list[str], times: Floats, xy: Floats, parts: dict[str, list[int]]
) -> Tracks:
    """`xy` (rows, points, 2) has a row for each of `names` at each of `times`."""
    width = xy.shape[1]
    xy = xy.reshape(times.size, len(names) * width, 2)
    missing_points.note_fillers(missing_points.blank_leaps_to_fillers(xy), spec.notes)
    objects = [name or body or "object" for name in names for body in parts]
    members = [
        [place * width + at for at in body]
        for place in range(len(names))
        for body in parts.values()
    ]
    return Tracks(objects, times, centroids.centres(times, xy, members))


def _seconds_per_unit(
    spec: TableSpec,
    rows: pl.DataFrame,
    tracks: list[Tracks],
    instants: Floats,
    options: ReadOptions,
    layout: Layout,
) -> float:
    """Seconds in one unit of the time column."""
    # A rate that the file states holds, unless the user says both what to count and how fast.
    fps = options.fps if options.time_unit and options.fps else spec.rate or options.fps
    # An uncalibrated tracker copies the frame number into its time column.
    copied = "frame" in rows.columns and (rows["frame"] == rows["time"]).all()
    if copied and (layout.time_unit is None or (fps and layout.time_unit == "s")):
        layout.time_unit = "frames"
    if layout.time_unit is None:
        steps = np.concatenate([np.diff(track.times[:10_000]) for track in tracks])
        step = float(np.sort(steps)[steps.size // 2]) if steps.size else 0.0
        column = layout.time_column or ""
        unit = "s" if spec.seconds_or_frames else time_units.infer_unit(instants, step, column, fps)
        layout.time_unit = unit
        if unit == "frames" or step >= 1:
            spec.notes.append(f"Column {quoted(column)} states no unit; it was read as {unit}.")
    if options.fps and layout.time_unit != "frames":
        spec.notes.append("The file has its own times, so the frame rate was not used.")
    elif options.fps and fps != options.fps:
        spec.notes.append(f"The file states its own frame rate, {fps:g}, which was used.")
    return time_units.seconds_per_unit(layout.time_unit, fps)


def _check_times(rows: pl.DataFrame, instants: Floats, scale: float, layout: Layout) -> None:
    seconds = instants * scale
    if not np.isfinite(seconds[-1] - seconds[0]):
        raise InputError("The times are too large. Check the time unit and the frame rate.")
    stray = time_units.stray_time(seconds)
    if stray is not None:
        row = rows.filter(pl.col("time") == instants[stray])[ROW].to_numpy().min()
        gap = np.diff(seconds)[max(stray - 1, 0) :].max()
        raise InputError(
            f"Row {row}, column {quoted(layout.time_column or '')}: its time lies {gap:,.0f} s "
            "from the rest of the recording. Correct it, or remove the rows that have it."
        )
