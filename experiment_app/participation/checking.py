"""Checking and marking the answers of a run, and putting them in the form that is stored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from experiment_app.participation.slots import pack
from experiment_app.protocol.plans import Plan
from experiment_app.protocol.schema import Protocol
from models_engine.errors import InputError
from models_engine.questions import Value

COMPREHENSION_TRIES = 2

Marked = tuple[Sequence[object], bool]
"""A check's answers, and whether they pass it."""


class TrialRow(NamedTuple):
    """The columns of the Trial model but for its keys, as the database takes them."""

    stimulus: int
    numbers: str
    texts: str | None
    position: int | None
    flipped: bool | None
    a_is_red: bool | None
    listed_order: bool | None
    saved_at: Any = None
    rt_ms: int | None = None
    replays: int | None = None
    shown_ms: int | None = None
    frames: int | None = None
    longest_gap_ms: int | None = None
    hidden_ms: int | None = None
    interruptions: int | None = None


def trial_row(
    protocol: Protocol, plan: Plan, position: int, values: Sequence[object], saved_at: Any
) -> TrialRow:
    """`values` follows the trial's `asks`. What the browser measured is left empty."""
    if not 1 <= position <= len(plan.trials):
        raise InputError(f"There is no trial {position}; they run 1 to {len(plan.trials)}.")
    trial, group = plan.trials[position - 1], plan.group
    checked = _checked(protocol, [ask.question for ask in trial.asks], values)
    numbers, texts = pack(protocol, trial.stimulus, dict(zip(trial.asks, checked, strict=True)))
    shown = (position, trial.flipped, group.a_is_red, group.listed_order)
    return TrialRow(trial.stimulus, numbers, texts, *shown, saved_at)


def page_answers(
    protocol: Protocol, plan: Plan, id: str, values: Sequence[object]
) -> dict[str, Value]:
    """`values` follows the questionnaire's questions. Skipped ones are left out."""
    page = next((each for each in plan.questionnaires if each.id == id), None)
    if page is None:
        raise InputError(f"This run has no questionnaire {id[:40]!r}.")
    ids = [question.id for question in page.questions]
    checked = zip(ids, _checked(protocol, ids, values), strict=True)
    return {id: value for id, value in checked if value is not None}


def mark_comprehension(
    protocol: Protocol, plan: Plan, number: int, answers: Sequence[object]
) -> Marked:
    key = [each.correct for each in protocol.comprehension_questions(plan.group)]
    if not (key and 1 <= number <= COMPREHENSION_TRIES):
        raise InputError(f"This study has no comprehension check {number}.")
    if len(answers) != len(key):
        raise InputError(f"This check takes {len(key)} answers.")
    return answers, list(answers) == key


def mark_attention(
    protocol: Protocol, plan: Plan, number: int, answers: Sequence[object]
) -> Marked:
    if not 1 <= number <= len(plan.checks):
        raise InputError(f"This study has no attention check {number}.")
    check = plan.checks[number - 1]
    checked = _checked(protocol, [ask.question for ask in check.asks], answers)
    return checked, check.is_passed(checked)


def _checked(protocol: Protocol, ids: Sequence[str], values: Sequence[object]) -> list[Value]:
    if len(values) != len(ids):
        raise InputError(f"This takes {len(ids)} answers, not {len(values)}.")
    return [protocol.all_questions[id].check(value) for id, value in zip(ids, values, strict=True)]
