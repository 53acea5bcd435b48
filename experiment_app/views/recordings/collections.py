"""The list of collections, and the pages of one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.access import SignedInRequest, needs
from experiment_app.forms import reporting_to_page
from experiment_app.forms.recordings import MethodForm
from experiment_app.jobs import narrate
from experiment_app.models import Analysis, Collection, Role
from experiment_app.operations import recordings
from experiment_app.operations.teams import visible_to
from experiment_app.views.recordings.questions import questions_in
from experiment_app.views.teams import team_page
from models_engine.file_limits import MAX_BYTES, MAX_PRESENT

PAGE_SIZE = 50
LIMITS = {"bytes": MAX_BYTES, "present": MAX_PRESENT, "files": recordings.MAX_RECORDINGS}


def home(request: SignedInRequest) -> HttpResponse:
    whole = Q(recordings__whole=True)
    collections = visible_to(request.user, Collection).annotate(
        size=Count("recordings", filter=whole),
        simulated=Count("recordings", filter=whole & Q(recordings__sample__isnull=False)),
    )
    context = {"collections": collections.order_by("-created_at"), "limits": LIMITS}
    return render(request, "recordings/home.html", context | {"methods": Collection.Method.choices})


@require_POST
def samples(request: SignedInRequest) -> HttpResponse:
    return redirect(narrate.sample_collection(request.user))


@needs(Role.VIEWER, model=Collection)
def show(request: SignedInRequest, collection: Collection) -> HttpResponse:
    analyses = list(recordings.analyses_of(collection))
    states = [analysis.state for analysis in analyses]
    context = {
        "collection": collection,
        "page": Paginator(analyses, PAGE_SIZE).get_page(request.GET.get("page")),
        "running": states.count(Analysis.State.RUNNING),
        "cancelled": states.count(Analysis.State.CANCELLED),
        "ready": states.count(Analysis.State.DONE),
        "questions": questions_in(analyses),
        "simulated": any(analysis.recording.simulated for analysis in analyses),
        "limits": LIMITS,
        "room": recordings.MAX_RECORDINGS - len(analyses),
    }
    return render(request, "recordings/collection.html", context)


@needs(Role.EDITOR, model=Collection)
@require_POST
def method(request: SignedInRequest, collection: Collection) -> HttpResponse:
    with reporting_to_page(request):
        narrate.choose_method(collection, MethodForm(request.POST).values()["method"], request.user)
    return redirect(collection)


@needs(Role.EDITOR, model=Collection)
@require_POST
def cancel(request: SignedInRequest, collection: Collection) -> HttpResponse:
    narrate.cancel_all(collection)
    return redirect(collection)


@needs(Role.EDITOR, model=Collection)
@require_POST
def resume(request: SignedInRequest, collection: Collection) -> HttpResponse:
    with reporting_to_page(request):
        for analysis in recordings.analyses_of(collection).filter(told=False):
            if analysis.state == Analysis.State.CANCELLED:
                narrate.correct(analysis.recording, analysis.recording.options, request.user)
    return redirect(collection)


@needs(Role.OWNER, model=Collection)
@require_POST
def delete(request: SignedInRequest, collection: Collection) -> HttpResponse:
    recordings.delete_collection(collection)
    messages.success(request, f"“{collection.title}” is deleted, with its files and results.")
    return redirect("recordings")


@needs(Role.VIEWER, write=Role.OWNER, model=Collection)
def team(request: SignedInRequest, collection: Collection) -> HttpResponse:
    return team_page(request, collection, "recordings/team.html", collection=collection)
