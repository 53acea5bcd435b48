"""Middleware that makes every researcher's write safe to send twice.

A form is known by what it holds, which includes a CSRF token that differs on every page shown. So
a double click or a reload is the same write, while the same values from a fresh page are a new
one. A script names its write with an `Idempotency-Key` header.

The first reply is remembered if it is a redirect or a JSON success, and repeats get it back. Any
other reply, such as a form with errors, means that nothing was done. A view that writes must
therefore redirect.
"""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from experiment_app.models import Submission
from experiment_app.web.refusals import Handler, refuse

REMEMBERED_FOR = timedelta(days=1)
WAIT_SECONDS = 30  # for the first request to end, when its repeat arrives meanwhile
JSON = "application/json"


class IdempotencyMiddleware:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if key := getattr(request, "submission_key", None):
            _remember(key, response)
        return response

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *arguments: Any
    ) -> HttpResponse | None:
        """This runs after the checks of the CSRF token and of the sign-in."""
        key = _key_of(request, view)
        if key is None:
            return None
        Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED_FOR).delete()
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            submission, is_first = Submission.objects.get_or_create(key=key)
            if is_first:
                request.submission_key = key  # type: ignore[attr-defined]
                return None
            if submission.status:
                return _replay(submission)
            time.sleep(0.1)
        detail = (
            "It was sent before, and is still under way or was cut short. "
            "Open the page afresh to see how far it got."
        )
        return refuse(request, 409, detail)


def _key_of(request: HttpRequest, view: Callable[..., Any]) -> str | None:
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return None
    content: object = request.headers.get("Idempotency-Key")
    if not content and getattr(view, "login_required", True):
        content = _form_content(request)
    if not content or not request.user.is_authenticated:
        return None
    write = json.dumps([request.user.pk, request.method, request.get_full_path(), content])
    return salted_hmac("submission", write, algorithm="sha256").hexdigest()


def _form_content(request: HttpRequest) -> object:
    # A program may send the cookie's shorter token, which never changes and so names no page.
    if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
        return None
    files = hashlib.sha256()
    for _, uploads in request.FILES.lists():
        for upload in uploads:
            files.update(repr((upload.name, upload.size)).encode())
            for chunk in upload.chunks():
                files.update(chunk)
            upload.seek(0)
    return [list(request.POST.lists()), files.hexdigest()]


def _remember(key: str, response: HttpResponseBase) -> None:
    submission, status = Submission.objects.filter(key=key), response.status_code
    if status in (204, 302, 303):
        submission.update(status=status, location=response.get("Location", ""))
    elif status < 300 and isinstance(response, HttpResponse) and response["Content-Type"] == JSON:
        submission.update(status=status, json=response.text)
    else:
        submission.delete()


def _replay(submission: Submission) -> HttpResponse:
    headers = {"Location": submission.location} if submission.location else {}
    return HttpResponse(submission.json, JSON, submission.status, headers=headers)
