"""Storing answers. Each is committed before it is acknowledged, and never overwritten.

Saving a trial is the one path that carries a heavy load, so it is written in SQL that SQLite and
PostgreSQL share: building these queries through the ORM would cost more than the rest of the
request.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from experiment_app.models import Check, PageAnswers, Participant, Study, Version
from experiment_app.participation.automation import record_webdriver
from experiment_app.participation.exclusion import apply_rules
from experiment_app.participation.slots import pack
from experiment_app.protocol.plans import Plan, plan
from experiment_app.protocol.schema import Protocol
from experiment_app.storage.group_commit import commit
from models_engine.errors import InputError
from models_engine.questions import Value

COMPREHENSION_TRIES = 2


class Answer(NamedTuple):
    """One trial. `values` follows its `asks`; the rest is what the browser measured."""

    position: int
    values: Sequence[object]
    rt_ms: int | None = None
    replays: int | None = None
    shown_ms: int | None = None
    frames: int | None = None
    longest_gap_ms: int | None = None
    hidden_ms: int | None = None
    interruptions: int | None = None


MEASURES = Answer._fields[2:]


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
    INSERT INTO experiment_app_trial (participant_id, saved_at, a_is_red, listed_order,
        position, stimulus, flipped, numbers, texts, {", ".join(MEASURES)})
    VALUES ({", ".join(["%s"] * (9 + len(MEASURES)))})
    ON CONFLICT DO NOTHING
"""
COUNT_TRIALS = """
    UPDATE experiment_app_participant
    SET answered = answered + %s, late = (late OR holds_until <= %s), holds_until = %s
    WHERE id = %s RETURNING answered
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


def save_answers(run: Run, answers: Sequence[Answer], webdriver: bool = False) -> int:
    """Store the answers whose trials have none yet, and return how many that was.

    The last answer also finishes the run, in the same transaction, so no one can be finished
    with a trial or questionnaire missing, nor have all stored without being finished. `webdriver`
    is the browser's report that a program controls it.
    """
    _check_not_ended(run)
    protocol, planned = run.protocol, run.plan
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    shared = (run.participant_id, now, planned.group.a_is_red, planned.group.listed_order)
    rows = []
    for position, values, *measures in answers:
        if not 1 <= position <= len(planned.trials):
            raise InputError(f"There is no trial {position}; they run 1 to {len(planned.trials)}.")
        trial = planned.trials[position - 1]
        checked = _checked(protocol, [ask.question for ask in trial.asks], values)
        numbers, texts = pack(protocol, trial.stimulus, dict(zip(trial.asks, checked, strict=True)))
        stored = (numbers, json.dumps(texts) if texts else None)
        rows.append((*shared, position, trial.stimulus, trial.flipped, *stored, *measures))

    def write() -> int:
        with connection.cursor() as cursor:
            cursor.executemany(INSERT_TRIAL, rows)
            stored: int = cursor.rowcount
        if stored and webdriver:
            record_webdriver(run.participant_id, protocol)
        if stored:
            _record_progress(run, stored)
        return stored

    return commit(write)


def save_page(run: Run, id: str, values: Sequence[object]) -> bool:
    """Store a questionnaire's answers, given in the order of its questions, unless it has some."""
    _check_not_ended(run)
    page = next((each for each in run.plan.questionnaires if each.id == id), None)
    if page is None:
        raise InputError(f"This run has no questionnaire {id[:40]!r}.")
    ids = [question.id for question in page.questions]
    checked = zip(ids, _checked(run.protocol, ids, values), strict=True)
    answers = {id: value for id, value in checked if value is not None}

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


def _checked(protocol: Protocol, ids: Sequence[str], values: Sequence[object]) -> list[Value]:
    if len(values) != len(ids):
        raise InputError(f"This takes {len(ids)} answers, not {len(values)}.")
    return [protocol.all_questions[id].check(value) for id, value in zip(ids, values, strict=True)]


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
    person.finished_at = timezone.now()
    apply_rules(person, run.protocol)
    when = connection.ops.adapt_datetimefield_value(person.finished_at)
    evidence = json.dumps(person.automation), json.dumps(person.broken_rules)
    verdict = person.excluded, person.decision
    with connection.cursor() as cursor:
        cursor.execute(FINISH, [when, _completion_code(person), *evidence, *verdict, person.pk])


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
    mark = _mark_comprehension if kind == Check.Kind.COMPREHENSION else _mark_attention
    kept, passed = mark(run, number, answers)
    participant = Participant.objects.select_for_update(no_key=True).get(pk=run.participant_id)
    _, stored = participant.checks.get_or_create(
        kind=kind, number=number, defaults={"answers": kept, "passed": passed}
    )
    failures = participant.checks.filter(kind=Check.Kind.COMPREHENSION, passed=False).count()
    if failures == COMPREHENSION_TRIES and participant.status == Participant.Status.ACTIVE:
        participant.status = Participant.Status.FAILED_CHECK
        participant.save(update_fields=["status"])
    return stored


def _mark_comprehension(
    run: Run, number: int, answers: Sequence[object]
) -> tuple[Sequence[object], bool]:
    key = [each.correct for each in run.protocol.comprehension_questions(run.plan.group)]
    if not (key and 1 <= number <= COMPREHENSION_TRIES):
        raise InputError(f"This study has no comprehension check {number}.")
    if len(answers) != len(key):
        raise InputError(f"This check takes {len(key)} answers.")
    return answers, list(answers) == key


def _mark_attention(
    run: Run, number: int, answers: Sequence[object]
) -> tuple[Sequence[object], bool]:
    if not 1 <= number <= len(run.plan.checks):
        raise InputError(f"This study has no attention check {number}.")
    check = run.plan.checks[number - 1]
    checked = _checked(run.protocol, [ask.question for ask in check.asks], answers)
    return checked, check.is_passed(checked)
