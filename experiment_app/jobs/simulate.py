"""Add simulated participants from the dashboard."""

import secrets
from typing import Any

from django.contrib.auth.models import User

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Source, Study
from experiment_app.operations.erasure import clear_source
from experiment_app.operations.simulation import simulate, simulated_finishers
from experiment_app.operations.teams import log
from models_engine.progress import Progress


def start(study: Study, user: User, participants: int, model: str, replace: bool = False) -> Job:
    if replace and study.participants.filter(source=Source.SIMULATED).exists():
        clear_source(study, Source.SIMULATED, user)
    log(study.team_id, user, f"added {participants} participants simulated from {model}")
    inputs = {
        "model": model,
        "seed": secrets.randbits(32),
        "until": simulated_finishers(study) + participants,  # a total, so a repeat adds no more
    }
    return start_job("simulate", user, inputs, team_id=study.team_id)


def finish(job: Job, outputs: list[Any], progress: Progress) -> None:
    study = Study.objects.get(team=job.team_id)
    missing = job.inputs["until"] - simulated_finishers(study)
    if missing > 0:
        simulate(study, missing, job.inputs["model"], seed=job.inputs["seed"], progress=progress)
