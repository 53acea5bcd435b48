"""Finding a finished fit, and saying whether it still describes the data."""

import hashlib
from typing import Any

from django.db.models import QuerySet

from experiment_app.models import Job
from experiment_app.studies.selection import Selection
from models_engine import __version__
from models_engine.comparison import METHOD

SAMPLE_COLUMNS = ("pk", "label", "answered")
Sample = list[tuple[int, str, int]]
"""Each participant's primary key, label and number of answered trials."""


def data_digest(sample: Sample) -> str:
    """Answers never change, so who gave how many identifies the data."""
    return hashlib.sha256(repr(sample).encode()).hexdigest()


def fit_jobs(selection: Selection) -> QuerySet[Job]:
    """The fits of this source's answers to these stimuli, newest first."""
    return Job.objects.filter(
        kind="fit",
        team=selection.study.team_id,
        inputs__filters__source=selection.source,
        inputs__stimuli_digest=selection.stimuli_digest,
    ).order_by("-created_at")


def latest_fit(selection: Selection) -> dict[str, Any] | None:
    """The fit of exactly these data or else the newest, whose `outdated` says what differs."""
    done = fit_jobs(selection).filter(status=Job.Status.DONE)
    if not done.exists():
        return None
    sample = list(selection.participants.order_by("pk").values_list(*SAMPLE_COLUMNS))
    digest = data_digest(sample)
    exact = done.filter(
        result__data_digest=digest, result__method=METHOD, engine_version=__version__
    )
    job = exact.first() or done.exclude(result__participants=0).first()
    if job is None or job.result is None:
        return None
    outdated = [] if job.result["data_digest"] == digest else _changes(job.result, sample)
    if job.engine_version != __version__:
        outdated.append(f"It was made by engine {job.engine_version}; this is {__version__}.")
    result = {key: value for key, value in job.result.items() if key != "included"}
    if result.get("method") != METHOD:
        outdated.append("It was made by an earlier method, which could name a model by chance.")
        result = _without_verdict(result)
    return {
        **result,
        "filters": job.inputs["filters"],
        "engine_version": job.engine_version,
        "fitted_at": job.created_at.isoformat(timespec="seconds"),
        "outdated": outdated,
    }


def _without_verdict(fit: dict[str, Any]) -> dict[str, Any]:
    """The estimates alone: nothing that names a model or calls a parameter identified."""
    undecided: dict[str, Any] = {"best_model": None, "tied_with": []}
    estimates = {
        model: fit[model]
        | {"held_out_difference": None, "held_out_interval": None}
        | {"pinned": dict.fromkeys(fit[model]["pinned"], False), "notes": []}
        for model in fit["participant_counts"]
    }
    return {
        **fit,
        **estimates,
        **undecided,
        "verdict": "This fit’s verdict is withdrawn. Fit the models again for a new one.",
        "falls_short": False,
        "disagreement": "",
        "participant_counts": dict.fromkeys(estimates, 0),
        "by_participant": [person | undecided for person in fit["by_participant"]],
    }


def _changes(fit: dict[str, Any], sample: Sample) -> list[str]:
    then = set(fit["included"])
    now = {label for _, label, _ in sample}
    changes = []
    if added := len(now - then):
        changes.append(f"It lacks {_people(added)} who arrived or were included since.")
    if dropped := len(then - now):
        changes.append(f"It includes {_people(dropped)} now excluded or filtered out.")
    return changes or ["More answers have arrived from the same participants."]


def _people(count: int) -> str:
    return f"{count:,} participant{'' if count == 1 else 's'}"
