"""The list of collections, and the pages of one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.accounts.teams import visible_to
from experiment_app.accounts.views.teams import team_page
from experiment_app.models import Analysis, RecordingCollection, Role
from experiment_app.recordings import analyses, uploads
from experiment_app.recordings.collections import analyses_of
from experiment_app.recordings.deletion import delete_collection
from experiment_app.recordings.forms import MethodForm
from experiment_app.recordings.uploads import MAX_RECORDINGS
from experiment_app.recordings.views.questions import questions_in
from experiment_app.web.forms import reporting_to_page
from models_engine.file_limits import MAX_BYTES, MAX_PRESENT
from models_engine.playground.readers import SUFFIXES

PAGE_SIZE = 50
LIMITS = {
    "bytes": MAX_BYTES,
    "present": MAX_PRESENT,
    "files": MAX_RECORDINGS,
    "suffixes": SUFFIXES,
}


def home(request: SignedInRequest) -> HttpResponse:
    complete = Q(recordings__complete=True)
    collections = visible_to(request.user, RecordingCollection).annotate(
        size=Count("recordings", filter=complete),
        simulated=Count("recordings", filter=complete & Q(recordings__sample__isnull=False)),
    )
    context = {"collections": collections.order_by("-created_at"), "limits": LIMITS}
    return render(
        request, "recordings/home.html", context | {"methods": RecordingCollection.Method.choices}
    )


@require_POST
def samples(request: SignedInRequest) -> HttpResponse:
    return redirect(uploads.sample_collection(request.user))


@needs(Role.VIEWER, model=RecordingCollection)
def show(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    listed = list(analyses_of(collection))
    states = [analysis.state for analysis in listed]
    lone = uploads.lone_animals(listed)
    context = {
        "collection": collection,
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "running": states.count(Analysis.State.RUNNING),
        "cancelled": states.count(Analysis.State.CANCELLED),
        "ready": states.count(Analysis.State.DONE),
        "questions": questions_in(listed),
        "simulated": any(analysis.recording.simulated for analysis in listed),
        "outdated": sum(analysis.finished and analysis.outdated for analysis in listed),
        "lone": lone if len(lone) > 1 else [],
        "trials": uploads.likely_trials(lone),
        "groups": sorted({analysis.recording.group for analysis in listed} - {""}),
        "limits": LIMITS,
        "room": MAX_RECORDINGS - len(listed),
    }
    return render(request, "recordings/collection.html", context)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def method(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    with reporting_to_page(request):
        analyses.choose_method(
            collection, MethodForm(request.POST).values()["method"], request.user
        )
    return redirect(collection)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def cancel(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    analyses.cancel_all(collection)
    return redirect(collection)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def resume(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    with reporting_to_page(request):
        analyses.resume(collection, request.user)
    return redirect(collection)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def join(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    """Each `trial` holds the numbers of one set; otherwise the ticked recordings are the set."""
    trials = [trial.split() for trial in request.POST.getlist("trial")]
    with reporting_to_page(request):
        for numbers in trials or [request.POST.getlist("recording")]:
            chosen = [int(number[:20]) for number in numbers if number.isdecimal()]
            uploads.join(collection, chosen, request.user)
    return redirect(collection)


@needs(Role.OWNER, model=RecordingCollection)
@require_POST
def delete(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    delete_collection(collection)
    messages.success(request, f"“{collection.title}” is deleted, with its files and results.")
    return redirect("recordings")


@needs(Role.VIEWER, write=Role.OWNER, model=RecordingCollection)
def team(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    return team_page(request, collection, "recordings/team.html", collection=collection)
