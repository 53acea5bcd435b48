"""Large things in the database, a megabyte a transaction, so that saves get their turn."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from experiment_app.storage.transactions import short_transaction

CHUNK_BYTES = 2**20

Chunks = QuerySet[Any]
"""Rows with a `number` and `data`."""


def read_chunks(chunks: Chunks) -> Iterator[bytes]:
    for pk in list(chunks.order_by("number").values_list("pk", flat=True)):
        yield bytes(chunks.values_list("data", flat=True).get(pk=pk))


def delete_chunks(chunks: Chunks) -> None:
    for pk in list(chunks.order_by("number").values_list("pk", flat=True)):
        with short_transaction():
            chunks.filter(pk=pk).delete()
