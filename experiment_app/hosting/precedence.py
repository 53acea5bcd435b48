"""Middleware that makes a long download give way to the other requests in its process."""

import threading
from collections.abc import Iterable, Iterator

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase

from experiment_app.hosting.limits import Handler

LONGEST_PAUSE_SECONDS = 0.02  # after each chunk, so that a download ends on a busy site too


def downloads_give_way(get_response: Handler) -> Handler:
    """Threads share one interpreter, so a save beside an export would hold the database longer."""
    under_way, changed = 0, threading.Condition()

    def count(change: int) -> None:
        nonlocal under_way
        with changed:
            under_way += change
            if not under_way:
                changed.notify_all()

    def giving_way(chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            yield chunk
            with changed:
                changed.wait_for(lambda: not under_way, LONGEST_PAUSE_SECONDS)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        count(1)
        try:
            response = get_response(request)
        finally:
            count(-1)
        if isinstance(response, StreamingHttpResponse):
            assert isinstance(response.streaming_content, Iterable)
            response.streaming_content = giving_way(response.streaming_content)
        return response

    return middleware
