"""One person's run, worked out from the protocol, their group and their seed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial, wraps
from typing import Any, TypeVar, cast

from experiment_app.protocol.counterbalance import CounterbalanceGroup, interleaved, shuffle_key
from experiment_app.protocol.design import Questionnaire
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Ask, Expected, Question, Value, asks
from models_engine.stimuli import AnyStimulus

Function = TypeVar("Function", bound=Callable[..., Any])


def _cached(maxsize: int) -> Callable[[Function], Function]:
    """`lru_cache`, kept on the protocol. A global one would hold on to every previewed draft."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def call(protocol: Protocol, *args: Any, **kwargs: Any) -> Any:
            if function not in protocol.caches:
                protocol.caches[function] = lru_cache(maxsize)(partial(function, protocol))
            return protocol.caches[function](*args, **kwargs)

        return cast(Function, call)

    return decorate


@dataclass(frozen=True)
class PlannedTrial:
    stimulus: int
    """Its index in the protocol's set."""
    flipped: bool
    block: str
    asks: tuple[Ask, ...]
    """In the order shown, which is also that of the answers that the browser sends."""


@dataclass(frozen=True)
class PlannedCheck:
    """An attention check, which names its answer, or a catch trial, which does not."""

    before: int
    """The position of the trial that it precedes."""
    stimulus: AnyStimulus
    asks: tuple[Ask, ...]
    question: str
    expected: Expected
    named_answer: str = ""

    def is_passed(self, answers: list[Value]) -> bool:
        """By every answer to its question at the last time that it is asked."""
        last = [ask.at for ask in self.asks if ask.question == self.question][-1]
        return all(
            self.expected.accepts(answer)
            for ask, answer in zip(self.asks, answers, strict=True)
            if (ask.question, ask.at) == (self.question, last)
        )


@dataclass(frozen=True)
class Plan:
    """In the order shown. Trials and checks are each numbered from 1."""

    group: CounterbalanceGroup
    before: tuple[Questionnaire, ...]
    practice: tuple[tuple[AnyStimulus, tuple[Ask, ...]], ...]
    trials: tuple[PlannedTrial, ...]
    checks: tuple[PlannedCheck, ...]
    after: tuple[Questionnaire, ...]

    @property
    def questionnaires(self) -> tuple[Questionnaire, ...]:
        """The pages that have answers to store."""
        return tuple(page for page in self.before + self.after if page.questions)


@_cached(maxsize=4096)
def plan(protocol: Protocol, group_number: int, seed: int) -> Plan:
    group = protocol.groups[group_number]
    trials: list[PlannedTrial] = []
    blocks = list(enumerate(protocol.blocks))
    for number, block in blocks[group.first_block :] + blocks[: group.first_block]:
        own = _block_trials(protocol, group, number)
        if block.order == "random":
            salt = (number,) if number else ()
            own = sorted(own, key=lambda t: shuffle_key(seed, *salt, 2 * t.stimulus + t.flipped))
        trials += own
    questions = protocol.questions_in(group.condition)
    names = protocol.practice_trials if protocol.procedure.practice else []
    practice = [protocol.stimulus(name) for name in names]
    before, after = (
        tuple(page for page in pages if page.is_shown_in(group.condition))
        for pages in (protocol.before, protocol.after)
    )
    return Plan(
        group,
        before,
        tuple((each, asks(questions, each, group.looks)) for each in practice),
        tuple(trials),
        _checks(protocol, group, trials),
        after,
    )


@_cached(maxsize=1024)
def playing_seconds(protocol: Protocol, group_number: int) -> float:
    """The time that it takes to play each of a group's trials once."""
    trials = plan(protocol, group_number, seed=0).trials
    return math.fsum(protocol.clip_seconds[trial.stimulus] for trial in trials)


@_cached(maxsize=1024)
def _block_trials(
    protocol: Protocol, group: CounterbalanceGroup, number: int
) -> list[PlannedTrial]:
    """In the fixed order. People of one group share these objects, so plans stay small."""
    block, stimuli = protocol.blocks[number], protocol.stimulus_set.stimuli
    indices = protocol.stimuli_in(group.condition, block)
    if block.each_sees and block.each_sees < len(indices):
        order, first = _interleaved(protocol, tuple(indices)), group.subset * block.each_sees
        seen = {order[(first + n) % len(order)] for n in range(block.each_sees)}
        indices = [index for n, index in enumerate(indices) if n in seen]
    questions = protocol.questions_in(group.condition, block)
    return [
        PlannedTrial(index, flipped, block.id, asks(questions, stimuli[index], group.looks))
        for flipped in ((False, True) if protocol.counterbalance.flip else (False,))
        for index in indices
    ]


@_cached(maxsize=64)
def _interleaved(protocol: Protocol, indices: tuple[int, ...]) -> list[int]:
    return interleaved([protocol.stimulus_set.stimuli[index] for index in indices])


def _checks(
    protocol: Protocol, group: CounterbalanceGroup, trials: list[PlannedTrial]
) -> tuple[PlannedCheck, ...]:
    """Spread evenly among the trials. A catch trial is skipped where its question is not asked."""
    asked = {ask.question for trial in trials for ask in trial.asks}
    questions = [each for each in protocol.questions if each.id in asked]
    catches = [catch for catch in protocol.catch_trials if catch.question in asked]
    count = protocol.procedure.attention_checks + len(catches)
    places = iter([(2 * n + 1) * len(trials) // (2 * count) + 1 for n in range(count)])
    checks = [
        _attention_check(protocol, group, trials, questions, number, next(places))
        for number in range(protocol.procedure.attention_checks)
    ]
    for catch in catches:
        before, stimulus = next(places), protocol.stimulus(catch.stimulus)
        around = {ask.question for ask in trials[before - 1].asks} | {catch.question}
        shown = asks([each for each in questions if each.id in around], stimulus, group.looks)
        checks.append(PlannedCheck(before, stimulus, shown, catch.question, catch.expected))
    return tuple(checks)


def _attention_check(
    protocol: Protocol,
    group: CounterbalanceGroup,
    trials: list[PlannedTrial],
    questions: list[Question],
    number: int,
    before: int,
) -> PlannedCheck:
    """The first question that can name an answer, about a practice clip if there is one."""
    question, (label, expected) = next(
        (each, named) for each in questions if (named := each.instructed(number))
    )
    at_end = question.model_copy(update={"pauses": [], "at_end": True})
    candidates = [
        *map(protocol.stimulus, protocol.practice_trials),
        *(protocol.stimulus_set.stimuli[trial.stimulus] for trial in trials),
    ]
    stimulus = next(each for each in candidates if asks([at_end], each))
    shown = asks([at_end], stimulus, group.looks)
    return PlannedCheck(before, stimulus, shown, question.id, expected, label)
