"""The results of one trial question."""

from dataclasses import replace
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.results.presentation import (
    ModelNote,
    labels_for,
    model_notes,
    pursuit_cells,
    recorded_clips,
    study_figures,
)
from experiment_app.results.reports import Results
from experiment_app.results.views.choosing import address_of, chosen, empty_page, page_context
from experiment_app.results.views.fits import fit_context
from experiment_app.results.views.questionnaires import summary_context
from experiment_app.studies.views.waiting import wait_for_predictions
from experiment_app.web.scenes import page_scene
from models_engine import __version__
from models_engine.comparison import Report
from models_engine.comparison.agreement import SEPARATING_GAP
from models_engine.errors import InputError
from models_engine.figures import report_tables
from models_engine.figures.bars import MAX_SEPARATING_CELLS
from models_engine.figures.catalogue import question_figures
from models_engine.figures.figure import choose
from models_engine.figures.labels import Labels
from models_engine.questions import Text

MAX_ROWS = 500
"""Of a table of cells. Browsers are slow to lay out more, and the summary file has them all."""


@needs(Role.VIEWER)
def results(request: SignedInRequest, study: Study) -> HttpResponse:
    filters, selection = chosen(request, study)
    if not selection.participants.exists():
        return empty_page(request, filters, selection)
    protocol, answers = selection.protocol, Results(selection)
    question = answers.question(filters.question)
    if isinstance(question, Text):
        return redirect(address_of(question, study, filters))
    needed = [protocol.cells[question.id], *pursuit_cells(protocol)]
    if waiting := wait_for_predictions(request, study, needed):
        return waiting

    report = answers.report(question.id)
    summary = next(each for each in answers.summaries() if each.question == question.id)
    labels = labels_for(selection, filters, report)
    notes = [each for each in model_notes(study, report.design) if each.name in report.models]
    figures = question_figures(labels, report, summary)
    context = {
        **page_context(filters, selection, question.id),
        **summary_context(summary, labels, selection, filters),
        **_tables(report, labels, notes),
        **(fit_context(selection, filters, report.design) if report.models else {}),
        "report": report,
        "figures": {name.replace("-", "_"): each for name, each in figures.items()},
        "distribution": figures.get(f"distribution-{question.id}"),
        "models": notes,
        "agent_key": labels.agent_key,
        "engine_version": __version__,
        "clips": recorded_clips(protocol, summary, labels),
        "reconstruction": protocol.is_reconstruction,
        "most_drawn": MAX_SEPARATING_CELLS,
        "separating_gap": f"{SEPARATING_GAP:.0%}",
    }
    return render(request, "results/results.html", context)


@needs(Role.VIEWER)
def figure(request: SignedInRequest, study: Study) -> HttpResponse:
    """One view of one of the page's figures, which it asks for when that view is chosen."""
    filters, selection = chosen(request, study)
    if waiting := wait_for_predictions(
        request, study, [Results(selection).cells(filters.question)]
    ):
        return waiting
    try:
        wanted = choose(study_figures(selection, filters), request.GET.get("figure", ""))
    except InputError as error:
        raise Http404(str(error)) from None
    view = request.GET.get("view")
    if view is not None and view not in wanted.views:
        raise Http404("The figure has no such view.")
    return JsonResponse(wanted.initial_spec if view is None else wanted.views[view])


@needs(Role.VIEWER)
def scene(request: SignedInRequest, study: Study) -> HttpResponse:
    """A stimulus to play, by default the first. Clips of tracks are too large to send them all."""
    stimuli = chosen(request, study)[1].protocol.stimulus_set
    index = stimuli.index.get(request.GET.get("stimulus", stimuli.stimuli[0].id))
    if index is None:
        raise Http404
    stimulus = stimuli.stimuli[index]
    return JsonResponse(
        {"scene": page_scene(stimulus, study.link), "factors": {**stimulus.factors}}
    )


def _tables(report: Report, labels: Labels, notes: list[ModelNote]) -> dict[str, Any]:
    cells = report_tables.cells_table("Every cell", labels.on_scale(report.cells), labels)
    separating = labels.on_scale(report.separating_cells[:MAX_ROWS])
    parameters = {each.name: each.defaults for each in notes}
    meanings = (
        f"{symbol} is {each.meaning}"
        for note in notes
        for symbol, each in note.parameters.items()
        if each.meaning
    )
    return {
        "has_parameters": any(parameters.values()),
        "parameter_meanings": list(dict.fromkeys(meanings)),
        "agreement_table": report_tables.agreement_table(report, parameters),
        "differences_table": report_tables.differences_table(report),
        "levels_table": report_tables.levels_table(report),
        "context_table": report_tables.context_table(report, labels),
        "separating_table": report_tables.cells_table("Separating cells", separating, labels),
        "cells_table": replace(cells, rows=cells.rows[:MAX_ROWS]),
        "cell_rows": [cells.header, *cells.rows],
    }
