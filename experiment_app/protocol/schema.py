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

from pydantic import Field, PrivateAttr, ValidationError, ValidationInfo, field_validator

from experiment_app.protocol.settings import ExclusionRules, Procedure, Section
from experiment_app.protocol.texts import (
    DEFAULT_TEXTS,
    PAGES,
    ComprehensionQuestion,
    parse_questions,
    text_problem,
)
from models_engine.errors import InputError
from models_engine.planning import Stimulus, StimulusSet, builtin_stimuli, parse_stimuli

MAX_TEXT_LENGTH = 20_000
READING_MINUTES = 3
ANSWERING_SECONDS = 4


@dataclass(frozen=True)
class Exemptions:
    """Which checks a protocol is spared, so that stricter ones never lock out what exists."""

    stored_json: str = ""  # given for a protocol from the database
    earlier_release: bool = False
    accepted_texts: dict[str, str] = field(default_factory=dict)  # those that an edit keeps


class Protocol(Section):
    format: Literal[1] = 1
    procedure: Procedure = Procedure()
    exclusion: ExclusionRules = ExclusionRules()
    texts: dict[str, Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]] = (
        DEFAULT_TEXTS
    )
    stimuli: dict[str, Any]
    _json: str = PrivateAttr("")  # as stored; empty for a protocol that is being made

    def model_post_init(self, exempt: Exemptions | None) -> None:
        self._json = exempt.stored_json if exempt else ""

    @field_validator("texts")
    @classmethod
    def _complete_texts(cls, texts: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        exempt = info.context or Exemptions()
        found = {
            name: text_problem(name, text, exempt.earlier_release)
            for name, text in texts.items()
            if not exempt.stored_json and text != exempt.accepted_texts.get(name)
        }
        if problems := [f"{name} {problem}" for name, problem in found.items() if problem]:
            raise ValueError(" ".join(problems))
        return DEFAULT_TEXTS | texts

    @field_validator("stimuli")
    @classmethod
    def _normalise_stimuli(cls, stimuli: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        exempt = info.context or Exemptions()
        return stimuli if exempt.stored_json else parse_stimuli(stimuli).to_dict()

    @cached_property
    def stimulus_set(self) -> StimulusSet:
        return parse_stimuli(self.stimuli)

    @cached_property
    def flipped_stimuli(self) -> tuple[Stimulus, ...]:
        return tuple(stimulus.flipped() for stimulus in self.stimulus_set)

    @cached_property
    def clips(self) -> tuple[object, ...]:
        """The stimuli without their labels, which no participant sees: factors and maze names."""
        return _clips(self.stimulus_set)

    @property
    def is_reconstruction(self) -> bool:
        """Whether these are the stimuli rebuilt from the paper's text."""
        return self.clips == _clips(builtin_stimuli("social-goals"))

    @cached_property
    def questions(self) -> tuple[ComprehensionQuestion, ...]:
        asked = self.procedure.comprehension_check
        return parse_questions(self.fill(self.texts["questions"])) if asked else ()

    @property
    def keeps_submission_hash(self) -> bool:
        """Whether a failed submission is remembered after erasure, and the consent page says so."""
        return self.procedure.comprehension_check and self.procedure.remember_failed_check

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

    @cached_property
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
        return validate_protocol(
            self.model_dump() | sections, Exemptions(accepted_texts=self.texts)
        )


def _clips(stimuli: StimulusSet) -> tuple[object, ...]:
    return tuple((each.id, each.maze.rows, each.a, each.b) for each in stimuli)


def validate_protocol(content: object, exempt: Exemptions, source: str = "") -> Protocol:
    try:
        return Protocol.model_validate(content, context=exempt)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'protocol'}: "
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        ]
        raise InputError(*problems, source=source) from None
