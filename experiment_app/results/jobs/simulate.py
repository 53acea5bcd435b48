"""Add simulated participants from the dashboard."""

import secrets
from typing import Any

from django.contrib.auth.models import User

from experiment_app.accounts.teams import log
from experiment_app.jobs.queue import cancel_job, start_job
from experiment_app.models import Job, Source, Study
from experiment_app.participation.erasure import clear_source
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.simulation import batch_size, simulate
from experiment_app.storage.transactions import short_transaction
from models_engine.progress import Progress


def start(study: Study, user: User, participants: int, model: str, replace: bool = False) -> Job:
    if replace:
        for earlier in study.team.jobs.filter(kind="simulate", status=Job.Status.RUNNING):
            cancel_job(earlier)
        if study.participants.filter(source=Source.SIMULATED).exists():
            clear_source(study, Source.SIMULATED, user)
    inputs = {"model": model, "seed": secrets.randbits(32), "participants": participants}
    job = start_job("simulate", user, inputs, team_id=study.team_id)
    log(study.team_id, user, f"added {participants} participants simulated from {model}")
    return job


def finish(job: Job, outputs: list[Any], progress: Progress) -> int:
    """The job's `result` counts those added so far, so a second try adds only the rest."""
    study, wanted = Study.objects.get(team=job.team_id), job.inputs["participants"]
    solve_protocol(study.protocol)  # solve before any lock is held
    running = Job.objects.select_for_update().filter(pk=job.pk, status=Job.Status.RUNNING)
    while True:
        with short_transaction():
            present = running.first()
            added: int = (present.result or 0) if present else wanted
            count = min(wanted - added, batch_size(study))
            if count <= 0:
                return added
            simulate(study, count, job.inputs["model"], seed=job.inputs["seed"])
            running.update(result=added + count)
        progress(added + count, wanted)
