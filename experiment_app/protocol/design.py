"""The parts of a protocol that say who is shown what: conditions, blocks and questionnaires."""

import math
from typing import Any, Literal

from pydantic import Field, field_validator

from models_engine.questions import Expected, Question
from models_engine.questions.base import Id, Section, Wording
from models_engine.stimuli import StimulusSet
from models_engine.stimuli.reading import MAX_STIMULI

MAX_QUESTIONS_A_PAGE = 100


class Subset(Section):
    """Some of the stimuli: those that match everything given. With nothing given, all."""

    ids: list[str] = Field(default=[], max_length=MAX_STIMULI)
    factors: dict[str, list[str]] = Field(default={}, description="The levels to keep, by factor.")

    def indices(self, stimuli: StimulusSet) -> list[int]:
        """In the order of `ids`, or else of the set."""
        named = [stimuli.index[id] for id in dict.fromkeys(self.ids) if id in stimuli.index]
        return [
            index
            for index in (named if self.ids else range(len(stimuli)))
            if all(
                stimuli.stimuli[index].factors.get(factor) in levels
                for factor, levels in self.factors.items()
            )
        ]


class Condition(Section):
    """Each person is in one condition. Whatever it leaves out is as in the rest of the protocol."""

    id: Id
    texts: dict[str, Wording] = Field(default={}, description="Its own versions of `texts`.")
    wording: dict[str, Wording] = Field(
        default={}, description="Its own wording of questions, by their ids."
    )
    questions: list[Id] = Field(default=[], description="The trial questions to ask. Empty: all.")
    stimuli: Subset = Subset()


class Block(Section):
    id: Id
    text: Wording = Field(default="", description="A page to show before it, in Markdown.")
    stimuli: Subset = Subset()
    questions: list[Id] = Field(default=[], description="The trial questions to ask. Empty: all.")
    order: Literal["random", "fixed"] = "random"
    each_sees: int | None = Field(
        default=None,
        ge=1,
        description="How many of its stimuli one person sees. The subsets are balanced: across "
        "people in how often each stimulus is seen, and within a person in the factors' levels.",
    )


class Counterbalance(Section):
    colours: bool = Field(
        default=False,
        title="Swap the agents’ colours for half of the people",
        description="Write {a} and {b} in texts, and each person reads the right name.",
    )
    option_order: bool = Field(
        default=False, title="Reverse the options of choices for half of the people"
    )
    block_order: bool = Field(
        default=False,
        title="Rotate the order of the blocks",
        description="Each block comes first equally often.",
    )
    flip: bool = Field(
        default=False,
        title="Show every clip upside down as well",
        description="This doubles the trials.",
    )


class CatchTrial(Section):
    """It looks like any trial, but has a right answer, and counts as an attention check."""

    stimulus: str
    question: Id
    options: list[Id] = Field(default=[], description="For a choice: the options that pass.")
    min: float | None = Field(default=None, description="Otherwise: the lowest answer to pass.")
    max: float | None = Field(default=None, description="And the highest.")

    @property
    def expected(self) -> Expected:
        low = -math.inf if self.min is None else self.min
        return Expected(tuple(self.options), low, math.inf if self.max is None else self.max)


class Questionnaire(Section):
    """A page before or after the trials. With no questions, it is a page of instructions."""

    id: Id
    text: Wording = Field(default="", description="What stands above the questions, in Markdown.")
    questions: list[Question] = Field(default=[], max_length=MAX_QUESTIONS_A_PAGE)
    conditions: list[Id] = Field(default=[], description="Those that are shown it. Empty: all.")

    def is_shown_in(self, condition: str) -> bool:
        return not self.conditions or condition in self.conditions

    @field_validator("questions", mode="before")
    @classmethod
    def _private_by_default(cls, questions: Any) -> Any:
        if not isinstance(questions, list):
            return questions
        return [{"private": True} | each if isinstance(each, dict) else each for each in questions]
