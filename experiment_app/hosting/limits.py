"""Middleware that refuses requests past the limits stated in docs/deploy.md."""

import hashlib
import re
import secrets
import time
from collections import Counter

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from experiment_app.protocol.consistency import MAX_ANSWER_BYTES
from experiment_app.web.refusals import Handler, refuse

PARTICIPANT_BYTES = 16 * 2**10
UPLOAD_BYTES = 260 * 2**20
ANSWERS_PATH = re.compile(r"/api/run/(trials|pages|attention)/")  # these can hold free text
PARTICIPANT_PATH = re.compile(r"/api/run(/|$)|/api/join/|/s/")

# Requests a minute, counted by each web process.
REQUESTS_PER_PARTICIPANT = 1_200
REQUESTS_PER_ADDRESS = 20_000
GUESSES_PER_ADDRESS = 120
GUESSING_PATH = re.compile(r"/(sign-in|setup|admin/login|s/[^/]+/erase)/")


def limit_bodies(get_response: Handler) -> Handler:
    """Refuse a body by its declared length, before any of it is read."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "HTTP_TRANSFER_ENCODING" in request.META:
            return refuse(request, 411, "Send the body with a Content-Length, not in chunks.")
        if is_answers := ANSWERS_PATH.match(request.path):
            limit = MAX_ANSWER_BYTES
        elif PARTICIPANT_PATH.match(request.path):
            limit = PARTICIPANT_BYTES
        else:
            limit = UPLOAD_BYTES if _is_upload(request) else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if _length(request) > limit:
            size = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit // 2**10} KB"
            return refuse(request, 413, f"The request is larger than the limit of {size}.")
        # A pasted NUL must not cost someone their answers. Checking them replaces it.
        if not is_answers and _holds_nul(request):
            return refuse(request, 400, "The request holds a NUL character.")
        return get_response(request)

    return middleware


def limit_strangers(get_response: Handler) -> Handler:
    """Only researchers may send a large upload. Checking CSRF would write it to disk."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        is_large = _length(request) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_large and not request.user.is_authenticated:
            return refuse(request, 413, "Sign in before you upload a file of this size.")
        return get_response(request)

    return middleware


def _length(request: HttpRequest) -> int:
    declared = request.META.get("CONTENT_LENGTH") or ""
    return int(declared) if declared.isdecimal() else 0


def _is_upload(request: HttpRequest) -> bool:
    return request.content_type == "multipart/form-data"


def _holds_nul(request: HttpRequest) -> bool:
    """PostgreSQL cannot store or compare NUL, so neither database is given one."""
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        return True
    if request.content_type == "application/x-www-form-urlencoded":
        return b"%00" in request.body or b"\0" in request.body
    if request.content_type == "application/json":
        return rb"\u0000" in request.body.replace(rb"\\", b"")
    return False


class RequestCounts:
    """Counts for the present minute, under hashes whose key is forgotten when it ends."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.key = secrets.token_bytes(16)
        self.counts: Counter[bytes] = Counter()

    def add(self, kind: bytes, name: str) -> int:
        digest = hashlib.blake2b(name.encode(), digest_size=12, key=self.key, person=kind).digest()
        self.counts[digest] += 1
        return self.counts[digest]


def limit_rates(get_response: Handler) -> Handler:
    counts = RequestCounts()

    def middleware(request: HttpRequest) -> HttpResponseBase:
        nonlocal counts
        age = time.monotonic() - counts.started
        if age >= 60:
            counts, age = RequestCounts(), 0
        if _is_too_often(request, counts):
            wait = 60 - int(age)
            return refuse(request, 429, f"Too many requests. Try again in {wait} s.", wait)
        return get_response(request)

    return middleware


def _is_too_often(request: HttpRequest, counts: RequestCounts) -> bool:
    token = request.META.get("HTTP_AUTHORIZATION")
    if token and request.path.startswith("/api/run"):
        count = counts.add(b"participant", token)
        # Only a token's first request counts against its address: a crowd behind one address
        # passes, and a flood of made-up tokens does not.
        if count > 1:
            return count > REQUESTS_PER_PARTICIPANT
    address = request.META.get("REMOTE_ADDR", "")
    if settings.SECURE_PROXY_SSL_HEADER:  # the proxy appends the address that it saw
        address = request.META.get("HTTP_X_FORWARDED_FOR", address).rpartition(",")[2].strip()
    if request.method == "POST" and GUESSING_PATH.fullmatch(request.path):
        return counts.add(b"guesses", address) > GUESSES_PER_ADDRESS
    return counts.add(b"address", address) > REQUESTS_PER_ADDRESS
