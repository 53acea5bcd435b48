"""Watching participants arrive, and deciding about them one by one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from experiment_app.access import SignedInRequest, needs
from experiment_app.counterbalance import CELLS
from experiment_app.forms import reporting_to_page
from experiment_app.forms.studies import DecisionForm, SearchForm, SimulateForm
from experiment_app.models import Role, Source, Study
from experiment_app.operations import erasure
from experiment_app.operations.enrolment import release_unstarted
from experiment_app.operations.exclusion import CHOPPY_GAP_MS, decide
from experiment_app.operations.monitoring import monitor
from experiment_app.views.links import pilot_link, recruitment_link, study_link
from models_engine.comparison import RESPONSES

RECENT = 8
PAGE_SIZE = 50


def chosen_source(request: HttpRequest) -> Source:
    source = request.GET.get("source", Source.LIVE)
    if source not in Source.values:
        raise Http404
    return Source(source)


@needs(Role.VIEWER)
def overview(request: SignedInRequest, study: Study) -> HttpResponse:
    source = chosen_source(request)
    context = {
        "study": study,
        "source": source,
        "monitor": monitor(study, source),
        "people": study.participants.filter(source=source)
        .prefetch_related("version")
        .order_by("-pk")[:RECENT],
        "link": recruitment_link(request, study),
        "pilot_link": pilot_link(request, study),
        "simulate_form": SimulateForm(),
    }
    return render(request, "dashboard/overview.html", context)


@needs(Role.VIEWER, write=Role.VIEWER)
def participants(request: SignedInRequest, study: Study) -> HttpResponse:
    """Searches are posted, which keeps recruiter ids out of addresses and logs."""
    source = chosen_source(request)
    people = study.participants.filter(source=source)
    search = SearchForm(request.POST or None)
    if search.is_valid():
        typed = search.cleaned_data["query"]
        match = Q(label__iexact=typed) | Q(completion_code__iexact=typed)
        if request.role >= Role.EDITOR:
            match |= Q(recruiter_id__value=typed) | Q(receipt=erasure.plain_receipt(typed))
        people = study.participants.filter(match, source__in=Source.values)
    pages = Paginator(people.prefetch_related("version").order_by("-pk"), PAGE_SIZE)
    page = pages.get_page(request.GET.get("page"))
    context = {"study": study, "source": source, "people": page, "search": search}
    return render(request, "dashboard/participants.html", context)


@needs(Role.VIEWER)
def participant(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    person = get_object_or_404(study.participants, pk=number)
    if request.method == "POST":
        with reporting_to_page(request):
            decide(person, actor=request.user, **DecisionForm(request.POST).values())
        return redirect("participant", study.slug, number)
    protocol = person.version.protocol
    names = dict(enumerate(RESPONSES))
    context = {
        "study": study,
        "source": person.source,
        "person": person,
        "cell": None if person.cell is None else CELLS[person.cell],
        "trials": [
            (
                trial,
                protocol.stimulus_set.stimuli[trial.stimulus].id,
                [names[code] if code is not None else "" for code in (trial.a, trial.b)],
            )
            for trial in person.trials.order_by("position", "pk")
        ],
        "checks": person.checks.order_by("-kind", "number"),
        "choppy_gap_ms": CHOPPY_GAP_MS,
        "resume_link": f"{study_link(request, study)}#resume={person.token}",
    }
    return render(request, "dashboard/participant.html", context)


@needs(Role.OWNER)
@require_POST
def erase(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    erasure.erase(get_object_or_404(study.participants, pk=number), request.user)
    messages.success(request, "The participant’s data are erased.")
    return redirect("participants", study.slug)


@needs(Role.OWNER)
@require_POST
def clear_source(request: SignedInRequest, study: Study) -> HttpResponse:
    source = chosen_source(request)
    with reporting_to_page(request):
        erasure.clear_source(study, source, request.user)
        messages.success(request, f"All {source} participants are erased.")
    return redirect("participants", study.slug)


@needs(Role.EDITOR)
@require_POST
def release(request: SignedInRequest, study: Study) -> HttpResponse:
    messages.success(request, f"{release_unstarted(study, request.user)} places reopened.")
    return redirect(study)
