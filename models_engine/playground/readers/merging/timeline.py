"""Put objects, each seen at its own instants, on one timeline of bounded size."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_OBJECTS, MAX_PRESENT
from models_engine.playground.motion.arrays import Floats
from models_engine.playground.readers.tracks.identities import natural_order
from models_engine.playground.trajectory import Trajectory
from models_engine.tables import listed

MAX_POINTS = 40_000_000
_SLOWEST_THINNED_STEP = 0.5
_SINGLE_PRECISION_FROM = 10_000_000
_EARTH_RADIUS = 6_371_000.0


@dataclass(frozen=True)
class Tracks:
    """Objects that share increasing `times` (T,). `xy` (T, N, 2) is NaN where one is missing."""

    names: list[str]
    times: Floats
    xy: Floats

    def each(self) -> list["Tracks"]:
        return [
            Tracks([name], self.times, self.xy[:, at : at + 1])
            for at, name in enumerate(self.names)
        ]


@dataclass(frozen=True)
class Tracking:
    """What a file holds, with times in seconds on the file's own clock."""

    tracks: list[Tracks]
    unit: str
    notes: list[str]
    wall_clock: bool  # times of day or dates, rather than time since the recording began
    degrees: bool
    up_axis: str | None
    clip: str


def distinct_times(tracks: list[Tracks]) -> Floats:
    if len(tracks) == 1:
        return tracks[0].times
    times = np.sort(np.concatenate([track.times for track in tracks]))
    distinct: Floats = times[np.r_[True, times[1:] != times[:-1]]]
    return distinct


def to_trajectory(tracking: Tracking) -> Trajectory:
    notes = list(dict.fromkeys(tracking.notes))
    start = min(float(track.times[0]) for track in tracking.tracks)
    # A float holds a time since 1970 only to a fraction of a microsecond.
    digits = 6 if tracking.wall_clock else 9
    tracks = [replace(t, times=np.round(t.times - start, digits)) for t in tracking.tracks]
    instants = distinct_times(tracks)
    tracks, sightings = _seen(tracks, notes)
    if _out_of_step(sightings, instants):
        least = max(np.mean([times.size for times in sightings]) / 2, 2)
        step = min(_usual_step(times) for times in sightings if times.size >= least)
        tracks = _resampled([one for track in tracks for one in track.each()], step)
        instants = np.union1d([0.0], distinct_times(tracks))
        notes.append(
            f"Objects were sampled at different instants, so their positions were interpolated "
            f"to a shared {1 / step:.3g} samples a second."
        )
    names, times, positions = _align(tracks, instants, notes)
    if tracking.degrees:
        positions = _degrees_to_metres(positions)
        notes.append("Longitude and latitude were converted to metres.")
    start = 0.0 if tracking.wall_clock else start
    return Trajectory(names, times, positions, tracking.unit, tuple(notes), start)


def _seen(tracks: list[Tracks], notes: list[str]) -> tuple[list[Tracks], list[Floats]]:
    """The tracks without objects that were never seen, and when each of the others was."""
    kept, sightings, unseen = [], [], []
    for track in tracks:
        if not np.isnan(track.xy.min()):
            kept.append(track)
            sightings += [track.times] * len(track.names)
            continue
        missing = np.isnan(track.xy[..., 0])
        never = np.asarray(missing.all(axis=0))
        unseen += [track.names[at] for at in np.flatnonzero(never)]
        sightings += [track.times[~missing[:, at]] for at in np.flatnonzero(~never)]
        kept += (
            [one for one, lost in zip(track.each(), never, strict=True) if not lost]
            if never.any()
            else [track]
        )
    if not kept:
        causes = "".join(f" {note}" for note in notes if "missing" in note)
        raise InputError(f"No row has both an x and a y position.{causes} Check the export.")
    if unseen:
        notes.append(f"Objects with no position were left out: {listed(unseen)}.")
    return kept, sightings


def _usual_step(times: Floats) -> float:
    return float(np.median(np.diff(times))) if times.size > 1 else 0.0


def _out_of_step(sightings: list[Floats], instants: Floats) -> bool:
    """Whether many samples come from objects whose clocks tick between the others' ticks."""
    # An object seen at most instants cannot be skipping most of them.
    sparse = [times for times in sightings if 2 < times.size <= 0.7 * instants.size]
    if not sparse:
        return False
    shared_step = np.quantile(np.diff(instants), 0.25)
    samples = 0
    for times in sparse:
        if np.quantile(np.diff(times), 0.1) > 1.5 * shared_step:
            skips = np.diff(np.searchsorted(instants, times))
            samples += times.size if np.median(skips) > 1 else 0
    return samples > 0.1 * sum(times.size for times in sightings)


