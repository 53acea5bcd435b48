"""Bouts that people scored in BORIS, and how well ours agree with them."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.models import RecordingCollection, Role
from experiment_app.recordings.forms import ScoringForm
from experiment_app.recordings.lookups import find_scoring
from experiment_app.recordings.scoring import change_scoring, delete_scoring, import_boris
from experiment_app.recordings.views.notices import notices_about, render_tab, with_table
from experiment_app.web.forms import reporting_to, reporting_to_page
from models_engine.playground.behaviours import BEHAVIOURS
from models_engine.playground.behaviours.agreement import TOLERANCE


@needs(Role.VIEWER, model=RecordingCollection)
def show(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    scorings = list(collection.scorings.defer("bouts").select_related("recording").order_by("name"))
    unmatched = sum(scoring.recording is None for scoring in scorings)
    any_matched = unmatched < len(scorings)
    context = with_table(request, collection) if any_matched else notices_about(collection)
    by_recording: dict[int | None, Any] = {}
    if (result := context.get("result")) and result["agreement"]:
        context |= _chosen(result["agreement"], request.GET)
        by_recording = {
            result["recordings"][own["position"]]["id"]: own
            for own in context["chosen"]["recordings"]
        }
    context |= {
        "scorings": [
            (scoring, by_recording.get(scoring.recording_id))
            for scoring in sorted(scorings, key=lambda scoring: scoring.recording is not None)
        ],
        "unmatched": unmatched,
        "tolerance": TOLERANCE,
    }
    return render_tab(request, "recordings/scorings.html", context)


def _chosen(agreement: list[dict[str, Any]], query: QueryDict) -> dict[str, Any]:
    """The rows for the `scored` behaviour asked for, and the one for our `behaviour` among them."""
    names = list(dict.fromkeys(row["scored"] for row in agreement))
    scored = query["scored"] if query.get("scored") in names else names[0]
    rows = [r | {"title": BEHAVIOURS[r["behaviour"]]} for r in agreement if r["scored"] == scored]
    chosen = next((row for row in rows if row["behaviour"] == query.get("behaviour")), rows[0])
    return {"scored_names": names, "rows": rows, "chosen": chosen}


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def upload(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    with reporting_to_page(request):
        stored = import_boris(collection, request.FILES.getlist("file"), request.user)
        bouts = sum(scoring.bout_count for scoring in stored)
        messages.success(
            request,
            f"Imported {bouts:,} bout{pluralize(bouts)} in {len(stored)} "
            f"observation{pluralize(len(stored))}.",
        )
    return redirect("scorings", collection.slug)


@needs(Role.EDITOR, model=RecordingCollection)
@locked_for_editing
def change(request: SignedInRequest, collection: RecordingCollection, key: int) -> HttpResponse:
    scoring = find_scoring(collection, key)
    form = ScoringForm(scoring, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with reporting_to(form):
            change_scoring(scoring, form.cleaned_data, request.user)
            return redirect("scorings", collection.slug)
    context = {"collection": collection, "scoring": scoring, "form": form}
    return render(request, "recordings/scoring.html", context)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def delete(request: SignedInRequest, collection: RecordingCollection, key: int) -> HttpResponse:
    delete_scoring(find_scoring(collection, key), request.user)
    return redirect("scorings", collection.slug)
