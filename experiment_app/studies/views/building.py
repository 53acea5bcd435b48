"""The Questions and Design pages, and the page that edits any one part of a protocol."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.models import Role, Study
from experiment_app.protocol.loading import QUESTIONNAIRES
from experiment_app.studies import outlines
from experiment_app.studies.forms.design import BlockForm, CatchTrialForm, ConditionForm, DesignForm
from experiment_app.studies.forms.parts import PartForm, located
from experiment_app.studies.forms.questions import KINDS, QuestionForm, QuestionnaireForm
from experiment_app.studies.forms.stimuli import StimulusForm
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.parts import add_ready_made, arrange_part
from experiment_app.web.editing import changed_since_shown
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError

FORMS: dict[str, type[PartForm]] = {
    form.part: form
    for form in (
        QuestionForm,
        QuestionnaireForm,
        ConditionForm,
        BlockForm,
        CatchTrialForm,
        StimulusForm,
    )
}


@contextmanager
def saving(request: SignedInRequest, study: Study) -> Iterator[None]:
    """Around an edit: if it succeeds, say so, and what it means for those who have taken part."""
    before = study.stimuli_digest
    yield
    running = study.status != Study.Status.DRAFT
    note = " People who have already started stay on their version." if running else ""
    messages.success(request, f"Saved.{note}")
    earlier = study.participants.filter(version__stimuli_digest=before)
    if earlier.exists() and study.stimuli_digest != before:
        messages.warning(
            request,
            "This changes what is shown or asked, so new answers will be analysed apart from the "
            "earlier ones. Change it back to pool them again.",
        )


@needs(Role.VIEWER)
@locked_for_editing
def questions(request: SignedInRequest, study: Study) -> HttpResponse:
    """Posting adds a ready-made questionnaire."""
    if request.method == "POST":
        with reporting_to_page(request), saving(request, study):
            add_ready_made(study, request.POST.get("ready_made", ""), request.user)
        return redirect(request.path)
    protocol = study.protocol
    pages = outlines.questionnaires(protocol)
    context = {
        "study": study,
        "questions": outlines.questions(protocol.questions),
        "pages": pages,
        "kinds": {kind: label for kind, (label, _) in KINDS.items()},
        "ready_made": [name for name in QUESTIONNAIRES if name not in {row.id for row in pages}],
    }
    return render(request, "studies/questions.html", context)


@needs(Role.VIEWER)
@locked_for_editing
def design(request: SignedInRequest, study: Study) -> HttpResponse:
    protocol = study.protocol
    form = DesignForm(protocol, request.GET, request.POST or None)
    if _save(request, study, form):
        return redirect(request.path)
    context = {
        "study": study,
        "form": form,
        "conditions": outlines.conditions(protocol),
        "crossing": outlines.crossing(protocol),
        "blocks": outlines.blocks(protocol),
        "catch_trials": outlines.catch_trials(protocol),
    }
    return render(request, "studies/design.html", context)


@needs(Role.VIEWER)
@locked_for_editing
def edit_part(request: SignedInRequest, study: Study, part: str) -> HttpResponse:
    form_class = _form_of(part)
    with reporting_to_page(request):
        form = form_class(study.protocol, request.GET, request.POST or None)
        if form.is_gone:
            problem = f"That {part.replace('-', ' ')} was renamed or removed meanwhile."
            if not form.is_bound:
                raise InputError(problem)
            form.add_error(None, f"{problem} Nothing was saved. Save again to add yours as new.")
        if not _save(request, study, form):
            context = {"study": study, "form": form, "current_tab": form.tab}
            return render(request, "studies/part.html", context)
    return redirect(form_class.tab, study.slug)


@needs(Role.EDITOR)
@require_POST
@locked_for_editing
def arrange(request: SignedInRequest, study: Study, part: str) -> HttpResponse:
    """Move a part up or down, or remove it."""
    tab, id, action = _form_of(part).tab, request.POST.get("id", ""), request.POST.get("action")
    with reporting_to_page(request):
        if action not in ("up", "down", "remove"):
            raise InputError("Choose what to do with it.")
        if changed_since_shown(request.POST, protocol=study.protocol.digest):
            raise InputError("The study was changed after you opened that page. Please try again.")
        try:
            with saving(request, study):
                arrange_part(study, part, id, action, request.user)
        except InputError as error:
            raise located(error) from None
    return redirect(tab, study.slug)


def _form_of(part: str) -> type[PartForm]:
    if part not in FORMS:
        raise Http404
    return FORMS[part]


def _save(request: SignedInRequest, study: Study, form: PartForm) -> bool:
    if not form.is_valid():
        return False
    try:
        with saving(request, study):
            if not form.is_untouched():
                edit_protocol(study, request.user, **form.draft())
    except InputError as error:
        form.report(error)
    return not form.errors
