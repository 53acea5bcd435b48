"""Editing a study's procedure and texts, and downloading its protocol."""

from tempfile import TemporaryFile

from django.http import FileResponse, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.accounts.teams import log, rename
from experiment_app.models import Role, Study, Version
from experiment_app.protocol.markdown import to_html
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import parse_questions
from experiment_app.studies.counts import counts_by_version
from experiment_app.studies.files.writing import write_zip
from experiment_app.studies.forms.protocol import ProcedureForm
from experiment_app.studies.forms.texts import USUAL_PAGES, ParticipantTextsForm
from experiment_app.studies.lifecycle import edit_protocol, is_deletable
from experiment_app.studies.views.building import saving
from experiment_app.web.forms import reporting_to
from models_engine.errors import InputError
from models_engine.questions.base import MAX_TEXT_LENGTH


@needs(Role.VIEWER)
@locked_for_editing
def procedure(request: SignedInRequest, study: Study) -> HttpResponse:
    form = ProcedureForm(study, request.POST or None)
    if form.is_valid():
        with reporting_to(form), saving(request, study):
            edit_protocol(study, request.user, **form.sections())
            rename(study, form.cleaned_data["title"], request.user)
            return redirect(request.path)
    context = {
        "study": study,
        "form": form,
        "versions": counts_by_version(study),
        "deletable": is_deletable(study),
    }
    return render(request, "studies/procedure.html", context)


@needs(Role.VIEWER)
@locked_for_editing
def texts(request: SignedInRequest, study: Study) -> HttpResponse:
    form = ParticipantTextsForm(study.protocol, request.POST or None)
    if form.is_valid():
        try:
            with saving(request, study):
                edit_protocol(study, request.user, **form.sections())
            return redirect(request.path)
        except InputError as error:
            form.report(error)
    previews = _previews(study.protocol, form)
    pages = {field.name: (field, previews[field.name]) for field in form.page_fields()}
    context = {
        "study": study,
        "form": form,
        "pages": [pages.pop(name) for name in USUAL_PAGES],
        "rare_pages": pages.values(),
        "rare_errors": form.errors.keys() & pages,
        "label_errors": any(field.errors for field in form.label_fields()),
        "agents": study.protocol.stimulus_set.stimuli[0].agents,
    }
    return render(request, "studies/texts.html", context)


@needs(Role.VIEWER, write=Role.VIEWER)
@require_POST
def preview_texts(request: SignedInRequest, study: Study) -> HttpResponse:
    """How the pages being typed would look. Nothing is stored."""
    return JsonResponse(
        _previews(study.protocol, ParticipantTextsForm(study.protocol, request.POST))
    )


def _previews(protocol: Protocol, form: ParticipantTextsForm) -> dict[str, str]:
    """For each page's field, the HTML of what it holds."""
    drafts = {field.name: (field.value() or "")[:MAX_TEXT_LENGTH] for field in form.page_fields()}
    drafted = protocol.model_copy(update={"texts": protocol.texts | drafts})
    pages = drafted.texts_for() | drafted.pages()
    pages = {name: pages[name] for name in drafts}
    previews: dict[str, str] = {name: mark_safe(to_html(text)) for name, text in pages.items()}
    try:
        context: dict[str, object] = {"questions": parse_questions(pages["questions"])}
    except InputError as error:
        context = {"problem": error}
    return previews | {"questions": render_to_string("studies/parts/questions.html", context)}


@needs(Role.VIEWER)
def download(request: SignedInRequest, study: Study, number: int | None = None) -> HttpResponse:
    """The present protocol, or a frozen version, as one file."""
    holder, name = _to_download(request, study, number)
    disposition = content_disposition_header(True, f"{name}.protocol.json")
    return HttpResponse(
        holder.protocol_json,
        content_type="application/json",
        headers={"Content-Disposition": disposition},
    )


@needs(Role.VIEWER)
def download_with_media(
    request: SignedInRequest, study: Study, number: int | None = None
) -> FileResponse:
    holder, name = _to_download(request, study, number)
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_zip(study, holder, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.protocol.zip")


def _to_download(
    request: SignedInRequest, study: Study, number: int | None
) -> tuple[Study | Version, str]:
    holder = study if number is None else get_object_or_404(study.versions, number=number)
    log(study.team_id, request.user, "exported the protocol")
    return holder, study.slug if number is None else f"{study.slug}-v{number}"
