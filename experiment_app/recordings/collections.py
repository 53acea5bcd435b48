"""Collections of recordings: creating and listing them, and their labels, groups and names.

The log refers to a recording by its number, so that a deleted file's name is gone with it.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet

from experiment_app.accounts.teams import create_team, free_slug, lock_team, log
from experiment_app.models import Analysis, Recording, RecordingCollection
from experiment_app.recordings.stories import coverage_of
from models_engine.errors import InputError
from models_engine.playground.behaviours.groups import MAX_GROUPS

MAX_NAME_LENGTH = 60
MOST_LOGGED = 10

Category = Literal["label", "group"]
CATEGORIES: tuple[Category, ...] = ("label", "group")


@transaction.atomic
def create_collection(title: str, owner: User, method: str = "default") -> RecordingCollection:
    team = create_team(owner)
    log(team.pk, owner, "created the collection")
    slug = free_slug(RecordingCollection, title)
    return RecordingCollection.objects.create(team=team, slug=slug, title=title, method=method)


def analyses_of(collection: RecordingCollection) -> QuerySet[Analysis]:
    """Each recording's analysis by the collection's method, in the order of upload."""
    found = Analysis.objects.filter(
        recording__collection=collection,
        recording__complete=True,
        method=collection.method,
        current=True,
    )
    found = found.select_related("recording__collection", "job").order_by("recording")
    return found.annotate(progress=Max("job__pieces__progress"))


def values_in(collection: RecordingCollection, field: Category) -> list[str]:
    """The labels or the groups that are in use."""
    used = collection.recordings.filter(complete=True).values_list(field, flat=True)
    return sorted(set(used) - {""})


def check_group(collection: RecordingCollection, group: str) -> None:
    """Refuse a group that would be one too many, before anything is stored."""
    if group:
        _check_groups([group, *values_in(collection, "group")])


def _check_groups(groups: Iterable[str]) -> None:
    if len({group.casefold() for group in groups if group}) > MAX_GROUPS:
        raise InputError(f"A collection may have at most {MAX_GROUPS} groups.")


@transaction.atomic
def categorise(
    collection: RecordingCollection, field: Category, typed: Mapping[int, str], actor: User
) -> None:
    """Set the label or the group of the recordings with these numbers.

    A text that differs from another only in case takes its spelling, so that the two go together.
    Changing only the case of a recording's own text corrects the spelling everywhere.
    """
    lock_team(collection.team_id)
    old = dict(collection.recordings.filter(complete=True).values_list("pk", field))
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
