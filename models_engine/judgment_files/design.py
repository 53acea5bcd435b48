"""What a study asks, and of whom: all that a file of its answers is checked against."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from models_engine.judgment_files.values import END, BadCell
from models_engine.questions import Ask, Question, asks
from models_engine.stimuli import AnyStimulus
from models_engine.tables import listed, quoted

Topic = tuple[str | None, str]
"""A stimulus's id, or None in a questionnaire, and a question's."""


@dataclass(frozen=True)
class Design:
    """By default, everyone is asked every question about every stimulus, once."""

    stimuli: Collection[AnyStimulus]
    questions: Sequence[Question]
    questionnaire: Sequence[Question] = ()
    flips: bool = False
    """Whether each trial is shown a second time, upside down."""
    blocks_asking: Mapping[str, Mapping[Topic, int]] | None = None
    """By condition ("" if there are none): how many blocks ask each topic, if any does."""
    block_names: Collection[str] = ()

    @cached_property
    def all_questions(self) -> dict[str, Question]:
        return {question.id: question for question in (*self.questions, *self.questionnaire)}

    @cached_property
    def slots(self) -> dict[str, tuple[Ask, ...]]:
        """By a stimulus's id, all that could be asked about it."""
        return {stimulus.id: asks(self.questions, stimulus) for stimulus in self.stimuli}

    @cached_property
    def conditions(self) -> Mapping[str, Mapping[Topic, int]]:
        if self.blocks_asking is not None:
            return self.blocks_asking
        topics: list[Topic] = [(id, ask.question) for id, own in self.slots.items() for ask in own]
        topics += [(None, question.id) for question in self.questionnaire]
        return {"": dict.fromkeys(topics, 1)}

    @cached_property
    def most_trials(self) -> int:
        return len(self.slots) * max(len(self.block_names), 1) * (1 + self.flips)

    def times_asked(self, topic: Topic) -> int:
        """The most that one person can be asked it in one orientation."""
        return max(asked.get(topic, 0) for asked in self.conditions.values())

    def conditions_asking(self, topic: Topic) -> list[str]:
        return [name for name, asked in self.conditions.items() if topic in asked]

    def locate(
        self,
        condition: str | None,
        stimulus: str | None,
        question: str | None,
        agent: str | None,
        at: float | None,
    ) -> tuple[str | None, Ask]:
        """What an answer is about, with whatever can have only one value filled in.

        `at` is END for an empty cell, and None without a column.
        """
        if question and (None, question) in self._in_questionnaires:
            if stimulus or agent or at not in (None, END):
                raise BadCell(
                    f"{question} is asked once, in a questionnaire. Leave its stimulus, agent and "
                    "at empty."
                )
            self._require_asked(condition, (None, question))
            return None, Ask(question)
        if stimulus is None and len(self.slots) > 1:
            raise BadCell("stimulus is empty. Fill it in, or remove the row.")
        stimulus = stimulus or next(iter(self.slots))
        question = question or self._only_question(condition, stimulus)
        self._require_asked(condition, (stimulus, question))
        own = [ask for ask in self.slots[stimulus] if ask.question == question]
        return stimulus, Ask(question, _agent(own, agent), _time(own, at))

    @cached_property
    def _in_questionnaires(self) -> set[Topic]:
        return {(None, question.id) for question in self.questionnaire}

    def _only_question(self, condition: str | None, stimulus: str) -> str:
        ids = [each.id for each in self.questions]
        fitting = [id for id in ids if self._is_asked(condition, (stimulus, id))] or ids[:1]
        if len(fitting) > 1:
            raise BadCell(
                f"the question is not given, and could be any of {listed(fitting)}. Name it in a "
                'column "question", or in the heading of the answers\' column.'
            )
        return fitting[0]

    def _is_asked(self, condition: str | None, topic: Topic) -> bool:
        return topic in self.conditions[condition] if condition else bool(self.times_asked(topic))

    def _require_asked(self, condition: str | None, topic: Topic) -> None:
        if not self._is_asked(condition, topic):
            who = f"the condition {condition}" if condition else "this study"
            raise BadCell(f"{who} does not ask {describe(topic)}. Correct the row, or remove it.")


def describe(topic: Topic) -> str:
    stimulus, question = topic
    return f"{question} about {quoted(stimulus)}" if stimulus else question


def _agent(own: Sequence[Ask], given: str | None) -> str:
    agents = list(dict.fromkeys(ask.agent for ask in own))
    if given in agents or (given is None and len(agents) == 1):
        return given or agents[0]
    if given is None:
        raise BadCell(f"agent is empty, and could be {' or '.join(agents)}. Fill it in.")
    about = " and ".join(agents) or "the whole clip, so leave the agent empty"
    raise BadCell(f"agent is {given}, but {own[0].question} is asked about {about}.")


def _time(own: Sequence[Ask], given: float | None) -> float | None:
    times = list(dict.fromkeys(ask.at for ask in own))
    if given in (None, END) and len(times) == 1:
        return times[0]
    for at in times:
        if given is not None and given == (END if at is None else at):
            return at
    when = ", ".join("the end (an empty cell)" if at is None else f"{at:g}" for at in times)
    asked = f"{own[0].question} is asked about this stimulus at {when}"
    if given is None:
        raise BadCell(f'the column "at" is missing: {asked}.')
    raise BadCell(f"at is {'empty' if given == END else format(given, 'g')}, but {asked}.")
