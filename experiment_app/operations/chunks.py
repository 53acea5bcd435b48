"""Large things in the database, a megabyte a transaction, so that saves get their turn.

An analysis has these parts:

    picture       the tracks as SVG
    coverage      when each object was seen
    story         `Story.to_stored`
    outline       the story without its relations, which is all that a page needs
    player        what playback needs at the start, and
    window N      what it needs for the Nth stretch of time (see experiment_app/playback.py)
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from django.db import connection
from django.db.models import QuerySet

from experiment_app.models import Analysis, FileChunk, Recording, ResultChunk

CHUNK_BYTES = 2**20

Chunks = QuerySet[FileChunk] | QuerySet[ResultChunk]


def write_file(recording: Recording, file: IO[bytes]) -> None:
    for number, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        with _taking_turns():
            FileChunk.objects.create(recording=recording, number=number, data=data)


def write_part(analysis: Analysis, part: str, content: Any) -> None:
    """Store bytes as they are and anything else as JSON. A job that runs twice may repeat it."""
    if not isinstance(content, bytes):
        content = json.dumps(content, separators=(",", ":")).encode()
    for number, start in enumerate(range(0, len(content), CHUNK_BYTES)):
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
    for pk in list(chunks.values_list("pk", flat=True)):
        with _taking_turns():
            chunks.filter(pk=pk).delete()


@contextmanager
def _taking_turns() -> Iterator[None]:
    """SQLite's writers poll for its one lock, so they get it only if it is often left free."""
    started = time.monotonic()
    yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.monotonic() - started, 0.02))
