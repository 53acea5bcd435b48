"""What the reader needs to know about a file, and corrections to what it worked out."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Analysis, RecordingCollection, Role
from experiment_app.recordings import analyses
from experiment_app.recordings.analyses import answer_question, read_options
from experiment_app.recordings.forms import AnswerForm, ReadingForm
from experiment_app.recordings.lookups import find_analysis
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError


@dataclass(frozen=True)
class ReaderQuestion:
    """`others` wait for the same answer. Each comes with whether its file looks like this one."""

    analysis: Analysis
    form: AnswerForm
    others: list[tuple[Analysis, bool]]


def question_about(analysis: Analysis, among: Iterable[Analysis]) -> ReaderQuestion:
    others = [
        (other, other.layout == analysis.layout)
        for other in among
        if other.needs == analysis.needs and other != analysis
    ]
    return ReaderQuestion(analysis, AnswerForm(analysis), others)


def questions_in(listed: list[Analysis]) -> list[ReaderQuestion]:
    """One for each kind of answer that is needed, about the first file that needs it."""
    first = {analysis.needs: analysis for analysis in reversed(listed) if analysis.needs}
    return [question_about(first[needed], listed) for needed in sorted(first)]


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def answer(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    analysis = find_analysis(collection, number)
    with reporting_to_page(request):
        if not analysis.needs:
            raise InputError("That question has been answered already.")
        given = read_options(AnswerForm(analysis, request.POST).values())
        answer_question(analysis, given, request.POST.getlist("also"), request.user)
    return redirect(analysis.recording if "stay" in request.POST else collection)


@needs(Role.EDITOR, model=RecordingCollection)
@require_POST
def correct(request: SignedInRequest, collection: RecordingCollection, number: int) -> HttpResponse:
    """With `again`, the options stay as they are."""
    analysis = find_analysis(collection, number)
    with reporting_to_page(request):
        options = analysis.recording.options
        if "again" not in request.POST:
            options = read_options(ReadingForm(analysis, request.POST).values())
        analyses.correct(analysis.recording, options, request.user)
    return redirect(analysis.recording)
