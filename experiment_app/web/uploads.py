"""Uploads: a path for the readers that need one, and replies for a page that shows progress."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect


@contextmanager
def on_disk(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    """A private copy, for as long as the block lasts. Its name is not the user's."""
    with tempfile.TemporaryDirectory(prefix="chaselab-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as copy:
            copy.writelines(upload.chunks())
        yield path


def is_from_script(request: HttpRequest) -> bool:
    """A script that sends a form in order to show its progress asks for JSON."""
    return request.method == "POST" and not request.accepts("text/html")


def go_to(request: HttpRequest, address: str) -> HttpResponse:
    """A script would follow a redirect unseen, and use up the messages for the next page."""
    return JsonResponse({"location": address}) if is_from_script(request) else redirect(address)


def errors_as_json(form: forms.BaseForm) -> JsonResponse:
    lines = [
        error if name in ("file", NON_FIELD_ERRORS) else f"{form[name].label}: {error}"
        for name, errors in form.errors.items()
        for error in errors
    ]
    return JsonResponse({"detail": "\n".join(map(str, ["Nothing was saved.", *lines]))}, status=400)
