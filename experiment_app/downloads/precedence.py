"""Letting a long download give way to the other requests in its process.

Threads share one interpreter, so a save beside an export would hold the database for longer.
"""

import threading

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from experiment_app.web.refusals import Handler

LONGEST_PAUSE_SECONDS = 0.02  # each time, so that a download ends on a busy site too

_running = 0  # requests under way in this process, apart from those that are pausing
_changed = threading.Condition()


def downloads_give_way(get_response: Handler) -> Handler:
    """Middleware that counts the requests for which `give_way` pauses."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        _count(1)
        try:
            return get_response(request)
        finally:
            _count(-1)

    return middleware


def give_way(done: int, total: int) -> None:
    """A view's progress callback for long work: it pauses while other requests are running."""
    with _changed:
        _count(-1)
        _changed.wait_for(lambda: _running <= 0, LONGEST_PAUSE_SECONDS)
        _count(1)


def _count(change: int) -> None:
    global _running
    with _changed:
        _running += change
        if _running <= 0:
            _changed.notify_all()
