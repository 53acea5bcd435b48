"""Error responses that need no database: JSON for a program, a page for a person."""

import sys
from collections.abc import Callable

from django.db import DataError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.views.defaults import page_not_found, server_error

Handler = Callable[[HttpRequest], HttpResponseBase]


def refuse(request: HttpRequest, status: int, detail: str, retry_after: int = 0) -> HttpResponse:
    headers = {"Cache-Control": "no-store"}
    if retry_after:
        headers["Retry-After"] = str(retry_after)
    if "text/html" in request.META.get("HTTP_ACCEPT", ""):
        page = render_to_string("web/refused.html", {"detail": detail})
        return HttpResponse(page, status=status, headers=headers)
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def unavailable(request: HttpRequest) -> HttpResponse:
    detail = "The site cannot use its database just now. Please try again in a moment."
    return refuse(request, 503, detail, retry_after=2)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": "There is no such endpoint."}, status=404)
    return page_not_found(request, exception)


def failed(request: HttpRequest) -> HttpResponse:
    """The reply to an exception that nothing caught, in a view or in middleware."""
    error = sys.exception()
    if isinstance(error, OperationalError | InterfaceError):
        return unavailable(request)
    if isinstance(error, DataError):  # PostgreSQL refuses NUL and numbers out of range
        return refuse(request, 400, "The request holds a value that cannot be stored.")
    return server_error(request)
