"""Building stimulus sets, which hold any kind of stimulus that needs no media file."""

import json
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Q

from experiment_app.accounts.teams import create_team, editable_by, free_slug, log
from experiment_app.lab.set_limits import count_that_fit, excess
from experiment_app.models import LabSet, LabStimulus, Membership
from experiment_app.models.lab import content_of
from experiment_app.studies.parts import free_id
from models_engine.errors import InputError
from models_engine.stimuli import AnyStimulus, MediaFile, StimulusSet
from models_engine.stimuli.values import MAX_NAME_LENGTH


class Outdated(InputError):
    """Someone has changed or removed a stimulus since it was loaded."""


def last_used_set(user: User) -> LabSet | None:
    """Of the sets that someone may edit, the one whose log has their latest entry."""
    latest = Max("team__log__pk", filter=Q(team__log__actor=user.username))
    used = editable_by(user, LabSet).annotate(latest=latest).exclude(latest=None)
    return used.order_by("-latest").first()


def create_set(title: str, owner: User, stimuli: Iterable[AnyStimulus] = ()) -> LabSet:
    entries = _entries(stimuli)
    with transaction.atomic():
        lab_set = LabSet.objects.create(
            team=create_team(owner), slug=free_slug(LabSet, title), title=title
        )
        _store(lab_set, entries)
        log(lab_set.team_id, owner, "created the set")
    return lab_set


def add_stimuli(lab_set: LabSet, stimuli: Iterable[AnyStimulus], actor: User) -> list[LabStimulus]:
    """Append stimuli. One whose id is taken gets a number after it."""
    entries = _entries(stimuli)
    with transaction.atomic():
        _lock(lab_set)
        _store(lab_set, entries)
        what = f"“{entries[0].name}”" if len(entries) == 1 else f"{len(entries)} stimuli"
        log(lab_set.team_id, actor, f"added {what}")
    return entries


@transaction.atomic
def replace_stimulus(
    lab_set: LabSet, number: int, revision: int, stimulus: AnyStimulus, actor: User
) -> LabStimulus:
    """Save over the revision that the editor loaded, and over no other."""
    entry = _unchanged(lab_set, number, revision)
    if lab_set.entries.filter(name=stimulus.id).exclude(pk=number).exists():
        raise InputError(f"This set already has a stimulus “{stimulus.id}”. Choose another id.")
    before = lab_set.stimulus_set()
    after = StimulusSet(tuple(stimulus if one.id == entry.name else one for one in before))
    if excess(after) and not excess(before):  # a set that is too large already can be edited
        raise _too_large(after)
    entry.name, entry.content = stimulus.id, json.dumps(content_of(stimulus))
    entry.revision += 1
    entry.save()
    log(lab_set.team_id, actor, f"changed “{entry.name}”")
    return entry


@transaction.atomic
def remove_stimulus(lab_set: LabSet, number: int, revision: int, actor: User) -> None:
    entry = _unchanged(lab_set, number, revision)
    entry.delete()
    log(lab_set.team_id, actor, f"removed “{entry.name}”")


@transaction.atomic
def split_set(lab_set: LabSet, actor: User) -> list[LabSet]:
    """Move what is past the limits into new sets with the same team, and return those.

    Only a set that was made with version 0.1.0 can be past the limits.
    """
    _lock(lab_set)
    parts = [lab_set]
    while excess(stimuli := parts[-1].stimulus_set()):
        title = f"{lab_set.title[:185]} (part {len(parts) + 1})"
        part = LabSet.objects.create(
            team=create_team(None), slug=free_slug(LabSet, title), title=title
        )
        Membership.objects.bulk_create(
            Membership(team=part.team, user_id=member.user_id, role=member.role)
            for member in lab_set.team.memberships.all()
        )
        first_moved = parts[-1].entries.all()[count_that_fit(stimuli)]
        moved = parts[-1].entries.filter(pk__gte=first_moved.pk).update(lab_set=part)
        log(parts[-1].team_id, actor, f"moved {moved} stimuli to “{title}”")
        log(part.team_id, actor, f"split this set from “{lab_set.title}”")
        parts.append(part)
    return parts[1:]


@transaction.atomic
def delete_set(lab_set: LabSet) -> None:
    lab_set.team.delete()


def take_copy(lab_set: LabSet) -> StimulusSet:
    stimuli = lab_set.stimulus_set()
    if not stimuli:
        raise InputError("This set is empty. Draw or import a stimulus first.")
    if too_much := excess(stimuli):
        raise InputError(f"This set has {too_much}. Split it first, on its Stimuli page.")
    return stimuli


def export_set(lab_set: LabSet, actor: User) -> str:
    """The set as the content of a JSON file."""
    content = json.dumps(take_copy(lab_set).to_dict())
    log(lab_set.team_id, actor, "exported the set")
    return content


def _entries(stimuli: Iterable[AnyStimulus]) -> list[LabStimulus]:
    entries = []
    for one in stimuli:
        if isinstance(one, MediaFile):
            raise InputError(
                f"Stimulus {one.id!r} is of the kind {one.kind}, and a set cannot hold its file. "
                "Upload it on a study’s Stimuli page."
            )
        entries.append(LabStimulus(name=one.id, content=json.dumps(content_of(one))))
    return entries


def _store(lab_set: LabSet, entries: list[LabStimulus]) -> None:
    stored = lab_set.stimulus_set()
    present = {stimulus.id for stimulus in stored}
    taken = present | {entry.name for entry in entries}
    for entry in entries:
        entry.lab_set = lab_set
        if entry.name in present:
            entry.name = free_id(entry.name, taken, MAX_NAME_LENGTH, "-")
            taken.add(entry.name)
    grown = StimulusSet((*stored, *(entry.stimulus for entry in entries)))
    if excess(grown):
        raise _too_large(grown)
    LabStimulus.objects.bulk_create(entries)


def _too_large(stimuli: StimulusSet) -> InputError:
    return InputError(f"The set would have {excess(stimuli)}. Use another set for this.")


def _lock(lab_set: LabSet) -> None:
    if not LabSet.objects.select_for_update().filter(pk=lab_set.pk).first():
        raise Outdated("This set has just been deleted.")


def _unchanged(lab_set: LabSet, number: int, revision: int) -> LabStimulus:
    _lock(lab_set)
    entry = lab_set.entries.filter(pk=number).first()
    if entry is None:
        raise Outdated("This stimulus was removed in another tab or by someone else.")
    if entry.revision != revision:
        raise Outdated(
            f"“{entry.name}” was changed in another tab or by someone else after you opened it, "
            "so it was left as it is."
        )
    return entry
