"""Who is to be paid."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.monitoring.payments import bulk_approval_ids, payments_for
from experiment_app.studies.counts import to_be_paid

PAGE_SIZE = 200


@needs(Role.EDITOR)
def payments(request: SignedInRequest, study: Study) -> HttpResponse:
    page = Paginator(to_be_paid(study), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = payments_for(list(page))
    context = {
        "study": study,
        "page": page,
        "payments": rows,
        "ids": bulk_approval_ids(rows),
        "to_review": [row.person for row in rows if row.needs_review],
    }
    return render(request, "monitoring/payments.html", context)
