"""The Models tab: the installed models that read a study, and those that are a file."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, locked_for_editing, needs
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.responses import attachment
from experiment_app.models import Role, Study
from experiment_app.predictions.cache import predicting_models
from experiment_app.predictions.outside import import_predictions, outside_predictions, remove_model
from experiment_app.results.blank_predictions import blank_predictions, predictable, what_to_give
from experiment_app.results.forms import PredictionsForm
from experiment_app.web.editing import changed_since_shown
from experiment_app.web.forms import reporting_to
from experiment_app.web.uploads import on_disk
from models_engine.errors import InputError
from models_engine.observers import installed, load_problems


@needs(Role.VIEWER)
def models(request: SignedInRequest, study: Study) -> HttpResponse:
    """Posting adds a model from a file or, with `replace` in the address, replaces that one."""
    replaced = (
        study.outside_models.defer("rows").filter(name=request.GET.get("replace", "")).first()
    )
    initial = {"name": replaced.name} if replaced else None
    form = PredictionsForm(request.POST or None, request.FILES or None, initial=initial)
    form.fields["name"].disabled = bool(replaced)
    if form.is_valid():
        with reporting_to(form):
            if replaced and changed_since_shown(request.POST, imported_at=replaced.imported_at):
                raise InputError(
                    f"Since you opened this page, {replaced.name} was replaced with "
                    f"{replaced.file_name}. Send your file again to replace that."
                )
            _import(request, study, **form.cleaned_data, replacing=bool(replaced))
            return redirect("models", study.slug)
    context = {"study": study, "form": form, "replaced": replaced, **_listed(study)}
    return render(request, "results/models.html", context)


@needs(Role.EDITOR)
@require_POST
@locked_for_editing
def remove(request: SignedInRequest, study: Study) -> HttpResponse:
    model = study.outside_models.filter(name=request.POST.get("name", "")).first()
    if model and changed_since_shown(request.POST, imported_at=model.imported_at):
        messages.error(
            request, f"{model.name} was replaced since you opened the page, and is kept."
        )
    elif model:
        remove_model(study, model.name, request.user)
        messages.success(request, f"{model.name} is removed.")
    return redirect("models", study.slug)


@needs(Role.VIEWER)
def blank_file(request: SignedInRequest, study: Study) -> HttpResponseBase:
    return attachment(
        f"{study.slug}-predictions.csv", csv_chunks(blank_predictions(study.protocol))
    )


def _import(
    request: SignedInRequest, study: Study, name: str, file: Any, partial: bool, replacing: bool
) -> None:
    name = " ".join(name.split())
    if not replacing and study.outside_models.filter(name__iexact=name).exists():
        raise InputError(f"There is already a model named {name}. Choose Replace beside it.")
    with on_disk(file) as path:
        found = import_predictions(study, path, name, request.user, file.name, partial)
    messages.success(request, f"{name} has {found.summary()}.")
    if found.notes:
        messages.warning(request, "\n".join(found.notes))


def _listed(study: Study) -> dict[str, Any]:
    """Each model, with the questions that it predicts."""
    questions = predictable(study.protocol)
    readers = {cells.question.id: [m.name for m in predicting_models(cells)] for cells in questions}
    given = [(cells, outside_predictions(study, cells)) for cells in questions]
    files = []
    for model in study.outside_models.order_by("pk"):
        counts = [
            (cells.question.id, int(np.isfinite(own[model.name]).sum()), len(cells))
            for cells, own in given
            if model.name in own
        ]
        files.append((model, counts, len(model.rows) - sum(count for _, count, _ in counts)))
    return {
        "installed": [
            (model, ids)
            for name, model in installed().items()
            if (ids := [id for id, names in readers.items() if name in names])
        ],
        # Asking the models can be slow, and the page needs this only if none of them applies.
        "hypotheses": [] if any(readers.values()) else _readable_hypotheses(study),
        "problems": load_problems().values(),
        "files": files,
        "scales": [(cells.question.id, what_to_give(cells.question)) for cells in questions],
    }


def _readable_hypotheses(study: Study) -> list[str]:
    """Those that an installed model could predict, if a question were about them."""
    stimuli = study.protocol.stimulus_set
    able = (m for m in installed().values() if any(not m.refusals(each) for each in stimuli))
    return list(dict.fromkeys(model.hypotheses[0] for model in able))
