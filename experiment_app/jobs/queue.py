"""Running jobs as small tasks that are safe to repeat.

A kind of job is a module in some feature's `jobs` folder, named for the kind, with

    work(job, piece_inputs, progress) -> JSON     for each piece, in any order, on any worker
    finish(job, outputs, progress) -> JSON        once every piece is done; this is the result

`work` is needed only if the job has pieces. Each call must end well within the time limit, and may
run twice, because a piece whose worker has died is run again. Calling `progress` moves the progress
bar, and is where a cancelled job stops.

A task in django-q2's queue names no piece: it runs whichever is next in turn (see `turns.py`). The
queue holds at least one task for each piece that is ready, and offers it again until it succeeds.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from django.contrib.auth.models import User
from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import Avg, QuerySet
from django.utils import timezone
from django_q.models import OrmQ
from django_q.tasks import async_task

from experiment_app.accounts.teams import lock_team
from experiment_app.jobs.turns import claim_next_piece, ready_pieces
from experiment_app.models import Job, JobPiece
from models_engine import __version__
from models_engine.errors import InputError
from models_engine.progress import Progress

TIME_LIMIT_SECONDS = 600
MAX_ATTEMPTS = 4
MAX_RUNNING_JOBS = 500
HEARTBEAT_SECONDS = 4.0
logger = logging.getLogger(__name__)


class Cancelled(Exception):
    """The job, or what it works on, was cancelled or deleted while a piece of it ran."""


class StillRunning(Exception):
    """Other workers have every ready piece. Failing keeps the task queued, in case one dies."""


@transaction.atomic
def start_job(
    kind: str,
    user: User | None,
    inputs: dict[str, Any],
    pieces: Sequence[Any] = (),
    team_id: int | None = None,
) -> Job:
    """`user` is None for a job that Chaselab starts by itself."""
    if user and user.jobs.filter(status=Job.Status.RUNNING).count() >= MAX_RUNNING_JOBS:
        raise InputError(f"You have {MAX_RUNNING_JOBS} jobs waiting. Let some finish first.")
    job = Job.objects.create(kind=kind, user=user, inputs=inputs, team_id=team_id)
    JobPiece.objects.bulk_create(
        JobPiece(job=job, number=number, inputs=piece)
        for number, piece in enumerate([*pieces, None])
    )
    # The queue is a table, so the job and its tasks are committed together.
    _queue_tasks(max(len(pieces), 1))
    return job


@transaction.atomic
def requeue_running_jobs() -> None:
    """Replace the queue by the tasks that unfinished jobs still need, signed with today's key."""
    OrmQ.objects.all().delete()
    _queue_tasks(ready_pieces().count())


def cancel_job(job: Job) -> None:
    _end(job, status=Job.Status.CANCELLED)


def share_done(job: Job) -> float:
    if job.status != Job.Status.RUNNING:
        return 1
    return float(job.pieces.aggregate(share=Avg("progress"))["share"] or 0)


def is_waiting(job: Job) -> bool:
    """Whether no worker has begun it yet."""
    return job.status == Job.Status.RUNNING and not job.pieces.filter(attempts__gt=0).exists()


def run_next_piece() -> None:
    """The task that workers run."""
    piece = claim_next_piece()
    if piece is None:
        if ready_pieces().exists():
            raise StillRunning
        return
    if piece.attempts > 1:
        _queue_tasks(1)  # the earlier attempt may only have stalled, and then uses up a task too
    try:
        if piece.attempts > MAX_ATTEMPTS:
            raise InputError("The work ran out of time or memory. Try a smaller input.")
        with _heartbeat(piece):
            _run(piece)
    except Cancelled:
        _end_job_of(piece, status=Job.Status.CANCELLED)
    except InputError as error:
        _end_job_of(piece, status=Job.Status.FAILED, error=str(error))
    except (OperationalError, InterfaceError):
        raise  # the database is away; the task stays queued and is offered again
    except Exception:
        logger.exception("Job %s failed", piece.job_id)
        _end_job_of(
            piece, status=Job.Status.FAILED, error="An internal error; see the server's log."
        )


def _queue_tasks(count: int) -> None:
    for _ in range(count):
        async_task(run_next_piece, timeout=TIME_LIMIT_SECONDS)


def _run(piece: JobPiece) -> None:
    job = piece.job
    kind = _module_of(job.kind)
    pieces = job.pieces.order_by("number")
    if not pieces.filter(number__gt=piece.number).exists():
        outputs = list(pieces.values_list("output", flat=True))
        if not outputs:
            raise Cancelled
        result = kind.finish(job, outputs[:-1], _reporter(piece))
        _end_job_of(piece, status=Job.Status.DONE, result=result, engine_version=__version__)
        return
    output = kind.work(job, piece.inputs, _reporter(piece))
    with transaction.atomic():
        _lock(job)  # or two last pieces that end together would each see the other as unfinished
        stored = _if_still_ours(piece).update(output=output, progress=1, done=True)
        if stored and pieces.filter(done=False).count() == 1:
            _queue_tasks(1)  # for the final step


@cache
def _module_of(kind: str) -> ModuleType:
    [file] = Path(__file__).parents[1].glob(f"*/jobs/{kind}.py")
    return import_module(f"experiment_app.{file.parents[1].name}.jobs.{kind}")


def _if_still_ours(piece: JobPiece) -> QuerySet[JobPiece]:
    """Empty once the job has ended, or another worker has taken the piece over."""
    return JobPiece.objects.filter(pk=piece.pk, attempts=piece.attempts)


@contextmanager
def _heartbeat(piece: JobPiece) -> Iterator[None]:
    """Show that this worker is alive, however long the work goes without reporting progress."""
    ended = threading.Event()

    def keep_reporting() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            with suppress(Error):  # the database is away or busy; try again next time
                _if_still_ours(piece).update(reported_at=timezone.now())
            connection.close()

    threading.Thread(target=keep_reporting, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _reporter(piece: JobPiece) -> Progress:
    reported_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at < 0.3:
            return
        reported_at = time.monotonic()
        if not _if_still_ours(piece).update(progress=done / max(total, 1)):
            raise Cancelled

    return report


def _lock(job: Job) -> None:
    lock_team(job.team_id)  # first, as an erasure does before it deletes jobs
    Job.objects.select_for_update(no_key=True).filter(pk=job.pk).values("pk").first()


def _end_job_of(piece: JobPiece, **outcome: Any) -> None:
    if _if_still_ours(piece).exists():
        _end(piece.job, **outcome)


@transaction.atomic
def _end(job: Job, **outcome: Any) -> None:
    _lock(job)
    Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING).update(**outcome)
    job.pieces.all().delete()
