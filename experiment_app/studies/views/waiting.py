"""The page that shows a job's progress and then moves on."""

from collections.abc import Collection

from django.http import HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest
from experiment_app.models import Job, Study
from experiment_app.predictions.cache import has_predictions
from experiment_app.predictions.jobs import predict
from models_engine.questions import Cells


def wait_for(
    request: SignedInRequest, study: Study, job: Job, title: str, then: str = ""
) -> HttpResponse:
    """`then` is the address to open afterwards; by default the same page is loaded again."""
    context = {"study": study, "job": job, "title": title, "then": then}
    return render(request, "studies/waiting.html", context, status=202)


def wait_for_predictions(
    request: SignedInRequest, study: Study, all_cells: Collection[Cells]
) -> HttpResponse | None:
    """A progress page if the models have yet to solve these cells. Pages never solve them."""
    if has_predictions(*all_cells):
        return None
    job = predict.start(list(all_cells), request.user, study.team_id)
    return wait_for(request, study, job, "The models are working through this study’s stimuli")
