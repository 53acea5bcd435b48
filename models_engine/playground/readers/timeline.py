"""Put objects, each seen at its own instants, on one timeline of bounded size."""

import math
from dataclasses import dataclass

import numpy as np

from models_engine.errors import InputError
from models_engine.file_limits import MAX_PRESENT
from models_engine.playground.readers.points import Floats

MAX_POINTS = 40_000_000
_SLOWEST_THINNED_STEP = 0.5
_SINGLE_PRECISION_FROM = 10_000_000


@dataclass(frozen=True)
class Track:
    """One object's sightings: increasing `times` (n,) in seconds and `xy` (n, 2), none missing."""

    name: str
    times: Floats
    xy: Floats


@dataclass(frozen=True)
class Tracking:
    """What one file holds. Times are seconds since `start` on the file's own clock."""

    tracks: list[Track]
    instants: Floats
    start: float
    unit: str
    notes: list[str]


def usual_step(times: Floats) -> float:
    return float(np.median(np.diff(times))) if times.size > 1 else 0.0


def align(tracks: list[Track], instants: Floats, notes: list[str]) -> tuple[Floats, Floats]:
    """Times (T,) and positions (T, N, 2). `instants` are all the distinct times in the file."""
    if _out_of_step(tracks, instants):
        least = max(np.mean([track.times.size for track in tracks]) / 2, 2)
        step = min(usual_step(track.times) for track in tracks if track.times.size >= least)
        tracks = _resampled(tracks, step)
        instants = np.unique(np.concatenate([[0.0], *(track.times for track in tracks)]))
        notes.append(
            f"Objects were sampled at different instants, so their positions were interpolated "
            f"to a shared {1 / step:.3g} samples a second."
        )
    places = [np.searchsorted(instants, track.times).astype(np.int32) for track in tracks]
    _check_crowd(places, instants)

    stride = math.ceil(instants.size * len(tracks) / MAX_POINTS)
    if stride > 1:
        if stride * usual_step(instants) > _SLOWEST_THINNED_STEP:
            raise InputError(
                f"{len(tracks):,} objects over {instants.size:,} samples pass the limit of "
                f"{MAX_POINTS:,} for the two multiplied. Split the recording into shorter parts."
            )
        notes.append(f"With {len(tracks):,} objects in all, one sample in {stride} was kept.")
    times = instants[::stride]
    positions = np.full((times.size, len(tracks), 2), np.nan, _precision(tracks, times.size))
    for index, (track, place) in enumerate(zip(tracks, places, strict=True)):
        kept = place % stride == 0 if stride > 1 else slice(None)
        positions[place[kept] // stride, index] = track.xy[kept]
    return times, positions


def _out_of_step(tracks: list[Track], instants: Floats) -> bool:
    """Whether many samples come from objects whose clocks tick between the others' ticks."""
    if instants.size < 3:
        return False
    shared_step = np.quantile(np.diff(instants), 0.25)
    samples = 0
    for track in tracks:
        if 2 < track.times.size < instants.size:
            own_step = np.quantile(np.diff(track.times), 0.1)
            if own_step > 1.5 * shared_step:
                skips = np.diff(np.searchsorted(instants, track.times))
                samples += track.times.size if np.median(skips) > 1 else 0
    return samples > 0.1 * sum(track.times.size for track in tracks)


def _resampled(tracks: list[Track], step: float) -> list[Track]:
    """Interpolate to multiples of `step`, but never across an object's absence."""
    resampled, total = [], 0.0
    for track in tracks:
        times = track.times
        breaks = np.flatnonzero(np.diff(times) > 2.5 * usual_step(times))
        starts, ends = times[np.r_[0, breaks + 1]], times[np.r_[breaks, -1]]
        first, last = np.rint(starts / step), np.rint(ends / step)
        total += (last - first + 1).sum()
        if not total <= MAX_POINTS:
            raise InputError("The objects' sampling rates differ too much to share a timeline.")
        counts = (last - first + 1).astype(int)
        run = np.repeat(np.arange(counts.size), counts)
        ticks = first[run] + np.arange(run.size) - (np.cumsum(counts) - counts)[run]
        asked = np.clip(ticks * step, starts[run], ends[run])
        xy = np.column_stack([np.interp(asked, times, axis) for axis in track.xy.T])
        resampled.append(Track(track.name, ticks * step, xy))
    return resampled


def _check_crowd(places: list[np.ndarray], instants: Floats) -> None:
    present = np.zeros(instants.size, np.int32)
    for place in places:
        present[place] += 1
    if present.max() > MAX_PRESENT:
        raise InputError(
            f"{present.max():,} objects are present at once at {instants[present.argmax()]:g} s; "
            f"the limit is {MAX_PRESENT}. Keep only the objects of interest."
        )


def _precision(tracks: list[Track], samples: int) -> type[np.floating]:
    """Halve the memory of a large recording, unless it lies far from 0, as map coordinates do."""
    if samples * len(tracks) < _SINGLE_PRECISION_FROM:
        return np.float64
    low = np.min([track.xy.min(axis=0) for track in tracks], axis=0)
    high = np.max([track.xy.max(axis=0) for track in tracks], axis=0)
    return np.float32 if np.abs([low, high]).max() < 20 * (high - low).max() else np.float64
