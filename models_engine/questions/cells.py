"""The units in which people and models are compared on one question."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from models_engine.questions.base import asks
from models_engine.questions.kinds import Choice, Question
from models_engine.stimuli import StimulusSet


class CellKey(NamedTuple):
    stimulus: int
    """Its index in the set."""
    agent: str = ""
    """Empty for the whole clip."""
    at: float | None = None
    """The pause, or None for the end."""
    option: str = ""
    """Only for a choice without scores, where each option's share is a cell of its own."""


@dataclass(frozen=True)
class Cells:
    """All the cells of a question, by stimulus, then time, then agent, then option.

    A model's predictions are an array in this order, from 0 to 1, with NaN where it makes none.
    """

    stimuli: StimulusSet
    question: Question

    @cached_property
    def keys(self) -> tuple[CellKey, ...]:
        question = self.question
        options = (
            question.codes if isinstance(question, Choice) and not question.is_scored else [""]
        )
        return tuple(
            CellKey(index, ask.agent, ask.at, option)
            for index, stimulus in enumerate(self.stimuli)
            for ask in asks([question], stimulus)
            for option in options
        )

    @cached_property
    def index(self) -> dict[CellKey, int]:
        return {key: number for number, key in enumerate(self.keys)}

    def __len__(self) -> int:
        return len(self.keys)
