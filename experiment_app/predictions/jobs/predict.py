"""Run the models on a stimulus set, so that pages find its predictions stored."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from pydantic import TypeAdapter

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job
from experiment_app.predictions.cache import (
    batches,
    cache_key,
    default_predictions,
    models_key,
    parts,
)
from experiment_app.predictions.galleries import gallery_cells
from models_engine import __version__
from models_engine.errors import InputError
from models_engine.progress import Progress
from models_engine.questions import Cells, Question
from models_engine.stimuli import parse_stimuli


def start(all_cells: Sequence[Cells], user: User | None, team_id: int | None) -> Job:
    """The running job for these questions about one set, or a new one.

    A set that no team owns, such as a built-in one, is solved by a job of the user's own.
    """
    stimuli, questions = all_cells[0].stimuli, [each.question.model_dump() for each in all_cells]
    digest = cache_key(stimuli.digest, questions)
    running = Job.objects.filter(
        kind="predict", team=team_id, status=Job.Status.RUNNING, inputs__digest=digest
    )
    if team_id is None:
        running = running.filter(user=user)
    inputs = {"digest": digest, "stimuli": stimuli.to_dict(), "questions": questions}
    inputs["models"] = models_key()
    pieces = range(len(batches(stimuli)))
    return running.first() or start_job("predict", user, inputs, pieces, team_id)


def work(job: Job, number: int, progress: Progress) -> None:
    for cells in _all_cells(job):
        # Another version may have cut the set into more pieces. `finish` solves whatever is left.
        for batch in batches(cells.stimuli)[number : number + 1]:
            for part in parts(Cells(batch, cells.question)):
                part.solve()


def finish(job: Job, outputs: list[Any], progress: Progress) -> None:
    # The page would not find these predictions, and would start one job after another.
    if job.engine_version == __version__ and job.inputs.get("models") not in (None, models_key()):
        raise InputError(
            "The models’ code changed after the server started. Restart it, then reload this page."
        )
    for cells in _all_cells(job):
        default_predictions(cells)


def _all_cells(job: Job) -> list[Cells]:
    stimuli = parse_stimuli(job.inputs["stimuli"])
    if "questions" not in job.inputs:  # queued by release 0.1.0
        return gallery_cells(stimuli)
    questions = TypeAdapter(list[Question]).validate_python(job.inputs["questions"])
    return [Cells(stimuli, question) for question in questions]
