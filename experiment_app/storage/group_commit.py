"""Committing the writes of several threads at once.

SQLite has one writer at a time, who waits for the disk at each commit while the others poll for
their turn. So one thread commits for all who are waiting, and none goes on before that is done.
PostgreSQL does the same by itself.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction

Result = TypeVar("Result")
Write = tuple[Callable[[], Any], Future[Any]]

_waiting: list[Write] = []
_writing = False
_changed = threading.Condition()


def commit(write: Callable[[], Result]) -> Result:
    """Run `write` in a transaction, perhaps on another thread, and return once it is durable."""
    global _writing
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            return write()
    outcome: Future[Result] = Future()
    with _changed:
        _waiting.append((write, outcome))
        _changed.wait_for(lambda: outcome.done() or not _writing)
        if outcome.done():
            return outcome.result()
        group, _writing = _waiting.copy(), True
        _waiting.clear()
    try:
        _commit_all(group)
    finally:
        with _changed:
            _writing = False
            _changed.notify_all()
    return outcome.result()


def _commit_all(group: list[Write]) -> None:
    try:
        with transaction.atomic():
            results = [write() for write, _ in group]
    except Exception as error:
        if len(group) == 1 or isinstance(error, OperationalError):
            for _, outcome in group:
                outcome.set_exception(error)
        else:  # one write's fault must not fail the others
            for one in group:
                _commit_all([one])
    else:
        for (_, outcome), result in zip(group, results, strict=True):
            outcome.set_result(result)
