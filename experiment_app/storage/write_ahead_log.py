"""Removing deleted data from SQLite's files, whose log keeps old copies of pages."""

import sqlite3
import threading
import time
from contextlib import closing, suppress

from django.db import connection

RETRY_SECONDS = 1
_retrying = threading.Lock()


def empty_write_ahead_log() -> None:
    """A long reader, such as a backup, holds the old pages. Waiting for it would hold up saves,
    so a thread then keeps trying until the reader is done."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    path = str(connection.settings_dict["NAME"])
    if not _checkpoint(path):
        threading.Thread(target=_keep_trying, args=[path], daemon=True).start()


def _keep_trying(path: str) -> None:
    with _retrying, suppress(sqlite3.Error):
        while not _checkpoint(path):
            time.sleep(RETRY_SECONDS)


def _checkpoint(path: str) -> bool:
    with closing(sqlite3.connect(path, timeout=0.05)) as database:
        try:
            busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                return False
            raise
    return not busy
