"""What simulated people answer to everything in their runs."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from experiment_app.predictions.cache import Predictions
from experiment_app.protocol.plans import Plan, PlannedCheck
from experiment_app.protocol.schema import Protocol
from models_engine.comparison.coding import questionnaire_cells, width
from models_engine.comparison.simulation import simulate_values, simulated_text
from models_engine.questions import CellKey, Cells, Choice, Expected, Question, Text, Value


@dataclass(frozen=True)
class Answers:
    """One person's, in the order of their plan."""

    trials: list[list[Value]]
    checks: list[list[Value]]
    pages: dict[str, list[Value]]


def simulated_answers(
    protocol: Protocol, plans: Sequence[Plan], predictions: Predictions, rng: np.random.Generator
) -> list[Answers]:
    """`predictions` are by question. Other questions get random answers. Checks are passed."""
    asked = defaultdict(list)
    for person, plan in enumerate(plans):
        for trial in plan.trials:
            for question, agent, at in trial.asks:
                asked[question].append((person, (trial.stimulus, agent, at)))
    # Each question's answers are drawn at once, and then dealt out in the order they were asked.
    drawn = {
        id: iter(_trial_answers(protocol, id, each, predictions, rng)) for id, each in asked.items()
    }
    guess = _guesser(protocol, rng)
    return [
        Answers(
            trials=[[next(drawn[ask.question]) for ask in trial.asks] for trial in plan.trials],
            checks=[_passing(protocol, check, guess) for check in plan.checks],
            pages={
                page.id: [guess(question.id) for question in page.questions]
                for page in plan.questionnaires
            },
        )
        for plan in plans
    ]


def _trial_answers(
    protocol: Protocol,
    id: str,
    asked: list[tuple[int, tuple[int, str, float | None]]],
    predictions: Predictions,
    rng: np.random.Generator,
) -> list[Value]:
    question = protocol.all_questions[id]
    if isinstance(question, Text):
        return [simulated_text(question)] * len(asked)
    cells, options = protocol.cells[id], width(question)
    first = cells.keys[0].option
    person = np.array([person for person, _ in asked])
    ask = np.array([cells.index[CellKey(*about, first)] for _, about in asked]) // options
    return _as_given(cells, simulate_values(cells, predictions.get(id), person, ask, rng).tolist())


def _guesser(protocol: Protocol, rng: np.random.Generator) -> Callable[[str], Value]:
    """Gives a random answer to the question with an id."""
    cells_of = cache(lambda id: questionnaire_cells(protocol.all_questions[id]))
    only = np.zeros(1, np.int64)

    def guess(id: str) -> Value:
        if isinstance(question := protocol.all_questions[id], Text):
            return simulated_text(question)
        cells = cells_of(id)
        return _as_given(cells, simulate_values(cells, None, only, only, rng).tolist())[0]

    return guess


def _as_given(cells: Cells, values: list[float]) -> list[Value]:
    if isinstance(cells.question, Choice):
        return [cells.question.options[int(value)].id for value in values]
    return list(values)


def _passing(protocol: Protocol, check: PlannedCheck, guess: Callable[[str], Value]) -> list[Value]:
    questions = (protocol.all_questions[ask.question] for ask in check.asks)
    return [
        _expected(each, check.expected) if each.id == check.question else guess(each.id)
        for each in questions
    ]


def _expected(question: Question, expected: Expected) -> Value:
    """The first option that passes, or the whole number nearest to 0 that does, if any does."""
    if isinstance(question, Choice | Text):
        return expected.options[0]
    low, high = max(expected.low, question.bounds[0]), min(expected.high, question.bounds[1])
    if math.ceil(low) > high:
        return low
    return min(max(0, math.ceil(low)), math.floor(high))
