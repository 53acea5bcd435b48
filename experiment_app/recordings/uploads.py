"""Adding recordings to a collection: uploading files, joining them, and simulating samples."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models import F

from experiment_app.accounts.teams import lock_team, log
from experiment_app.models import (
    Analysis,
    Recording,
    RecordingCollection,
    Scoring,
)
from experiment_app.recordings.analyses import restart_analysis, start_analysis
from experiment_app.recordings.chunks import write_files
from experiment_app.recordings.collections import categorise, check_group, create_collection
from experiment_app.recordings.deletion import delete_abandoned, delete_analyses, purge_recording
from experiment_app.recordings.file_names import joined_name, trial_of
from experiment_app.recordings.scoring import match_scorings
from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES, MAX_PRESENT
from models_engine.playground import GAMES

MAX_RECORDINGS = 500
SAMPLES_PER_GAME = 6  # as in Crick and Scassellati (2008)
UNLABELLED_SAMPLES = ("smear", "walkers")


def upload(
    collection: RecordingCollection,
    files: Sequence["UploadedFile[bytes]"],
    options: dict[str, Any],
    user: User,
    group: str = "",
) -> Recording:
    """Add one recording: a file, or several that hold an animal each."""
    check_group(collection, group)
    recording = store_upload(collection, files, options)
    with transaction.atomic():
        # The method may have changed while the file was being stored.
        current = (
            RecordingCollection.objects.select_for_update(no_key=True)
            .filter(pk=collection.pk)
            .first()
        )
        lock_team(collection.team_id)
        Recording.objects.filter(pk=recording.pk).update(complete=True)
        start_analysis(recording, (current or collection).method, user)
        log(collection.team_id, user, f"uploaded recording {recording.pk}")
        if group:
            categorise(collection, "group", {recording.pk: group}, user)
        match_scorings(collection, [recording])
    return recording


def store_upload(
    collection: RecordingCollection, files: Sequence["UploadedFile[bytes]"], options: dict[str, Any]
) -> Recording:
    """Store files as one recording, which stays hidden until its analysis is queued."""
    sizes = [(file.name or "recording", file.size or 0) for file in files]
    for name, size in sizes:
        if not size:
            raise InputError("The file is empty.", source=name)
    described = _describe_files(sizes)
    name = described["name"]
    delete_abandoned()
    try:
        with transaction.atomic():
            lock_team(collection.team_id)
            if collection.recordings.count() >= MAX_RECORDINGS:
                problem = f"A collection holds at most {MAX_RECORDINGS} recordings. Start another."
                raise InputError(problem, source=name)
            recording = collection.recordings.create(options=options, **described)
        write_files(recording, files)
    except IntegrityError:
        raise InputError("The collection was deleted during the upload.", source=name) from None
    return recording


def _describe_files(files: Sequence[tuple[str, int]]) -> dict[str, Any]:
    """The `name`, `size` and `joined` of a recording with files of these names and sizes."""
    name, size = joined_name([name for name, _ in files]), sum(size for _, size in files)
    if len(files) > MAX_PRESENT:
        raise InputError(f"At most {MAX_PRESENT} files can be joined.", source=name)
    if size > MAX_BYTES:
        what = "The file is" if len(files) == 1 else "Together, the files are"
        raise InputError(f"{what} larger than the limit of {MAX_BYTES >> 20} MB.", source=name)
    return {"name": name[:255], "size": size, "joined": files if len(files) > 1 else []}


def join(collection: RecordingCollection, numbers: Iterable[int], user: User) -> Recording:
    """Make one recording of several. It keeps the first one's number, options, label and group."""
    numbers = set(numbers)
    with transaction.atomic():
        lock_team(collection.team_id)
        present = collection.recordings.filter(complete=True).order_by("name", "pk")
        chosen = [recording for recording in present if recording.pk in numbers]
        if len(chosen) < len(numbers):
            raise InputError("One of these recordings has been joined or deleted meanwhile.")
        if len(chosen) < 2 or any(recording.simulated for recording in chosen):
            raise InputError("Choose at least two uploaded recordings to join.")
        first, *others = chosen
        described = _describe_files([file for one in chosen for file in one.files])
        for other in others:
            other.chunks.update(recording=first, number=F("number") + first.chunks.count())
        emptied = [other.pk for other in others]
        Scoring.objects.filter(recording__in=emptied).update(recording=None)
        Recording.objects.filter(pk__in=emptied).update(complete=False)
        Recording.objects.filter(pk=first.pk).update(names={}, **described)
        first.refresh_from_db()
        restart_analysis(first, user)
        match_scorings(collection, [first])
        log(collection.team_id, user, f"joined {len(others)} more to recording {first.pk}")
    delete_analyses(first.analyses.filter(current=False))
    for other in others:
        purge_recording(other)
    return first


def lone_animals(analyses: Iterable[Analysis]) -> list[Recording]:
    """The recordings that hold one animal, which has no one to chase until they are joined."""
    return [a.recording for a in analyses if a.facts and a.facts["objects"] == 1]


def likely_trials(lone: Iterable[Recording]) -> list[list[Recording]]:
    """Sets of recordings whose names differ only in an animal's number."""
    trials = defaultdict(list)
    for recording in lone:
        if trial := trial_of(recording.name):
            trials[trial].append(recording)
    # The same name twice means two trials whose files were kept in different folders.
    return [same for same in trials.values() if len({r.name for r in same}) == len(same) > 1]


def sample_collection(user: User) -> RecordingCollection:
    """Labelled games, as in the paper, and two without a label for which one can be suggested."""
    collection = create_collection("Sample games (simulated)", user)
    numbers = range(1, SAMPLES_PER_GAME + 1)
    games = [(game, game.capitalize(), f"{game} {n}") for n in numbers for game in GAMES]
    games += [(game, "", f"mystery {n}") for n, game in enumerate(UNLABELLED_SAMPLES, 1)]
    for game, label, name in games:
        sample = {"game": game, "seed": secrets.randbits(32)}
        with transaction.atomic():
            recording = collection.recordings.create(
                name=f"Simulated {name}", label=label, group=label, sample=sample, complete=True
            )
            start_analysis(recording, collection.method, user)
    return collection
