"""The installation's signing key, generated on first use and kept with the data."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from experiment_app.storage.data_folder import exit_unwritable
from experiment_app.storage.database import SQLITE, locked_postgresql


def stored_secret(database: dict[str, Any]) -> str:
    """The key that every process using this database finds, on any host."""
    if database["ENGINE"] != SQLITE:
        return _secret_in_postgresql(database)
    folder = Path(database["NAME"]).parent
    try:
        return _secret_in_folder(folder)
    except OSError as error:
        exit_unwritable(folder, error.strerror)


def _secret_in_folder(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # A link appears whole or not at all, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text()


def _secret_in_postgresql(database: dict[str, Any]) -> str:
    """The table has no model: it is needed before migrations run, and backups leave it out."""
    with locked_postgresql(database) as connection:
        connection.execute("CREATE TABLE IF NOT EXISTS chaselab_secret (key text NOT NULL)")
        if stored := connection.execute("SELECT key FROM chaselab_secret").fetchone():
            return str(stored[0])
        key = secrets.token_urlsafe(50)
        connection.execute("INSERT INTO chaselab_secret VALUES (%s)", [key])
        return key
