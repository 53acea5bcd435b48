"""Sets that can be explored and copied but not changed: the built-in ones, and search results."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from experiment_app.accounts.access import SignedInRequest
from experiment_app.lab.forms import DesignForm, GradedDesignForm
from experiment_app.lab.jobs import design
from experiment_app.lab.sets import create_set
from experiment_app.lab.views.editor import editor_page
from experiment_app.lab.views.gallery import gallery
from experiment_app.models import Job
from experiment_app.predictions.galleries import gallery_cells
from experiment_app.predictions.jobs import predict
from experiment_app.studies.built_in import BUILT_IN, ORIGINAL
from experiment_app.web.forms import reporting_to, reporting_to_page
from models_engine.observers import installed
from models_engine.planning import MODELS
from models_engine.stimuli import StimulusSet, builtin_stimuli

PAGE_SIZE = 20


def built_in(request: SignedInRequest, name: str) -> HttpResponse:
    if name not in BUILT_IN:
        raise Http404
    stimuli = builtin_stimuli(name)
    return _show(request, BUILT_IN[name], stimuli, reconstruction=name == ORIGINAL)


def search(request: SignedInRequest) -> HttpResponse:
    graded = request.GET.get("aim") == "graded"
    form = (GradedDesignForm if graded else DesignForm)(request.POST or None)
    if form.is_valid():
        with reporting_to(form):
            start = design.start_graded if graded else design.start
            return redirect("lab-found", start(request.user, **form.cleaned_data).pk)
    searches = request.user.jobs.filter(kind="design").defer("result").order_by("-created_at")
    page = Paginator(searches, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(job, design.aim(job)) for job in page]
    context = {
        "form": form,
        "graded": graded,
        "page": page,
        "searches": rows,
        "observers": [installed()[name] for name in MODELS],
    }
    return render(request, "lab/search.html", context)


def found(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(request.user.jobs, kind="design", pk=job_id)
    title = f"{design.aim(job)}, seed {job.inputs['seed']}"
    if job.status != Job.Status.DONE:
        return render(request, "lab/searching.html", {"job": job, "title": title}, status=202)
    return _show(request, title, design.stimuli_found(job), search=design.command(job))


def _show(
    request: SignedInRequest, title: str, stimuli: StimulusSet, **context: object
) -> HttpResponse:
    """The gallery; with `?stimulus=`, that one in the editor.

    Posting copies the whole set or, with `predict`, runs the models on it.
    """
    if "predict" in request.POST:
        with reporting_to_page(request):
            predict.start(gallery_cells(stimuli), request.user, None)
        return redirect(request.path)
    if request.method == "POST":
        return redirect(create_set(title, request.user, stimuli))
    if "stimulus" not in request.GET:
        own = request.user.jobs.filter(kind="predict", team=None, status=Job.Status.RUNNING)
        job = own.filter(inputs__stimuli=stimuli.to_dict()).defer("inputs").first()
        context |= {"title": title, "job": job, **gallery(request, stimuli)}
        return render(request, "lab/ready_made.html", context)
    for stimulus in stimuli:
        if stimulus.id == request.GET["stimulus"]:
            return editor_page(
                request, stimulus, None, back=request.path, back_title=title, **context
            )
    raise Http404
