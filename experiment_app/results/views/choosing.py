"""What the results pages share: the chosen answers, the links between questions, the empty page."""

from dataclasses import replace
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from experiment_app.models import Study
from experiment_app.results.forms import SimulateForm
from experiment_app.results.reports import Filters, people_by_source
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection
from models_engine.errors import InputError
from models_engine.questions import Question, Text


def chosen(request: HttpRequest, study: Study) -> tuple[Filters, Selection]:
    try:
        filters = Filters.parse(request.GET)
        return filters, filters.select(study)
    except InputError as error:
        raise Http404(str(error)) from None


def address_of(question: Question, study: Study, filters: Filters) -> str:
    """The page with a trial question's results, or with any question's free text."""
    if isinstance(question, Text):
        query = replace(filters, question="").query
        return f"{reverse('free-text', args=[study.slug])}?{query}&of={question.id}"
    return f"{reverse('results', args=[study.slug])}?{replace(filters, question=question.id).query}"


def page_context(filters: Filters, selection: Selection, question: str = "") -> dict[str, Any]:
    """For results/filters.html. `question` is the trial question on show, if one is."""
    study, protocol = selection.study, selection.protocol
    pages = [
        (each.id, address_of(each, study, filters), each.id == question)
        for each in protocol.questions
    ]
    if len(protocol.all_questions) > len(protocol.questions):
        address = reverse("questionnaire-results", args=[study.slug])
        pages.append(
            ("Questionnaires", f"{address}?{replace(filters, question='').query}", not question)
        )
    return {
        "study": study,
        "source": filters.source,
        "simulated": has_simulated(study, filters.source),
        "filters": filters,
        "selection": selection,
        "shown": selection.participants,
        "versions": study.versions.order_by("number").values_list("number", flat=True),
        "question_pages": pages,
    }


def empty_page(request: HttpRequest, filters: Filters, selection: Selection) -> HttpResponse:
    counts = people_by_source(selection.study)
    context = page_context(filters, selection) | {
        "question_pages": [],
        "in_source": counts.pop(filters.source, 0),
        "other_sources": counts,
        "simulate_form": SimulateForm(selection.study),
    }
    return render(request, "results/empty.html", context)
