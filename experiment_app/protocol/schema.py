"""A protocol: all that another lab needs in order to run the same study.

A protocol is the JSON that was stored, and its hash is the hash of that JSON, so no later code can
change either. A new or edited protocol spells out every setting and text. One in an earlier format
is upgraded each time that it is read, which is no part of the hash.
"""

import hashlib
import json
import math
from functools import cached_property
from itertools import product
from typing import Any, Literal

from pydantic import Field, PrivateAttr, field_validator

from experiment_app.protocol.counterbalance import CounterbalanceGroup, cross, subset_count
from experiment_app.protocol.design import (
    Block,
    CatchTrial,
    Condition,
    Counterbalance,
    Questionnaire,
)
from experiment_app.protocol.run_length import RunLength, run_length
from experiment_app.protocol.settings import ExclusionRules, Procedure
from experiment_app.protocol.texts import (
    DEFAULT_TEXTS,
    LOOKS,
    PAGES,
    ComprehensionQuestion,
    parse_questions,
)
from models_engine.questions import Ask, Cells, Choice, Question, Text, asks
from models_engine.questions.base import Section, Wording
from models_engine.questions.naming import with_names
from models_engine.stimuli import (
    AnyStimulus,
    MediaFile,
    StimulusSet,
    builtin_stimuli,
    parse_stimuli,
)

UNPOOLED_BY_WORDING = {"text", "labels", "unit", "lines", "private", "required", "hypothesis"}
"""The fields of a question whose change does not make its answers incomparable."""


