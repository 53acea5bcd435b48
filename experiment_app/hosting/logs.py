"""Log lines that say what happened and where, and nothing about to whom.

Paths, headers and exceptions' messages can all hold a token, a receipt or a recruiter's id. So a
request is logged as its route, and an exception as its type and stack.
"""

import logging
import threading
import traceback
from http import HTTPStatus

from cachetools import TTLCache
from django.db import InterfaceError, OperationalError

REPEAT_SECONDS = 10
HINTS = {
    "django.security.DisallowedHost": "unknown host name; set CHASELAB_URL to the site's address",
    "django.security.csrf": "the CSRF check failed; is CHASELAB_URL the address in the browser?",
}


def describe_record(record: logging.LogRecord) -> str:
    error = record.exc_info[1] if record.exc_info else None
    if request := getattr(record, "request", None):
        match = getattr(request, "resolver_match", None)
        route = f"/{match.route}" if match else "(not routed)"
        status = HTTPStatus(getattr(record, "status_code", 400))
        method = getattr(request, "method", "")[:7]
        line = f"{method} {route}: {status.value} {HINTS.get(record.name, status.phrase)}"
        if status < 500:
            return line
    else:
        line = record.getMessage()
    return f"{line}\n{describe_error(error)}" if error else line


def describe_error(error: BaseException) -> str:
    if isinstance(error, OperationalError | InterfaceError):
        return f"The database is unavailable: {error}".splitlines()[0]
    stack = "".join(traceback.format_tb(error.__traceback__))
    return f"{stack}{type(error).__module__}.{type(error).__qualname__}"


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{self.formatTime(record)} {record.levelname} {describe_record(record)}"


class WithoutRepeats(logging.Filter):
    """A crowd that meets an outage must not fill the disk with one line."""

    def __init__(self) -> None:
        super().__init__()
        self.recent: TTLCache[str, bool] = TTLCache(1000, REPEAT_SECONDS)
        self.lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        line = describe_record(record)
        with self.lock:
            if line in self.recent:
                return False
            self.recent[line] = True
        return True
