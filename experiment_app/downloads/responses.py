"""A file as an HTTP response."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import IO

from django.http import FileResponse, StreamingHttpResponse

from models_engine.errors import InputError

BLOCK_BYTES = 2**16
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "md": "text/markdown; charset=utf-8",
    "mp4": "video/mp4",
    "txt": "text/plain; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


def attachment(file_name: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    """For content that is already in memory. Use `spooled_attachment` to read the database."""
    return StreamingHttpResponse(
        chunks,
        content_type=_content_type(file_name),
        headers={"Content-Disposition": f'attachment; filename="{file_name}"'},
    )


def spooled_attachment(write: Callable[[IO[bytes]], str]) -> FileResponse:
    """`write` fills a temporary file and returns its name, before the first byte is sent.

    So a failure is an error response and never a short file, and a slow client holds nothing open
    in the database.
    """
    try:
        with ExitStack() as unless_sent:
            file = unless_sent.enter_context(tempfile.TemporaryFile())
            name = write(file)
            file.seek(0)
            unless_sent.pop_all()
    except OSError as error:
        raise InputError(f"The server could not write the file: {error.strerror}.") from None
    response = FileResponse(
        file, as_attachment=True, filename=name, content_type=_content_type(name)
    )
    response.block_size = BLOCK_BYTES
    return response


def _content_type(file_name: str) -> str:
    return CONTENT_TYPES[file_name.rpartition(".")[2]]
