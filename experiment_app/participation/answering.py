"""Storing answers. Each is committed before it is acknowledged, and never overwritten.

Saving a trial is the one path that carries a heavy load, so it is written in SQL that SQLite and
PostgreSQL share: building these queries through the ORM would cost more than the rest of the
request.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from experiment_app.models import Check, PageAnswers, Participant, Study, Version
from experiment_app.participation.automation import record_webdriver
from experiment_app.participation.checking import (
    COMPREHENSION_TRIES,
    TrialRow,
    mark_attention,
    mark_comprehension,
    page_answers,
    trial_row,
)
from experiment_app.participation.exclusion import apply_rules
from experiment_app.protocol.plans import Plan, plan
from experiment_app.protocol.schema import Protocol
from experiment_app.storage.group_commit import commit
from models_engine.errors import InputError


@dataclass(frozen=True)
class Run:
    """What saving needs to know about a participant."""

    participant_id: int
    status: str
    group: int
    seed: int
    protocol: Protocol

    @property
    def plan(self) -> Plan:
        return plan(self.protocol, self.group, self.seed)


FIND_RUN = """
    SELECT p.id, p.status, p.cell, p.seed, v.digest
    FROM experiment_app_participant p JOIN experiment_app_version v ON v.id = p.version_id
    WHERE p.token = %s AND p.cell IS NOT NULL
"""
INSERT_TRIAL = f"""
    INSERT INTO experiment_app_trial (participant_id, {", ".join(TrialRow._fields)})
    VALUES (%s{", %s" * len(TrialRow._fields)})
    ON CONFLICT DO NOTHING
"""
COUNT_TRIALS = """
    UPDATE experiment_app_participant
    SET answered = answered + %s, late = (late OR holds_until <= %s), holds_until = %s
    WHERE id = %s RETURNING answered
"""
READ_TRIALS = f"""
    SELECT {", ".join(TrialRow._fields)} FROM experiment_app_trial WHERE participant_id = %s
"""
FINISH = """
    UPDATE experiment_app_participant
    SET status = 'finished', finished_at = %s, completion_code = %s,
        automation = %s, broken_rules = %s, excluded = %s, decision = %s
    WHERE id = %s
"""


def find_run(token: str) -> Run | None:
    with connection.cursor() as cursor:
        cursor.execute(FIND_RUN, [token])
        row = cursor.fetchone()
    return Run(row[0], row[1], row[2], row[3], _protocol(row[4])) if row else None


@lru_cache(maxsize=64)
def _protocol(digest: str) -> Protocol:
    return Version.objects.filter(digest=digest)[0].protocol


def save_trial(
    run: Run, position: int, answers: Sequence[object], webdriver: bool, **measures: Any
) -> bool:
    """Store a trial's answers and what the browser measured, unless the trial has answers.

    The last answer also finishes the run, in the same transaction, so no one can be finished
    with a trial or questionnaire missing, nor have all stored without being finished. `webdriver`
    is the browser's report that a program controls it.
    """
    _check_not_ended(run)
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    row = trial_row(run.protocol, run.plan, position, answers, now)._replace(**measures)

    def write() -> bool:
        with connection.cursor() as cursor:
            cursor.execute(INSERT_TRIAL, [run.participant_id, *row])
            stored = bool(cursor.rowcount)
        if stored and webdriver:
            record_webdriver(run.participant_id, run.protocol)
        if stored:
            _record_progress(run, trials=1)
        return stored

    return commit(write)


def save_page(run: Run, id: str, values: Sequence[object]) -> bool:
    """Store a questionnaire's answers, given in the order of its questions, unless it has some."""
    _check_not_ended(run)
    answers = page_answers(run.protocol, run.plan, id, values)

    def write() -> bool:
        _, stored = PageAnswers.objects.get_or_create(
            participant_id=run.participant_id, page=id, defaults={"answers": answers}
        )
        if stored:
            _record_progress(run, trials=0)
        return stored

    return commit(write)


def _check_not_ended(run: Run) -> None:
    if run.status == Participant.Status.FAILED_CHECK:
        raise InputError("This run ended at the comprehension check.")


def _record_progress(run: Run, trials: int) -> None:
    """The update locks the person's row, so of two last answers at once, one sees the other."""
    now = timezone.now()
    deadline = now + timedelta(minutes=run.protocol.procedure.idle_minutes)
    times = map(connection.ops.adapt_datetimefield_value, (now, deadline))
    with connection.cursor() as cursor:
        cursor.execute(COUNT_TRIALS, [trials, *times, run.participant_id])
        if cursor.fetchall() != [(len(run.plan.trials),)]:
            return
    pages = len(run.plan.questionnaires)
    if not pages or PageAnswers.objects.filter(participant=run.participant_id).count() == pages:
        _finish(run)


def _finish(run: Run) -> None:
    person = Participant.objects.get(pk=run.participant_id)
    with connection.cursor() as cursor:
        cursor.execute(READ_TRIALS, [person.pk])
        trials = list(map(TrialRow._make, cursor.fetchall()))
    finish(person, run.protocol, trials, person.checks.all())
    when = connection.ops.adapt_datetimefield_value(person.finished_at)
    evidence = json.dumps(person.automation), json.dumps(person.broken_rules)
    verdict = person.excluded, person.decision
    with connection.cursor() as cursor:
        cursor.execute(FINISH, [when, person.completion_code, *evidence, *verdict, person.pk])


def finish(
    person: Participant, protocol: Protocol, trials: Sequence[TrialRow], checks: Iterable[Check]
) -> None:
    """End the run of someone who has answered everything. The caller saves them."""
    person.status, person.finished_at = Participant.Status.FINISHED, timezone.now()
    person.completion_code = _completion_code(person)
    apply_rules(person, protocol, trials, checks)


def _completion_code(person: Participant) -> str:
    """It is fixed on finishing, so that the payment list shows what the person saw."""
    if person.recruiter:
        study = Study.objects.only("exits").get(pk=person.study_id)
        configured = study.exit_for(person.recruiter, "completed")
        if any(configured.values()):
            return configured["code"]
    return person.completion_code


@transaction.atomic
def save_check(run: Run, kind: str, number: int, answers: Sequence[object]) -> bool:
    """Mark and store a check unless it has an answer already. Two failed tries end the run."""
    mark = mark_comprehension if kind == Check.Kind.COMPREHENSION else mark_attention
    kept, passed = mark(run.protocol, run.plan, number, answers)
    participant = Participant.objects.select_for_update(no_key=True).get(pk=run.participant_id)
    _, stored = participant.checks.get_or_create(
        kind=kind, number=number, defaults={"answers": kept, "passed": passed}
    )
    failures = participant.checks.filter(kind=Check.Kind.COMPREHENSION, passed=False).count()
    if failures == COMPREHENSION_TRIES and participant.status == Participant.Status.ACTIVE:
        participant.status = Participant.Status.FAILED_CHECK
        participant.save(update_fields=["status"])
    return stored
