"""Add simulated participants from the dashboard."""

import secrets
from typing import Any

from django.contrib.auth.models import User

from experiment_app.accounts.teams import log
from experiment_app.jobs.queue import cancel_job, start_job
from experiment_app.models import Job, Source, Study
from experiment_app.participation.erasure import clear_source
from experiment_app.results.simulation import Tally, choose_model, origin, simulate
from models_engine.progress import Progress


def start(
    study: Study, user: User, participants: int, model: str | None = None, replace: bool = False
) -> Job:
    model = choose_model(study, model)
    if replace:
        for earlier in study.team.jobs.filter(kind="simulate", status=Job.Status.RUNNING):
            cancel_job(earlier)
        if study.participants.filter(source=Source.SIMULATED).exists():
            clear_source(study, Source.SIMULATED, user)
    inputs = {"model": model, "seed": secrets.randbits(32), "participants": participants}
    job = start_job("simulate", user, inputs, team_id=study.team_id)
    log(study.team_id, user, f"added {participants} participants {origin(model)}")
    return job


def finish(job: Job, outputs: list[Any], progress: Progress) -> int:
    study, tally = Study.objects.get(team=job.team_id), JobTally(job)
    if wanted := job.inputs["participants"]:
        simulate(study, wanted, job.inputs["model"], 0, job.inputs["seed"], progress, tally)
    return tally.finished


class JobTally(Tally):
    """Kept as the job's `result`, so that a second try adds only the rest."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.running = Job.objects.select_for_update().filter(pk=job.pk, status=Job.Status.RUNNING)

    def read(self) -> int | None:
        if (job := self.running.first()) is None:
            return None
        self.finished = job.result or 0
        return self.finished

    def write(self, finished: int) -> None:
        super().write(finished)
        self.running.update(result=finished)