def _resampled(objects: list[Tracks], step: float) -> list[Tracks]:
    """Interpolate to multiples of `step`, but never across an object's absence."""
    resampled, total = [], 0.0
    for track in objects:
        seen = ~np.isnan(track.xy[:, 0, 0])
        times, axes = track.times[seen], [track.xy[:, 0, axis][seen] for axis in range(2)]
        breaks = np.flatnonzero(np.diff(times) > 2.5 * _usual_step(times))
        starts, ends = times[np.r_[0, breaks + 1]], times[np.r_[breaks, -1]]
        first, last = np.rint(starts / step), np.rint(ends / step)
        total += (last - first + 1).sum()
        if not total <= MAX_POINTS:
            raise InputError("The objects' sampling rates differ too much to share a timeline.")
        counts = (last - first + 1).astype(int)
        run = np.repeat(np.arange(counts.size), counts)
        ticks = first[run] + np.arange(run.size) - (np.cumsum(counts) - counts)[run]
        asked = np.clip(ticks * step, starts[run], ends[run])
        xy = np.column_stack([np.interp(asked, times, axis) for axis in axes])
        resampled.append(Tracks(track.names, ticks * step, xy[:, None]))
    return resampled


def _align(
    tracks: list[Tracks], instants: Floats, notes: list[str]
) -> tuple[tuple[str, ...], NDArray[np.float64], Floats]:
    """Names in natural order, times (T,) and positions (T, N, 2)."""
    names = sorted((name for track in tracks for name in track.names), key=natural_order)
    if len(names) > MAX_OBJECTS:
        raise InputError(f"There are {len(names):,} objects; the limit is {MAX_OBJECTS:,}.")
    places = [_places(track.times, instants) for track in tracks]
    if len(names) > MAX_PRESENT:
        _check_crowd(tracks, places, instants)
    stride = math.ceil(instants.size * len(names) / MAX_POINTS)
    if stride > 1:
        if stride * _usual_step(instants) > _SLOWEST_THINNED_STEP:
            raise InputError(
                f"{len(names):,} objects over {instants.size:,} samples pass the limit of "
                f"{MAX_POINTS:,} for the two multiplied. Split the recording into shorter parts."
            )
        notes.append(f"With {len(names):,} objects in all, one sample in {stride} was kept.")
    times = np.asarray(instants[::stride], np.float64)
    shape, precision = (times.size, len(names), 2), _precision(tracks, times.size * len(names))
    if len(tracks) == 1 and tracks[0].times.size == instants.size:
        order = sorted(range(len(names)), key=lambda at: natural_order(tracks[0].names[at]))
        xy = tracks[0].xy[::stride]
        xy = xy if order == sorted(order) else xy.take(order, axis=1)
        return tuple(names), times, np.ascontiguousarray(xy, precision)
    positions = np.full(shape, np.nan, precision)
    column = {name: at for at, name in enumerate(names)}
    for track, place in zip(tracks, places, strict=True):
        kept = place % stride == 0 if stride > 1 else slice(None)
        rows = place[kept] // stride if stride > 1 else place
        for at, name in enumerate(track.names):
            for axis in range(2):
                positions[:, column[name], axis][rows] = track.xy[kept, at, axis]
    return tuple(names), times, positions


def _places(times: Floats, instants: Floats) -> NDArray[np.intp]:
    """Where each of `times` is among `instants`. Usually they are one unbroken run."""
    first, last = np.searchsorted(instants, times[[0, -1]])
    unbroken = last - first + 1 == times.size
    return np.arange(first, last + 1) if unbroken else np.searchsorted(instants, times)


def _check_crowd(tracks: list[Tracks], places: list[NDArray[np.intp]], instants: Floats) -> None:
    present = np.zeros(instants.size, np.int32)
    for track, place in zip(tracks, places, strict=True):
        present[place] += (~np.isnan(track.xy[..., 0])).sum(axis=1)
    if present.max() > MAX_PRESENT:
        raise InputError(
            f"{present.max():,} objects are present at once at {instants[present.argmax()]:g} s; "
            f"the limit is {MAX_PRESENT}. Keep only the objects of interest."
        )


def _precision(tracks: list[Tracks], points: int) -> type[np.floating]:
    """Halve the memory of a large recording, unless it lies far from 0, as map coordinates do."""
    if points < _SINGLE_PRECISION_FROM:
        return np.float64
    low = np.min([np.nanmin(track.xy, axis=(0, 1)) for track in tracks], axis=0)
    high = np.max([np.nanmax(track.xy, axis=(0, 1)) for track in tracks], axis=0)
    return np.float32 if np.abs([low, high]).max() < 20 * (high - low).max() else np.float64


def _degrees_to_metres(xy: Floats) -> Floats:
    """Longitude and latitude (..., 2) as metres east and north of the recording's middle."""
    seen = xy[~np.isnan(xy[..., 0])]
    middle = np.quantile(seen, 0.5, axis=0, method="lower")
    offsets = np.radians((xy - middle + 180) % 360 - 180)
    metres: Floats = offsets * _EARTH_RADIUS * [np.cos(np.radians(middle[1])), 1]
    return metres
