"""Fitting from the results page, and each participant's best model."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.results.jobs import fit
from experiment_app.results.presentation import stamp_for
from experiment_app.results.reports import Filters
from experiment_app.results.stored_fits import fit_jobs, latest_fit, question_cells
from experiment_app.results.views.choosing import chosen
from experiment_app.studies.selection import Selection
from experiment_app.web.forms import reporting_to_page
from models_engine.comparison import Fit
from models_engine.figures import fits
from models_engine.questions import Cells

PAGE_SIZE = 100


def fit_context(selection: Selection, filters: Filters, cells: Cells) -> dict[str, Any]:
    """For results/fit.html."""
    # Read before the fit, so that a job that ends in between still makes the page reload.
    job = fit_jobs(selection, cells).defer("result").first()
    stored = latest_fit(selection, cells)
    if not stored:
        return {"job": job}
    fitted = Fit.from_dict(stored)
    stamp = stamp_for(selection, Filters(**stored["filters"]), fitted.participants)
    return {
        "job": job,
        "fit": stored,
        "fit_table": fits.fit_table(fitted),
        "parameters_table": fits.parameters_table(fitted),
        "has_unidentified": any(
            not each.identified for model in fitted.models.values() for each in model.parameters
        ),
        "fit_notes": fits.fit_notes(fitted),
        "response_table": fits.response_table(fitted),
        "held_out_figure": fits.held_out_figure(fitted, stamp),
        "likelihood_figure": fits.likelihood_figure(fitted, stamp),
    }


@needs(Role.VIEWER)
def participant_fits(request: SignedInRequest, study: Study) -> HttpResponse:
    """Lists each participant's best model. Posting starts a fit."""
    filters, selection = chosen(request, study)
    back = f"{reverse('results', args=[study.slug])}?{filters.query}"
    if request.method == "POST":
        with reporting_to_page(request):
            fit.start(study, filters, request.user)
            back += "#fit"
        return redirect(back)
    stored = latest_fit(selection, question_cells(study, selection.protocol, filters.question))
    if stored is None:
        return redirect(back)
    page = Paginator(stored["by_participant"], PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"study": study, "source": filters.source, "fit": stored, "page": page, "back": back}
    context["fit_names_someone"] = any(stored["participant_counts"].values())
    labels = [person["participant"] for person in page]
    context["shown"] = study.participants.filter(source=filters.source, label__in=labels)
    return render(request, "results/participants.html", context)
