"""Storing answers. Each is committed before it is acknowledged, and never overwritten.

Saving is the one path that carries a heavy load, so it is written in SQL that SQLite and PostgreSQL
share: building these queries through the ORM would cost more than the rest of the request.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from experiment_app.models import Check, Participant, Version
from experiment_app.participation.automation import record_webdriver
from experiment_app.participation.exclusion import SET_BY_RULES, apply_rules
from experiment_app.protocol.counterbalance import (
    COUNTERBALANCE_GROUPS,
    attention_checks,
    trial_order,
)
from experiment_app.protocol.schema import Protocol
from experiment_app.storage.group_commit import commit
from models_engine.errors import InputError

COMPREHENSION_TRIES = 2


class Answer(NamedTuple):
    """One trial. `a` and `b` index RESPONSES; the rest is what the browser measured."""

    position: int
    a: int
    b: int
    rt_ms: int | None = None
    replays: int | None = None
    shown_ms: int | None = None
    frames: int | None = None
    longest_gap_ms: int | None = None
    hidden_ms: int | None = None
    interruptions: int | None = None


@dataclass(frozen=True)
class Run:
    """What saving needs to know about a participant."""

    participant_id: int
    status: str
    group: int
    seed: int
    protocol: Protocol


FIND_RUN = """
    SELECT p.id, p.status, p.cell, p.seed, v.digest
    FROM experiment_app_participant p JOIN experiment_app_version v ON v.id = p.version_id
    WHERE p.token = %s AND p.cell IS NOT NULL
"""
INSERT_TRIAL = f"""
    INSERT INTO experiment_app_trial (participant_id, saved_at, a_is_red, approach_first,
        stimulus, flipped, {", ".join(Answer._fields)})
    VALUES ({", ".join(["%s"] * (6 + len(Answer._fields)))})
    ON CONFLICT DO NOTHING
"""
COUNT_TRIALS = """
    UPDATE experiment_app_participant
    SET answered = answered + %s, late = (late OR holds_until <= %s), holds_until = %s
    WHERE id = %s RETURNING answered
"""


def find_run(token: str) -> Run | None:
    with connection.cursor() as cursor:
        cursor.execute(FIND_RUN, [token])
        row = cursor.fetchone()
    return Run(row[0], row[1], row[2], row[3], _protocol(row[4])) if row else None


@lru_cache(maxsize=64)
def _protocol(digest: str) -> Protocol:
    return Version.objects.filter(digest=digest)[0].protocol


def save_answers(run: Run, answers: Sequence[Answer], webdriver: bool = False) -> int:
    """Store the answers whose trials have none yet, and return how many that was.

    The last answer also finishes the run, in the same transaction, so no one can be finished
    with a trial missing, nor have every trial stored without being finished. `webdriver` is
    the browser's report that a program controls it.
    """
    protocol, group = run.protocol, COUNTERBALANCE_GROUPS[run.group]
    if run.status == Participant.Status.FAILED_CHECK:
        raise InputError("This run ended at the comprehension check.")
    order = trial_order(run.seed, protocol.trial_count // 2)
    for answer in answers:
        if not 1 <= answer.position <= len(order):
            raise InputError(f"There is no trial {answer.position}; they run 1 to {len(order)}.")
    now = timezone.now()
    deadline = now + timedelta(minutes=protocol.procedure.idle_minutes)
    now_sql, deadline_sql = map(connection.ops.adapt_datetimefield_value, (now, deadline))
    shared = (run.participant_id, now_sql, group.a_is_red, group.approach_first)
    rows = [(*shared, *order[answer.position - 1], *answer) for answer in answers]

    def write() -> int:
        with connection.cursor() as cursor:
            cursor.executemany(INSERT_TRIAL, rows)
            stored: int = cursor.rowcount
            if stored:
                cursor.execute(COUNT_TRIALS, [stored, now_sql, deadline_sql, run.participant_id])
                complete = cursor.fetchall() == [(len(order),)]
                if webdriver:
                    record_webdriver(run.participant_id, protocol)
                if complete:
                    _finish(run)
        return stored

    return commit(write)


def _finish(run: Run) -> None:
    person = Participant.objects.get(pk=run.participant_id)
    person.status, person.finished_at = Participant.Status.FINISHED, timezone.now()
    apply_rules(person, run.protocol)
    # The code is fixed now, so that the payment list shows what the person saw.
    configured = person.study.exit_for(person.recruiter, "completed") if person.recruiter else {}
    if any(configured.values()):
        person.completion_code = configured["code"]
    person.save(update_fields=["status", "finished_at", "completion_code", *SET_BY_RULES])


@transaction.atomic
def save_check(run: Run, kind: str, number: int, answers: list[int] | list[str]) -> bool:
    """Mark and store a check unless it has an answer already. Two failed tries end the run."""
    protocol = run.protocol
    expected: list[list[int]] | list[list[str]]
    if kind == Check.Kind.COMPREHENSION:
        key = [question.correct for question in protocol.questions]
        expected = [key] * COMPREHENSION_TRIES if key else []
    else:
        asked = attention_checks(protocol.trial_count, protocol.procedure.attention_checks)
        expected = [[answer, answer] for _, answer in asked]
    if not 1 <= number <= len(expected):
        raise InputError(f"This study has no {kind} check {number}.")
    if len(answers) != len(expected[number - 1]):
        raise InputError(f"This check takes {len(expected[number - 1])} answers.")
    participant = Participant.objects.select_for_update(no_key=True).get(pk=run.participant_id)
    _, stored = participant.checks.get_or_create(
        kind=kind,
        number=number,
        defaults={"answers": answers, "passed": answers == expected[number - 1]},
    )
    failures = participant.checks.filter(kind=Check.Kind.COMPREHENSION, passed=False).count()
    if failures == COMPREHENSION_TRIES and participant.status == Participant.Status.ACTIVE:
        participant.status = Participant.Status.FAILED_CHECK
        participant.save(update_fields=["status"])
    return stored
