"""The application that the web server runs."""

import gc
import os
import sys
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "experiment_app.settings")
django_application = get_wsgi_application()
reverse("health")  # imports every view now, and not during someone's request
gc.freeze()  # what is loaded by now lives for ever, so the collector need not pause to scan it
# A save gives up the interpreter at each query. Beside a busy export it would wait 5 ms each time.
sys.setswitchinterval(0.0005)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    response = django_application(environ, start_response)
    if response.streaming:
        return response
    # Granian sends a list in one write, and anything else chunk by chunk.
    body = list(response)
    response.close()
    return body
