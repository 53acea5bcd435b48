"""The folder that holds an SQLite database. Settings import this, so it uses no models."""

import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from experiment_app.storage.database import SQLITE


def make_data_folder(database: dict[str, Any]) -> None:
    if database["ENGINE"] == SQLITE:
        folder = Path(database["NAME"]).parent
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            exit_unwritable(folder, error.strerror)


def require_writable(database: dict[str, Any]) -> None:
    """End the program if SQLite cannot write its folder, the database or the files beside it."""
    if database["ENGINE"] == SQLITE:
        file = Path(database["NAME"])
        companions = [Path(f"{file}{suffix}") for suffix in ("-wal", "-shm", "-lock")]
        for path in [file.parent, file, *companions]:
            if path.exists() and not os.access(path, os.W_OK):
                exit_unwritable(path, "it is read-only for this user")


def exit_unwritable(path: Path, cause: str | None) -> NoReturn:
    sys.exit(
        f"CHASELAB_DATA: cannot write to {path}: {cause}. Make the data folder and its files "
        "writable, or set CHASELAB_DATA to a copy that is."
    )
