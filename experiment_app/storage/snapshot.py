"""Reading the database as it was at one moment, while others carry on writing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same data, and none may write.

    `transaction.atomic` will not do: on SQLite it takes the write lock, which holds up saves, and
    on PostgreSQL each of its queries sees newer data. Never wait for a client in here, because an
    open snapshot keeps erased rows in the database's files.
    """
    if connection.in_atomic_block:  # the caller's transaction decides what is seen
        yield
        return
    if connection.vendor == "sqlite":
        begin, end = ["PRAGMA query_only=ON", "BEGIN"], ["PRAGMA query_only=OFF", "ROLLBACK"]
    else:
        begin, end = ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"], ["ROLLBACK"]
    with connection.cursor() as cursor:
        for statement in begin:
            cursor.execute(statement)
        try:
            yield
        finally:
            for statement in end:
                cursor.execute(statement)
