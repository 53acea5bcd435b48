"""The live preview beside the forms that build a study: participants' screens for a draft."""

from collections.abc import Iterator
from itertools import chain

from django.http import Http404, JsonResponse, QueryDict
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.participation.script import Json, script
from experiment_app.protocol.loading import changed
from experiment_app.protocol.plans import Plan, plan
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.forms.design import DesignForm
from experiment_app.studies.forms.parts import PartForm
from experiment_app.studies.views.building import FORMS
from models_engine.errors import InputError

PAGES = {"story": "Instructions", "ready": "Before the first trial", "debrief": "Debrief"}


@needs(Role.VIEWER, write=Role.VIEWER)
@require_POST
def preview_part(request: SignedInRequest, study: Study, part: str) -> JsonResponse:
    """Given a part's form, the screens as they would be if it were saved. Nothing is stored.

    The reply is `Preview` in static/js/studies/preview.js.
    """
    if not (form_class := (FORMS | {"design": DesignForm}).get(part)):
        raise Http404
    protocol, id = study.protocol, request.GET.get("id", "")
    try:
        if "seen" in request.POST:
            protocol, id = _drafted(form_class, protocol, request.GET, request.POST)
    except InputError as error:
        return JsonResponse({"problem": error.problems[0]})
    wanted = id if part == "condition" else request.GET.get("condition")
    return JsonResponse(_preview(protocol, wanted, f"{part}:{id}"))


def _drafted(
    form_class: type[PartForm], protocol: Protocol, query: QueryDict, typed: QueryDict
) -> tuple[Protocol, str]:
    """The protocol with the part in it, and the part's id."""
    data, form = typed.copy(), form_class(protocol, query, typed)
    for name in form.errors.keys() & form.stand_ins.keys():
        if form[name].data in (None, "", []) or "at least two" in form.errors[name][0]:
            data[name] = form.stand_ins[name]
    form = form_class(protocol, query, data)
    if form.is_valid():
        try:
            return changed(protocol, **form.draft()), form.saved_id
        except InputError as error:
            form.report(error)
    raise InputError(*form.non_field_errors(), *(f"{f.label}: {e}" for f in form for e in f.errors))


def _preview(protocol: Protocol, condition: str | None, focus: str) -> Json:
    """For the wanted condition or, failing that, the first that shows what is being edited."""
    ids = protocol.condition_ids
    previews = (
        _of_condition(protocol, id, focus) for id in ([condition] if condition in ids else ids)
    )
    first = next(previews)
    for preview in chain([first], previews):
        if any(focus in screen["shows"] for screen in preview["screens"]):
            return preview
    return first


def _of_condition(protocol: Protocol, condition: str, focus: str) -> Json:
    group = [each.condition for each in protocol.groups].index(condition)
    shown = script(protocol, group, seed=0)
    return {
        "condition": condition,
        "focus": focus,
        "screens": list(_screens(protocol, plan(protocol, group, seed=0), shown, focus)),
        "script": shown | {"trials": [], "attention": [], "practice": []},
    }


def _screens(protocol: Protocol, run: Plan, shown: Json, focus: str) -> Iterator[Json]:
    """In the order of a run. Each lists what it `shows`, so that the page can pick one."""

    def text(label: str, name: str, html: str) -> Json:
        page = {"id": name, "html": html, "questions": []}
        return {"label": label, "shows": [f"text:{name}"], "page": page}

    def questionnaires(when: str) -> Iterator[Json]:
        for planned, page in zip(getattr(run, when), shown[when], strict=True):
            shows = [
                f"questionnaire:{planned.id}",
                *(f"question:{q.id}" for q in planned.questions),
            ]
            yield {"label": f"Questionnaire: {planned.id}", "shows": shows, "page": page}

    pages = {
        name: text(label, name, shown["wording"]["pages"][name]) for name, label in PAGES.items()
    }
    yield from questionnaires("before")
    yield pages["story"]
    for number, trial in enumerate(shown["practice"], 1):
        yield {"label": f"Practice trial {number}", "shows": [], "trial": trial}
    yield pages["ready"]
    openings = {page["before"] - 1: page["html"] for page in shown["blocks"]}
    for block in dict.fromkeys(trial.block for trial in run.trials):
        asked = {
            number: [f"question:{ask.question}" for ask in trial.asks]
            for number, trial in enumerate(run.trials)
            if trial.block == block
        }
        if html := openings.get(min(asked)):
            own = focus == f"block:{block}"
            yield text(f"Page before {block}", "block" if own else "another block", html)
        number = next((n for n, shows in asked.items() if focus in shows), min(asked))
        label = f"A trial of {block}" if len(protocol.blocks) > 1 else "A trial"
        shows = [f"block:{block}", *asked[number]]
        yield {"label": label, "shows": shows, "trial": shown["trials"][number]}
    for check, trial in zip(run.checks, shown["attention"], strict=True):
        if not check.named_answer:
            shows = [f"catch-trial:{check.question}/{check.stimulus.id}"]
            yield {"label": f"Catch trial: {check.stimulus.id}", "shows": shows, "trial": trial}
    yield from questionnaires("after")
    yield pages["debrief"]