class Protocol(Section):
    format: Literal[2] = 2
    title: str = Field(default="", max_length=200, description="For a study made from this file.")
    description: str = Field(default="", max_length=1000, description="For researchers only.")
    procedure: Procedure = Procedure()
    exclusion: ExclusionRules = ExclusionRules()
    counterbalance: Counterbalance = Counterbalance()
    texts: dict[str, Wording] = DEFAULT_TEXTS
    questions: list[Question] = Field(
        min_length=1, max_length=20, description="What each trial asks."
    )
    before: list[Questionnaire] = Field(default=[], max_length=20)
    after: list[Questionnaire] = Field(default=[], max_length=20)
    conditions: list[Condition] = Field(default=[], max_length=32)
    blocks: list[Block] = Field(default=[Block(id="main")], min_length=1, max_length=20)
    example: str = Field(default="", description="The stimulus to play beside the instructions.")
    practice_trials: list[str] = Field(default=[], max_length=10, description="Stimuli, by id.")
    catch_trials: list[CatchTrial] = Field(default=[], max_length=20)
    extra_stimuli: dict[str, Any] | None = Field(
        default=None, description="A set for the example, practice and catch trials alone."
    )
    stimuli: dict[str, Any]
    _json: str = PrivateAttr("")  # as stored; empty for a protocol that is being made

    def model_post_init(self, stored_json: str | None) -> None:
        self._json = stored_json or ""

    def __hash__(self) -> int:
        return hash(self.digest)

    @field_validator("texts")
    @classmethod
    def _complete_texts(cls, texts: dict[str, str]) -> dict[str, str]:
        return DEFAULT_TEXTS | texts

    @cached_property
    def caches(self) -> dict[object, Any]:
        """For what `plans` works out from this protocol, so that it is freed along with it."""
        return {}

    @cached_property
    def stimulus_set(self) -> StimulusSet:
        return parse_stimuli(self.stimuli)

    @cached_property
    def extra_set(self) -> StimulusSet:
        return parse_stimuli(self.extra_stimuli) if self.extra_stimuli else StimulusSet(())

    def stimulus(self, id: str) -> AnyStimulus:
        """An extra stimulus or, failing that, one of the study's own."""
        holder = self.extra_set if id in self.extra_set.index else self.stimulus_set
        found: AnyStimulus = holder.stimuli[holder.index[id]]
        return found

    def shown(self, index: int, flipped: bool) -> AnyStimulus:
        """One of the study's own stimuli, the way up that a trial shows it."""
        found: AnyStimulus = (self._flipped if flipped else self.stimulus_set.stimuli)[index]
        return found

    @cached_property
    def _flipped(self) -> tuple[AnyStimulus, ...]:
        return tuple(stimulus.flipped() for stimulus in self.stimulus_set)

    @cached_property
    def slots(self) -> tuple[tuple[Ask, ...], ...]:
        """For each stimulus, all that any trial could ask of it."""
        return tuple(asks(self.questions, stimulus) for stimulus in self.stimulus_set)

    @cached_property
    def cells(self) -> dict[str, Cells]:
        """Those of each trial question that is not free text, by its id."""
        countable = (each for each in self.questions if not isinstance(each, Text))
        return {question.id: Cells(self.stimulus_set, question) for question in countable}

    @cached_property
    def media(self) -> dict[str, MediaFile]:
        """The videos and images that it shows, by checksum."""
        everything = (*self.stimulus_set, *self.extra_set)
        return {each.sha256: each for each in everything if isinstance(each, MediaFile)}

    @property
    def is_reconstruction(self) -> bool:
        """Whether these are the stimuli rebuilt from the text of Baker et al. (2008)."""
        return _clips(self.stimulus_set) == _clips(builtin_stimuli("social-goals"))

    @cached_property
    def all_questions(self) -> dict[str, Question]:
        """Those of the trials, then those of the questionnaires, by id."""
        pages = [question for page in self.before + self.after for question in page.questions]
        return {question.id: question for question in self.questions + pages}

    @cached_property
    def condition_ids(self) -> tuple[str, ...]:
        """A study without conditions has one, whose id is empty."""
        return tuple(condition.id for condition in self.conditions) or ("",)

    def condition(self, id: str) -> Condition:
        return next((each for each in self.conditions if each.id == id), _NO_CONDITION)

    def questions_in(self, condition: str, block: Block | None = None) -> list[Question]:
        limits = (self.condition(condition).questions, block.questions if block else [])
        return [each for each in self.questions if all(each.id in ids for ids in limits if ids)]

    def stimuli_in(self, condition: str, block: Block) -> list[int]:
        """The indices of a block's stimuli, without those that nothing is asked about."""
        allowed = set(self.condition(condition).stimuli.indices(self.stimulus_set))
        questions, stimuli = self.questions_in(condition, block), self.stimulus_set.stimuli
        indices = block.stimuli.indices(self.stimulus_set)
        return [index for index in indices if index in allowed and asks(questions, stimuli[index])]

    def stimuli_in_trials(self, *conditions: str) -> set[int]:
        """The indices of those that some block shows in these conditions, or else in any."""
        parts = product(conditions or self.condition_ids, self.blocks)
        return {index for part in parts for index in self.stimuli_in(*part)}

    @cached_property
    def subset_count(self) -> int:
        sizes = [
            (len(self.stimuli_in(condition, block)), block.each_sees)
            for condition in self.condition_ids
            for block in self.blocks
            if block.each_sees
        ]
        return math.lcm(*(subset_count(size, seen) for size, seen in sizes if seen < size))

    @cached_property
    def groups(self) -> tuple[CounterbalanceGroup, ...]:
        """Conditions crossed with counterbalancing and subsets."""
        balance = self.counterbalance
        drawn = any(len(each.agents) > 1 and not each.agent_names for each in self.stimulus_set)
        return cross(
            self.condition_ids,
            balance.colours and drawn,
            balance.option_order and any(isinstance(each, Choice) for each in self.questions),
            len(self.blocks) if balance.block_order else 1,
            self.subset_count,
        )

    @property
    def swaps_colours(self) -> bool:
        """Whether anyone sees them swapped. The setting does nothing to a video's agents."""
        return any(not group.a_is_red for group in self.groups)

    @cached_property
    def pooling_key(self) -> str:
        """The same for versions whose answers can be analysed together and balanced as one.

        Wording, timing, questionnaires and the stimuli's labels may differ.
        """
        hidden: dict[str, Any] = dict.fromkeys(UNPOOLED_BY_WORDING, True)
        questions = [
            each.model_dump(exclude=hidden | {"options": {"__all__": {"label"}}})
            for each in self.questions
        ]
        shown = [
            (id, [each.id for each in self.questions_in(id, block)], self.stimuli_in(id, block))
            for id in self.condition_ids
            for block in self.blocks
        ]
        groups = [vars(group) for group in self.groups]
        return _digest([_clips(self.stimulus_set), questions, shown, groups])

    def texts_for(self, group: CounterbalanceGroup | None = None) -> dict[str, str]:
        """Every text, filled in. Before someone has a group, they read the study's own."""
        texts = self.texts | (self.condition(group.condition).texts if group else {})
        return {name: self.fill(text, group) for name, text in texts.items()}

    def pages(self, group: CounterbalanceGroup | None = None) -> dict[str, str]:
        """Each page's Markdown, filled in.

        The consent page names the evidence of automation exactly when it is recorded, whoever wrote
        the rest of that page.
        """
        texts = self.texts_for(group)
        pages = {name: texts[name] for name in PAGES if name != "questions"}
        notice = pages.pop("automation_notice")
        if self.exclusion.automation:
            pages["consent"] += f"\n\n{notice}"
        return pages

    def fill(
        self,
        text: str,
        group: CounterbalanceGroup | None = None,
        stimulus: AnyStimulus | None = None,
    ) -> str:
        """Fill in the placeholders. Without a group, the numbers are the largest condition's."""
        if "{" not in text:
            return text
        lengths = [self._lengths[group.condition]] if group else [*self._lengths.values()]
        text = text.replace("{trials}", str(max(each.announced_trials for each in lengths)))
        text = text.replace("{minutes}", str(max(each.minutes for each in lengths)))
        return with_names(text, self.agent_names(group or self.groups[0], stimulus))

    def agent_names(
        self, group: CounterbalanceGroup, stimulus: AnyStimulus | None = None
    ) -> dict[str, str]:
        """What each agent is called, for someone in this group."""
        texts = self.texts | self.condition(group.condition).texts
        names = {agent: texts[look] for agent, look in zip(group.looks, LOOKS, strict=True)}
        return names | dict((stimulus or self.stimulus_set.stimuli[0]).agent_names)

    def comprehension_questions(
        self, group: CounterbalanceGroup | None = None
    ) -> tuple[ComprehensionQuestion, ...]:
        asked = self.procedure.comprehension_check
        return parse_questions(self.texts_for(group)["questions"]) if asked else ()

    @property
    def is_counterbalanced(self) -> bool:
        """Whether anything but the condition varies between people."""
        return len(self.groups) > len(self.condition_ids)

    @property
    def keeps_submission_hash(self) -> bool:
        """Whether a failed submission is remembered after erasure, and the consent page says so."""
        own = [each.texts.get("questions", "") for each in self.conditions]
        checked = self.procedure.comprehension_check and any([self.texts["questions"], *own])
        return checked and self.procedure.remember_failed_check

    @cached_property
    def clip_seconds(self) -> tuple[float, ...]:
        """For each stimulus, the time that it takes to play once. An image takes none."""
        timing = self.procedure
        playing = (stimulus.seconds(timing.step_ms) for stimulus in self.stimulus_set)
        return tuple(seconds and seconds + timing.lead_in_ms / 1000 for seconds in playing)

    @cached_property
    def _lengths(self) -> dict[str, RunLength]:
        return {id: run_length(self, id) for id in self.condition_ids}

    @property
    def trial_count(self) -> int:
        """The most that anyone sees. `plans.plan` gives one person's."""
        return max(each.trials for each in self._lengths.values())

    @property
    def minutes(self) -> int:
        """A rough duration to tell participants."""
        return max(each.minutes for each in self._lengths.values())

    @cached_property
    def digest(self) -> str:
        return _digest(self.to_dict())

    def to_json(self) -> str:
        return self._json or self.model_dump_json(indent=1)

    def to_dict(self) -> dict[str, Any]:
        """What is stored and hashed. `model_dump` is always in today's format."""
        return dict(json.loads(self.to_json()))


_NO_CONDITION = Condition(id="none")


def _clips(stimuli: StimulusSet) -> list[object]:
    return [(each.id, each.appearance) for each in stimuli]


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
