"""Bouts that people scored in BORIS: importing them, and saying which recording each is of."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from experiment_app.accounts.teams import lock_team, log
from experiment_app.models import Job, Recording, RecordingCollection, Scoring
from experiment_app.storage.write_ahead_log import empty_write_ahead_log
from experiment_app.web.uploads import on_disk
from models_engine.errors import InputError
from models_engine.playground.behaviours import (
    Observation,
    ScoredBout,
    match_observations,
    read_boris,
    scored_behaviours,
)
from models_engine.playground.behaviours.boris import MAX_BORIS_BYTES, check_distinct

MAX_SCORINGS = 1000
LATEST_START = 1e12


def import_boris(
    collection: RecordingCollection, files: Sequence["UploadedFile[bytes]"], actor: User
) -> list[Scoring]:
    """Store every observation in the files, or none. One whose id is known replaces the old one."""
    if not files:
        raise InputError("Choose at least one BORIS export.")
    if sum(file.size or 0 for file in files) > MAX_BORIS_BYTES:
        raise InputError(f"Import at most {MAX_BORIS_BYTES >> 20} MB at a time.")
    observations = [seen for file in files for seen in _read(file)]
    check_distinct(observations)
    scored_behaviours(observations)  # refuses too many
    names = [seen.name for seen in observations]
    with transaction.atomic():
        lock_team(collection.team_id)
        if len({*names, *collection.scorings.values_list("name", flat=True)}) > MAX_SCORINGS:
            raise InputError(f"A collection holds at most {MAX_SCORINGS:,} observations.")
        for seen in observations:
            values = {"media": seen.media, "bouts": seen.bouts, "bout_count": len(seen.bouts)}
            collection.scorings.update_or_create(name=seen.name, defaults=values)
        match_scorings(collection, list(collection.recordings.filter(complete=True)), names)
        _forget_agreement(collection)
        log(collection.team_id, actor, f"imported {len(names)} scored observations")
    return list(collection.scorings.filter(name__in=names).defer("bouts").order_by("name"))


def match_scorings(
    collection: RecordingCollection, among: Sequence[Recording], names: Sequence[str] | None = None
) -> None:
    """Give observations that have no recording one of `among`, where the names leave no doubt."""
    scorings = list(collection.scorings.defer("bouts"))
    taken = {scoring.recording_id for scoring in scorings}
    free = [recording for recording in among if recording.pk not in taken]
    waiting = [s for s in scorings if not s.recording_id and (names is None or s.name in names)]
    observations = [Observation(scoring.name, scoring.media, ()) for scoring in waiting]
    files = [recording.files[0][0] for recording in free]
    for at, file in match_observations(observations, files).items():
        Scoring.objects.filter(pk=waiting[at].pk).update(recording=free[file])


@transaction.atomic
def change_scoring(scoring: Scoring, changes: Mapping[str, Any], actor: User) -> None:
    """`changes` may have the number of its `recording`, and the `start` of the tracks."""
    collection, row = scoring.collection, Scoring.objects.filter(pk=scoring.pk)
    if not abs(changes.get("start") or 0) < LATEST_START:
        raise InputError("The start must be a number of seconds into the video.")
    lock_team(collection.team_id)
    if number := changes.get("recording"):
        if not collection.recordings.filter(complete=True, pk=number).exists():
            raise InputError(f"The collection has no recording {number}.")
        collection.scorings.filter(recording=number).update(recording=None)
    row.update(**changes)
    log(collection.team_id, actor, f"changed observation {scoring.pk}")


def delete_scoring(scoring: Scoring, actor: User) -> None:
    with transaction.atomic():
        log(scoring.collection.team_id, actor, f"deleted observation {scoring.pk}")
        _forget_agreement(scoring.collection)
        scoring.delete()
    empty_write_ahead_log()


def observation_of(scoring: Scoring) -> Observation:
    bouts = tuple(ScoredBout(*bout) for bout in scoring.bouts)
    return Observation(scoring.name, scoring.media, bouts)


def _read(file: "UploadedFile[bytes]") -> list[Observation]:
    with on_disk(file) as path:
        return read_boris(path, file.name or "export")


def _forget_agreement(collection: RecordingCollection) -> None:
    Job.objects.filter(team=collection.team_id, kind="tabulate").delete()
