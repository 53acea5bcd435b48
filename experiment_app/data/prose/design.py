"""Sentences that say what a protocol shows and asks, and nothing that it does not say."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from experiment_app.participation.exclusion import CHOPPY_GAP_MS
from experiment_app.protocol.design import Block, Condition, Questionnaire
from experiment_app.protocol.plans import plan
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import LOOKS
from experiment_app.studies.built_in import ORIGINAL
from models_engine.questions import Choice, Number, Question, Scale, Slider
from models_engine.questions.naming import with_names
from models_engine.stimuli import AGENT_IDS, AnyStimulus, Stimulus, builtin_stimuli
from models_engine.wording import counted, listed

PAPER = "Baker, Goodman and Tenenbaum (2008)"
MOST_LISTED = 8
LONGEST_QUOTE = 300
NUMBERS = ("no", "one", "two", "three", "four", "five", "six")
STIMULUS_NAMES = {
    "mazes": ("clip", "of {agents} in a maze"),
    "boxes": ("clip", "of {agents} in a grid world with boxes"),
    "tracks": ("clip", "of {agents} moving freely"),
}


@dataclass(frozen=True)
class Tense:
    """Every sentence is built on "to be", so that these words alone set its tense."""

    was: str
    were: str


PAST, FUTURE = Tense("was", "were"), Tense("will be", "will be")


def quote(text: str, names: Mapping[str, str]) -> str:
    """A researcher's wording on one line. An agent that has no one name goes by its letter."""
    line = re.sub(r"\{([a-f])\}", r"[agent \1]", " ".join(with_names(text, names).split()))
    return f"“{line[:LONGEST_QUOTE]}{'…' * (len(line) > LONGEST_QUOTE)}”"


def agent_names(protocol: Protocol) -> dict[str, str]:
    """For the agents that are called the same in every stimulus, before any swap of colours."""
    names = {}
    for agent, look in zip(AGENT_IDS, LOOKS, strict=True):
        showing = (each for each in protocol.stimulus_set if agent in each.agents)
        called = {each.agent_names.get(agent, protocol.texts[look]) for each in showing}
        if len(called) == 1:
            names[agent] = called.pop()
    return names


def some(names: Sequence[str], word: str = "and") -> str:
    rest = len(names) - MOST_LISTED
    return listed([*names[:MOST_LISTED], f"{rest:,} more"] if rest > 1 else names, word)


