"""The pages that participants open. They set no cookie and need none."""

import secrets
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.csrf import csrf_exempt

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.participation.erasure import plain_receipt
from experiment_app.participation.runs import exit_to_show
from experiment_app.participation.script import script, wording
from experiment_app.participation.withdrawal import withdraw_by_receipt
from experiment_app.studies.recruiters import RECRUITERS, is_service, link_parameter
from experiment_app.web.scenes import media_folder

# The final pages that a browser can reach without a run, and the outcome of each. Those with no
# outcome only lead back to the recruiter. The completion code is never among them.
OUTCOME_OF_PAGE = {
    "no_consent": "no_consent",
    "failed_check": "failed_check",
    "incompatible": "incompatible",
    "withdrawn": "withdrawn",
    "full": "turned_away",
    "closed": "turned_away",
    "missing_id": "",
    "id_in_use": "",
}


@login_not_required
@never_cache  # the address and the page both hold the recruiter's id
def participate(request: HttpRequest, link: str) -> HttpResponse:
    return _runner(request, get_object_or_404(Study, link=link), preview=None)


@needs(Role.VIEWER)
def preview(request: SignedInRequest, study: Study) -> HttpResponse:
    """The study as a participant sees it, with nothing stored. `?condition=` chooses one."""
    groups, wanted = study.protocol.groups, request.GET.get("condition")
    matching = [number for number, group in enumerate(groups) if group.condition == wanted]
    group, seed = secrets.choice(matching or range(len(groups))), secrets.randbits(48)
    return _runner(request, study, preview=script(study.protocol, group, seed))


def _runner(request: HttpRequest, study: Study, preview: dict[str, Any] | None) -> HttpResponse:
    in_link = partial(link_parameter, request.META.get("QUERY_STRING", ""))
    # People whom an earlier recruiter sent may still come back by its link.
    names = [study.recruiter, *study.exits]
    name = next((name for name in names if in_link(RECRUITERS[name].id_parameter)), study.recruiter)
    recruiter_id = in_link(RECRUITERS[name].id_parameter)
    # A garbled pilot link is refused. Taken for no pilot link, it would start a live run.
    pilot_key = in_link("pilot") or request.GET.get("pilot", "")[:100]
    arrival = {
        "pilot_key": pilot_key,
        "recruiter": name,
        "recruiter_id": recruiter_id,
        "recruiter_session": in_link(RECRUITERS[name].session_parameter),
    }
    returns_to = "" if pilot_key or preview else name
    texts = wording(study.protocol)
    if is_service(name) and study.protocol.keeps_submission_hash:
        texts["pages"]["consent"] += texts["pages"]["submission_notice"]
    page = {
        "link": study.link,
        "digest": study.protocol.digest,
        "wording": texts,
        "arrival": arrival,
        "arrival_hash": salted_hmac("arrival", f"{study.link}/{arrival}").hexdigest(),
        "shared_computer": name == "lab" or bool(pilot_key),
        "recruited": is_service(returns_to),
        "exits": {
            ending: exit_to_show(study, returns_to, outcome, recruiter_id)
            for ending, outcome in OUTCOME_OF_PAGE.items()
        },
        "erase_url": reverse("withdraw", args=[study.link]),
        "media_folder": media_folder(study.link),
        "preview": preview,
    }
    return render(request, "participation/runner.html", {"page": page, "wording": texts})


@login_not_required
@never_cache
@csrf_exempt  # the receipt is the credential, and cookies may be blocked
def withdraw(request: HttpRequest, link: str) -> HttpResponse:
    """Erase a participant's data, given their receipt. Sending it again gets the same page."""
    study = get_object_or_404(Study, link=link)
    context: dict[str, Any] = {"wording": wording(study.protocol)}
    if request.method != "POST":
        return render(request, "participation/withdraw.html", context)
    typed = request.POST.get("receipt", "")
    withdrawal = withdraw_by_receipt(study, typed)
    if withdrawal is None:
        context |= {"unknown": True, "typed": typed}
        return render(request, "participation/withdraw.html", context, status=404)
    context |= {
        "withdrawal": withdrawal,
        "receipt": plain_receipt(typed),
        "exit": exit_to_show(study, withdrawal.recruiter, withdrawal.outcome, recruiter_id=""),
        "recruited": is_service(withdrawal.recruiter),
    }
    return render(request, "participation/erased.html", context)


@login_not_required
@cache_control(no_cache=True)
def offline_worker(request: HttpRequest) -> HttpResponse:
    """A service worker governs only the path that it is served from, so it cannot be static."""
    source = settings.ASSETS_DIR / "static/js/participation/offline-worker.js"
    return HttpResponse(source.read_bytes(), content_type="text/javascript")
