"""Read one recording and tell its story, and every change that calls for doing so."""

import secrets
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction

from experiment_app.jobs.queue import Cancelled, cancel_job, start_job
from experiment_app.models import Analysis, Collection, Job, Recording
from experiment_app.operations import recordings
from experiment_app.operations.chunks import read_chunks, write_part
from experiment_app.operations.teams import log
from experiment_app.playback import Playback
from models_engine.errors import InputError
from models_engine.playground import GAMES, Trajectory, narrate, simulate_game
from models_engine.playground.readers import Layout, Reading, ReadOptions, try_reading
from models_engine.progress import Progress

SAMPLES_OF_A_GAME = 6  # as in the paper
UNLABELLED_SAMPLES = ("smear", "walkers")


def upload(
    collection: Collection, file: "UploadedFile[bytes]", options: dict[str, Any], user: User
) -> Recording:
    recording = recordings.store_upload(collection, file, options)
    with transaction.atomic():
        Recording.objects.filter(pk=recording.pk).update(whole=True)
        # The method may have changed while the file was being stored.
        current = Collection.objects.select_for_update().filter(pk=collection.pk).first()
        _start(recording, (current or collection).method, user)
        log(collection.team_id, user, f"uploaded recording {recording.pk}")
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
                name=f"Simulated {name}", label=label, sample=sample, whole=True
            )
            _start(recording, collection.method, user)
    return collection


def correct(recording: Recording, options: dict[str, Any], user: User) -> None:
    """Read the file again with these options, and forget all that rested on the old ones."""
    if recording.simulated and options:
        raise InputError("A simulated game has no file, so there is nothing to correct.")
    with transaction.atomic():
        Recording.objects.filter(pk=recording.pk).update(options=options)
        recording.analyses.update(current=False)
        _start(recording, recording.collection.method, user)
        log(recording.collection.team_id, user, f"analysed recording {recording.pk} again")
    recordings.delete_analyses(recording.analyses.filter(current=False))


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


@transaction.atomic
def _start(recording: Recording, method: str, user: User) -> None:
    if not Recording.objects.select_for_update().filter(pk=recording.pk, whole=True).first():
        raise InputError("The recording has been deleted.", source=recording.name)
    analysis, new = recording.analyses.get_or_create(method=method, current=True)
    if new:
        try:
            analysis.job = start_job("narrate", user, {}, team_id=recording.collection.team_id)
        except InputError as error:  # too many are waiting; the page offers to try again
            analysis.error = str(error)
        analysis.save()


def finish(job: Job, outputs: list[Any], progress: Progress) -> None:
    try:
        _analyse(Analysis.objects.select_related("recording").get(job=job), progress)
    except (ObjectDoesNotExist, IntegrityError):  # the recording was deleted or corrected
        raise Cancelled from None


def _analyse(analysis: Analysis, progress: Progress) -> None:
    row = Analysis.objects.filter(pk=analysis.pk)
    progress(2, 100)
    reading = _read(analysis.recording)
    layout, trajectory = asdict(reading.layout), reading.trajectory
    if trajectory is None:
        assert reading.error
        problem = "\n".join(reading.error.problems)
        row.update(layout=layout, needs=reading.needs or "", error=problem)
        return
    progress(20, 100)
    playback = Playback(trajectory, reading.layout.format)
    coverage = [asdict(seen) for seen in trajectory.coverage()]
    write_part(analysis, "picture", playback.picture())
    write_part(analysis, "coverage", coverage)
    row.update(layout=layout, facts=_facts(trajectory, coverage))

    story = narrate(
        trajectory, analysis.method, lambda done, of: progress(25 + 60 * done // of, 100)
    )
    write_part(analysis, "story", story.to_stored())
    write_part(analysis, "outline", replace(story, relations=()).to_stored())
    player = playback.player(story)
    write_part(analysis, "player", player)
    for number, window in enumerate(playback.windows(story)):
        progress(85 + 15 * number // len(player["starts"]), 100)
        write_part(analysis, f"window {number}", window)
    row.update(told=True)


def _read(recording: Recording) -> Reading:
    if sample := recording.sample:
        trajectory, _ = simulate_game(sample["game"], np.random.default_rng(sample["seed"]))
        return Reading(Layout(), trajectory)
    with tempfile.TemporaryDirectory(prefix="chaselab-") as folder:
        path = Path(folder, "recording")
        with path.open("wb") as file:
            file.writelines(read_chunks(recording.chunks.all()))
        return try_reading(path, ReadOptions(**recording.options), recording.name)


def _facts(trajectory: Trajectory, coverage: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "objects": len(trajectory.objects),
        "most_present": trajectory.most_present,
        "duration": trajectory.duration,
        "rate": trajectory.rate,
        "gaps": sum(seen["gaps"] for seen in coverage),
        "longest_gap": max(seen["longest_gap"] for seen in coverage),
        "unit": trajectory.unit,
        "notes": trajectory.notes,
    }
