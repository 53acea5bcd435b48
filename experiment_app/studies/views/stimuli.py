"""The Stimuli page: the gallery, uploads, and changes to the stimuli that are ticked."""

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.models import Role, Study
from experiment_app.predictions.galleries import gallery_cells, gallery_predictions
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.files.reading import file_reader
from experiment_app.studies.forms.parts import located
from experiment_app.studies.forms.stimuli import UPLOAD_LIMIT, SelectionForm, UploadForm
from experiment_app.studies.lifecycle import lock
from experiment_app.studies.media.storing import stored
from experiment_app.studies.stimuli import set_stimuli
from experiment_app.studies.templates import PLACEHOLDER, PLACEHOLDER_QUESTION
from experiment_app.studies.views.building import saving
from experiment_app.studies.views.waiting import wait_for_predictions
from experiment_app.web.editing import changed_since_shown
from experiment_app.web.forms import reporting_to_page, show_notes
from experiment_app.web.uploads import errors_as_json, go_to, is_from_script
from models_engine.errors import InputError

GALLERY_PAGE = 60
CHANGED = "Since you opened this page, the stimuli were changed."


@needs(Role.VIEWER)
def stimuli(request: SignedInRequest, study: Study) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            _upload(request, study, form)
            return go_to(request, request.path)
        except InputError as error:
            study.refresh_from_db()
            for problem in located(error).shown:
                form.add_error("file", f"{error.source}: {problem}" if error.source else problem)
    if is_from_script(request):
        return errors_as_json(form)
    protocol = study.protocol
    waiting = wait_for_predictions(request, study, gallery_cells(protocol.stimulus_set))
    if waiting and not form.is_bound:
        return waiting
    predictions = [] if waiting else gallery_predictions(protocol.stimulus_set)
    numbered = list(enumerate(protocol.stimulus_set))
    page, used = (
        Paginator(numbered, GALLERY_PAGE).get_page(request.GET.get("page")),
        protocol.stimuli_in_trials(),
    )
    context = {
        "study": study,
        "form": form,
        "upload_limit": UPLOAD_LIMIT,
        "page": page,
        "is_blank": protocol.stimulus_set.stimuli == (PLACEHOLDER,),
        "needs_question": any(each.text == PLACEHOLDER_QUESTION for each in protocol.questions),
        "is_playable": any(each.length for _, each in page),
        "is_predicted": any(predictions),
        "has_two_looks": any(each.agents[1:] and not each.agent_names for _, each in page),
        "cards": [(each, predictions and predictions[n], n in used) for n, each in page],
        "apart": [(each, _roles(protocol, each.id)) for each in protocol.extra_set],
        "factors": sorted({factor for _, each in numbered for factor in each.factors}),
    }
    return render(request, "studies/stimuli.html", context)


def _upload(request: SignedInRequest, study: Study, form: UploadForm) -> None:
    with file_reader(study.media.all()) as reader:
        form.read(reader)
        with stored(reader.media) as media, transaction.atomic():
            lock(study)
            protocol = study.protocol
            overwrites = form.is_replacing or form.tables
            if overwrites and changed_since_shown(
                request.POST, stimuli=protocol.stimulus_set.digest
            ):
                raise InputError(f"{CHANGED} Reload the page to see them, and upload again.")
            with saving(request, study):
                own = form.stimuli(protocol)
                set_stimuli(study, own, protocol.extra_set.stimuli, request.user, media)
    show_notes(request, form.notes)


@needs(Role.EDITOR)
@require_POST
@locked_for_editing
def change_ticked(request: SignedInRequest, study: Study) -> HttpResponse:
    """Label or remove the ticked stimuli, or remove one that is kept `apart`."""
    protocol, apart = study.protocol, request.POST.get("apart")
    with reporting_to_page(request):
        if changed_since_shown(request.POST, stimuli=protocol.stimulus_set.digest):
            raise InputError(f"{CHANGED} Nothing was saved.")
        own = (
            protocol.stimulus_set.stimuli
            if apart
            else SelectionForm(request.POST).stimuli(protocol)
        )
        extra = [each for each in protocol.extra_set if each.id != apart]
        try:
            with saving(request, study):
                set_stimuli(study, own, extra, request.user)
        except InputError as error:
            raise located(error) from None
    return redirect(reverse("stimuli", args=[study.slug], query=request.GET))


def _roles(protocol: Protocol, id: str) -> list[str]:
    roles = {
        "Example": id == protocol.example,
        "Practice": id in protocol.practice_trials,
        "Catch trial": any(each.stimulus == id for each in protocol.catch_trials),
    }
    return [role for role, applies in roles.items() if applies]
