"""The answers that are not judgments of a stimulus on a scale: questionnaires and free text."""

from typing import Any

import polars as pl
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.results.presentation import labels_for
from experiment_app.results.reports import Filters, Results
from experiment_app.results.views.choosing import address_of, chosen, empty_page, page_context
from experiment_app.studies.selection import Selection
from models_engine.comparison import Summary
from models_engine.figures import report_tables
from models_engine.figures.labels import Labels
from models_engine.figures.summaries import distribution_figure
from models_engine.questions import Text

TEXTS_A_PAGE = 50
MAX_SENTENCES = 6
"""Of the contrasts between conditions. A table has them all."""


@needs(Role.VIEWER)
def questionnaires(request: SignedInRequest, study: Study) -> HttpResponse:
    filters, selection = chosen(request, study)
    if not selection.participants.exists():
        return empty_page(request, filters, selection)
    items: list[dict[str, Any]] = [
        summary_context(each, labels, selection, filters)
        | {"distribution": distribution_figure(each, labels)}
        for each in Results(selection).summaries()
        if each.in_questionnaire
        for labels in [labels_for(selection, filters, each)]
    ]
    context = page_context(filters, selection) | {
        "items": [each for each in items if each["summary"].kind != "text"],
        "written": [each for each in items if each["summary"].kind == "text"],
    }
    return render(request, "results/questionnaires.html", context)


@needs(Role.VIEWER)
def free_text(request: SignedInRequest, study: Study) -> HttpResponse:
    """The answers to the question named by `of`, or else to the first that asks for text."""
    filters, selection = chosen(request, study)
    if not selection.participants.exists():
        return empty_page(request, filters, selection)
    asked = [id for id, each in selection.protocol.all_questions.items() if isinstance(each, Text)]
    wanted = request.GET.get("of")
    if wanted and wanted not in asked:
        raise Http404("The study asks for no such text.")
    if not asked:
        return render(request, "results/free_text.html", page_context(filters, selection))

    answers = Results(selection)
    summary = next(each for each in answers.summaries() if each.question == (wanted or asked[0]))
    labels = labels_for(selection, filters, summary)
    texts = answers.table.filter(pl.col("question") == summary.question, pl.col("text") != "")
    page = Paginator(range(texts.height), TEXTS_A_PAGE).get_page(request.GET.get("page"))
    rows = texts.sort("stimulus", "participant").slice(
        (page.number - 1) * TEXTS_A_PAGE, TEXTS_A_PAGE
    )
    context = {
        **page_context(filters, selection, "" if summary.in_questionnaire else summary.question),
        **summary_context(summary, labels, selection, filters),
        "distribution": distribution_figure(summary, labels),
        "page": page,
        "texts": _described(rows, selection, labels),
    }
    return render(request, "results/free_text.html", context)


def summary_context(
    summary: Summary, labels: Labels, selection: Selection, filters: Filters
) -> dict[str, Any]:
    """For results/summary.html and results/contrasts.html."""
    question = labels.question
    wording = selection.protocol.condition(filters.condition).wording.get(question.id)
    return {
        "summary": summary,
        "question": question,
        "wording": labels.wording(wording or question.text),
        "address": address_of(question, selection.study, filters),
        "contrasts": sorted(summary.contrasts, key=lambda each: not each.differs)[:MAX_SENTENCES],
        "notes": [labels.wording(note) for note in summary.notes],
        "sample_table": report_tables.sample_table(summary, labels),
        "distribution_table": report_tables.distribution_table(summary, labels),
        "contrasts_table": report_tables.contrasts_table(summary, labels),
    }


def _described(rows: pl.DataFrame, selection: Selection, labels: Labels) -> list[dict[str, Any]]:
    """Each text with who wrote it, and what about."""
    people = selection.study.participants.filter(pk__in=rows["participant"].to_list())
    names, described = dict(people.values_list("pk", "label")), []
    for row in rows.iter_rows(named=True):
        stimulus = None if row["stimulus"] is None else labels.stimuli.stimuli[row["stimulus"]]
        moment = f"{stimulus.time_unit} {row['at']:g}" if stimulus and row["at"] is not None else ""
        details = filter(None, (labels.agent(row["agent"]), moment, row["condition"]))
        label = names.get(row["participant"], "")
        described.append(row | {"stimulus": stimulus, "label": label, "details": list(details)})
    return described
