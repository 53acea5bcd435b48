"""Starting, repeating and cancelling the jobs that analyse recordings and collections."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.accounts.teams import lock_team, log
from experiment_app.jobs.queue import cancel_job, start_job
from experiment_app.models import Analysis, Job, Recording, RecordingCollection
from experiment_app.recordings.collections import analyses_of
from experiment_app.recordings.deletion import delete_analyses
from models_engine.errors import InputError
from models_engine.playground.readers import ReadOptions

CHANGED = "A recording changed meanwhile. Load the page again."


def correct(recording: Recording, options: dict[str, Any], user: User) -> None:
    """Read the file again with these options, and forget all that rested on the old ones."""
    if recording.simulated and options:
        raise InputError("A simulated game has no file, so there is nothing to correct.")
    with transaction.atomic():
        lock_team(recording.collection.team_id)
        Recording.objects.filter(pk=recording.pk).update(options=options)
        restart_analysis(recording, user)
        log(recording.collection.team_id, user, f"analysed recording {recording.pk} again")
    delete_analyses(recording.analyses.filter(current=False))


def resume(collection: RecordingCollection, user: User) -> None:
    """Analyse again whatever was cancelled or is outdated."""
    for analysis in analyses_of(collection):
        if analysis.state == Analysis.State.CANCELLED or (analysis.finished and analysis.outdated):
            correct(analysis.recording, analysis.recording.options, user)


def choose_method(collection: RecordingCollection, method: str, user: User) -> None:
    """Stories by the other method are kept, so going back to it takes no time."""
    RecordingCollection.objects.filter(pk=collection.pk).update(method=method)
    log(collection.team_id, user, f"chose the {method} method")
    own = Analysis.objects.filter(recording__collection=collection)
    delete_analyses(own.exclude(method=method).filter(job__status=Job.Status.RUNNING))
    for recording in collection.recordings.filter(complete=True).order_by("pk"):
        start_analysis(recording, method, user)


def cancel_all(collection: RecordingCollection) -> None:
    running = Job.objects.filter(team=collection.team_id, status=Job.Status.RUNNING)
    for job in running.order_by("-created_at"):
        cancel_job(job)


def current_job(
    collection: RecordingCollection,
    kind: str,
    user: User,
    inputs: dict[str, Any],
    pieces: Iterable[Any] = (),
) -> Job:
    """The collection's job of this kind with these inputs, started now if need be.

    It replaces the older ones. `pieces` is read only if a job starts.
    """
    earlier = Job.objects.filter(team=collection.team_id, kind=kind)
    usable = earlier.exclude(status=Job.Status.CANCELLED).filter(inputs=inputs)
    if job := usable.first():
        return job
    with transaction.atomic():
        lock_team(collection.team_id)
        if job := usable.first():
            return job
        earlier.delete()
        return start_job(kind, user, inputs, list(pieces), collection.team_id)


def comparison(collection: RecordingCollection, user: User) -> Job:
    """The job that compares today's stories and labels."""
    finished = analyses_of(collection).filter(finished=True)
    inputs = {"analyses": [list(row) for row in finished.values_list("pk", "recording__label")]}
    if len(inputs["analyses"]) < 2:
        raise InputError("A comparison needs at least two recordings whose stories are ready.")
    return current_job(collection, "compare", user, inputs)


def restart_analysis(recording: Recording, user: User) -> None:
    recording.analyses.update(current=False)
    start_analysis(recording, recording.collection.method, user)


@transaction.atomic
def start_analysis(recording: Recording, method: str, user: User) -> None:
    lock_team(recording.collection.team_id)
    if not Recording.objects.select_for_update().filter(pk=recording.pk, complete=True).first():
        raise InputError("The recording has been deleted.", source=recording.name)
    analysis, new = recording.analyses.get_or_create(method=method, current=True)
    if new:
        try:
            analysis.job = start_job("narrate", user, {}, team_id=recording.collection.team_id)
        except InputError as error:  # too many are waiting; the page offers to try again
            analysis.error = str(error)
        analysis.save()


def read_options(values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `ReadOptions` that `values` sets, checked."""
    options = ReadOptions(**{field.name: values.get(field.name) for field in fields(ReadOptions)})
    return {key: value for key, value in asdict(options).items() if value}


def answer_question(
    analysis: Analysis, given: dict[str, Any], others: Iterable[str], user: User
) -> None:
    """Add the options that the reader asked for, also to the `others` that wait for them."""
    numbers = {str(analysis.recording_id), *others}
    for waiting in analyses_of(analysis.recording.collection).filter(needs=analysis.needs):
        if str(waiting.recording_id) in numbers:
            correct(waiting.recording, waiting.recording.options | given, user)


def current_analyses(keys: Sequence[int]) -> dict[int, Analysis]:
    """The analyses that a job was started with, unless one has been replaced since."""
    found = Analysis.objects.filter(current=True).select_related("recording").in_bulk(keys)
    if len(found) < len(keys):
        raise InputError(CHANGED)
    return found
