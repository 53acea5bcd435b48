"""Admitting people, and keeping the counterbalancing groups balanced as they come and go."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from experiment_app.accounts.teams import log
from experiment_app.models import Participant, RecruiterId, Source, Study, Version
from experiment_app.participation.answering import find_run
from experiment_app.participation.withdrawal import barred_outcome, has_withdrawn
from experiment_app.protocol.counterbalance import emptiest_group
from experiment_app.protocol.schema import Protocol
from experiment_app.storage.group_commit import commit
from experiment_app.studies.counts import comparable, is_active
from experiment_app.studies.lifecycle import freeze, lock
from experiment_app.studies.recruiters import RECRUITERS, is_service

# Someone who has answered nothing yet keeps their place for this long at most.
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


def places_taken(study: Study, source: str, stimuli_digest: str = "") -> list[int]:
    """Usable and active people in each group of the present design, whose digest may be given."""
    people = comparable(study, source, stimuli_digest or study.stimuli_digest)
    placed = people.filter(Q(status=Participant.Status.FINISHED) | is_active(), excluded=False)
    counts = dict(placed.values_list("cell").annotate(Count("pk")))
    return [counts.get(number, 0) for number in range(len(study.protocol.groups))]


def source_for(study: Study, pilot_key: str) -> Source:
    if not pilot_key:
        return Source.LIVE
    if not secrets.compare_digest(pilot_key.encode(), study.pilot_key.encode()):
        raise Refused("closed")
    return Source.PILOT


def admit(study: Study, source: str, taken: list[int]) -> list[int]:
    """The counts by which to choose a newcomer's group, unless there is no place for them."""
    if source != Source.LIVE:
        return taken
    if study.status != Study.Status.OPEN:
        raise Refused("closed")
    target = study.protocol.procedure.target
    if not target or not _covers(taken, target):
        return taken
    # A service refills a returned place at once, without telling us whose it was. So its
    # newcomer takes the place of whoever has been idle for longest, who may still finish.
    if is_service(study.recruiter):
        people = comparable(study, source, study.stimuli_digest)
        active = people.filter(is_active(), excluded=False).prefetch_related("version")
        remaining = taken.copy()
        for person in sorted(active, key=_last_seen):
            assert person.cell is not None
            remaining[person.cell] -= 1
            if not _covers(remaining, target):
                return remaining
    raise Refused("full")


def _covers(taken: list[int], target: int) -> bool:
    """Late finishers can overfill one group; that must not leave another short."""
    emptiest = emptiest_group(taken)
    return taken[emptiest] * len(taken) + emptiest >= target


def idle_limit(protocol: Protocol, answered: int) -> timedelta:
    """How long someone keeps their place without answering."""
    minutes = protocol.procedure.idle_minutes
    return timedelta(minutes=minutes if answered else min(minutes, FIRST_ANSWER_MINUTES))


def _last_seen(person: Participant) -> datetime:
    return person.holds_until - idle_limit(person.version.protocol, person.answered)


def find_returning(study: Study, arrival: Arrival) -> Participant | None:
    """The run that a visitor already has, known by their token or their submission."""
    if run := find_run(arrival.token):
        participant = study.participants.filter(pk=run.participant_id).first()
        if participant is None:
            raise Refused("unknown_run")
        return participant
    if has_withdrawn(arrival.token):
        raise Refused("withdrawn")
    if source_for(study, arrival.pilot_key) == Source.PILOT:
        return None
    name = arrival.recruiter or study.recruiter
    participant = _find_submission(study, name, arrival) if is_service(name) else None
    if participant is None and name != study.recruiter:
        raise Refused("closed")
    return participant


def _find_submission(study: Study, recruiter: str, arrival: Arrival) -> Participant | None:
    if not arrival.recruiter_id:
        raise Refused("missing_id")
    if outcome := barred_outcome(study, recruiter, arrival.recruiter_id, arrival.recruiter_session):
        raise Refused(outcome)
    ids = RecruiterId.objects.filter(study=study, recruiter=recruiter, value=arrival.recruiter_id)
    if not ids.exists():
        return None
    runs = Participant.objects.filter(recruiter_id__in=ids)
    if RECRUITERS[recruiter].session_parameter:
        # Every study that a person has joined knows their id. Without the submission's id as
        # well, a visitor is treated as any newcomer is, and so learns nothing.
        session = arrival.recruiter_session
        return runs.filter(recruiter_id__session=session).first() if session else None
    # SONA's id names one sign-up and no person, but it is short enough to guess. It resumes
    # nothing, and starts again only if its run was left before the first trial.
    if runs.filter(is_active() | Q(answered__gt=0) | ~Q(status=Participant.Status.ACTIVE)):
        raise Refused("id_in_use")
    return None


def check_arrival(study: Study, arrival: Arrival) -> Participant | None:
    """Before consent: the visitor's earlier run, or None if they may start one. Stores nothing."""
    participant = find_returning(study, arrival)
    if participant is None:
        source = source_for(study, arrival.pilot_key)
        has_target = study.protocol.procedure.target  # or there is no need to count
        admit(study, source, places_taken(study, source) if has_target else [])
    return participant


def take_place(version: Version, source: str, taken: list[int], seed: int) -> Participant:
    """An unsaved participant in the emptiest group, who is then counted in `taken`."""
    group = emptiest_group(taken)
    taken[group] += 1
    return Participant(
        study_id=version.study_id,
        version=version,
        source=source,
        cell=group,
        condition=version.protocol.groups[group].condition,
        seed=seed,
        holds_until=timezone.now() + idle_limit(version.protocol, answered=0),
    )


def enrol(study: Study, arrival: Arrival, consented_to: str) -> Participant:
    """Start a run for someone who agreed to the protocol with that digest. Safe to repeat."""
    return commit(lambda: _enrol(study, arrival, consented_to))


def _enrol(study: Study, arrival: Arrival, consented_to: str) -> Participant:
    lock(study)  # so that simultaneous arrivals count each other
    if participant := find_returning(study, arrival):
        return participant
    source = source_for(study, arrival.pilot_key)
    version = study.present_version()
    stimuli_digest = version.stimuli_digest if version else study.stimuli_digest
    taken = admit(study, source, places_taken(study, source, stimuli_digest))
    if consented_to != study.protocol.digest:
        raise Refused("outdated")
    participant = take_place(version or freeze(study), source, taken, secrets.randbits(48))
    participant.token = arrival.token
    participant.recruiter = study.recruiter if source == Source.LIVE else ""
    participant.save()
    if source == Source.LIVE and is_service(study.recruiter):
        RecruiterId.objects.create(
            participant=participant,
            study=study,
            recruiter=study.recruiter,
            value=arrival.recruiter_id,
            session=arrival.recruiter_session,
        )
    return participant


def release_place(participant_id: int) -> None:
    """Reopen the place of someone who has left. Their run stays, and can still be finished."""
    Participant.objects.filter(is_active(), pk=participant_id).update(holds_until=timezone.now())


@transaction.atomic
def release_unstarted(study: Study, actor: object) -> int:
    """Reopen the places of live visitors who have not answered anything."""
    idle = study.participants.filter(is_active(), source=Source.LIVE, answered=0)
    released = idle.update(holds_until=timezone.now())
    log(study.team_id, str(actor), f"reopened {released} unused places")
    return released
