"""A protocol: all that another lab needs in order to run the same study."""

import hashlib
import json
import math
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from experiment_app.texts import DEFAULT_TEXTS, Question, parse_questions, unknown_placeholders
from models_engine.errors import InputError
from models_engine.json_files import decode_json
from models_engine.planning import StimulusSet, parse_stimuli

MAX_TEXT_LENGTH = 20_000
READING_MINUTES = 3
ANSWERING_SECONDS = 4


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Procedure(Section):
    target: int | None = Field(
        default=None,
        ge=1,
        le=1_000_000,
        title="Target N",
        description="Admission stops when this many usable people have finished or are at work. "
        "A multiple of 4 fills the cells evenly. Empty: no limit.",
    )
    language: str = Field(
        default="en",
        pattern=r"^[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,3}$",
        title="Page language",
        description="A language tag such as en, de or pt-BR. Translate the wording under Texts.",
    )
    step_ms: int = Field(
        default=450,
        ge=20,
        le=5000,
        title="Time for one step (ms)",
        description="How long an agent takes from one square to the next.",
    )
    lead_in_ms: int = Field(
        default=700,
        ge=0,
        le=10_000,
        title="Still time before the motion (ms)",
        description="Time to look at the maze before the agents move.",
    )
    max_replays: int = Field(
        default=3, ge=0, le=100, title="Replay limit", description="Replays allowed in each trial."
    )
    idle_minutes: int = Field(
        default=30,
        ge=1,
        le=1440,
        title="Abandoned after (minutes)",
        description="After this long without an answer, a person's place opens for someone else.",
    )
    attention_checks: int = Field(
        default=0,
        ge=0,
        le=10,
        title="Attention checks",
        description="Extra trials that name the answer to give. They never count as judgments.",
    )
    comprehension_check: bool = Field(
        default=True,
        title="Comprehension check",
        description="Questions on the cover story, with two tries.",
    )
    practice: bool = Field(default=True, title="Practice trial")
    midway_break: bool = Field(default=True, title="Midway break")


class ExclusionRules(Section):
    """Each rule is off when None. None of them looks at agreement with a model."""

    max_failed_attention: int | None = Field(
        default=0, ge=0, le=10, title="More failed attention checks than"
    )
    max_choppy_percent: int | None = Field(
        default=25,
        ge=0,
        le=100,
        title="More choppy trials than (%)",
        description="A trial is choppy when the picture froze for more than 250 ms.",
    )
    max_same_answer_percent: int | None = Field(
        default=None, ge=34, le=100, title="The same answer more often than (%)"
    )
    min_median_rt_ms: int | None = Field(
        default=None,
        ge=0,
        le=60_000,
        title="Median response time below (ms)",
        description="Counted from the end of the first full play.",
    )


class Protocol(Section):
    format: Literal[1] = 1
    procedure: Procedure = Procedure()
    exclusion: ExclusionRules = ExclusionRules()
    texts: dict[str, Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]] = (
        DEFAULT_TEXTS
    )
    stimuli: dict[str, Any]

    @field_validator("texts")
    @classmethod
    def _complete_texts(cls, texts: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(texts.keys() - DEFAULT_TEXTS.keys()):
            raise ValueError(f"there is no text named {', '.join(unknown)}")
        complete = DEFAULT_TEXTS | texts
        if blank := [name for name, text in complete.items() if not text.strip()]:
            raise ValueError(f"{', '.join(blank)} must not be empty")
        for name, text in texts.items():
            if unfilled := unknown_placeholders(name, text):
                raise ValueError(f"{name} has {unfilled[0]}, which would not be filled in")
        parse_questions(complete["questions"])
        return complete

    @field_validator("stimuli")
    @classmethod
    def _normalise_stimuli(cls, stimuli: dict[str, Any]) -> dict[str, Any]:
        return parse_stimuli(stimuli).to_dict()

    @cached_property
    def stimulus_set(self) -> StimulusSet:
        return parse_stimuli(self.stimuli)

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        asked = self.procedure.comprehension_check
        return parse_questions(self.texts["questions"]) if asked else ()

    @property
    def trial_count(self) -> int:
        return 2 * len(self.stimuli["stimuli"])

    @cached_property
    def playing_seconds(self) -> float:
        """The time that it takes to play every trial once."""
        steps = 2 * sum(len(stimulus.a) - 1 for stimulus in self.stimulus_set.stimuli)
        timing = self.procedure
        return (steps * timing.step_ms + self.trial_count * timing.lead_in_ms) / 1000

    @property
    def minutes(self) -> int:
        """A rough duration to tell participants."""
        seconds = self.playing_seconds + self.trial_count * ANSWERING_SECONDS
        return READING_MINUTES + math.ceil(seconds / 60)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()

    def to_json(self) -> str:
        return self.model_dump_json(indent=1)

    def changed(self, **sections: Any) -> "Protocol":
        """A validated copy with some sections replaced."""
        return parse_protocol(self.model_dump() | sections)


def parse_protocol(data: dict[str, Any] | bytes, source: str = "") -> Protocol:
    """Validate a protocol given as data or as the bytes of its file, naming every problem."""
    try:
        return Protocol.model_validate(
            decode_json(data, source) if isinstance(data, bytes) else data
        )
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'protocol'}: "
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        ]
        raise InputError(*problems, source=source) from None
