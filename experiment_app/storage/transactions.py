"""Transactions for long work, which must not make participants' saves wait."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def short_transaction() -> Iterator[None]:
    """One of many in a row, followed by a pause as long as itself.

    SQLite's writers poll for its one lock, so a writer that retook it at once would starve them.
    """
    with transaction.atomic():
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(time.monotonic() - began)
