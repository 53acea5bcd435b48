"""Admitting people, and keeping the four cells even as they come and go."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from experiment_app.counterbalance import CELLS, emptiest_cell
from experiment_app.models import Participant, RecruiterId, Source, Study, Version
from experiment_app.operations.studies import freeze, lock
from experiment_app.operations.teams import log
from experiment_app.recruiters import RECRUITERS

# Someone who has answered nothing yet holds a place for this long at most.
FIRST_ANSWER_MINUTES = 15


class Refused(Exception):
    """A visitor cannot take part. `reason` names the text that tells them why."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Arrival:
    """What a visitor's link and browser say about them."""

    token: str
    pilot_key: str = ""
    recruiter: str = ""  # whose link it is; by default the study's present recruiter's
    recruiter_id: str = ""
    recruiter_session: str = ""


def is_working() -> Q:
    return Q(status=Participant.Status.ACTIVE, holds_until__gt=timezone.now())


def comparable(study: Study, source: str, stimuli_digest: str) -> QuerySet[Participant]:
    """The people who are balanced together: one source, on the same stimuli."""
    versions = study.versions.filter(stimuli_digest=stimuli_digest).values("pk")
    return study.participants.filter(source=source, version__in=versions)


def places_taken(study: Study, source: str) -> list[int]:
    """For each cell, the usable people who have finished or are still at work."""
    people = comparable(study, source, study.protocol.stimulus_set.digest)
    holders = people.filter(Q(status=Participant.Status.FINISHED) | is_working(), excluded=False)
    counts = dict(holders.values_list("cell").annotate(Count("pk")))
    return [counts.get(cell, 0) for cell in range(len(CELLS))]


def source_for(study: Study, pilot_key: str) -> Source:
    if not pilot_key:
        return Source.LIVE
    if not secrets.compare_digest(pilot_key.encode(), study.pilot_key.encode()):
        raise Refused("closed")
    return Source.PILOT


def check_admission(study: Study, source: str, taken: list[int]) -> None:
    if source != Source.LIVE:
        return
    if study.status != Study.Status.OPEN:
        raise Refused("closed")
    target = study.protocol.procedure.target
    # Late finishers can overfill one cell; that must not leave another short.
    if target and taken[emptiest_cell(taken)] * len(CELLS) + emptiest_cell(taken) >= target:
        raise Refused("full")


def find_returning(study: Study, arrival: Arrival) -> Participant | None:
    """The run that a visitor already has, known by their token or their recruiter id."""
    if participant := Participant.objects.filter(token=arrival.token).first():
        if participant.study_id != study.pk:
            raise Refused("unknown_run")
        return participant
    if source_for(study, arrival.pilot_key) == Source.PILOT:
        return None
    name, known = arrival.recruiter or study.recruiter, None
    if RECRUITERS[name].id_parameter:
        if not arrival.recruiter_id:
            raise Refused("missing_id")
        ids = RecruiterId.objects.filter(study=study, recruiter=name)
        known = ids.filter(value=arrival.recruiter_id).first()
    if known and RECRUITERS[name].id_is_guessable:
        raise Refused("id_in_use")
    if not known and name != study.recruiter:
        raise Refused("closed")
    return known.participant if known else None


def greet(study: Study, arrival: Arrival) -> Participant | None:
    """Before consent: the visitor's earlier run, or None if they may start one. Stores nothing."""
    participant = find_returning(study, arrival)
    if participant is None:
        source = source_for(study, arrival.pilot_key)
        has_target = study.protocol.procedure.target  # or there is no need to count
        check_admission(study, source, places_taken(study, source) if has_target else [])
    return participant


def take_place(version: Version, source: str, taken: list[int], seed: int) -> Participant:
    """An unsaved participant in the emptiest cell, who is then counted in `taken`."""
    cell = emptiest_cell(taken)
    taken[cell] += 1
    minutes = min(FIRST_ANSWER_MINUTES, version.protocol.procedure.idle_minutes)
    return Participant(
        study_id=version.study_id,
        version=version,
        source=source,
        cell=cell,
        seed=seed,
        holds_until=timezone.now() + timedelta(minutes=minutes),
    )


@transaction.atomic
def enrol(study: Study, arrival: Arrival, consented_to: str) -> Participant:
    """Start a run for someone who agreed to the protocol with that digest. Safe to repeat."""
    lock(study)  # so that simultaneous arrivals count each other
    if participant := find_returning(study, arrival):
        return participant
    source = source_for(study, arrival.pilot_key)
    taken = places_taken(study, source)
    check_admission(study, source, taken)
    if consented_to != study.protocol.digest:
        raise Refused("outdated")
    version = study.versions.filter(digest=consented_to).first() or freeze(study)
    participant = take_place(version, source, taken, secrets.randbits(48))
    participant.token = arrival.token
    participant.recruiter = study.recruiter if source == Source.LIVE else ""
    participant.save()
    if source == Source.LIVE and RECRUITERS[study.recruiter].id_parameter:
        RecruiterId.objects.create(
            participant=participant,
            study=study,
            recruiter=study.recruiter,
            value=arrival.recruiter_id,
            session=arrival.recruiter_session,
        )
    return participant


@transaction.atomic
def release_unstarted(study: Study, actor: object) -> int:
    """Reopen the places of live visitors who have not answered anything."""
    idle = study.participants.filter(is_working(), source=Source.LIVE, answered=0)
    released = idle.update(holds_until=timezone.now())
    log(study.team_id, str(actor), f"reopened {released} unused places")
    return released
