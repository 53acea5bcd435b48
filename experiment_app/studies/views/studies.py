"""The actions on a study as a whole."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.accounts.views.teams import team_page
from experiment_app.models import Role, Study
from experiment_app.studies.forms.stimuli import UPLOAD_LIMIT
from experiment_app.studies.forms.studies import NewStudyForm, StatusForm
from experiment_app.studies.lifecycle import copy_study, delete_study, set_status
from experiment_app.studies.templates import (
    BLANK,
    PLACEHOLDER,
    TEMPLATES,
    describe,
    require_no_placeholders,
    template,
)
from experiment_app.web.editing import changed_since_shown
from experiment_app.web.forms import reporting_to, reporting_to_page
from experiment_app.web.uploads import errors_as_json, go_to, is_from_script
from models_engine.errors import InputError
from models_engine.figures.thumbnails import thumbnail

STATUS_MESSAGES = {
    Study.Status.OPEN: "The study is open. People can now take part through the study link.",
    Study.Status.PAUSED: "The study is paused. No one new is admitted; those under way can finish.",
    Study.Status.CLOSED: "The study is closed. No one new is admitted; those under way can finish.",
}


def new(request: SignedInRequest) -> HttpResponse:
    form = NewStudyForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with reporting_to(form):
            study = form.create(request.user)
            is_blank = PLACEHOLDER in study.protocol.stimulus_set
            return go_to(request, reverse("stimuli" if is_blank else "study", args=[study.slug]))
    if is_from_script(request):
        return errors_as_json(form)
    pictures = {name: thumbnail(template(name).stimulus_set.stimuli[0]) for name in TEMPLATES}
    templates = [(name, *describe(name), name != BLANK and pictures[name]) for name in TEMPLATES]
    context = {"form": form, "templates": templates, "upload_limit": UPLOAD_LIMIT}
    return render(request, "studies/new_study.html", context)


@needs(Role.EDITOR)
@require_POST
def copy(request: SignedInRequest, study: Study) -> HttpResponse:
    messages.success(request, "This copy has the same protocol, and no participants or recruiter.")
    return redirect(copy_study(study, request.user))


@needs(Role.EDITOR)
@require_POST
@locked_for_editing
def change_status(request: SignedInRequest, study: Study) -> HttpResponse:
    with reporting_to_page(request):
        status = Study.Status(StatusForm(request.POST).values()["status"])
        if status != study.status and changed_since_shown(request.POST, status=study.status):
            raise InputError(
                f"The study’s status changed after you opened that page. It stays {study.status}."
            )
        if status == Study.Status.OPEN:
            require_no_placeholders(study.protocol)
        set_status(study, status, request.user)
        messages.success(request, STATUS_MESSAGES[status])
    return redirect(study)


@needs(Role.OWNER)
@require_POST
def delete(request: SignedInRequest, study: Study) -> HttpResponse:
    with reporting_to_page(request):
        delete_study(study)
        messages.success(request, f"“{study.title}” is deleted.")
        return redirect("home")
    return redirect(study)


@needs(Role.VIEWER, write=Role.OWNER)
def study_team(request: SignedInRequest, study: Study) -> HttpResponse:
    return team_page(request, study, "studies/team.html", study=study)
