"""Erasing participants for good."""

import re

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Replace

from experiment_app.models import Job, LogEntry, Participant, Source, Study
from experiment_app.operations.staging import staged
from experiment_app.operations.teams import log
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
        LogEntry.objects.filter(
            team=study.team_id, action__endswith=f" {participant.label}"
        ).update(action=Replace("action", Value(f" {participant.label}"), Value(" (erased)")))
        _delete(study, study.participants.filter(pk=participant.pk))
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


def _delete(study: Study, participants: QuerySet[Participant]) -> None:
    staged(study).filter(label__in=participants.values("label")).delete()  # an import's copies
    participants.delete()
    Job.objects.filter(team=study.team_id, uses_answers=True).delete()


def empty_write_ahead_log() -> None:
    """SQLite's log keeps old copies of pages. Waiting for readers would hold up saves, so if one
    is busy the copies stay until the log is next overwritten."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        patience = 1000 * connection.settings_dict["OPTIONS"]["timeout"]
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA busy_timeout=100")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cursor.execute(f"PRAGMA busy_timeout={patience}")
