"""Collections of recordings: adding, naming, finding and deleting.

The log refers to a recording by its number, so that a deleted file's name is gone with it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import timedelta
from typing import Any, Literal

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from experiment_app.accounts.teams import create_team, free_slug, lock_team, log
from experiment_app.models import Analysis, Collection, Job, Recording
from experiment_app.recordings.file_names import joined_name
from experiment_app.storage.chunks import delete_chunks, read_part, write_files
from experiment_app.storage.write_ahead_log import empty_write_ahead_log
from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES, MAX_PRESENT
from models_engine.playground import Story
from models_engine.playground.behaviours.groups import MAX_GROUPS
from models_engine.playground.readers import ReadOptions

MAX_RECORDINGS = 500
MAX_NAME_LENGTH = 60
ABANDONED_AFTER = timedelta(hours=1)
MOST_LOGGED = 10
COLLECTION_JOBS = ("compare", "tabulate")  # their results name every recording

Category = Literal["label", "group"]
CATEGORIES: tuple[Category, ...] = ("label", "group")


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


def values_in(collection: Collection, field: Category) -> list[str]:
    """The labels or the groups that are in use."""
    used = collection.recordings.filter(whole=True).values_list(field, flat=True)
    return sorted(set(used) - {""})


def read_options(values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `ReadOptions` that `values` sets, checked."""
    options = ReadOptions(**{field.name: values.get(field.name) for field in fields(ReadOptions)})
    return {key: value for key, value in asdict(options).items() if value}


def store_upload(
    collection: Collection, files: Sequence["UploadedFile[bytes]"], options: dict[str, Any]
) -> Recording:
    """Store files as one recording, which stays hidden until its analysis is queued."""
    sizes = [(file.name or "recording", file.size or 0) for file in files]
    for name, size in sizes:
        if not size:
            raise InputError("The file is empty.", source=name)
    described = describe_files(sizes)
    name = described["name"]
    _delete_abandoned()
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


def describe_files(files: Sequence[tuple[str, int]]) -> dict[str, Any]:
    """The `name`, `size` and `joined` of a recording with files of these names and sizes."""
    name, size = joined_name([name for name, _ in files]), sum(size for _, size in files)
    if len(files) > MAX_PRESENT:
        raise InputError(f"At most {MAX_PRESENT} files can be joined.", source=name)
    if size > MAX_BYTES:
        what = "The file is" if len(files) == 1 else "Together, the files are"
        raise InputError(f"{what} larger than the limit of {MAX_BYTES >> 20} MB.", source=name)
    return {"name": name[:255], "size": size, "joined": files if len(files) > 1 else []}


def check_group(collection: Collection, group: str) -> None:
    """Refuse a group that would be one too many, before anything is stored."""
    if group:
        _check_groups([group, *values_in(collection, "group")])


def _check_groups(groups: Iterable[str]) -> None:
    if len({group.casefold() for group in groups if group}) > MAX_GROUPS:
        raise InputError(f"A collection may have at most {MAX_GROUPS} groups.")


@transaction.atomic
def categorise(
    collection: Collection, field: Category, typed: Mapping[int, str], actor: User
) -> None:
    """Set the label or the group of the recordings with these numbers.

    A text that differs from another only in case takes its spelling, so that the two go together.
    Changing only the case of a recording's own text corrects the spelling everywhere.
    """
    lock_team(collection.team_id)
    old = dict(collection.recordings.filter(whole=True).values_list("pk", field))
    new = {pk: " ".join(text.split()) for pk, text in typed.items() if pk in old}
    new = {pk: text for pk, text in new.items() if text != old[pk]}
    kept = [text for pk, text in old.items() if pk not in new]
    corrected = [text for pk, text in new.items() if text.casefold() == old[pk].casefold()]
    spelling = {text.casefold(): text for text in [*reversed(new.values()), *kept, *corrected]}
    if field == "group":
        _check_groups(spelling)
    for pk, text in (old | new).items():
        if spelling[text.casefold()] != old[pk]:
            Recording.objects.filter(pk=pk).update(**{field: spelling[text.casefold()]})
    if new:
        numbers = ", ".join(map(str, list(new)[:MOST_LOGGED])) + "…" * (len(new) > MOST_LOGGED)
        log(collection.team_id, actor, f"set the {field} of recording {numbers}")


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
    recording.names = {key: name for key, name in chosen.items() if name}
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
    return {**about, "label": recording.label or None, "outdated": analysis.outdated, **story}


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
    remove(recording)
    log(recording.collection.team_id, actor, f"deleted recording {recording.pk}")
    empty_write_ahead_log()


def delete_collection(collection: Collection) -> None:
    collection.recordings.update(whole=False)
    for recording in collection.recordings.all():
        remove(recording)
    collection.team.delete()
    empty_write_ahead_log()


def remove(recording: Recording) -> None:
    """Delete a recording and all that rests on it, a little at a time."""
    row = Recording.objects.filter(pk=recording.pk)
    row.update(whole=False)
    delete_analyses(recording.analyses.all())
    delete_chunks(recording.chunks.all())
    row.delete()
    Job.objects.filter(team=recording.collection.team_id, kind__in=COLLECTION_JOBS).delete()


def _delete_abandoned() -> None:
    """Finish with the uploads and deletions that a stopped server left half done."""
    stale = Recording.objects.filter(whole=False, created_at__lt=timezone.now() - ABANDONED_AFTER)
    for recording in stale:
        remove(recording)
