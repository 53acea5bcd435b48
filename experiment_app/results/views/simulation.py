"""Adding simulated participants from the dashboard."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Source, Study
from experiment_app.results.forms import SimulateForm
from experiment_app.results.jobs import simulate
from experiment_app.studies.views.waiting import wait_for
from experiment_app.web.forms import reporting_to_page


@needs(Role.EDITOR)
@require_POST
def start(request: SignedInRequest, study: Study) -> HttpResponse:
    with reporting_to_page(request):
        job = simulate.start(study, request.user, **SimulateForm(study, request.POST).values())
        return redirect("simulating", study.slug, job.pk)
    return redirect(study)


@needs(Role.VIEWER)
def simulating(request: SignedInRequest, study: Study, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(study.team.jobs, kind="simulate", pk=job_id)
    then = f"{reverse('results', args=[study.slug])}?source={Source.SIMULATED}"
    return wait_for(request, study, job, "Simulated participants are answering", then)
