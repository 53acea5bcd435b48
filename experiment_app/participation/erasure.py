"""Erasing participants for good."""

import re
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from experiment_app.accounts.teams import lock_team, log
from experiment_app.models import Job, Participant, Source, Study
from experiment_app.participation.staging import staged
from experiment_app.storage.bulk import insert_columns
from experiment_app.storage.write_ahead_log import empty_write_ahead_log
from models_engine.errors import InputError

WITHDRAWAL = "A withdrawal"  # the actor in the log when participants erase themselves


def plain_receipt(typed: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", typed.upper())


def find_by_receipt(study: Study, typed: str) -> Participant | None:
    return study.participants.filter(receipt=plain_receipt(typed)).first()


def erase(participant: Participant, actor: User | str) -> None:
    """Delete a person's answers and recruiter id, and every stored result that used them."""
    study = participant.study
    with transaction.atomic():
        if _delete(study, study.participants.filter(pk=participant.pk)):  # or a repeat was first
            log(study.team_id, actor, f"erased a {participant.source} participant")
    empty_write_ahead_log()


def clear_source(study: Study, source: Source, actor: User) -> None:
    """Delete all of a study's pilot, simulated or imported participants."""
    if source == Source.LIVE:
        raise InputError("Live participants are erased one at a time.")
    with transaction.atomic():
        _delete(study, study.participants.filter(source=source))
        log(study.team_id, actor, f"erased all {source} participants")
    empty_write_ahead_log()


@transaction.atomic
def record_use(job: Job, participant_ids: Collection[int]) -> None:
    """Say whose answers or ids a job has read, before it stores anything that rests on them.

    This is the one rule for what an erasure invalidates: the jobs that used the erased person.
    """
    lock_team(job.team_id)
    present = Participant.objects.filter(study__team=job.team_id, source__in=Source.values)
    gone = set(participant_ids) - set(present.values_list("pk", flat=True))
    if gone or not Job.objects.filter(pk=job.pk).exists():
        raise InputError("A participant was updated or erased meanwhile. Start this again.")
    # `add` would keep participants' saves waiting while it builds an object for each row.
    new = list(set(participant_ids) - set(job.participants.values_list("pk", flat=True)))
    jobs = [job.pk.hex] * len(new)
    insert_columns(Job.participants.through, {"job_id": jobs, "participant_id": new})


def _delete(study: Study, participants: QuerySet[Participant]) -> bool:
    lock_team(study.team_id)
    Job.objects.filter(pk__in=participants.values("jobs")).delete()
    staged(study).filter(label__in=participants.values("label")).delete()  # an import's copies
    return participants.delete()[0] > 0
