"""Running jobs as small tasks that are safe to repeat.

A kind of job is a module of this package with

    work(job, piece_inputs, progress) -> JSON     for each piece, in any order, on any worker
    finish(job, outputs, progress) -> JSON        once every piece is done; this is the result

`work` is needed only if the job has pieces. Each call must end well within the worker's time limit.
It may run twice, since a killed worker's task is handed out again.
"""

import logging
import time
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Avg, F
from django_q.models import OrmQ
from django_q.tasks import async_task

from experiment_app.models import Job, JobPiece
from models_engine.errors import InputError
from models_engine.progress import Progress

MAX_ATTEMPTS = 4
MAX_RUNNING_JOBS = 500
logger = logging.getLogger(__name__)


class Cancelled(Exception):
    """The job was cancelled or deleted while a piece of it ran."""


@transaction.atomic
def start_job(
    kind: str,
    user: User,
    inputs: dict[str, Any],
    pieces: Sequence[Any] = (),
    team_id: int | None = None,
    uses_answers: bool = False,
) -> Job:
    if user.jobs.filter(status=Job.Status.RUNNING).count() >= MAX_RUNNING_JOBS:
        raise InputError(f"You have {MAX_RUNNING_JOBS} jobs waiting. Let some finish first.")
    job = Job.objects.create(
        kind=kind, user=user, inputs=inputs, team_id=team_id, uses_answers=uses_answers
    )
    stored = JobPiece.objects.bulk_create(
        JobPiece(job=job, number=number, inputs=piece)
        for number, piece in enumerate([*pieces, None])
    )
    # The queue is a table, so the job and its tasks are committed together.
    for piece in stored[:-1] or stored:
        async_task(run_piece, piece.pk)
    return job


@transaction.atomic
def requeue_running_jobs() -> None:
    """Replace the queue by the tasks that unfinished jobs still need, signed with today's key."""
    OrmQ.objects.all().delete()
    for job in Job.objects.filter(status=Job.Status.RUNNING).only("pk").order_by("created_at"):
        waiting = list(job.pieces.filter(done=False).order_by("number").values_list("pk"))
        for (piece_id,) in waiting[:-1] or waiting:
            async_task(run_piece, piece_id)


def cancel_job(job: Job) -> None:
    _end(job, status=Job.Status.CANCELLED)


def share_done(job: Job) -> float:
    if job.status != Job.Status.RUNNING:
        return 1
    return float(job.pieces.aggregate(share=Avg("progress"))["share"] or 0)


def run_piece(piece_id: int) -> None:
    """The one task that workers run."""
    waiting = JobPiece.objects.filter(pk=piece_id, done=False, job__status=Job.Status.RUNNING)
    waiting.update(attempts=F("attempts") + 1)
    piece = waiting.select_related("job").first()
    if piece is None:
        return
    try:
        if piece.attempts > MAX_ATTEMPTS:
            raise InputError("The work ran out of time or memory. Try a smaller input.")
        _run(piece)
    except Cancelled:
        pass
    except InputError as error:
        _end(piece.job, status=Job.Status.FAILED, error=str(error))
    except (OperationalError, InterfaceError):
        raise  # the database is away; the task stays queued and is handed out again
    except Exception:
        logger.exception("Job %s failed", piece.job_id)
        _end(piece.job, status=Job.Status.FAILED, error="An internal error; see the server's log.")


def _run(piece: JobPiece) -> None:
    job = piece.job
    kind = import_module(f"experiment_app.jobs.{job.kind}")
    final = job.pieces.order_by("number").last()
    if final is None:
        raise Cancelled
    earlier = job.pieces.exclude(pk=final.pk).order_by("number")
    if piece == final:
        outputs = list(earlier.values_list("output", flat=True))
        _end(job, status=Job.Status.DONE, result=kind.finish(job, outputs, _reporter(piece)))
        return
    output = kind.work(job, piece.inputs, _reporter(piece))
    with transaction.atomic():
        # The lock makes exactly one of two workers see that the last piece is done.
        if not Job.objects.select_for_update().filter(pk=job.pk).first():
            return
        first = earlier.filter(pk=piece.pk, done=False).update(output=output, progress=1, done=True)
        if first and not earlier.filter(done=False).exists():
            async_task(run_piece, final.pk)


def _reporter(piece: JobPiece) -> Progress:
    reported_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at < 0.3:
            return
        reported_at = time.monotonic()
        running = JobPiece.objects.filter(pk=piece.pk, job__status=Job.Status.RUNNING)
        if not running.update(progress=done / max(total, 1)):
            raise Cancelled

    return report


@transaction.atomic
def _end(job: Job, **outcome: Any) -> None:
    Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING).update(**outcome)
    job.pieces.all().delete()
