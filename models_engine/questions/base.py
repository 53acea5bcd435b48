"""What every kind of question provides. A kind owns its validation, its scoring and its export."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field

from models_engine.errors import InputError
from models_engine.stimuli import AnyStimulus

MAX_TEXT_LENGTH = 20_000
MAX_PAUSES = 50

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=40)]
Wording = Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]
Times = Annotated[list[Annotated[float, Field(ge=0)]], Field(max_length=MAX_PAUSES)]

Value = str | float | None
"""An answer as people give and read it: an option's id, a number or a text. None if skipped."""


class Section(BaseModel):
    """A part of a protocol. It refuses keys that it would drop."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Ask(NamedTuple):
    """One thing to answer about a stimulus."""

    question: str
    agent: str = ""
    """Empty for the whole clip."""
    at: float | None = None
    """The step or second at which the clip pauses. None at the end."""


@dataclass(frozen=True)
class Expected:
    """The answers that pass a check: some options of a choice, or a range of numbers."""

    options: tuple[str, ...] = ()
    low: float = -np.inf
    high: float = np.inf

    def accepts(self, value: Value) -> bool:
        if self.options:
            return value in self.options
        return isinstance(value, int | float) and self.low <= value <= self.high

    def overlaps(self, low: float, high: float) -> bool:
        return max(low, self.low) <= min(high, self.high)


class BaseQuestion(Section):
    id: Id = Field(description="Its name in the data.")
    kind: str
    text: Wording = Field(
        min_length=1, description="{a} and {b} become what the agents are called for this person."
    )
    about: Literal["clip", "each_agent", "a", "b", "c", "d", "e", "f"] = Field(
        default="clip", description="The whole clip, each agent in turn, or one agent."
    )
    pauses: Times | dict[str, Times] = Field(
        default=[],
        description="Where the clip stops to ask it: steps in a grid world, otherwise seconds. "
        "Give one list for all stimuli, or a list for each stimulus's id.",
    )
    at_end: bool = Field(default=True, description="Whether it is asked when the clip has ended.")
    required: bool = True
    private: bool = Field(
        default=False,
        description="Keeps its answers out of the archive. Free text and questionnaires are "
        "private unless this is false.",
    )
    hypothesis: str = Field(
        default="",
        max_length=40,
        description="The models' hypothesis, such as approach or help, that the highest score "
        "stands for. Models that have it are compared with the answers.",
    )

    def check(self, value: object) -> Value:
        """The answer in its one stored form, or an InputError that says what is allowed."""
        if value is None or value == "":
            if self.required:
                raise InputError(f"The question {self.id} needs an answer.")
            return None
        if (checked := self._checked(value)) is None:
            shown = repr(value)[:40]
            raise InputError(f"{shown} is no answer to {self.id}, which takes {self.allowed}.")
        return checked

    def takes(self, value: object) -> bool:
        return self._checked(value) is not None

    @abstractmethod
    def _checked(self, value: object) -> Value:
        """None if it is no answer."""

    @property
    @abstractmethod
    def allowed(self) -> str:
        """The answers that it takes, for messages and the codebook."""

    @property
    def is_scored(self) -> bool:
        """Whether its answers lie on one scale with two ends, and so have `scores`."""
        return False

    def scores(self, numbers: ArrayLike) -> NDArray[np.float64]:
        """From 0 to 1, for answers as the `value` column of `answers.COLUMNS` has them."""
        raise InputError(f"The answers to {self.id} have no score.")

    def instructed(self, number: int) -> tuple[str, Expected] | None:
        """The answer that an attention check names, and what passes. None if it cannot be one."""
        return None

    def times(self, stimulus: AnyStimulus) -> list[float | None]:
        """When it is asked. A pause that a clip is too short for is left out."""
        pauses = self.pauses.get(stimulus.id, []) if isinstance(self.pauses, dict) else self.pauses
        reached = sorted({at for at in pauses if at < stimulus.length})
        return [*reached, None] if self.at_end else [*reached]


def asks(
    questions: Iterable[BaseQuestion], stimulus: AnyStimulus, order: Sequence[str] | None = None
) -> tuple[Ask, ...]:
    """All that the questions ask of a stimulus: by time, then question, then agents in `order`."""
    agents = [agent for agent in order or stimulus.agents if agent in stimulus.agents]
    found = [
        Ask(question.id, agent, at)
        for question in questions
        for at in question.times(stimulus)
        for agent in ([""] if question.about == "clip" else agents)
        if question.about in ("clip", "each_agent", agent)
    ]
    return tuple(sorted(found, key=lambda ask: np.inf if ask.at is None else ask.at))
