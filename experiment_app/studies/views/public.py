"""What needs no account: a study's videos and images, and the schema of protocol files."""

import re

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from experiment_app.models import Media
from experiment_app.studies.files.json_schema import protocol_schema
from experiment_app.studies.media.storing import read_media

BYTE_RANGE = re.compile(r"bytes=(\d{0,12})-(\d{0,12})")


@login_not_required
@require_safe
def media(request: HttpRequest, link: str, sha256: str) -> HttpResponseBase:
    """Only someone who was sent a trial knows its checksum. Safari plays nothing without ranges."""
    file = get_object_or_404(Media, studies__link=link, sha256=sha256)
    start, stop = 0, file.size
    headers = {
        "Cache-Control": "private, max-age=31536000, immutable",
        "Accept-Ranges": "bytes",
        "Content-Encoding": "identity",  # keeps GZipMiddleware off what is compressed already
    }
    wanted = BYTE_RANGE.fullmatch(request.headers.get("Range", ""))
    if wanted and any(wanted.groups()):
        first, last = wanted.groups()
        start = int(first) if first else max(file.size - int(last), 0)
        stop = min(int(last) + 1, file.size) if first and last else file.size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{file.size}"
    return StreamingHttpResponse(
        read_media(file, start, stop) if request.method == "GET" else (),
        content_type=file.content_type,
        status=206 if "Content-Range" in headers else 200,
        headers=headers | {"Content-Length": str(stop - start)},
    )


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(protocol_schema(), json_dumps_params={"indent": 1})