@dataclass(frozen=True)
class Description:
    protocol: Protocol
    tense: Tense

    def stimuli(self) -> Iterator[str]:
        shown, were = self._shown(), self.tense.were
        kinds = Counter(map(_name_of, shown))
        named = (f"{counted(count, noun)} {rest}".strip() for (noun, rest), count in kinds.items())
        yield f"The stimuli {were} {listed(named)}."
        factors: dict[str, dict[str, None]] = {}
        for name, level in (pair for each in shown for pair in each.factors.items()):
            factors.setdefault(name, {})[level] = None
        varied = [f"{name} ({len(own)} levels)" for name, own in factors.items() if len(own) > 1]
        if varied:
            yield f"They {were} labelled by {some(varied)}."
        built_in = {(each.maze.rows, each.a, each.b) for each in builtin_stimuli(ORIGINAL)}
        mazes = [each for each in shown if isinstance(each, Stimulus)]
        if shared := sum((each.maze.rows, each.a, each.b) in built_in for each in mazes):
            yield (
                f"{'They' if shared == len(shown) else f'Of these, {shared}'} are a reconstruction "
                f"from the prose of {PAPER}, not the original stimuli. Their geometry was chosen "
                "so that model L2 shows the effects that those authors report."
            )

    def _shown(self, conditions: Sequence[str] = ()) -> list[AnyStimulus]:
        indices = self.protocol.stimuli_in_trials(*conditions)
        return [self.protocol.stimulus_set.stimuli[index] for index in sorted(indices)]

    def conditions(self) -> Iterator[str]:
        conditions, was = self.protocol.conditions, self.tense.was
        if len(conditions) > 1:
            yield (
                f"Each participant {was} assigned to one of {len(conditions)} between-subject "
                f"conditions ({listed(each.id for each in conditions)}), by placing each arrival "
                "in the emptiest group of the design."
            )
        for condition in conditions:
            if differences := list(self._differences(condition)):
                yield f"In the condition {condition.id}, {'; '.join(differences)}."

    def _differences(self, condition: Condition) -> Iterator[str]:
        protocol, was, were = self.protocol, self.tense.was, self.tense.were
        asked = [question.id for question in protocol.questions_in(condition.id)]
        if len(asked) < len(protocol.questions):
            yield f"only {listed(asked)} {were if len(asked) > 1 else was} asked"
        if (count := len(self._shown([condition.id]))) < len(self._shown()):
            yield f"{count:,} of the stimuli {were if count > 1 else was} used"
        for id, text in condition.wording.items():
            if text != protocol.all_questions[id].text:
                yield f"the wording of {id} {was} {quote(text, agent_names(protocol))}"
        if own := [name for name, text in condition.texts.items() if text != protocol.texts[name]]:
            yield f"there {was} other wording for the {listed(own)} text{'s' * (len(own) > 1)}"

    def trials(self) -> Iterator[str]:
        protocol, was, were = self.protocol, self.tense.was, self.tense.were
        groups = {group.condition: number for number, group in enumerate(protocol.groups)}
        counts = sorted({len(plan(protocol, number, 0).trials) for number in groups.values()})
        trials = counted(counts[-1], "trial")
        if len(counts) > 1:
            trials = f"{counts[0]:,} to {trials}, by condition"
        flipped = ", with each stimulus upright and flipped" * protocol.counterbalance.flip
        if len(protocol.blocks) == 1:
            yield f"Each person {was} shown {trials}{flipped}, {self._order(protocol.blocks[0])}."
        else:
            blocks = "; ".join(f"{each.id}, {self._order(each)}" for each in protocol.blocks)
            yield f"Each person {was} shown {trials}{flipped}, in blocks: {blocks}."
        timing, moving = protocol.procedure, [each for each in self._shown() if each.length]
        if moving:
            pace = f", and then played at one step every {timing.step_ms} ms"
            if not all(each.time_unit == "step" for each in moving):
                in_steps = any(each.time_unit == "step" for each in moving)
                pace = (
                    f"{pace} if it moved in steps" if in_steps else ", and then played in real time"
                )
            yield f"Each clip {was} held still for {timing.lead_in_ms} ms{pace}."
            yield f"It {was} played in full, with {counted(timing.max_replays, 'replay')} allowed."
        balanced = {
            "the agents' colours": protocol.swaps_colours,
            "the order of the options": any(not group.listed_order for group in protocol.groups),
            "the first block": any(group.first_block for group in protocol.groups),
        }
        if varied := [name for name, varies in balanced.items() if varies]:
            yield f"Participants {were} counterbalanced for {listed(varied)}."

    def _order(self, block: Block) -> str:
        protocol = self.protocol
        sizes = (len(protocol.stimuli_in(id, block)) for id in protocol.condition_ids)
        parts = ["in a fixed order" if block.order == "fixed" else "in a random order of their own"]
        if block.each_sees and block.each_sees < max(sizes):
            parts.append(f"on a balanced subset of {block.each_sees:,} of the stimuli")
        if block.questions and len(block.questions) < len(protocol.questions):
            parts.append(f"asking only {listed(block.questions)}")
        return ", ".join(parts)

    def questions(self) -> Iterator[str]:
        was, shown, names = self.tense.was, self._shown(), agent_names(self.protocol)
        if len(names) > 1:
            called = listed(f"{quote(name, {})} ({agent})" for agent, name in names.items())
            swap = ", with the looks of a and b swapped for half of the participants"
            yield f"The agents {self.tense.were} {called}{swap * self.protocol.swaps_colours}."
        for question in self.protocol.questions:
            about = {"clip": "the whole stimulus", "each_agent": "each agent"}
            whom = about.get(question.about, f"agent {question.about}")
            yield (
                f"The question {quote(question.text, names)} ({question.id}) {was} asked about "
                f"{whom}{_when(question, shown)}, and answered {_how(question, names)}"
                f"{'' if question.required else ', or skipped'}."
            )
        for when, pages in (("Before", self.protocol.before), ("After", self.protocol.after)):
            if asked := [_page(page) for page in pages if page.questions]:
                there = (
                    f"{self.tense.were} questionnaires" if asked[1:] else f"{was} a questionnaire"
                )
                yield f"{when} the trials there {there} on {'; and on '.join(asked)}."

    def extras(self) -> Iterator[str]:
        protocol, procedure = self.protocol, self.protocol.procedure
        groups = {group.condition: group for group in protocol.groups}.values()
        checked = [bool(protocol.comprehension_questions(group)) for group in groups]
        practice = len(protocol.practice_trials) * procedure.practice
        extras = {
            "an example beside the instructions": protocol.example,
            "a comprehension check with two tries" + " in some conditions" * (not all(checked)): (
                any(checked)
            ),
            "a practice trial" if practice == 1 else f"{practice} practice trials": practice,
            counted(procedure.attention_checks, "attention check"): procedure.attention_checks,
            counted(len(protocol.catch_trials), "catch trial"): protocol.catch_trials,
            "a midway break": procedure.midway_break and protocol.trial_count > 1,
        }
        if used := [extra for extra, present in extras.items() if present]:
            is_one = len(used) == 1 and used[0].startswith(("a", "1 "))
            there = self.tense.was if is_one else self.tense.were
            yield f"Besides the trials there {there} {listed(used)}."

    def exclusions(self) -> Iterator[str]:
        if grounds := grounds_for_exclusion(self.protocol):
            yield f"Grounds for exclusion, fixed with the protocol: {'; '.join(grounds)}."


