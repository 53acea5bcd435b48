"""A collection's table of behaviours: its settings, its stored measures, and the job behind it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError
from django.db.models import QuerySet

from experiment_app.accounts.teams import log
from experiment_app.models import Analysis, Job, RecordingCollection, ResultChunk
from experiment_app.recordings.analyses import CHANGED, current_job
from experiment_app.recordings.chunks import read_part, write_part
from experiment_app.recordings.collections import analyses_of, values_in
from experiment_app.recordings.exports.behaviours import recording_rows
from experiment_app.recordings.stories import read_tracks, story_of
from experiment_app.storage.chunks import delete_chunks
from models_engine.errors import InputError
from models_engine.playground import Story
from models_engine.playground.behaviours import ChaseDefinition, Measures, measure
from models_engine.playground.behaviours.measures import measure_start
from models_engine.playground.readers import Reading
from models_engine.progress import Progress

Definition = dict[str, Any] | None
"""The fields of a `ChaseDefinition`, as a collection stores them."""


def define_chase(collection: RecordingCollection, values: Definition, actor: User) -> None:
    """With None, the collection has no definition of its own."""
    chase = ChaseDefinition(**values) if values else None
    if chase:
        chase.check_units(units_in(collection))
    collection.chase = asdict(chase) if chase else None
    collection.save(update_fields=["chase"])
    action = f"defined a chase as {chase}" if chase else "removed the definition of a chase"
    log(collection.team_id, actor, action)


def choose_reference(collection: RecordingCollection, group: str, actor: User) -> None:
    """With "", the engine chooses."""
    if group and group not in values_in(collection, "group"):
        raise InputError(f"No recording is in the group “{group}”.")
    collection.reference_group = group
    collection.save(update_fields=["reference_group"])
    log(collection.team_id, actor, "chose the reference group")


def units_in(collection: RecordingCollection) -> list[str]:
    """The units that the recordings' positions are in, where they say."""
    read = analyses_of(collection).filter(finished=True).values_list("facts", flat=True)
    return sorted({facts["unit"] for facts in read if facts} - {""})


def store_measures(
    analysis: Analysis, reading: Reading, story: Story, chase: Definition, progress: Progress
) -> None:
    """They replace those for any other definition of a chase."""
    try:
        if reading.trajectory is None:
            raise InputError(f"Its file can no longer be read. {reading.error}")
        definition = ChaseDefinition(**chase) if chase else None
        stored = measure(reading.trajectory, story, definition, progress).to_stored()
    except InputError as error:
        stored = {"problem": str(error)}
    _replace_part(analysis, _part("measures", chase), stored)


def measure_again(analysis: Analysis, chase: Definition, progress: Progress) -> None:
    """Store a finished analysis's measures for another definition of a chase."""
    reading = read_tracks(analysis.recording)
    try:
        store_measures(analysis, reading, story_of(analysis), chase, progress)
    except IntegrityError:  # the recording was deleted or corrected
        raise InputError(CHANGED) from None


def measure_first_seconds(analysis: Analysis, chase: Definition, seconds: float) -> Measures:
    """The measures of the first `seconds`. They are stored, but slow the first time."""
    part = _part("start", [chase, seconds])
    with suppress(ValueError):  # not written yet
        return Measures.from_stored(json.loads(read_part(analysis, part)))
    trajectory = read_tracks(analysis.recording).trajectory
    if trajectory is None:
        raise InputError(CHANGED)
    definition = ChaseDefinition(**chase) if chase else None
    measures = measure_start(trajectory, analysis.method, definition, seconds)
    _replace_part(analysis, part, measures.to_stored())
    return measures


def measures_of(analysis: Analysis, chase: Definition) -> Measures:
    """With the researcher's names. `InputError` says why there are none."""
    try:
        stored = json.loads(read_part(analysis, _part("measures", chase)))
    except ValueError:  # not written yet, or being replaced
        raise InputError(CHANGED) from None
    if "problem" in stored:
        raise InputError(stored["problem"])
    return Measures.from_stored(stored).named(analysis.recording.names)


def tabulated(collection: RecordingCollection) -> QuerySet[Analysis]:
    return analyses_of(collection).filter(finished=True, outdated=False)


def table(collection: RecordingCollection, user: User) -> Job:
    """The job for today's recordings, groups, definition and scorings. See jobs/tabulate.py."""
    analyses = tabulated(collection)
    about = analyses.values_list("pk", "recording__group", "recording__names")
    if not about:
        raise InputError("The table needs at least one recording whose story is ready.")
    if collection.chase:
        ChaseDefinition(**collection.chase).check_units(units_in(collection))
    matched = collection.scorings.exclude(recording=None).order_by("pk")
    inputs = {
        "analyses": [list(row) for row in about],
        "chase": collection.chase,
        "reference": collection.reference_group,
        "scorings": [list(row) for row in matched.values_list("pk", "recording", "start")],
    }
    measured = ResultChunk.objects.filter(part=_part("measures", collection.chase), number=0)
    missing = analyses.exclude(pk__in=measured.values("analysis")).values_list("pk", flat=True)
    return current_job(collection, "tabulate", user, inputs, missing)


def table_rows(job: Job, entries: list[dict[str, Any]] | None = None) -> Iterator[dict[str, Any]]:
    """The rows of a finished job's recordings, or of some of them, a recording at a time."""
    assert job.result
    entries = job.result["recordings"] if entries is None else entries
    keys = [entry["analysis"] for entry in entries]
    analyses = Analysis.objects.select_related("recording").in_bulk(keys)
    for entry in entries:
        if entry["analysis"] not in analyses:
            raise InputError(CHANGED)
        measures = measures_of(analyses[entry["analysis"]], job.inputs["chase"])
        yield from recording_rows(entry["id"], entry, measures)


def _part(kind: str, settings: object) -> str:
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    return f"{kind} {digest.hexdigest()[:10]}"


def _replace_part(analysis: Analysis, part: str, content: dict[str, Any]) -> None:
    """Store a part, and drop those of its kind that other settings gave."""
    write_part(analysis, part, content)
    delete_chunks(analysis.chunks.filter(part__startswith=part.split()[0]).exclude(part=part))
