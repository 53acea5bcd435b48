"""A collection's table of behaviours, and the comparison of its groups."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.accounts.teams import log
from experiment_app.models import Job, RecordingCollection, Role
from experiment_app.recordings import behaviours
from experiment_app.recordings.collections import categorise, values_in
from experiment_app.recordings.exports.behaviours import TABLES, csv_download
from experiment_app.recordings.figures import groups_figure
from experiment_app.recordings.forms import ChaseForm, GroupingForm, NamingForm, ReferenceForm
from experiment_app.recordings.views.notices import render_tab, with_table
from experiment_app.web.editing import changed_since_shown
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError
from models_engine.playground.behaviours import BEHAVIOURS, ChaseDefinition
from models_engine.playground.behaviours.groups import MEASURES

PAGE_SIZE = 200


@needs(Role.VIEWER, model=RecordingCollection)
def table(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    context = with_table(request, collection)
    context["form"] = ChaseForm(collection, behaviours.units_in(collection))
    context["chase"] = collection.chase and ChaseDefinition(**collection.chase)
    if (result := context["result"]) and result["recordings"]:
        shown = request.GET.get("behaviour", "")
        shown = shown if shown in result["behaviours"] else result["behaviours"][0]
        context["behaviours"] = {name: BEHAVIOURS[name] for name in result["behaviours"]}
        context["shown"] = shown
        try:
            context |= _page_of_rows(context["job"], shown, request.GET.get("page"))
        except InputError as error:
            context["problem"] = str(error)
    return render_tab(request, "recordings/table.html", context)


def _page_of_rows(job: Job, behaviour: str, number: str | None) -> dict[str, Any]:
    """Only the recordings on this page are read."""
    assert job.result
    recordings = job.result["recordings"]
    page = Paginator(range(sum(entry["pairs"] for entry in recordings)), PAGE_SIZE).get_page(number)
    first, last, before = page.start_index() - 1, page.end_index(), 0
    rows = []
    for entry in recordings:
        if before < last and before + entry["pairs"] > first:
            own = [r for r in behaviours.table_rows(job, [entry]) if r["behaviour"] == behaviour]
            rows += own[max(first - before, 0) : last - before]
        before += entry["pairs"]
    return {"page": page, "rows": rows, "alone": [e for e in recordings if not e["pairs"]]}


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
@locked_for_editing
def define(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    """With `remove`, the collection has no definition of its own."""
    form = ChaseForm(collection, behaviours.units_in(collection), request.POST)
    with reporting_to_page(request):
        removing = "remove" in request.POST
        if removing and collection.chase and changed_since_shown(request.POST, **form.initial):
            raise InputError("The definition changed after you opened that page, so it stays.")
        behaviours.define_chase(collection, None if removing else form.values(), request.user)
    return redirect("behaviours", collection.slug)


@needs(Role.VIEWER, model=RecordingCollection)
def download(
    request: SignedInRequest, collection: RecordingCollection, name: str
) -> HttpResponseBase:
    if name not in TABLES:
        raise Http404
    context = with_table(request, collection)
    if result := context["result"]:
        log(collection.team_id, request.user, f"exported {name}.csv")
        with reporting_to_page(request):
            return csv_download(
                collection.slug, name, result, behaviours.table_rows(context["job"])
            )
    return redirect("behaviours", collection.slug)


@needs(Role.VIEWER, model=RecordingCollection)
def groups(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    recordings = collection.recordings.filter(complete=True).order_by("name", "pk")
    context: dict[str, Any] = with_table(request, collection) | {
        "recordings": recordings,
        "ungrouped": sum(not recording.group for recording in recordings),
        "groups": values_in(collection, "group"),
        "form": NamingForm.of("group", recordings),
        "grouping": GroupingForm(),
    }
    if context["result"] and (compared := context["result"]["groups"]):
        context["compared"] = compared
        context["figure"] = groups_figure(context["result"], collection.title)
        context["rows"] = [
            row | {"title": BEHAVIOURS[row["behaviour"]], "unit": MEASURES[row["measure"]]}
            for row in compared["rows"]
        ]
        context["too_few"] = any(row["reliable"] is None for row in compared["rows"])
        context["tested"] = any(row["reliable"] is not None for row in compared["rows"])
    return render_tab(request, "recordings/groups.html", context)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
@locked_for_editing
def assign(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    """Either a field `group-N` for each recording, or one `group` for the names `containing`."""
    recordings = collection.recordings.filter(complete=True).order_by("pk")
    with reporting_to_page(request):
        if "containing" in request.POST:
            part, group = GroupingForm(request.POST).values().values()
            typed = {r.pk: group for r in recordings if part.casefold() in r.name.casefold()}
            if not typed:
                raise InputError(f"No recording’s name contains “{part}”.")
            categorise(collection, "group", typed, request.user)
            messages.success(request, f"Put {len(typed)} of {len(recordings)} in “{group}”.")
        else:
            typed = NamingForm.of("group", recordings, request.POST).texts()
            categorise(collection, "group", typed, request.user)
    return redirect("groups", collection.slug)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
@locked_for_editing
def reference(request: SignedInRequest, collection: RecordingCollection) -> HttpResponse:
    form = ReferenceForm(request.POST, initial={"reference": collection.reference_group})
    with reporting_to_page(request):
        behaviours.choose_reference(collection, form.values()["reference"], request.user)
    return redirect("groups", collection.slug)
