"""Which participants an analysis rests on."""

from dataclasses import dataclass

from django.db.models import QuerySet

from experiment_app.models import Participant, Source, Study, Version
from experiment_app.protocol.schema import Protocol
from models_engine.errors import InputError


@dataclass(frozen=True)
class Selection:
    """People from one source who all saw the same stimuli."""

    study: Study
    source: str
    protocol: Protocol  # the newest with these stimuli, and so with their newest labels
    stimuli_digest: str  # as in Version, so it stays the same when labels change
    versions: list[Version]
    versions_left_out: list[Version]  # these have data on other stimuli; say so wherever shown
    participants: QuerySet[Participant]


def select(
    study: Study,
    source: str = Source.LIVE,
    version: int | None = None,
    with_excluded: bool = False,
    with_unfinished: bool = False,
) -> Selection:
    """One version or, by default, the newest with answers and all that share its stimuli."""
    people = study.participants.filter(source=source, answered__gt=0)
    used = list(study.versions.filter(pk__in=people.values("version")).order_by("number"))
    present = study.stimuli_digest
    if version is not None:
        chosen, left_out = list(study.versions.filter(number=version)), []
        if not chosen:
            raise InputError(f"{study.slug} has no version {version}.")
        digest = chosen[0].stimuli_digest
    else:
        digests = [candidate.stimuli_digest for candidate in used]
        digest = present if present in digests or not digests else digests[-1]
        chosen = [candidate for candidate in used if candidate.stimuli_digest == digest]
        left_out = [candidate for candidate in used if candidate not in chosen]
    people = people.filter(version__in=chosen)
    if not with_excluded:
        people = people.filter(excluded=False)
    if not with_unfinished:
        people = people.filter(status=Participant.Status.FINISHED)
    newest = (
        study
        if digest == present
        else study.versions.filter(stimuli_digest=digest).latest("number")
    )
    return Selection(study, source, newest.protocol, digest, chosen, left_out, people)
