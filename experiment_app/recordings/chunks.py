"""A recording's files and an analysis's results, stored in chunks.

An analysis has these parts:

    picture       the tracks as SVG
    coverage      when each object was seen
    story         `Story.to_stored`
    outline       the story without its relations, which is all that a page needs
    player        what playback needs at the start, and
    window N      what it needs for the Nth stretch of time (see playback.py)
    measures KEY  `Measures.to_stored` for one definition of a chase, or {"problem": why not}
    start KEY     the same for the recording's start, when its group is compared with shorter ones
"""

import json
import math
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from experiment_app.models import Analysis, FileChunk, Recording, ResultChunk
from experiment_app.storage.chunks import CHUNK_BYTES, read_chunks
from experiment_app.storage.transactions import short_transaction


def write_files(recording: Recording, files: Iterable[IO[bytes]]) -> None:
    """Each file begins a new chunk."""
    chunks = (data for file in files for data in iter(partial(file.read, CHUNK_BYTES), b""))
    for number, data in enumerate(chunks):
        with short_transaction():
            FileChunk.objects.create(recording=recording, number=number, data=data)


def copy_files(recording: Recording, folder: Path) -> list[Path]:
    """Write the recording's files into a folder, under numbers instead of their names."""
    chunks, paths = read_chunks(recording.chunks.all()), []
    for number, (_, size) in enumerate(recording.files):
        paths.append(folder / str(number))
        with paths[-1].open("wb") as file:
            file.writelines(islice(chunks, math.ceil(size / CHUNK_BYTES)))
    return paths


def write_part(analysis: Analysis, part: str, content: Any) -> None:
    """Store bytes as they are and anything else as JSON. A job that runs twice may repeat it.

    The first chunk is written last and deleted first, so a part that has it is complete.
    """
    if not isinstance(content, bytes):
        content = json.dumps(content, separators=(",", ":")).encode()
    for number, start in reversed(list(enumerate(range(0, len(content), CHUNK_BYTES)))):
        data = content[start : start + CHUNK_BYTES]
        chunk = ResultChunk(analysis=analysis, part=part, number=number, data=data)
        with short_transaction():
            ResultChunk.objects.bulk_create([chunk], ignore_conflicts=True)


def read_part(analysis: Analysis, part: str) -> bytes:
    """Empty if there is no such part."""
    chunks = analysis.chunks.filter(part=part).order_by("number")
    return b"".join(chunks.values_list("data", flat=True))
