"""Large things in the database, a megabyte a transaction, so that saves get their turn.

An analysis has these parts:

    picture       the tracks as SVG
    coverage      when each object was seen
    story         `Story.to_stored`
    outline       the story without its relations, which is all that a page needs
    player        what playback needs at the start, and
    window N      what it needs for the Nth stretch of time (see recordings/playback.py)
    measures KEY  `Measures.to_stored` for one definition of a chase, or {"problem": why not}
    start KEY     the same for the recording's start, when its group is compared with shorter ones
"""

import json
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.db import connection
from django.db.models import QuerySet

from experiment_app.models import Analysis, FileChunk, Recording, ResultChunk

CHUNK_BYTES = 2**20

Chunks = QuerySet[FileChunk] | QuerySet[ResultChunk]


def write_files(recording: Recording, files: Iterable[IO[bytes]]) -> None:
    """Each file begins a new chunk."""
    chunks = (data for file in files for data in iter(partial(file.read, CHUNK_BYTES), b""))
    for number, data in enumerate(chunks):
        with _taking_turns():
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

    The first chunk is written last and deleted first, so a part that has it is whole.
    """
    if not isinstance(content, bytes):
        content = json.dumps(content, separators=(",", ":")).encode()
    for number, start in reversed(list(enumerate(range(0, len(content), CHUNK_BYTES)))):
        data = content[start : start + CHUNK_BYTES]
        chunk = ResultChunk(analysis=analysis, part=part, number=number, data=data)
        with _taking_turns():
            ResultChunk.objects.bulk_create([chunk], ignore_conflicts=True)


def read_chunks(chunks: Chunks) -> Iterator[bytes]:
    for pk in list(chunks.order_by("number").values_list("pk", flat=True)):
        yield bytes(chunks.values_list("data", flat=True).get(pk=pk))


def read_part(analysis: Analysis, part: str) -> bytes:
    """Empty if there is no such part."""
    chunks = analysis.chunks.filter(part=part).order_by("number")
    return b"".join(chunks.values_list("data", flat=True))


def delete_chunks(chunks: Chunks) -> None:
    for pk in list(chunks.order_by("number").values_list("pk", flat=True)):
        with _taking_turns():
            chunks.filter(pk=pk).delete()


@contextmanager
def _taking_turns() -> Iterator[None]:
    """SQLite's writers poll for its one lock, so they get it only if it is often left free."""
    started = time.monotonic()
    yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.monotonic() - started, 0.02))
