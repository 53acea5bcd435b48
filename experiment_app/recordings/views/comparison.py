"""A collection's recordings side by side: groups, suggested labels and the paper's tables."""

import json
from typing import Any

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.accounts.teams import log
from experiment_app.downloads.responses import attachment
from experiment_app.models import RecordingCollection, Role
from experiment_app.recordings.analyses import comparison
from experiment_app.recordings.collections import categorise, values_in
from experiment_app.recordings.figures import similarity_figure
from experiment_app.recordings.forms import NamingForm
from experiment_app.recordings.views.notices import notices_about
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError


@needs(Role.VIEWER, model=RecordingCollection)
def show(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    context = notices_about(collection)
    try:
        job = comparison(collection, request.user)
    except InputError as error:
        return render(request, "recordings/comparison.html", context | {"problem": str(error)})
    if not job.result:
        return render(request, "recordings/comparison.html", context | {"job": job}, status=202)
    result, entries = job.result, job.result["recordings"]
    simulated = result["simulated"]
    for index, entry in enumerate(entries):
        nearest = entry["most_similar"][0]
        entry["nearest"] = entries[nearest]["name"], result["similarity"][index][nearest]
    groups = [[entries[index] for index in group] for group in result["groups"]]
    # Unless one is asked for, Table III is about the first recording that has any rows for it.
    exemplar = max(
        entries,
        key=lambda e: (str(e["id"]) == request.GET.get("around"), bool(e["table_three"]["rows"])),
    )
    context |= {
        "entries": entries,
        "to_label": sorted(entries, key=lambda entry: bool(entry["label"])),
        "simulated": simulated,
        "figure": similarity_figure(result, collection.title, simulated),
        "groups": [group for group in groups if len(group) > 1],
        "alone": [group[0] for group in groups if len(group) == 1],
        "labels": values_in(collection, "label"),
        "form": NamingForm("label", {e["id"]: (e["name"], e["label"]) for e in entries}),
        "table_one": list(
            zip(result["table_one"]["labels"], result["table_one"]["similarity"], strict=True)
        ),
        "table_two": result["table_two"],
        "exemplar": exemplar,
        "table_three": _marked(exemplar["table_three"]),
        "pool": [entries[index] for index in exemplar["pool"]],
    }
    return render(request, "recordings/comparison.html", context)


def _marked(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Table III's rows, with each distance and whether it is between the two who swap."""
    rows = []
    for row in table["rows"]:
        swaps = [set(pair) == {row["from"], row["to"]} for pair in table["pairs"]]
        rows.append(row | {"cells": list(zip(row["distances"], swaps, strict=True))})
    return rows


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
@locked_for_editing
def labels(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    """A field `label-N` for each recording. A button of that name comes later, and wins."""
    form = NamingForm.of("label", collection.recordings.order_by("pk"), request.POST)
    with reporting_to_page(request):
        categorise(collection, "label", form.texts(), request.user)
    return redirect("comparison", collection.slug)


@needs(Role.VIEWER, model=RecordingCollection)
def download(request: SignedInRequest, collection: RecordingCollection) -> HttpResponseBase:
    try:
        job = comparison(collection, request.user)
    except InputError:
        raise Http404 from None
    if not job.result:
        return redirect("comparison", collection.slug)
    log(collection.team_id, request.user, "exported the comparison")
    return attachment(f"{collection.slug}-comparison.json", iter([json.dumps(job.result).encode()]))
