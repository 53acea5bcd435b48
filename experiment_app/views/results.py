"""The results page."""

from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.access import SignedInRequest, needs
from experiment_app.models import Role, Study


@needs(Role.VIEWER)
def results(request: SignedInRequest, study: Study) -> HttpResponse:
    return render(request, "dashboard/study.html", {"study": study})
