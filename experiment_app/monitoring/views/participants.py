"""Watching participants arrive, and deciding about them one by one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Source, Study
from experiment_app.monitoring.answers import page_answers, trial_answers
from experiment_app.monitoring.forms import DecisionForm, SearchForm
from experiment_app.monitoring.overview import monitor
from experiment_app.monitoring.search import find_participants
from experiment_app.participation import erasure
from experiment_app.participation.automation import signs_of_automation
from experiment_app.participation.enrolment import release_unstarted
from experiment_app.participation.exclusion import CHOPPY_GAP_MS, decide, undo_decision
from experiment_app.participation.repeat_runs import other_runs
from experiment_app.results.forms import SimulateForm
from experiment_app.results.reports import people_by_source
from experiment_app.studies.checklist import checklist
from experiment_app.studies.counts import usable
from experiment_app.studies.links import pilot_link, recruitment_link, study_link
from experiment_app.web.editing import changed_since_shown
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError

RECENT = 8
PAGE_SIZE = 50


def chosen_source(request: HttpRequest) -> Source:
    source = request.GET.get("source", Source.LIVE)
    if source not in Source.values:
        raise Http404
    return Source(source)


@needs(Role.VIEWER)
def overview(request: SignedInRequest, study: Study) -> HttpResponse:
    source, answered = chosen_source(request), people_by_source(study)
    context = {
        "study": study,
        "source": source,
        "elsewhere": answered,
        "is_under_way": Source.LIVE in answered,
        "monitor": monitor(study, source),
        "shown": usable(study, source),
        "people": study.participants.filter(source=source)
        .prefetch_related("version")
        .order_by("-pk")[:RECENT],
        "link": recruitment_link(request, study),
        "pilot_link": pilot_link(request, study),
        "simulate_form": SimulateForm(study),
    }
    if study.status == Study.Status.DRAFT and request.role >= Role.EDITOR:
        context["checklist"] = checklist(study)
    return render(request, "monitoring/overview.html", context)


@needs(Role.VIEWER, write=Role.VIEWER)
def participants(request: SignedInRequest, study: Study) -> HttpResponse:
    """Searches are posted, which keeps recruiter ids out of addresses and logs."""
    source = chosen_source(request)
    search = SearchForm(request.POST or None)
    query = search.cleaned_data["query"] if search.is_valid() else ""
    if query:
        people = find_participants(study, query, by_identity=request.role >= Role.EDITOR)
    else:
        people = study.participants.filter(source=source)
    pages = Paginator(people.prefetch_related("version").order_by("-pk"), PAGE_SIZE)
    page = pages.get_page(request.GET.get("page"))
    context = {"study": study, "source": source, "people": page, "search": search, "query": query}
    if not page:
        context["elsewhere"] = people_by_source(study)
    return render(request, "monitoring/participants.html", context)


@needs(Role.VIEWER)
def participant(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    if request.method == "POST":
        with reporting_to_page(request):
            _decide(request, study, number)
        return redirect("participant", study.slug, number)
    person = get_object_or_404(study.participants, pk=number)
    protocol = person.version.protocol
    signs = list(signs_of_automation(person, protocol).values())
    own_id = getattr(person, "recruiter_id", None) if request.role >= Role.EDITOR else None
    context = {
        "study": study,
        "source": person.source,
        "person": person,
        "shown": study.participants.filter(pk=person.pk),
        "recruiter_id": own_id,
        "other_runs": other_runs([person]).get(person.pk, []) if own_id else [],
        "signs_of_automation": signs,
        "other_rules": [reason for reason in person.broken_rules if reason not in signs],
        "trials": trial_answers(person),
        "has_clips": any(protocol.clip_seconds),
        "questionnaires": page_answers(person),
        "checks": person.checks.order_by("-kind", "number"),
        "choppy_gap_ms": CHOPPY_GAP_MS,
        "resume_link": f"{study_link(request, study)}#resume={person.token}",
    }
    return render(request, "monitoring/participant.html", context)


@transaction.atomic
def _decide(request: SignedInRequest, study: Study, number: int) -> None:
    """Exclude, reinstate or undo, unless the page showed a state that has since changed."""
    person = get_object_or_404(study.participants.select_for_update(no_key=True), pk=number)
    if changed_since_shown(request.POST, excluded=person.excluded, decision=person.decision):
        typed = request.POST.get("reason", "")[:300]
        raise InputError(
            "This person’s exclusion changed after you opened the page, and was left as shown "
            "below." + (f" The reason that you typed was “{typed}”." if typed else "")
        )
    if "undo" in request.POST:
        undo_decision(person, request.user)
    else:
        decide(person, actor=request.user, **DecisionForm(request.POST).values())


def _back_to_list(study: Study, source: str) -> HttpResponse:
    return redirect(reverse("participants", args=[study.slug], query={"source": source}))


@needs(Role.OWNER)
@require_POST
def erase(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    person = get_object_or_404(study.participants, pk=number)
    erasure.erase(person, request.user)
    messages.success(request, "The participant’s data are erased.")
    return _back_to_list(study, person.source)


@needs(Role.OWNER)
@require_POST
def clear_source(request: SignedInRequest, study: Study) -> HttpResponse:
    source = chosen_source(request)
    with reporting_to_page(request):
        erasure.clear_source(study, source, request.user)
        messages.success(request, f"All {source} participants are erased.")
    return _back_to_list(study, source)


@needs(Role.EDITOR)
@require_POST
def release(request: SignedInRequest, study: Study) -> HttpResponse:
    messages.success(request, f"{release_unstarted(study, request.user)} places reopened.")
    return redirect(study)
