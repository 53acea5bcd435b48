"""The addresses that researchers hand out."""

from django.http import HttpRequest
from django.urls import reverse

from experiment_app.models import Study
from experiment_app.studies.recruiters import RECRUITERS
from experiment_app.web.links import absolute


def study_link(request: HttpRequest, study: Study) -> str:
    return absolute(request, reverse("participate", args=[study.link]))


def recruitment_link(request: HttpRequest, study: Study) -> str:
    query = RECRUITERS[study.recruiter].link_query
    return study_link(request, study) + (f"?{query}" if query else "")


def pilot_link(request: HttpRequest, study: Study) -> str:
    return f"{study_link(request, study)}?pilot={study.pilot_key}"