def grounds_for_exclusion(protocol: Protocol) -> list[str]:
    rules = protocol.exclusion
    kinds = {
        "attention checks": protocol.procedure.attention_checks,
        "catch trials": protocol.catch_trials,
    }
    checks = " or ".join(name for name, present in kinds.items() if present)
    failing = (
        f"more than {{}} failed {checks}" if rules.max_failed_attention else f"any failed {checks}"
    )
    moves = any(protocol.clip_seconds)  # an image cannot freeze or be rushed
    too_fast = ", or answers that reach the server faster than the clips play" * moves
    limits = {
        failing: rules.max_failed_attention if checks else None,
        f"a picture frozen for over {CHOPPY_GAP_MS} ms in more than {{}}% of trials": (
            rules.max_choppy_percent if moves else None
        ),
        "the same answer more than {}% of the time": rules.max_same_answer_percent,
        "a median response time below {} ms": rules.min_median_rt_ms or None,
        "evidence of automation (a browser that reports being controlled by a program"
        f"{too_fast})": rules.automation or None,
    }
    return [text.format(limit) for text, limit in limits.items() if limit is not None]


def _name_of(stimulus: AnyStimulus) -> tuple[str, str]:
    noun, rest = STIMULUS_NAMES.get(stimulus.kind, (stimulus.kind, ""))
    count = len(stimulus.agents)
    return noun, rest.format(agents=f"{NUMBERS[count]} agent{'s' * (count != 1)}")


def _when(question: Question, stimuli: Sequence[AnyStimulus]) -> str:
    times = {
        (each.time_unit, *(at for at in question.times(each) if at is not None)) for each in stimuli
    }
    if all(len(own) == 1 for own in times):
        return ""
    pauses = " at pauses set for each clip"
    if len(times) == 1:
        unit, *ats = times.pop()
        plural = "s" * (ats != [1])
        pauses = f" at {'pauses' if ats[1:] else 'a pause'} after "
        pauses += f"{some([f'{at:g}' for at in ats])} {unit}{plural}"
    return f"{pauses} and at the end" if question.at_end else pauses


def _how(question: Question, names: Mapping[str, str]) -> str:
    if isinstance(question, Choice):
        options = [quote(option.label, names) for option in question.options]
        return f"by choosing {some(options, 'or')}"
    if isinstance(question, Slider | Scale):
        ends = [f"{end:g}" for end in question.bounds]
        if labels := question.labels:
            ends = [f"{ends[end]} ({quote(labels[end], names)})" for end in (0, -1)]
        start = ", which starts with no value" * isinstance(question, Slider)
        return f"on a {question.kind} from {ends[0]} to {ends[1]}{start}"
    if isinstance(question, Number):
        return f"with {question.allowed}" + f" ({question.unit})" * bool(question.unit)
    return "in free text"


def _page(page: Questionnaire) -> str:
    only = f" (only in {listed(page.conditions)})" if page.conditions else ""
    return some([question.id for question in page.questions]) + only
