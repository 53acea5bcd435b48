"""Connecting a study to a recruiter, and paying people."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from experiment_app.access import SignedInRequest, needs
from experiment_app.forms import reporting_to
from experiment_app.forms.studies import RecruitmentForm
from experiment_app.models import Role, Study
from experiment_app.operations.monitoring import to_be_paid
from experiment_app.operations.studies import set_recruitment
from experiment_app.recruiters import RECRUITERS
from experiment_app.views.links import recruitment_link

PAGE_SIZE = 200


@needs(Role.EDITOR)
def recruitment(request: SignedInRequest, study: Study) -> HttpResponse:
    """One recruiter's settings. Saving them makes it the study's recruiter."""
    chosen = request.GET.get("recruiter", study.recruiter)
    if chosen not in RECRUITERS:
        raise Http404
    form = RecruitmentForm(study.exits.get(chosen, {}), request.POST or None)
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
    return render(request, "dashboard/recruitment.html", context)


@needs(Role.EDITOR)
def payments(request: SignedInRequest, study: Study) -> HttpResponse:
    page = Paginator(to_be_paid(study), PAGE_SIZE).get_page(request.GET.get("page"))
    ids: dict[str, list[str]] = {}
    for person in page:
        if hasattr(person, "recruiter_id"):
            ids.setdefault(RECRUITERS[person.recruiter].label, []).append(person.recruiter_id.value)
    return render(request, "dashboard/payments.html", {"study": study, "page": page, "ids": ids})
