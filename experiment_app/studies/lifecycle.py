"""Creating, editing, freezing, opening and closing studies."""

import re
from collections.abc import Iterable
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from experiment_app.accounts.teams import create_team, free_slug, log
from experiment_app.models import Media, Source, Study, UsedSlug, Version
from experiment_app.models.studies import new_key
from experiment_app.protocol.loading import changed
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.media.storing import delete_unused, keep_shown
from models_engine.errors import InputError

INSTALLER = "Chaselab"  # the actor in the log for what an installation does by itself


@transaction.atomic
def create_study(
    title: str,
    protocol: Protocol,
    owner: User | None,
    slug: str = "",
    media: Iterable[Media] = (),
    actor: str = INSTALLER,
) -> Study:
    """A draft. A chosen `slug` is also participants' link, which otherwise tells them nothing."""
    if slug:
        require_free_slug(slug)
        UsedSlug.objects.create(model="study", slug=slug)
    study = Study.objects.create(
        team=create_team(owner),
        slug=slug or free_slug(Study, title),
        link=slug or new_key(),
        title=title,
        protocol_json=protocol.to_json(),
    )
    keep_shown(study, media)
    log(study.team_id, owner or actor, "created the study")
    return study


def require_free_slug(slug: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", slug):
        raise InputError(f"The slug “{slug[:70]}” must be 1 to 60 letters, digits, - or _.")
    used = UsedSlug.objects.filter(model="study", slug=slug)
    if used.exists() or Study.objects.filter(Q(slug=slug) | Q(link=slug)).exists():
        raise InputError(f"A study has or once had the slug “{slug}”. Choose another.")


@transaction.atomic
def copy_study(study: Study, owner: User) -> Study:
    lock(study)
    return create_study(
        f"Copy of {study.title}"[:200], study.protocol, owner, "", study.media.all()
    )


def lock(study: Study) -> None:
    """Reload a study, and make other transactions that change it or enrol in it wait."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


@transaction.atomic
def freeze(study: Study) -> Version:
    """The version of the study's present protocol, made if there is none yet."""
    lock(study)
    return study.present_version() or study.versions.create(
        number=study.versions.count() + 1,
        digest=study.protocol.digest,
        stimuli_digest=study.stimuli_digest,
        protocol_json=study.protocol_json,
    )


@transaction.atomic
def edit_protocol(
    study: Study, actor: User | str, media: Iterable[Media] = (), **sections: object
) -> None:
    """Replace sections of the protocol. People who have started stay on their own version.

    `media` are the stored files that new stimuli show.
    """
    lock(study)
    protocol = changed(study.protocol, **sections)
    edited = [name for name in sections if getattr(protocol, name) != getattr(study.protocol, name)]
    if not edited:
        return
    study.protocol_json = protocol.to_json()
    study.save(update_fields=["protocol_json"])
    if {"stimuli", "extra_stimuli"} & set(edited):
        keep_shown(study, media)
    action = f"changed the {' and '.join(edited).replace('_', ' ')}"
    if study.status != Study.Status.DRAFT:
        action += f" (version {freeze(study).number})"
    log(study.team_id, actor, action)


@transaction.atomic
def set_status(study: Study, status: Study.Status, actor: User | str) -> None:
    """Open, pause or close. People who have started can finish in every status."""
    version = freeze(study)
    study.status = status
    study.save(update_fields=["status"])
    if status == Study.Status.CLOSED:  # no submission can start again, so none need be known
        study.withdrawals.update(submission_hash="")
    verb = "opened" if status == Study.Status.OPEN else status.value
    log(study.team_id, actor, f"{verb} the study (version {version.number})")


def is_deletable(study: Study) -> bool:
    return not study.participants.filter(source=Source.LIVE).exists()


@transaction.atomic
def delete_study(study: Study) -> None:
    lock(study)
    if not is_deletable(study):
        raise InputError("A study with live participants cannot be deleted. Close it instead.")
    transaction.on_commit(partial(delete_unused, list(study.media.all())))
    study.team.delete()
