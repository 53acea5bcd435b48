"""Collections of recordings: adding, naming, finding and deleting.

The log refers to a recording by its number, so that a deleted file's name is gone with it.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models import Max, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from experiment_app.models import Analysis, Collection, Job, Recording, Team
from experiment_app.operations.chunks import delete_chunks, read_part, write_file
from experiment_app.operations.teams import create_team, free_slug, log
from experiment_app.operations.write_ahead_log import empty_write_ahead_log
from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES
from models_engine.playground import Story
from models_engine.playground.readers import ReadOptions

MAX_RECORDINGS = 500
MAX_NAME_LENGTH = 60
ABANDONED_AFTER = timedelta(hours=1)


@transaction.atomic
def create_collection(title: str, owner: User, method: str = "default") -> Collection:
    team = create_team(owner)
    log(team.pk, owner, "created the collection")
    slug = free_slug(Collection, title)
    return Collection.objects.create(team=team, slug=slug, title=title, method=method)


def analyses_of(collection: Collection) -> QuerySet[Analysis]:
    """Each recording's analysis by the collection's method, in the order of upload."""
    found = Analysis.objects.filter(
        recording__collection=collection,
        recording__whole=True,
        method=collection.method,
        current=True,
    )
    found = found.select_related("recording__collection", "job").order_by("recording")
    return found.annotate(progress=Max("job__pieces__progress"))


def find_analysis(collection: Collection, number: int) -> Analysis:
    """That of the recording with this number, or a 404."""
    return get_object_or_404(analyses_of(collection), recording=min(number, 2**63 - 1))


def labels_in(collection: Collection) -> list[str]:
    labelled = collection.recordings.filter(whole=True).exclude(label="")
    return sorted(set(labelled.values_list("label", flat=True)))


def read_options(values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `ReadOptions` that `values` sets, checked."""
    options = ReadOptions(**{field.name: values.get(field.name) for field in fields(ReadOptions)})
    return {key: value for key, value in asdict(options).items() if value}


def store_upload(
    collection: Collection, file: "UploadedFile[bytes]", options: dict[str, Any]
) -> Recording:
    """The recording stays hidden until its analysis is queued."""
    name = file.name or "recording"
    if not file.size:
        raise InputError("The file is empty.", source=name)
    if file.size > MAX_BYTES:
        problem = f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it."
        raise InputError(problem, source=name)
    _delete_abandoned()
    try:
        with transaction.atomic():
            Team.objects.select_for_update().filter(pk=collection.team_id).first()
            if collection.recordings.count() >= MAX_RECORDINGS:
                problem = f"A collection holds at most {MAX_RECORDINGS} recordings. Start another."
                raise InputError(problem, source=name)
            recording = collection.recordings.create(name=name, size=file.size, options=options)
        write_file(recording, file)
    except IntegrityError:
        raise InputError("The collection was deleted during the upload.", source=name) from None
    return recording


def set_label(recording: Recording, label: str, actor: User) -> None:
    """A label that differs from another only in case takes its spelling, so the two group."""
    others = recording.collection.recordings.exclude(pk=recording.pk)
    known = {other.casefold(): other for other in others.values_list("label", flat=True)}
    recording.label = known.get(label.casefold(), label)
    Recording.objects.filter(pk=recording.pk).update(label=recording.label)
    log(recording.collection.team_id, actor, f"labelled recording {recording.pk}")


def rename_objects(analysis: Analysis, names: Mapping[str, str], actor: User) -> None:
    """Objects that `names` leaves out keep their names. An empty name restores the id."""
    recording, ids = analysis.recording, [seen["name"] for seen in coverage_of(analysis)]
    if unknown := sorted(set(names) - set(ids)):
        raise InputError(f"The recording has no object “{unknown[0]}”.")
    names = {key: " ".join(name.replace("\0", "").split()) for key, name in names.items()}
    if any(len(name) > MAX_NAME_LENGTH for name in names.values()):
        raise InputError(f"A name may have at most {MAX_NAME_LENGTH} characters.")
    chosen, taken = {**recording.names, **names}, set()
    for name in (chosen.get(key) or key for key in ids):
        if name in taken:
            raise InputError(f"Two objects would be called “{name}”. Give each its own name.")
        taken.add(name)
    recording.names = {key: chosen[key] for key in ids if chosen.get(key)}
    Recording.objects.filter(pk=recording.pk).update(names=recording.names)
    log(recording.collection.team_id, actor, f"renamed objects in recording {recording.pk}")


def coverage_of(analysis: Analysis) -> list[dict[str, Any]]:
    """`Trajectory.coverage`, or nothing if the file has not been read."""
    return list(json.loads(read_part(analysis, "coverage"))) if analysis.facts else []


def story_of(analysis: Analysis, part: str = "story") -> Story:
    if not analysis.told:
        raise InputError(analysis.problem or "This recording's analysis has not finished.")
    return Story.from_stored(json.loads(read_part(analysis, part)))


def story_entry(analysis: Analysis, part: str = "story") -> dict[str, Any]:
    """An entry of `narrate --json`, with the researcher's names and label."""
    recording = analysis.recording
    about = {"file": recording.name, "simulated": recording.simulated}
    story = story_of(analysis, part).to_dict(recording.names)
    return {**about, "label": recording.label or None, **story}


def delete_analyses(analyses: Iterable[Analysis]) -> None:
    for analysis in analyses:
        row = Analysis.objects.filter(pk=analysis.pk)
        row.update(current=False)
        Job.objects.filter(analysis=analysis).delete()  # which also stops it
        delete_chunks(analysis.chunks.all())
        with transaction.atomic():
            row.select_for_update().first()  # so that a job on its way out adds no chunk now
            row.delete()


def delete_recording(recording: Recording, actor: User) -> None:
    team_id = recording.collection.team_id
    _delete(recording)
    Job.objects.filter(team=team_id, kind="compare").delete()
    log(team_id, actor, f"deleted recording {recording.pk}")
    empty_write_ahead_log()


def delete_collection(collection: Collection) -> None:
    collection.recordings.update(whole=False)
    for recording in collection.recordings.all():
        _delete(recording)
    collection.team.delete()
    empty_write_ahead_log()


def _delete(recording: Recording) -> None:
    row = Recording.objects.filter(pk=recording.pk)
    row.update(whole=False)
    delete_analyses(recording.analyses.all())
    delete_chunks(recording.chunks.all())
    row.delete()


def _delete_abandoned() -> None:
    """Finish with the uploads and deletions that a stopped server left half done."""
    stale = Recording.objects.filter(whole=False, created_at__lt=timezone.now() - ABANDONED_AFTER)
    for recording in stale:
        _delete(recording)
