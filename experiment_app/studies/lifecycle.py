"""Creating, editing, freezing, opening and closing studies."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.accounts.teams import create_team, free_slug, log
from experiment_app.models import Source, Study, Version
from experiment_app.models.participants import new_completion_code
from experiment_app.models.studies import new_key
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.recruiters import RECRUITERS, Exits, checked_exits
from models_engine.errors import InputError
from models_engine.planning import StimulusSet, builtin_stimuli

INSTALLER = "Chaselab"  # the actor in the log for what an installation does by itself
ORIGINAL = "social-goals"
BUILT_IN = {ORIGINAL: "Social goals", "first-or-second-order": "First or second order?"}


def default_protocol(stimuli: StimulusSet) -> Protocol:
    return Protocol(stimuli=stimuli.to_dict())


@transaction.atomic
def create_study(title: str, protocol: Protocol, owner: User | None, link: str = "") -> Study:
    study = Study.objects.create(
        team=create_team(owner),
        slug=free_slug(Study, title),
        link=link or new_key(),
        title=title,
        protocol_json=protocol.to_json(),
    )
    log(study.team_id, owner or INSTALLER, "created the study")
    return study


@transaction.atomic
def install_built_in_studies() -> None:
    """Give a new installation its studies. The first is open to try, unless the site is public."""
    studies = [
        create_study(title, default_protocol(builtin_stimuli(name)), None, link=name)
        for name, title in BUILT_IN.items()
    ]
    if not _is_public():
        set_status(studies[0], Study.Status.OPEN, INSTALLER)


@transaction.atomic
def withhold_unapproved_study() -> None:
    """On a public site, make the study that opened by itself a draft again.

    A researcher who opened it, changed its consent text or chose a recruiter meant it to run.
    """
    study = Study.objects.filter(link=ORIGINAL, status=Study.Status.OPEN, recruiter="open").first()
    if study is None or not _is_public():
        return
    openers = study.team.log.filter(action__startswith="opened the study").values_list("actor")
    first_consent = study.versions.earliest("number").protocol.texts["consent"]
    if set(openers) == {(INSTALLER,)} and study.protocol.texts["consent"] == first_consent:
        study.status = Study.Status.DRAFT
        study.save(update_fields=["status"])
        log(study.team_id, INSTALLER, "made the study a draft, because the site became public")


def _is_public() -> bool:
    return urlsplit(settings.PUBLIC_URL).hostname not in (None, "localhost", "127.0.0.1", "::1")


def lock(study: Study) -> None:
    """Reload a study, and make other transactions that change it or enrol in it wait."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


@transaction.atomic
def freeze(study: Study) -> Version:
    """The version that holds the study's present protocol, made if there is none yet."""
    lock(study)
    protocol = study.protocol
    return study.versions.filter(digest=protocol.digest).first() or study.versions.create(
        number=study.versions.count() + 1,
        digest=protocol.digest,
        stimuli_digest=study.stimuli_digest,
        protocol_json=study.protocol_json,
    )


@transaction.atomic
def edit_protocol(study: Study, actor: User | str, **sections: object) -> None:
    """Replace sections of the protocol. People who have started stay on their own version."""
    lock(study)
    protocol = study.protocol.changed(**sections)
    changed = [
        name for name in sections if getattr(protocol, name) != getattr(study.protocol, name)
    ]
    if not changed:
        return
    study.protocol_json = protocol.to_json()
    study.save(update_fields=["protocol_json"])
    action = f"changed the {' and '.join(changed)}"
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


@transaction.atomic
def set_recruitment(study: Study, recruiter: str, exits: Exits, actor: User | str) -> None:
    """Choose the recruiter, and its code and redirect for each outcome.

    Other recruiters' are kept, because people leave by the way that they came.
    """
    lock(study)
    exits = checked_exits(recruiter, exits, study.exits.get(recruiter, {}), new_completion_code)
    study.recruiter, study.exits = recruiter, study.exits | {recruiter: exits}
    study.save(update_fields=["recruiter", "exits"])
    log(study.team_id, actor, f"changed recruitment ({RECRUITERS[recruiter].label})")


@transaction.atomic
def replace_pilot_link(study: Study, actor: User) -> None:
    """The old link admits no one new. Pilots who have started can finish."""
    study.pilot_key = new_key()
    study.save(update_fields=["pilot_key"])
    log(study.team_id, actor, "replaced the pilot link")


def is_deletable(study: Study) -> bool:
    return not study.participants.filter(source=Source.LIVE).exists()


@transaction.atomic
def delete_study(study: Study) -> None:
    lock(study)
    if not is_deletable(study):
        raise InputError("A study with live participants cannot be deleted. Close it instead.")
    study.team.delete()
