"""The page that shows a job's progress and then moves on."""

from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest
from experiment_app.models import Job, Study
from experiment_app.predictions.cache import has_paper_predictions
from experiment_app.predictions.jobs import predict
from models_engine.planning import StimulusSet


def wait_for(
    request: SignedInRequest, study: Study, job: Job, title: str, then: str = ""
) -> HttpResponse:
    """`then` is the address to open afterwards; by default the same page is loaded again."""
    context = {"study": study, "job": job, "title": title, "then": then}
    return render(request, "studies/waiting.html", context, status=202)


def wait_for_predictions(
    request: SignedInRequest, study: Study, stimuli: StimulusSet
) -> HttpResponse | None:
    """A progress page if the models have yet to solve these stimuli. Pages never solve them."""
    if has_paper_predictions(stimuli):
        return None
    job = predict.start(stimuli, request.user, study.team_id)
    return wait_for(request, study, job, "The models are solving this study’s mazes")
