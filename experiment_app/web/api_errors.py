"""Turning the operations' refusals into responses."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from models_engine.errors import InputError

logger = logging.getLogger(__name__)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error), "problems": error.shown}, status=400)
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database is unavailable: %s", error)
        return Response({"detail": "Nothing was stored. Please try again."}, status=503)
    return exception_handler(error, context)
