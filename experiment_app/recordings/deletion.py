"""Deleting recordings, collections and analyses, in steps short enough not to hold up saves."""

from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from experiment_app.accounts.teams import log
from experiment_app.models import Analysis, Job, Recording, RecordingCollection
from experiment_app.storage.chunks import delete_chunks
from experiment_app.storage.write_ahead_log import empty_write_ahead_log

ABANDONED_AFTER = timedelta(hours=1)
COLLECTION_JOBS = ("compare", "tabulate")  # their results name every recording


def delete_recording(recording: Recording, actor: User) -> None:
    purge_recording(recording)
    log(recording.collection.team_id, actor, f"deleted recording {recording.pk}")
    empty_write_ahead_log()


def delete_collection(collection: RecordingCollection) -> None:
    collection.recordings.update(complete=False)
    for recording in collection.recordings.all():
        purge_recording(recording)
    collection.team.delete()
    empty_write_ahead_log()


def delete_abandoned() -> None:
    """Finish with the uploads and deletions that a stopped server left half done."""
    stale = Recording.objects.filter(
        complete=False, created_at__lt=timezone.now() - ABANDONED_AFTER
    )
    for recording in stale:
        purge_recording(recording)


def purge_recording(recording: Recording) -> None:
    """Delete a recording and all that rests on it, a little at a time."""
    row = Recording.objects.filter(pk=recording.pk)
    row.update(complete=False)
    delete_analyses(recording.analyses.all())
    delete_chunks(recording.chunks.all())
    row.delete()
    Job.objects.filter(team=recording.collection.team_id, kind__in=COLLECTION_JOBS).delete()


def delete_analyses(analyses: Iterable[Analysis]) -> None:
    for analysis in analyses:
        row = Analysis.objects.filter(pk=analysis.pk)
        row.update(current=False)
        Job.objects.filter(analysis=analysis).delete()  # which also stops it
        delete_chunks(analysis.chunks.all())
        with transaction.atomic():
            row.select_for_update().first()  # so that a job on its way out adds no chunk now
            row.delete()
