"""Make one recording of files or sheets that share a clock, such as one for each animal."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.readers.merging.timeline import Tracking, Tracks
from models_engine.playground.readers.options import ChoiceNeeded
from models_engine.tables import key, listed, quoted

UNNAMED = ("object", "animal")
_SPELLINGS = {
    "px": "pixel pixels",
    "m": "meter meters metre metres",
    "cm": "centimeters centimetres",
    "mm": "millimeters millimetres",
}
_UNIT = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}


def join(parts: list[Tracking], labels: Sequence[str]) -> Tracking:
    """`labels` stand for the parts in messages, and name the objects that the parts do not."""
    if len(parts) == 1:
        return parts[0]
    _check_space(parts, labels)
    _check_clocks(parts, labels)
    notes = [note for part in parts for note in part.notes]
    if len(clips := sorted({part.clip for part in parts if part.clip})) > 1:
        notes.append(f"The joined tracks come from different trials or arenas: {listed(clips)}.")
    unit = next((part.unit for part in parts if part.unit), "")
    return replace(parts[0], tracks=_named(parts, labels, notes), unit=unit, notes=notes)


def file_labels(names: Sequence[str]) -> list[str]:
    """The words in which file names differ: trex_id0.csv and trex_id1.csv give id0 and id1."""
    paths = [PurePath(name) for name in names]
    stems = [path.stem for path in paths]
    if len(set(stems)) < len(stems):
        stems = [path.parent.name for path in paths]
    if len(set(stems)) < len(stems) or not all(stems):
        return [f"{path.stem} {number}" for number, path in enumerate(paths, 1)]
    words = [re.findall(r"[^\W_]+", stem) for stem in stems]

    def shared(at: int) -> bool:
        return all(len(own) > 1 for own in words) and len({own[at] for own in words}) == 1

    while shared(-1):
        words = [own[:-1] for own in words]
    # "mouse 1" reads better than "1".
    while shared(0) and not all(len(own) == 2 and own[1].isdigit() for own in words):
        words = [own[1:] for own in words]
    labels = [" ".join(own) for own in words]
    return labels if all(labels) and len(set(labels)) == len(labels) else stems


def _check_space(parts: list[Tracking], labels: Sequence[str]) -> None:
    units = {}
    for part, label in zip(parts, labels, strict=True):
        unit = "degrees" if part.degrees else _UNIT.get(key(part.unit), key(part.unit))
        if unit or any(other.degrees for other in parts):
            units[unit or "no stated unit"] = label
    if len(units) > 1:
        (unit, label), (other_unit, other), *_ = units.items()
        raise InputError(
            f"{quoted(label)} has positions in {unit} and {quoted(other)} in {other_unit}. "
            "Export them in one unit."
        )
    if {"y", "z"} <= {part.up_axis for part in parts}:
        raise ChoiceNeeded(
            "Some tracks seem to have y as height, and others z. Choose the axis that points up.",
            "up_axis",
        )


def _check_clocks(parts: list[Tracking], labels: Sequence[str]) -> None:
    """Animals may come and go, but some must be there together, and none long after the rest."""
    spans = sorted(
        (min(t.times[0] for t in part.tracks), max(t.times[-1] for t in part.tracks), label)
        for part, label in zip(parts, labels, strict=True)
    )
    starts, ends = np.array([span[:2] for span in spans]).T
    gaps = starts[1:] - np.maximum.accumulate(ends)[:-1]
    mixed = len({part.wall_clock for part in parts}) > 1
    if mixed or gaps.min() > 0 or gaps.max() > (ends - starts).sum():
        at = int(gaps.argmax())
        cause = (
            "One gives the time of day, and another the time since its start"
            if mixed
            else f"The one ends {gaps[at]:,.6g} s before the other begins"
        )
        raise InputError(
            f"{quoted(spans[at][2])} and {quoted(spans[at + 1][2])} do not share a clock. {cause}. "
            "Join only tracks of one recording, timed in the same way."
        )


def _named(parts: list[Tracking], labels: Sequence[str], notes: list[str]) -> list[Tracks]:
    """Every object once, under a name of its own."""
    found: list[tuple[Tracks, str, bool]] = []
    earlier: dict[str, list[tuple[Tracks, str]]] = {}
    for part, label in zip(parts, labels, strict=True):
        objects = [one for tracks in part.tracks for one in tracks.each()]
        for one in objects:
            namesakes = earlier.setdefault(one.names[0], [])
            twin = next((where for other, where in namesakes if _same(one, other)), None)
            if twin is None:
                namesakes.append((one, label))
                found.append((one, label, len(objects) == 1))
            elif len(objects) == 1:
                raise InputError(f"{quoted(twin)} and {quoted(label)} hold the same track.")
            else:  # Each team's file has the ball.
                notes.append(f"{quoted(one.names[0])} is in several files, and was read once.")
    uses = Counter(one.names[0] for one, _, _ in found)
    named = []
    for one, label, alone in found:
        (name,) = one.names
        if uses[name] > 1 or name in UNNAMED:
            name = label if alone else f"{label} {name}"
        named.append(replace(one, names=[name]))
    return named


def _same(one: Tracks, other: Tracks) -> bool:
    return (
        np.array_equal(one.times, other.times)
        and np.array_equal(one.xy, other.xy, equal_nan=True)
        and not np.isnan(one.xy).all()
    )
