"""The installation's signing key, generated on first use."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def secret_in_folder(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # A link appears whole or not at all, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
