"""Finding a finished fit, and saying whether it still describes the data and the models."""

import hashlib
from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from experiment_app.models import Job, Study
from experiment_app.predictions.outside import outside_predictions
from experiment_app.predictions.study_models import main_question
from experiment_app.protocol.schema import Protocol
from experiment_app.results.grids import model_digests
from experiment_app.studies.selection import Selection
from models_engine import __version__
from models_engine.comparison import GOAL_QUESTION, METHOD
from models_engine.errors import InputError
from models_engine.questions import Cells
from models_engine.wording import counted, listed

SAMPLE_COLUMNS = ("pk", "label", "answered")
Sample = list[tuple[int, str, int]]
"""Each participant's primary key, label and number of answered trials."""


def data_digest(sample: Sample) -> str:
    """Answers never change, so who gave how many identifies the data."""
    return hashlib.sha256(repr(sample).encode()).hexdigest()


def question_cells(study: Study, protocol: Protocol, question: str = "") -> Cells:
    """Those of the trial question with this id, or else of the main one."""
    question = question or main_question(study, protocol).id
    if question in protocol.cells:
        return protocol.cells[question]
    if found := next((each for each in protocol.questions if each.id == question), None):
        return Cells(protocol.stimulus_set, found)  # free text, which no model predicts
    ids = listed((each.id for each in protocol.questions), "or")
    raise InputError(
        f"The trials of {study.slug} have no question “{question[:40]}”. Choose {ids}."
    )


def about(cells: Cells) -> Q:
    """The jobs on this question. Those of release 0.1.0 name none, as there was only one."""
    named = Q(inputs__question=cells.question.id)
    is_built_in = cells.question.id == GOAL_QUESTION.id
    return named | ~Q(inputs__has_key="question") if is_built_in else named


def fit_jobs(selection: Selection, cells: Cells | None = None) -> QuerySet[Job]:
    """The fits of this source's answers to one question, by default the main one, newest first."""
    if cells is None:
        cells = question_cells(selection.study, selection.protocol)
    return Job.objects.filter(
        about(cells),
        kind="fit",
        team=selection.study.team_id,
        inputs__filters__source=selection.source,
        inputs__stimuli_digest=selection.stimuli_digest,
    ).order_by("-created_at")


def latest_fit(selection: Selection, cells: Cells | None = None) -> dict[str, Any] | None:
    """The fit of exactly these data and models or else the newest, as `Fit.to_dict` gives it.

    Its `outdated` says what differs. It never holds the estimates of a model that has changed.
    """
    if cells is None:
        cells = question_cells(selection.study, selection.protocol)
    done = fit_jobs(selection, cells).filter(status=Job.Status.DONE)
    if not done.exists():
        return None
    sample = list(selection.participants.order_by("pk").values_list(*SAMPLE_COLUMNS))
    digest, now = (
        data_digest(sample),
        model_digests(cells, outside_predictions(selection.study, cells)),
    )
    same_data = done.filter(
        result__data_digest=digest, result__method=METHOD, engine_version=__version__
    )
    exact = same_data.filter(result__model_digests=now)
    job = exact.first() or same_data.first() or done.exclude(result__participants=0).first()
    if job is None or job.result is None:
        return None
    result = {"models": list(job.result["participant_counts"]), **job.result}
    # A fit of release 0.1.0 has no digests. Its models go by the engine's version.
    then = result.pop("model_digests", {name: now.get(name) for name in result["models"]})
    included = result.pop("included")
    outdated = [] if result["data_digest"] == digest else _changes(included, sample)
    if job.engine_version != __version__:
        outdated.append(f"It was made by engine {job.engine_version}; this is {__version__}.")
    if result.get("method") != METHOD:
        outdated.append("It was made by an earlier method, which could name a model by chance.")
        result = _without_verdict(result)
    if changed := [name for name in then if then[name] != now.get(name)]:
        outdated.append(f"It was made before {listed(changed)} changed or went away.")
    if added := [name for name in now if name not in then]:
        outdated.append(f"It was made without {listed(added)}.")
    if changed or added:
        result = _without_verdict(result, dropped=changed)
    return {
        **result,
        "filters": job.inputs["filters"],
        "engine_version": job.engine_version,
        "fitted_at": job.created_at.isoformat(timespec="seconds"),
        "outdated": outdated,
    }


def _without_verdict(fit: dict[str, Any], dropped: Collection[str] = ()) -> dict[str, Any]:
    """The estimates alone: nothing that names a model or calls a parameter identified."""
    undecided: dict[str, Any] = {"best_model": None, "tied_with": []}
    estimates = {name: _estimates(fit[name]) for name in fit["models"] if name not in dropped}
    return {
        **{key: value for key, value in fit.items() if key not in dropped},
        **estimates,
        **undecided,
        "models": list(estimates),
        "verdict": "This fit’s verdict is withdrawn. Fit the models again for a new one.",
        "falls_short": False,
        "disagreement": "",
        "left_out": {},
        "participant_counts": dict.fromkeys(estimates, 0),
        "by_participant": [person | undecided for person in fit["by_participant"]],
    }


def _estimates(model: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = model | {
        "held_out_difference": None,
        "held_out_interval": None,
        "notes": [],
    }
    if "parameters" in model:
        kept["parameters"] = [each | {"identified": False} for each in model["parameters"]]
    return kept | {"pinned": dict.fromkeys(model["pinned"], False)}


def _changes(included: list[str], sample: Sample) -> list[str]:
    then, now = set(included), {label for _, label, _ in sample}
    changes = []
    if added := len(now - then):
        people = counted(added, "participant")
        changes.append(f"It lacks {people} who arrived or were included since.")
    if dropped := len(then - now):
        people = counted(dropped, "participant")
        changes.append(f"It includes {people} now excluded or filtered out.")
    return changes or ["More answers have arrived from the same participants."]
