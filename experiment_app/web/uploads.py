"""Uploads, for the readers that need a path."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile


@contextmanager
def on_disk(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    """A private copy, for as long as the block lasts. Its name is not the user's."""
    with tempfile.TemporaryDirectory(prefix="chaselab-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as copy:
            copy.writelines(upload.chunks())
        yield path
