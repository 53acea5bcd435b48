"""The Plan tab: a power analysis from simulated participants."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Job, Role, Study
from experiment_app.results.figures import power
from experiment_app.results.forms import PowerForm
from experiment_app.results.jobs import plan
from experiment_app.web.forms import reporting_to
from models_engine.comparison import METHOD, MIN_PARTICIPANTS
from models_engine.figures.figure import Stamp


@needs(Role.VIEWER)
def power_analysis(request: SignedInRequest, study: Study) -> HttpResponse:
    newest = plan.power_analyses(study).first()
    form = PowerForm(request.POST or None, initial=_settings(newest) if newest else None)
    if form.is_valid():
        with reporting_to(form):
            plan.start(study, request.user, **form.cleaned_data)
            return redirect(request.path)
    done = plan.power_analyses(study).filter(status=Job.Status.DONE).first()
    context = {"study": study, "form": form, "job": None if newest == done else newest}
    return render(request, "results/power.html", context | (_shown(done) if done else {}))


def _settings(job: Job) -> dict[str, Any]:
    sizes = sorted({max(size, MIN_PARTICIPANTS) for size in job.inputs["sizes"]})
    return {
        **job.inputs,
        **job.inputs["response"],
        "sizes": ", ".join(map(str, sizes)),
    }


def _shown(job: Job) -> dict[str, Any]:
    assert job.result
    if job.result.get("method") != METHOD:
        return {"withdrawn": job}
    sizes, original = job.result["study"], job.result["original"]
    stamp = Stamp(f"Simulated data: {job.inputs['runs']} simulated studies a model", True)
    return {
        "analysis": job,
        "headline": power.headline(sizes, original),
        "power_figure": power.power_figure(sizes, stamp),
        "original_figure": power.original_figure(sizes, original, stamp) if original else None,
        "recovery_figure": power.recovery_figure(sizes, stamp),
        "power_table": power.power_table(sizes, original),
        "wins_table": power.wins_table(sizes),
        "recovery_table": power.recovery_table(sizes),
    }
