"""Put files that each hold part of a recording, usually one animal, on their shared clock."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.readers.timeline import Track, Tracking
from models_engine.tables import quoted


def join(files: list[Tracking], names: Sequence[str]) -> Tracking:
    units = sorted({file.unit for file in files if file.unit})
    if len(units) > 1:
        raise InputError(
            f"Positions are in {quoted(units[0])} in one file and {quoted(units[1])} in another. "
            "Export them all in one unit."
        )
    start = min(file.start for file in files)
    if max(file.start for file in files) > max(
        f.start + f.instants[-1] for f in files if f.start == start
    ):
        raise InputError("The files' times do not overlap, so they are not one recording.")
    tracks = [
        Track(
            label if len(file.tracks) == 1 else f"{label} {track.name}",
            np.round(track.times + file.start - start, 6),
            track.xy,
        )
        for file, label in zip(files, _labels(names), strict=True)
        for track in file.tracks
    ]
    instants = np.unique(np.concatenate([track.times for track in tracks]))
    notes = list(dict.fromkeys(note for file in files for note in file.notes))
    return Tracking(tracks, instants, start, "".join(units), notes)


def _labels(names: Sequence[str]) -> list[str]:
    """The words in which file names differ: trex_id0.csv and trex_id1.csv give id0 and id1."""
    words = [re.split(r"[_ .-]+", PurePath(name).stem) for name in names]
    shared = set(words[0]).intersection(*words)
    return [" ".join(w for w in own if w not in shared) or " ".join(own) for own in words]
