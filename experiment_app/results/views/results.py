"""The results page, and fitting from it."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.results.figures import cells, comparison, tables
from experiment_app.results.forms import SimulateForm
from experiment_app.results.jobs import fit
from experiment_app.results.reports import Filters, analysis, people_by_source
from experiment_app.results.stored_fits import fit_jobs, latest_fit
from experiment_app.studies.selection import Selection
from experiment_app.studies.views.waiting import wait_for_predictions
from experiment_app.web.forms import reporting_to_page
from models_engine.comparison.agreement import SEPARATING_GAP
from models_engine.errors import InputError
from models_engine.figures.figure import Stamp
from models_engine.figures.layout import lay_out

PAGE_SIZE = 100


@needs(Role.VIEWER)
def results(request: SignedInRequest, study: Study) -> HttpResponse:
    filters, selection = _chosen(request, study)
    stimuli = selection.protocol.stimulus_set
    counts = people_by_source(study)
    context: dict[str, Any] = {
        "study": study,
        "source": filters.source,
        "filters": filters,
        "selection": selection,
        "shown": selection.participants,
        "versions": study.versions.order_by("number").values_list("number", flat=True),
        "in_source": counts.pop(filters.source, 0),
        "other_sources": counts,
    }
    if not selection.participants.exists():
        return render(request, "results/empty.html", context | {"simulate_form": SimulateForm()})
    if waiting := wait_for_predictions(request, study, stimuli):
        return waiting

    # Read before the fit, so that a job that ends in between still makes the page reload.
    job = fit_jobs(selection).defer("result").first()
    result = analysis(selection, with_fit=True)
    stamp, layout = _stamp(result, result["participants"]), lay_out(stimuli)
    context |= _fitted(result) | {
        "result": result,
        "fit": result["fit"],
        "job": job,
        "most_drawn": comparison.MAX_SEPARATING_CELLS,
        "separating_gap": SEPARATING_GAP,
        "reconstruction": selection.protocol.is_reconstruction,
        "separating_figure": comparison.separating_figure(result, stamp),
        "context_figure": comparison.context_figure(result, stamp),
        "mean_figures": cells.mean_figures(result, layout, stamp),
        "scatter_figure": comparison.scatter_figure(result, stamp),
        "share_figures": cells.share_figures(result, layout, stamp),
        "separating_table": tables.cells_table("Separating cells", result["separating_cells"]),
        "context_table": tables.context_table(result),
        "agreement_table": tables.agreement_table(result),
        "differences_table": tables.differences_table(result),
        "cells_table": tables.cells_table("Every cell", result["cells"]),
        "stimuli": selection.protocol.stimuli,
    }
    return render(request, "results/results.html", context)


@needs(Role.VIEWER)
def participant_fits(request: SignedInRequest, study: Study) -> HttpResponse:
    """Lists each participant's best model. Posting starts a fit."""
    filters, selection = _chosen(request, study)
    back = f"{reverse('results', args=[study.slug])}?{filters.query}"
    if request.method == "POST":
        with reporting_to_page(request):
            fit.start(study, filters, request.user)
            back += "#fit"
        return redirect(back)
    stored = latest_fit(selection)
    if stored is None:
        return redirect(back)
    page = Paginator(stored["by_participant"], PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"study": study, "source": filters.source, "fit": stored, "page": page, "back": back}
    context["fit_names_someone"] = any(stored["participant_counts"].values())
    labels = [person["participant"] for person in page]
    context["shown"] = study.participants.filter(source=filters.source, label__in=labels)
    return render(request, "results/participants.html", context)


def _chosen(request: SignedInRequest, study: Study) -> tuple[Filters, Selection]:
    try:
        filters = Filters.parse(request.GET)
        return filters, filters.select(study)
    except InputError as error:
        raise Http404(str(error)) from None


def _stamp(result: dict[str, Any], participants: int) -> Stamp:
    source, simulated = result["source"], result["simulated"]
    people = f"{participants:,} {source} participant{'' if participants == 1 else 's'}"
    return Stamp(f"Simulated data: {people}" if simulated else people, simulated)


def _fitted(result: dict[str, Any]) -> dict[str, Any]:
    stored = result["fit"]
    if not stored or not stored["by_participant"]:
        return {}
    return {
        "fit_table": tables.fit_table(stored),
        "fit_notes": tables.fit_notes(stored),
        "response_table": tables.response_table(stored),
        "gamma_figure": comparison.gamma_figure(stored, _stamp(result, stored["participants"])),
    }
