"""Every change that calls for a recording to be analysed: uploading, joining and correcting."""

import secrets
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F

from experiment_app.accounts.teams import lock_team, log
from experiment_app.jobs.queue import cancel_job, start_job
from experiment_app.models import Analysis, Collection, Job, Recording, Scoring
from experiment_app.recordings import collections as recordings
from experiment_app.recordings.file_names import trial_of
from experiment_app.recordings.scoring import match_scorings
from experiment_app.storage.chunks import copy_files
from models_engine.errors import InputError
from models_engine.playground import GAMES, simulate_game
from models_engine.playground.readers import Layout, Reading, ReadOptions, try_joining

SAMPLES_OF_A_GAME = 6  # as in the paper
UNLABELLED_SAMPLES = ("smear", "walkers")


def upload(
    collection: Collection,
    files: Sequence["UploadedFile[bytes]"],
    options: dict[str, Any],
    user: User,
    group: str = "",
) -> Recording:
    """Add one recording: a file, or several that hold an animal each."""
    recordings.check_group(collection, group)
    recording = recordings.store_upload(collection, files, options)
    with transaction.atomic():
        # The method may have changed while the file was being stored.
        current = Collection.objects.select_for_update(no_key=True).filter(pk=collection.pk).first()
        lock_team(collection.team_id)
        Recording.objects.filter(pk=recording.pk).update(whole=True)
        _start(recording, (current or collection).method, user)
        log(collection.team_id, user, f"uploaded recording {recording.pk}")
        if group:
            recordings.categorise(collection, "group", {recording.pk: group}, user)
        match_scorings(collection, [recording])
    return recording


def sample_collection(user: User) -> Collection:
    """Labelled games, as in the paper, and two without a label for which one can be suggested."""
    collection = recordings.create_collection("Sample games (simulated)", user)
    numbers = range(1, SAMPLES_OF_A_GAME + 1)
    games = [(game, game.capitalize(), f"{game} {n}") for n in numbers for game in GAMES]
    games += [(game, "", f"mystery {n}") for n, game in enumerate(UNLABELLED_SAMPLES, 1)]
    for game, label, name in games:
        sample = {"game": game, "seed": secrets.randbits(32)}
        with transaction.atomic():
            recording = collection.recordings.create(
                name=f"Simulated {name}", label=label, group=label, sample=sample, whole=True
            )
            _start(recording, collection.method, user)
    return collection


def join(collection: Collection, numbers: Iterable[int], user: User) -> Recording:
    """Make one recording of several. It keeps the first one's number, options, label and group."""
    numbers = set(numbers)
    with transaction.atomic():
        lock_team(collection.team_id)
        present = collection.recordings.filter(whole=True).order_by("name", "pk")
        chosen = [recording for recording in present if recording.pk in numbers]
        if len(chosen) < len(numbers):
            raise InputError("One of these recordings has been joined or deleted meanwhile.")
        if len(chosen) < 2 or any(recording.simulated for recording in chosen):
            raise InputError("Choose at least two uploaded recordings to join.")
        first, *others = chosen
        described = recordings.describe_files([file for one in chosen for file in one.files])
        for other in others:
            other.chunks.update(recording=first, number=F("number") + first.chunks.count())
        emptied = [other.pk for other in others]
        Scoring.objects.filter(recording__in=emptied).update(recording=None)
        Recording.objects.filter(pk__in=emptied).update(whole=False)
        Recording.objects.filter(pk=first.pk).update(names={}, **described)
        first.refresh_from_db()
        _restart(first, user)
        match_scorings(collection, [first])
        log(collection.team_id, user, f"joined {len(others)} more to recording {first.pk}")
    recordings.delete_analyses(first.analyses.filter(current=False))
    for other in others:
        recordings.remove(other)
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


def correct(recording: Recording, options: dict[str, Any], user: User) -> None:
    """Read the file again with these options, and forget all that rested on the old ones."""
    if recording.simulated and options:
        raise InputError("A simulated game has no file, so there is nothing to correct.")
    with transaction.atomic():
        lock_team(recording.collection.team_id)
        Recording.objects.filter(pk=recording.pk).update(options=options)
        _restart(recording, user)
        log(recording.collection.team_id, user, f"analysed recording {recording.pk} again")
    recordings.delete_analyses(recording.analyses.filter(current=False))


def resume(collection: Collection, user: User) -> None:
    """Analyse again whatever was cancelled or is outdated."""
    for analysis in recordings.analyses_of(collection):
        if analysis.state == Analysis.State.CANCELLED or (analysis.told and analysis.outdated):
            correct(analysis.recording, analysis.recording.options, user)


def choose_method(collection: Collection, method: str, user: User) -> None:
    """Stories by the other method are kept, so going back to it takes no time."""
    Collection.objects.filter(pk=collection.pk).update(method=method)
    log(collection.team_id, user, f"chose the {method} method")
    own = Analysis.objects.filter(recording__collection=collection)
    recordings.delete_analyses(own.exclude(method=method).filter(job__status=Job.Status.RUNNING))
    for recording in collection.recordings.filter(whole=True).order_by("pk"):
        _start(recording, method, user)


def cancel_all(collection: Collection) -> None:
    running = Job.objects.filter(team=collection.team_id, status=Job.Status.RUNNING)
    for job in running.order_by("-created_at"):
        cancel_job(job)


def read_tracks(recording: Recording) -> Reading:
    """This is slow, so only jobs call it."""
    if sample := recording.sample:
        trajectory, _ = simulate_game(sample["game"], np.random.default_rng(sample["seed"]))
        return Reading(Layout(), trajectory)
    with tempfile.TemporaryDirectory(prefix="chaselab-") as folder:
        paths, names = copy_files(recording, Path(folder)), [name for name, _ in recording.files]
        return try_joining(paths, ReadOptions(**recording.options), names)


def record_progress(analysis: Analysis, **fields: Any) -> None:
    """Save what a job has found so far, unless the analysis has been deleted."""
    Analysis.objects.filter(pk=analysis.pk).update(**fields)


def current_job(
    collection: Collection,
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


def comparison(collection: Collection, user: User) -> Job:
    """The job that compares today's stories and labels."""
    told = recordings.analyses_of(collection).filter(told=True)
    inputs = {"analyses": [list(row) for row in told.values_list("pk", "recording__label")]}
    if len(inputs["analyses"]) < 2:
        raise InputError("A comparison needs at least two recordings whose stories are ready.")
    return current_job(collection, "compare", user, inputs)


def _restart(recording: Recording, user: User) -> None:
    recording.analyses.update(current=False)
    _start(recording, recording.collection.method, user)


@transaction.atomic
def _start(recording: Recording, method: str, user: User) -> None:
    lock_team(recording.collection.team_id)
    if not Recording.objects.select_for_update().filter(pk=recording.pk, whole=True).first():
        raise InputError("The recording has been deleted.", source=recording.name)
    analysis, new = recording.analyses.get_or_create(method=method, current=True)
    if new:
        try:
            analysis.job = start_job("narrate", user, {}, team_id=recording.collection.team_id)
        except InputError as error:  # too many are waiting; the page offers to try again
            analysis.error = str(error)
        analysis.save()
