"""A researcher's own stimulus sets."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.accounts.teams import visible_to
from experiment_app.accounts.views.teams import team_page
from experiment_app.lab import running, sets
from experiment_app.lab.forms import ExistingStudyForm, NewSetForm, RemovalForm, StimuliForm
from experiment_app.lab.set_limits import excess
from experiment_app.lab.views.gallery import gallery
from experiment_app.models import Job, LabSet, Role
from experiment_app.predictions.galleries import gallery_cells
from experiment_app.predictions.jobs import predict
from experiment_app.studies.built_in import BUILT_IN, ORIGINAL
from experiment_app.studies.templates import describe
from experiment_app.web.forms import TitleForm, reporting_to, reporting_to_page, show_notes
from models_engine.stimuli import StimulusSet, builtin_stimuli

OPENING_EXAMPLE = "c3-RL"


def home(request: SignedInRequest) -> HttpResponse:
    visible = visible_to(request.user, LabSet).annotate(size=Count("entries"))
    context = {
        "sets": visible.order_by("-created_at"),
        "built_in": [(name, *describe(name), builtin_stimuli(name)) for name in BUILT_IN],
        "example": next(s for s in builtin_stimuli(ORIGINAL) if s.id == OPENING_EXAMPLE),
    }
    return render(request, "lab/home.html", context)


def new(request: SignedInRequest) -> HttpResponse:
    form = NewSetForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with reporting_to(form):
            stimuli = form.stimuli()
            lab_set = sets.create_set(form.cleaned_data["title"], request.user, stimuli)
            show_notes(request, stimuli.notes)
            return redirect(lab_set)
    return render(request, "lab/new_set.html", {"form": form})


@needs(Role.VIEWER, model=LabSet)
def show(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    """Posting a file adds its stimuli."""
    posted = request.method == "POST"
    form = StimuliForm(request.POST, request.FILES) if posted else StimuliForm()
    if form.is_valid():
        with reporting_to(form):
            stimuli = form.stimuli()
            added = sets.add_stimuli(lab_set, stimuli, request.user)
            renamed = sum(new.name != old.id for new, old in zip(added, stimuli, strict=True))
            note = f" {renamed} got a number after an id that was taken." if renamed else ""
            messages.success(request, f"Imported {len(added)}.{note}")
            show_notes(request, stimuli.notes)
            return redirect(lab_set)
    entries = list(lab_set.entries.all())
    stimuli = StimulusSet(tuple(entry.stimulus for entry in entries))
    solving = lab_set.team.jobs.filter(kind="predict", status=Job.Status.RUNNING)
    context = {
        "lab_set": lab_set,
        "form": form,
        "excess": excess(stimuli),
        "job": solving.defer("inputs").first(),
        **gallery(request, stimuli, entries),
    }
    return render(request, "lab/set.html", context)


@needs(Role.VIEWER, write=Role.VIEWER, model=LabSet)
@require_POST
def solve(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    with reporting_to_page(request):
        predict.start(gallery_cells(sets.take_copy(lab_set)), request.user, lab_set.team_id)
    return redirect(lab_set)


@needs(Role.EDITOR, model=LabSet)
@require_POST
def split(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    with reporting_to_page(request):
        for part in sets.split_set(lab_set, request.user):
            messages.success(request, f"{part.entries.count()} stimuli are now in “{part.title}”.")
    return redirect(lab_set)


@needs(Role.VIEWER, model=LabSet)
def export(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    with reporting_to_page(request):
        content = sets.export_set(lab_set, request.user)
        headers = {"Content-Disposition": content_disposition_header(True, f"{lab_set.slug}.json")}
        return HttpResponse(content, content_type="application/json", headers=headers)
    return redirect(lab_set)


@needs(Role.VIEWER, write=Role.VIEWER, model=LabSet)
def use(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    """Whoever may export a set may also copy it into a study that they can edit."""
    if request.method == "POST":
        with reporting_to_page(request):
            if "study" in request.POST:
                with transaction.atomic():
                    study = ExistingStudyForm(request.user, request.POST).locked_study()
                    notes = running.use_in_study(lab_set, study, request.user)
            else:
                title = TitleForm(request.POST).values()["title"]
                study, notes = running.use_in_new_study(lab_set, title, request.user)
            messages.success(request, f"This study has its own copy of “{lab_set.title}”.")
            show_notes(request, notes)
            return redirect(study)
    context = {
        "lab_set": lab_set,
        "is_empty": not lab_set.entries.exists(),
        "template": running.template_for(lab_set.stimulus_set()),
        "new": TitleForm(initial={"title": lab_set.title}),
        "existing": ExistingStudyForm(request.user),
    }
    return render(request, "lab/use.html", context)


@needs(Role.EDITOR, model=LabSet)
@require_POST
def remove(request: SignedInRequest, lab_set: LabSet, number: int) -> HttpResponse:
    with reporting_to_page(request):
        revision = RemovalForm(request.POST).values()["revision"]
        sets.remove_stimulus(lab_set, number, revision, request.user)
    return redirect(lab_set)


@needs(Role.OWNER, model=LabSet)
@require_POST
def delete(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    sets.delete_set(lab_set)
    messages.success(request, f"“{lab_set.title}” is deleted. Studies keep their copies.")
    return redirect("lab")


@needs(Role.VIEWER, write=Role.OWNER, model=LabSet)
def team(request: SignedInRequest, lab_set: LabSet) -> HttpResponse:
    return team_page(request, lab_set, "lab/team.html", lab_set=lab_set)
