"""Solve a stimulus set's mazes, so that pages find its predictions cached."""

from typing import Any

from django.contrib.auth.models import User

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job
from experiment_app.predictions.cache import paper_predictions, split_for_solving
from models_engine.planning import StimulusSet, parse_stimuli
from models_engine.progress import Progress


def start(stimuli: StimulusSet, user: User, team_id: int) -> Job:
    """The running job for these stimuli, or a new one."""
    running = Job.objects.filter(
        kind="predict", team=team_id, status=Job.Status.RUNNING, inputs__digest=stimuli.digest
    )
    inputs = {"digest": stimuli.digest, "stimuli": stimuli.to_dict()}
    pieces = range(len(split_for_solving(stimuli)))
    return running.first() or start_job("predict", user, inputs, pieces, team_id)


def work(job: Job, part: int, progress: Progress) -> None:
    paper_predictions(split_for_solving(parse_stimuli(job.inputs["stimuli"]))[part])


def finish(job: Job, outputs: list[Any], progress: Progress) -> None:
    paper_predictions(parse_stimuli(job.inputs["stimuli"]))
