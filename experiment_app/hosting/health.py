"""Knowing when the database is away, so that requests fail at once instead of queueing for it."""

import shutil
import threading
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from experiment_app.web.refusals import Handler, refuse, unavailable

LEAST_FREE_BYTES = 2**20


def database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return False
    return True


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    if not database_answers():
        return unavailable(request)
    if connection.vendor == "sqlite":
        folder = Path(connection.settings_dict["NAME"]).parent
        if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
            return refuse(request, 503, "The disk is full.")
    return JsonResponse({"status": "ok"})


def fail_fast(get_response: Handler) -> Handler:
    """Once the pool has failed a request, one thread at a time tries it and the rest say 503."""
    away, trying = threading.Event(), threading.Lock()

    def is_back() -> bool:
        if not trying.acquire(blocking=False):
            return False
        try:
            connection.pool.check()  # type: ignore[attr-defined]  # drops dead connections
            if database_answers():
                away.clear()
            return not away.is_set()
        finally:
            trying.release()

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if away.is_set() and not is_back():
            return unavailable(request)
        response = get_response(request)
        if response.status_code == 503:
            away.set()
        return response

    return middleware if connection.vendor == "postgresql" else get_response
