"""The addresses that researchers hand out."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from experiment_app.models import Study
from experiment_app.studies.recruiters import RECRUITERS


def absolute(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def study_link(request: HttpRequest, study: Study) -> str:
    return absolute(request, reverse("participate", args=[study.link]))


def recruitment_link(request: HttpRequest, study: Study) -> str:
    query = RECRUITERS[study.recruiter].link_query
    return study_link(request, study) + (f"?{query}" if query else "")


def pilot_link(request: HttpRequest, study: Study) -> str:
    return f"{study_link(request, study)}?pilot={study.pilot_key}"
