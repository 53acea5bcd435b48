"""Creating, editing, freezing, opening and closing studies."""

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.models import Source, Study, Version
from experiment_app.models.participants import new_completion_code
from experiment_app.operations.teams import create_team, free_slug, log
from experiment_app.protocol import Protocol
from experiment_app.recruiters import OUTCOMES, RECRUITERS
from models_engine.errors import InputError
from models_engine.planning import StimulusSet, builtin_stimuli

ORIGINAL = "social-goals"
BUILT_IN = {ORIGINAL: "Social goals", "first-or-second-order": "First or second order?"}


def is_reconstruction(stimuli_digest: str) -> bool:
    """Whether these are the stimuli rebuilt from the paper's text."""
    return stimuli_digest == builtin_stimuli(ORIGINAL).digest


def default_protocol(stimuli: StimulusSet) -> Protocol:
    return Protocol(stimuli=stimuli.to_dict())


@transaction.atomic
def create_study(title: str, protocol: Protocol, owner: User | None) -> Study:
    study = Study.objects.create(
        team=create_team(owner),
        slug=free_slug(Study, title),
        title=title,
        protocol_json=protocol.to_json(),
    )
    log(study.team_id, owner or "Chaselab", "created the study")
    return study


@transaction.atomic
def install_built_in_studies() -> None:
    """Give a new installation its studies, the first of them open."""
    studies = [
        create_study(title, default_protocol(builtin_stimuli(name)), None)
        for name, title in BUILT_IN.items()
    ]
    set_status(studies[0], Study.Status.OPEN, "Chaselab")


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
    verb = "opened" if status == Study.Status.OPEN else status.value
    log(study.team_id, actor, f"{verb} the study (version {version.number})")


@transaction.atomic
def set_recruitment(
    study: Study, recruiter: str, exits: dict[str, dict[str, str]], actor: User | str
) -> None:
    """Choose the recruiter, and its code and redirect for each outcome.

    Other recruiters' are kept, because people leave by the way that they came.
    """
    lock(study)
    exits = {outcome: {"code": "", "url": ""} | exits.get(outcome, {}) for outcome in OUTCOMES}
    completed = exits["completed"]
    if recruiter == "prolific":
        for exit_ in exits.values():
            exit_["code"] = exit_["code"] or new_completion_code()
    elif recruiter == "sona" and "webstudy_credit" not in completed["url"]:
        raise InputError(
            "SONA grants credit through its client-side completion URL, which contains "
            "webstudy_credit.aspx. Paste it as the redirect for “Completed”."
        )
    elif recruiter == "connect" and not any(completed.values()):
        raise InputError("Paste Connect's completion code or redirect for “Completed”.")
    for outcome, exit_ in exits.items():
        reused = any(value and value == completed[name] for name, value in exit_.items())
        if reused and outcome != "completed":
            raise InputError(
                f"“{OUTCOMES[outcome]}” needs its own code and redirect. With those of "
                "“Completed”, people could claim payment without taking part."
            )
    study.recruiter, study.exits = recruiter, study.exits | {recruiter: exits}
    study.save(update_fields=["recruiter", "exits"])
    log(study.team_id, actor, f"changed recruitment ({RECRUITERS[recruiter].label})")


def is_deletable(study: Study) -> bool:
    return not study.participants.filter(source=Source.LIVE).exists()


@transaction.atomic
def delete_study(study: Study) -> None:
    lock(study)
    if not is_deletable(study):
        raise InputError("A study with live participants cannot be deleted. Close it instead.")
    study.team.delete()
