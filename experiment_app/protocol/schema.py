"""A protocol: all that another lab needs in order to run the same study.

A protocol is the JSON that was stored, and its hash is the hash of that JSON, so no later code can
change either. A new or edited protocol spells out every setting and text. One that was stored
before a setting or text existed is read with a fallback for it, which is no part of the hash.
"""

import hashlib
import json
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from experiment_app.protocol.texts import (
    DEFAULT_TEXTS,
    FIRST_RELEASE_TEXTS,
    PAGES,
    Question,
    parse_questions,
    text_problem,
)
from models_engine.errors import InputError
from models_engine.json_files import decode_json
from models_engine.planning import StimulusSet, builtin_stimuli, parse_stimuli

MAX_TEXT_LENGTH = 20_000
READING_MINUTES = 3
ANSWERING_SECONDS = 4

# Every setting added since the first release, with the value that leaves a study as it was.
# A text needs no entry: its fallback is its default wording.
FALLBACKS: dict[str, dict[str, Any]] = {"procedure": {}, "exclusion": {"automation": False}}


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
    """Each rule is off when None or False. None of them looks at agreement with a model."""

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
    automation: bool = Field(
        default=True,
        title="Evidence of automation",
        description="The browser says that a program controls it, or answers arrive faster than "
        "the clips can play. While this is on, the consent page says that both are recorded.",
    )


@dataclass(frozen=True)
class _Checks:
    """Which checks a protocol is spared, so that stricter ones never lock out what exists."""

    stored: bool = False
    earlier_release: bool = False
    accepted_texts: dict[str, str] = field(default_factory=dict)


class Protocol(Section):
    format: Literal[1] = 1
    procedure: Procedure = Procedure()
    exclusion: ExclusionRules = ExclusionRules()
    texts: dict[str, Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]] = (
        DEFAULT_TEXTS
    )
    stimuli: dict[str, Any]
    _json: str = PrivateAttr("")  # as stored; empty for a protocol that is being made

    @field_validator("texts")
    @classmethod
    def _complete_texts(cls, texts: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        checks = info.context or _Checks()
        found = {
            name: text_problem(name, text, checks.earlier_release)
            for name, text in texts.items()
            if not checks.stored and text != checks.accepted_texts.get(name)
        }
        if problems := [f"{name} {problem}" for name, problem in found.items() if problem]:
            raise ValueError(" ".join(problems))
        return DEFAULT_TEXTS | texts

    @field_validator("stimuli")
    @classmethod
    def _normalise_stimuli(cls, stimuli: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        checks = info.context or _Checks()
        return stimuli if checks.stored else parse_stimuli(stimuli).to_dict()

    @cached_property
    def stimulus_set(self) -> StimulusSet:
        return parse_stimuli(self.stimuli)

    @cached_property
    def clips(self) -> tuple[object, ...]:
        """The stimuli without their labels, which no participant sees: factors and maze names."""
        return _clips(self.stimulus_set)

    @property
    def is_reconstruction(self) -> bool:
        """Whether these are the stimuli rebuilt from the paper's text."""
        return self.clips == _clips(builtin_stimuli("social-goals"))

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        asked = self.procedure.comprehension_check
        return parse_questions(self.fill(self.texts["questions"])) if asked else ()

    def pages(self, drafts: dict[str, str] | None = None) -> dict[str, str]:
        """Each page's Markdown, filled in. `drafts` stand in for the texts of their names.

        The consent page names the evidence of automation exactly when it is recorded, whoever wrote
        the rest of that page.
        """
        texts = self.texts | (drafts or {})
        pages = {name: self.fill(texts[name]) for name in PAGES if name != "questions"}
        notice = pages.pop("automation_notice")
        if self.exclusion.automation:
            pages["consent"] += f"\n\n{notice}"
        return pages

    def fill(self, text: str) -> str:
        """Fill in the placeholders that any text may use."""
        text = text.replace("{trials}", str(self.trial_count))
        return text.replace("{minutes}", str(self.minutes))

    @property
    def trial_count(self) -> int:
        return 2 * len(self.stimuli["stimuli"])

    @cached_property
    def clip_seconds(self) -> tuple[float, ...]:
        """For each stimulus, the time that it takes to play once."""
        timing = self.procedure
        return tuple(
            (timing.lead_in_ms + stimulus.steps * timing.step_ms) / 1000
            for stimulus in self.stimulus_set
        )

    @cached_property
    def playing_seconds(self) -> float:
        """The time that it takes to play every trial once."""
        return 2 * math.fsum(self.clip_seconds)

    @property
    def minutes(self) -> int:
        """A rough duration to tell participants."""
        seconds = self.playing_seconds + self.trial_count * ANSWERING_SECONDS
        return READING_MINUTES + math.ceil(seconds / 60)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.to_dict(), sort_keys=True).encode()).hexdigest()

    def to_json(self) -> str:
        return self._json or self.model_dump_json(indent=1)

    def to_dict(self) -> dict[str, Any]:
        """What is stored and hashed. `model_dump` has the fallbacks as well."""
        return dict(json.loads(self.to_json()))

    def changed(self, **sections: Any) -> "Protocol":
        """A validated copy with some sections replaced. Texts that stay are not checked again."""
        return _validated(self.model_dump() | sections, _Checks(accepted_texts=self.texts))


def _clips(stimuli: StimulusSet) -> tuple[object, ...]:
    return tuple((each.id, each.maze.rows, each.a, each.b) for each in stimuli)


def stored_protocol(stored: str) -> Protocol:
    """Open a protocol from the database. It passed the checks of its day, and gets no others."""
    content = json.loads(stored)
    content |= {section: added | content[section] for section, added in FALLBACKS.items()}
    protocol = _validated(content, _Checks(stored=True))
    protocol._json = stored
    return protocol


def parse_protocol(data: dict[str, Any] | bytes, source: str = "") -> Protocol:
    """Validate a protocol given as data or as the bytes of its file, naming every problem.

    A file that an earlier release wrote keeps its content, and so its hash. Any other gets today's
    defaults for what it leaves out.
    """
    content = decode_json(data, source) if isinstance(data, bytes) else data
    if not (isinstance(content, dict) and _is_from_earlier_release(content)):
        return stored_protocol(_validated(content, _Checks(), source).to_json())
    protocol = _validated(content, _Checks(earlier_release=True), source)
    given = protocol.model_dump(exclude_unset=True) | {"texts": content["texts"]}
    return stored_protocol(json.dumps(given, indent=1, ensure_ascii=False))


def _is_from_earlier_release(content: dict[str, Any]) -> bool:
    """Whether it has all that the first release stored, and lacks something added since."""
    today = {
        "procedure": set(Procedure.model_fields),
        "exclusion": set(ExclusionRules.model_fields),
        "texts": set(DEFAULT_TEXTS),
    }
    if not all(isinstance(content.get(section), dict) for section in today):
        return False
    added = {**FALLBACKS, "texts": today["texts"] - FIRST_RELEASE_TEXTS}
    missing = {section: names - set(content[section]) for section, names in today.items()}
    return any(missing.values()) and all(missing[each] <= set(added[each]) for each in today)


def _validated(content: object, checks: _Checks, source: str = "") -> Protocol:
    try:
        return Protocol.model_validate(content, context=checks)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'protocol'}: "
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        ]
        raise InputError(*problems, source=source) from None
