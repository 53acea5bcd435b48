"""Transactions for long work, which must not make participants' saves wait."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

_paused_until = 0.0


@contextmanager
def short_transaction() -> Iterator[None]:
    """One of many in a row. The next does not begin until a pause as long as this one has passed.

    SQLite's writers poll for its one lock, so a writer that retook it at once would starve them.
    Work that is done between two transactions counts towards the pause.
    """
    global _paused_until
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(max(0, _paused_until - time.monotonic()))
    with transaction.atomic():
        began = time.monotonic()
        yield
    ended = time.monotonic()
    _paused_until = ended + (ended - began)
