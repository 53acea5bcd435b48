"""The one rule for every file that a command writes.

It appears only once it is whole, and it replaces nothing but an earlier file of its own kind.
"""

import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from models_engine.errors import InputError

# The files that lie beside an SQLite database. They may be empty or absent while it is in use.
DATABASE_SUFFIX = re.compile(r"-(wal|shm|journal|lock)$", re.IGNORECASE)


@dataclass(frozen=True)
class FileKind:
    name: str  # with its article: "a backup"
    recognises: Callable[[Path], bool]


@contextmanager
def output_file(path: Path, kind: FileKind, private: bool = False) -> Iterator[IO[bytes]]:
    """A draft that becomes `path` if the block succeeds. Only its owner can read a private one."""
    try:
        target = Path(os.path.realpath(path))
        _check_replaceable(target, kind)
        with (
            _sigterm_as_interrupt(),
            tempfile.TemporaryDirectory(dir=target.parent, prefix=".chaselab-") as folder,
        ):
            draft = Path(folder, "partial")
            draft.touch(mode=0o600 if private else 0o666)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _check_replaceable(target, kind)  # something else may have been put there meanwhile
            draft.replace(target)
    except _InTheWay as error:
        raise InputError(f"{error} Name another file.", source=str(path)) from None
    except OSError as error:
        raise InputError(f"It cannot be written: {error.strerror}.", source=str(path)) from None


class _InTheWay(Exception):
    """Why a path must not be written."""


def _check_replaceable(path: Path, kind: FileKind) -> None:
    database = DATABASE_SUFFIX.sub("", path.name)
    if database != path.name and (path.parent / database).is_file():
        raise _InTheWay(f"This name belongs to the database {database}.")
    if not path.exists():
        return
    if not path.is_file() or (path.stat().st_size > 0 and not kind.recognises(path)):
        raise _InTheWay(f"This exists and is not {kind.name}.")


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """So that a command which is told to stop still removes its draft."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
