"""Who is to be paid."""

from django.core.paginator import Paginator
from django.db.models import Min
from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import RecruiterId, Role, Study
from experiment_app.studies.counts import to_be_paid
from experiment_app.studies.recruiters import RECRUITERS

PAGE_SIZE = 200


@needs(Role.EDITOR)
def payments(request: SignedInRequest, study: Study) -> HttpResponse:
    page = Paginator(to_be_paid(study), PAGE_SIZE).get_page(request.GET.get("page"))
    # An id that finished twice is listed once, on the page of its first run, to be paid once.
    finished = RecruiterId.objects.filter(participant__in=to_be_paid(study))
    first_runs = finished.values("recruiter", "value").annotate(first=Min("participant"))
    listed = set(first_runs.values_list("first", flat=True))
    ids: dict[str, list[str]] = {}
    for person in page:
        if person.pk in listed:
            ids.setdefault(RECRUITERS[person.recruiter].label, []).append(person.recruiter_id.value)
    return render(request, "monitoring/payments.html", {"study": study, "page": page, "ids": ids})
