"""Write a large workbook, and keep it in the database for its researcher to fetch."""

import tempfile
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import IO, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from experiment_app.accounts.teams import lock_team, log
from experiment_app.data.exports.downloads import WORKBOOK, Download
from experiment_app.jobs.queue import Cancelled, start_job
from experiment_app.models import Job, JobChunk, Study
from experiment_app.participation.erasure import record_use
from experiment_app.results.reports import Filters
from experiment_app.storage.chunks import CHUNK_BYTES, delete_chunks, read_chunks
from experiment_app.storage.snapshot import snapshot
from experiment_app.storage.transactions import short_transaction
from models_engine.errors import InputError
from models_engine.progress import Progress

SLOW_FROM_ROWS = 20_000  # a few seconds of writing
MAX_ROWS = 2_500_000  # what fits into the worker's time limit, with room to spare
KEPT_FOR = timedelta(hours=1)


def is_slow(download: Download) -> bool:
    """A workbook with recruiter ids is never stored, so it never counts."""
    storable = download.name == WORKBOOK and not download.recruiter_ids
    return storable and download.row_count >= SLOW_FROM_ROWS


def start(download: Download, user: User) -> Job:
    """The running job for this workbook, or a new one."""
    if download.row_count > MAX_ROWS:
        raise InputError(
            f"This workbook would have more than {MAX_ROWS:,} rows. Download the CSV files, or use "
            "the command `chaselab export --workbook`."
        )
    inputs = {"filters": asdict(download.filters)}
    own = Job.objects.filter(kind=WORKBOOK, team=download.study.team_id, user=user, inputs=inputs)
    running = own.filter(status=Job.Status.RUNNING).first()
    return running or start_job(WORKBOOK, user, inputs, team_id=download.study.team_id)


def available(study: Study) -> QuerySet[Job]:
    return Job.objects.filter(kind=WORKBOOK, team=study.team_id).exclude(pk__in=_expired())


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    study = Study.objects.get(team=job.team_id)
    download = Download(study, WORKBOOK, Filters(**job.inputs["filters"]))
    with tempfile.TemporaryFile() as file:
        with download.sheets() as sheets:
            record_use(job, sheets.participant_ids)
            sheets.write(file, progress)
        size = file.tell()
        _store(job, file)
    return {"file_name": sheets.file_name, "bytes": size, "people": len(sheets.participant_ids)}


def fetch(job: Job, file: IO[bytes], actor: User) -> str:
    """Copy the finished workbook into `file`, enter it in the log, and return its name."""
    assert job.result
    assert job.team_id
    with snapshot():
        file.writelines(read_chunks(job.chunks.all()))
    if file.tell() != job.result["bytes"]:
        raise InputError("This workbook is no longer stored. Ask for a new one.")
    log(job.team_id, actor, f"exported {job.result['file_name']}")
    return str(job.result["file_name"])


def delete_expired() -> None:
    for job in _expired():
        delete_chunks(job.chunks.all())
        job.delete()


def _expired() -> QuerySet[Job]:
    old = Job.objects.filter(kind=WORKBOOK, created_at__lt=timezone.now() - KEPT_FOR)
    return old.exclude(status=Job.Status.RUNNING)


def _store(job: Job, file: IO[bytes]) -> None:
    delete_chunks(job.chunks.all())  # those of an attempt whose worker was killed
    file.seek(0)
    for number, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        with short_transaction():
            lock_team(job.team_id)  # as an erasure does, which may have deleted the job
            if not Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING).exists():
                raise Cancelled
            JobChunk.objects.create(job=job, number=number, data=data)
