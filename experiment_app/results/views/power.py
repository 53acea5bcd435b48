"""The Power analysis tab: how many participants a study needs, from simulated ones."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Job, Role, Study
from experiment_app.results.forms import PowerForm
from experiment_app.results.jobs import plan
from experiment_app.results.presentation import model_notes
from experiment_app.web.forms import reporting_to
from models_engine.comparison import METHOD, MIN_PARTICIPANTS, Power
from models_engine.figures import power

HARD_PAIR = ("L1", "L2")
"""The original study hardly tells these apart, so a follow-up is measured against it on them."""


@needs(Role.VIEWER)
def power_analysis(request: SignedInRequest, study: Study) -> HttpResponse:
    """Of the question named in the address, or else of the first that a model predicts."""
    notes = {id: model_notes(study, cells) for id, cells in study.protocol.cells.items()}
    predicted = [id for id in notes if notes[id]]
    if not predicted:
        return render(request, "results/power.html", {"study": study})
    question = request.GET.get("question", predicted[0])
    if question not in predicted:
        raise Http404("No model predicts that question.")
    analyses = plan.power_analyses(study, question)
    newest = analyses.first()
    form = PowerForm(request.POST or None, initial=_settings(newest) if newest else None)
    if form.is_valid():
        with reporting_to(form):
            plan.start(study, request.user, **form.cleaned_data, question=question)
            return redirect(request.get_full_path())
    done = analyses.filter(status=Job.Status.DONE).first()
    context = {
        "study": study,
        "form": form,
        "job": None if newest == done else newest,
        "models": notes[question],
        "superseded": not newest and plan.any_analysis(study, question),
        "question_pages": [(id, f"?question={id}", id == question) for id in predicted],
    }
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
    own, original = (
        Power.from_dict(job.inputs | {"sizes": job.result[name]}) for name in ("study", "original")
    )
    shown = {
        "analysis": job,
        "headline": power.headline(own),
        "figures": power.power_figures(own),
        "power_table": power.power_table(own),
        "wins_table": power.wins_table(own),
        "recovery_table": power.recovery_table(own),
    }
    return shown | (_beside_original(own, original) if original.sizes else {})


def _beside_original(own: Power, original: Power) -> dict[str, Any]:
    ours, theirs = (
        [power.told_apart(size, *HARD_PAIR) for size in each.sizes] for each in (own, original)
    )
    pair = " from ".join(HARD_PAIR)
    share = power.told_apart(power.usual_size(original), *HARD_PAIR)
    curves = {"This study": ours, "Baker et al.’s stimuli": theirs}
    description = f"The chance of telling {pair}, in this study and in the original"
    return {
        "headline": f"{power.headline(own)} Under the same noise, the stimuli of Baker et al. "
        f"(2008) tell {pair} in {share:.0%}.",
        "power_table": power.power_table(own, {f"Baker et al.’s stimuli tell {pair}": theirs}),
        "original_figure": power.curves_figure("l1-against-l2", description, own, {"": curves}),
    }
