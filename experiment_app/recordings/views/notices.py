"""What every tab that sums up a collection says above its content."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest
from experiment_app.models import RecordingCollection
from experiment_app.recordings import behaviours
from experiment_app.recordings.collections import analyses_of
from models_engine.errors import InputError


def notices_about(collection: RecordingCollection) -> dict[str, Any]:
    """The context of templates/recordings/tabs.html."""
    analyses = analyses_of(collection)
    return {
        "collection": collection,
        "unready": analyses.filter(finished=False).count(),
        "outdated": analyses.filter(finished=True, outdated=True).count(),
        "simulated": analyses.filter(recording__sample__isnull=False).exists(),
    }


def with_table(request: SignedInRequest, collection: RecordingCollection) -> dict[str, Any]:
    """The same, with the table's `job` and its `result` once it has one, or else a `problem`."""
    context = notices_about(collection) | {"result": None}
    try:
        job = behaviours.table(collection, request.user)
    except InputError as error:
        return context | {"problem": str(error)}
    if job.error:
        return context | {"problem": job.error}
    return context | {"job": job, "result": job.result, "waiting": not job.result}


def render_tab(request: SignedInRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """The status is 202 while the table is being made."""
    return render(request, template, context, status=202 if context.get("waiting") else 200)
