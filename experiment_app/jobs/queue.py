"""Running jobs as small tasks that are safe to repeat.

A kind of job is a module in some feature's `jobs` folder, named for the kind, with

    work(job, piece_inputs, progress) -> JSON     for each piece, in any order, on any worker
    finish(job, outputs, progress) -> JSON        once every piece is done; this is the result

`work` is needed only if the job has pieces. Each call must end well within the time limit, and
report progress every few seconds. It may run twice: a silent worker's task is handed out again.

Each team has only a few pieces in the queue at once, and the next joins the back when one ends. So
teams take turns, however much work one of them has waiting.
"""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Avg, Exists, F, OuterRef, Q
from django.utils import timezone
from django_q.models import OrmQ
from django_q.tasks import async_task

from experiment_app.accounts.teams import lock_team
from experiment_app.models import Job, JobPiece
from models_engine.errors import InputError
from models_engine.progress import Progress

TIME_LIMIT_SECONDS = 600
MAX_ATTEMPTS = 4
PRESUMED_DEAD_AFTER = timedelta(seconds=20)
MAX_RUNNING_JOBS = 500
QUEUED_PIECES_PER_TEAM = 4
logger = logging.getLogger(__name__)


class Cancelled(Exception):
    """The job was cancelled or deleted while a piece of it ran."""


class StillRunning(Exception):
    """Another worker has this piece. Failing leaves the task in the queue, in case it dies."""


@transaction.atomic
def start_job(
    kind: str,
    user: User,
    inputs: dict[str, Any],
    pieces: Sequence[Any] = (),
    team_id: int | None = None,
) -> Job:
    if user.jobs.filter(status=Job.Status.RUNNING).count() >= MAX_RUNNING_JOBS:
        raise InputError(f"You have {MAX_RUNNING_JOBS} jobs waiting. Let some finish first.")
    job = Job.objects.create(kind=kind, user=user, inputs=inputs, team_id=team_id)
    JobPiece.objects.bulk_create(
        JobPiece(job=job, number=number, inputs=piece)
        for number, piece in enumerate([*pieces, None])
    )
    # The queue is a table, so the job and its tasks are committed together.
    _queue_next_pieces(job)
    return job


@transaction.atomic
def requeue_running_jobs() -> None:
    """Replace the queue by the tasks that unfinished jobs still need, signed with today's key."""
    OrmQ.objects.all().delete()
    JobPiece.objects.update(queued=False)
    _queue_for_every_team()


def cancel_job(job: Job) -> None:
    _end(job, status=Job.Status.CANCELLED)


def share_done(job: Job) -> float:
    if job.status != Job.Status.RUNNING:
        return 1
    return float(job.pieces.aggregate(share=Avg("progress"))["share"] or 0)


def is_waiting(job: Job) -> bool:
    """Whether no worker has begun it yet."""
    return job.status == Job.Status.RUNNING and not job.pieces.filter(attempts__gt=0).exists()


def run_piece(piece_id: int) -> None:
    """The one task that workers run."""
    waiting = JobPiece.objects.filter(pk=piece_id, done=False, job__status=Job.Status.RUNNING)
    unattended = waiting.exclude(reported_at__gt=timezone.now() - PRESUMED_DEAD_AFTER)
    taken = unattended.update(attempts=F("attempts") + 1, reported_at=timezone.now())
    piece = waiting.select_related("job").first()
    if piece is None:
        _queue_for_every_team()  # if its job was deleted, others may have waited behind it
        return
    if not taken:
        raise StillRunning
    try:
        if piece.attempts > MAX_ATTEMPTS:
            raise InputError("The work ran out of time or memory. Try a smaller input.")
        _run(piece)
    except Cancelled:
        _queue_next_pieces(piece.job)
    except InputError as error:
        _end(piece.job, status=Job.Status.FAILED, error=str(error))
    except (OperationalError, InterfaceError):
        raise  # the database is away; the task stays queued and is handed out again
    except Exception:
        logger.exception("Job %s failed", piece.job_id)
        _end(piece.job, status=Job.Status.FAILED, error="An internal error; see the server's log.")


def _run(piece: JobPiece) -> None:
    job = piece.job
    kind = _module_of(job.kind)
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
        lock_team(job.team_id)
        earlier.filter(pk=piece.pk, done=False).update(output=output, progress=1, done=True)
        _queue_next_pieces(job)


@cache
def _module_of(kind: str) -> ModuleType:
    [file] = Path(__file__).parents[1].glob(f"*/jobs/{kind}.py")
    return import_module(f"experiment_app.{file.parents[1].name}.jobs.{kind}")


def _queue_for_every_team() -> None:
    running = Job.objects.filter(status=Job.Status.RUNNING).only("team", "user")
    for job in {job.team_id or ("user", job.user_id): job for job in running}.values():
        _queue_next_pieces(job)


@transaction.atomic
def _queue_next_pieces(job: Job) -> None:
    """Top up the share of the queue that this job's team has or, without a team, its user."""
    lock_team(job.team_id)
    team = Q(job__team=job.team_id) if job.team_id else Q(job__team=None, job__user=job.user_id)
    left = JobPiece.objects.filter(team, job__status=Job.Status.RUNNING, done=False)
    room = max(0, QUEUED_PIECES_PER_TEAM - left.filter(queued=True).count())
    same_job = JobPiece.objects.filter(job=OuterRef("job"))
    is_final = ~Exists(same_job.filter(number__gt=OuterRef("number")))
    has_work_left = Exists(same_job.filter(number__lt=OuterRef("number"), done=False))
    ready = left.filter(~is_final | ~has_work_left, queued=False)
    # By number first, so that the team's own jobs take turns too.
    for piece_id in ready.order_by("number", "pk").values_list("pk", flat=True)[:room]:
        if JobPiece.objects.filter(pk=piece_id, queued=False).update(queued=True):
            async_task(run_piece, piece_id, timeout=TIME_LIMIT_SECONDS)


def _reporter(piece: JobPiece) -> Progress:
    reported_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at < 0.3:
            return
        reported_at = time.monotonic()
        running = JobPiece.objects.filter(pk=piece.pk, job__status=Job.Status.RUNNING)
        if not running.update(progress=done / max(total, 1), reported_at=timezone.now()):
            raise Cancelled

    return report


@transaction.atomic
def _end(job: Job, **outcome: Any) -> None:
    lock_team(job.team_id)
    Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING).update(**outcome)
    job.pieces.all().delete()
    _queue_next_pieces(job)
