"""The pages that participants open. They set no cookie and need none."""

import re
import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.csrf import csrf_exempt

from experiment_app.access import SignedInRequest, needs
from experiment_app.counterbalance import CELLS
from experiment_app.models import Role, Study
from experiment_app.operations.erasure import WITHDRAWAL, erase, find_by_receipt
from experiment_app.operations.script import script, way_out, wording
from experiment_app.recruiters import ID_PATTERN, RECRUITERS


@login_not_required
@cache_control(no_cache=True, private=True)
def participate(request: HttpRequest, slug: str) -> HttpResponse:
    return _runner(request, get_object_or_404(Study, slug=slug), preview=None)


@needs(Role.VIEWER)
def preview(request: SignedInRequest, study: Study) -> HttpResponse:
    """The study as a participant sees it, with nothing stored."""
    cell, seed = secrets.randbelow(len(CELLS)), secrets.randbits(48)
    return _runner(request, study, preview=script(study.protocol, cell, seed))


def _runner(request: HttpRequest, study: Study, preview: dict[str, Any] | None) -> HttpResponse:
    name = _recruiter_of_link(request, study)
    recruiter = RECRUITERS[name]
    recruiter_id = _id_in_link(request, recruiter.id_parameter)
    pilot_key = request.GET.get("pilot", "")[:100]
    page = {
        "slug": study.slug,
        "digest": study.protocol.digest,
        "wording": wording(study.protocol),
        "arrival": {
            "pilot_key": pilot_key,
            "recruiter": name,
            "recruiter_id": recruiter_id,
            "recruiter_session": _id_in_link(request, recruiter.session_parameter),
        },
        "shared_computer": study.recruiter == "lab" or bool(pilot_key),
        "exits": {
            outcome: way_out(study, "" if pilot_key or preview else name, outcome, recruiter_id)
            for outcome in ("no_consent", "incompatible", "withdrawn")
        },
        "erase_url": reverse("withdraw", args=[study.slug]),
        "preview": preview,
    }
    context = {"page": page, "wording": page["wording"]}
    return render(request, "participant/runner.html", context)


def _recruiter_of_link(request: HttpRequest, study: Study) -> str:
    """People whom an earlier recruiter sent may still come back by its link."""
    names = [study.recruiter, *study.exits]
    named = (name for name in names if _id_in_link(request, RECRUITERS[name].id_parameter))
    return next(named, study.recruiter)


def _id_in_link(request: HttpRequest, parameter: str) -> str:
    """A placeholder that the recruiter left unfilled counts as no id."""
    query = {name.lower(): value for name, value in request.GET.dict().items()}
    value = str(query.get(parameter.lower(), "")).strip()
    return value if parameter and re.match(ID_PATTERN, value) else ""


@login_not_required
@never_cache
@csrf_exempt  # the receipt is the credential, and cookies may be blocked
def withdraw(request: HttpRequest, slug: str) -> HttpResponse:
    """Erase a participant's data, given their receipt."""
    study = get_object_or_404(Study, slug=slug)
    context: dict[str, Any] = {"wording": wording(study.protocol)}
    if request.method == "POST":
        if participant := find_by_receipt(study, request.POST.get("receipt", "")):
            erase(participant, WITHDRAWAL)
        context |= {"erased": participant and participant.token, "unknown": not participant}
    status = 404 if context.get("unknown") else 200
    return render(request, "participant/withdraw.html", context, status=status)


@login_not_required
@cache_control(no_cache=True)
def offline_worker(request: HttpRequest) -> HttpResponse:
    """A service worker governs only the path that it is served from, so it cannot be static."""
    source = settings.ASSETS_DIR / "static/js/runner/offline-worker.js"
    return HttpResponse(source.read_bytes(), content_type="text/javascript")
