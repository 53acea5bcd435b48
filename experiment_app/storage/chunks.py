"""Large things in the database, a megabyte a transaction, so that saves get their turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import QuerySet

CHUNK_BYTES = 2**20

Chunks = QuerySet[Any]
"""Rows with a `number` and `data`."""


def read_chunks(chunks: Chunks) -> Iterator[bytes]:
    for pk in list(chunks.order_by("number").values_list("pk", flat=True)):
        yield bytes(chunks.values_list("data", flat=True).get(pk=pk))


def delete_chunks(chunks: Chunks) -> None:
    for pk in list(chunks.order_by("number").values_list("pk", flat=True)):
        with pausing_afterwards():
            chunks.filter(pk=pk).delete()


@contextmanager
def pausing_afterwards() -> Iterator[None]:
    """SQLite's writers poll for its one lock, so they get it only if it is often left free."""
    started = time.monotonic()
    yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.monotonic() - started, 0.02))
