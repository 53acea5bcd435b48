"""Connecting a study to a recruiter."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.models import Role, Study
from experiment_app.studies.forms.recruitment import RecruitmentForm
from experiment_app.studies.links import recruitment_link
from experiment_app.studies.recruiters import RECRUITERS
from experiment_app.studies.recruitment import replace_pilot_link, set_recruitment
from experiment_app.web.forms import reporting_to


@needs(Role.EDITOR)
@locked_for_editing
def recruitment(request: SignedInRequest, study: Study) -> HttpResponse:
    """One recruiter's settings. Saving them makes it the study's recruiter."""
    chosen = request.GET.get("recruiter", study.recruiter)
    if chosen not in RECRUITERS:
        raise Http404
    form = RecruitmentForm(study, chosen, request.POST or None)
    if form.is_valid():
        with reporting_to(form):
            set_recruitment(study, chosen, form.exits(), request.user)
            messages.success(request, "Saved.")
            return redirect(request.path)
    context = {
        "study": study,
        "form": form,
        "recruiters": RECRUITERS,
        "chosen": chosen,
        "shown": RECRUITERS[chosen],
        "recruiter": RECRUITERS[study.recruiter],
        "link": recruitment_link(request, study),
    }
    return render(request, "studies/recruitment.html", context)


@needs(Role.EDITOR)
@require_POST
def new_pilot_link(request: SignedInRequest, study: Study) -> HttpResponse:
    replace_pilot_link(study, request.user)
    messages.success(request, "The pilot link is new. The old one admits no one.")
    return redirect(study)
