"""Checking that the parts of a protocol fit together, so that every person's run can be planned."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from experiment_app.protocol.counterbalance import MAX_GROUPS
from experiment_app.protocol.design import Block, Condition, Questionnaire, Subset
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import AFTER_ASSIGNMENT, text_problem
from models_engine.questions import Choice, Question, Text, asks
from models_engine.questions.kinds import Rating

MAX_ASKS_A_TRIAL = 200
MAX_TRIALS = 4000
MAX_CHARACTERS_AT_ONCE = 40_000
"""Of free text in one trial or questionnaire."""
MAX_ANSWER_BYTES = 6 * MAX_CHARACTERS_AT_ONCE + 20_000
"""Enough for the JSON of any trial's or questionnaire's answers."""


def text_problems(texts: Mapping[str, str], accepted: Mapping[str, str]) -> list[str]:
    """A text that is as in `accepted` is not checked again."""
    return [
        f"texts: {name} {problem}"
        for name, text in texts.items()
        if text != accepted.get(name) and (problem := text_problem(name, text))
    ]


def problems(protocol: Protocol, accepted_texts: Mapping[str, str]) -> list[str]:
    """Each as "place: cause"."""
    found = text_problems(protocol.texts, accepted_texts)
    for check in (_ids, _questions, _questionnaires, _conditions, _blocks, _special_trials):
        found += check(protocol)
    return found or list(_runs(protocol))


def _unknown(place: str, given: Iterable[str], known: Collection[str], what: str) -> Iterator[str]:
    return (f"{place}: there is no {what} {name!r}." for name in given if name not in known)


def _ids(protocol: Protocol) -> Iterator[str]:
    pages = protocol.before + protocol.after
    named: dict[str, Sequence[Question | Questionnaire | Condition | Block]] = {
        "questions": [*protocol.questions, *(each for page in pages for each in page.questions)],
        "questionnaires": pages,
        "conditions": protocol.conditions,
        "blocks": protocol.blocks,
    }
    for section, parts in named.items():
        for id, count in Counter(part.id.lower() for part in parts).items():
            if count > 1:
                yield f"{section}: {count} have the id {id!r}; give each its own."


def _placeholders(place: str, protocol: Protocol, *texts: str) -> Iterator[str]:
    agents = {agent for stimulus in protocol.stimulus_set for agent in stimulus.agents}
    for name in re.findall(r"\{(\w+)\}", " ".join(texts)):
        if name not in {"trials", "minutes", *agents}:
            yield f"{place}: {{{name}}} would not be filled in."


def _wording(place: str, protocol: Protocol, question: Question) -> Iterator[str]:
    labels = [option.label for option in question.options] if isinstance(question, Choice) else []
    if not all(text.strip() for text in (question.text, *labels)):
        yield f"{place}: its text and its options’ labels must not be empty."
    ends = question.labels if isinstance(question, Rating) else []
    yield from _placeholders(place, protocol, question.text, *labels, *ends)


def _questions(protocol: Protocol) -> Iterator[str]:
    stimuli = protocol.stimulus_set
    for question in protocol.questions:
        place = f"questions.{question.id}"
        yield from _wording(place, protocol, question)
        if question.hypothesis and not question.is_scored:
            yield f"{place}: a hypothesis needs options with scores, or a range from min to max."
        if isinstance(question.pauses, dict):
            known = stimuli.index | protocol.extra_set.index
            yield from _unknown(f"{place}.pauses", question.pauses, known, "stimulus")
            groups = [
                ([protocol.stimulus(id)], times)
                for id, times in question.pauses.items()
                if id in known
            ]
        else:
            groups = [(list(stimuli), question.pauses)]
        for clips, times in groups:
            for at in times:
                reached = [clip for clip in clips if at < clip.length]
                if not reached:
                    whose = repr(clips[0].id) if len(clips) == 1 else "any clip"
                    yield f"{place}.pauses: {at:g} is not before the end of {whose}."
                elif at % 1 and any(clip.time_unit == "step" for clip in reached):
                    yield f"{place}.pauses: {at:g} is not a whole number of steps."
        if not any(asks([question], stimulus) for stimulus in stimuli):
            cause = "no stimulus has the agent that it is about"
            if not (question.at_end or question.pauses):
                cause = "it has no pauses, and at_end is off"
            yield f"{place}: it is never asked, because {cause}."


def _questionnaires(protocol: Protocol) -> Iterator[str]:
    for page in protocol.before + protocol.after:
        place = f"questionnaire {page.id}"
        if not (page.text.strip() or page.questions):
            yield f"{place}: it needs a text or a question."
        yield from _placeholders(place, protocol, page.text)
        yield from _unknown(place, page.conditions, protocol.condition_ids, "condition")
        for question in page.questions:
            yield from _wording(f"{place}, {question.id}", protocol, question)
            if question.about != "clip" or question.pauses or not question.at_end:
                yield f"{place}, {question.id}: only a trial’s question has agents or pauses."


def _subset(place: str, protocol: Protocol, subset: Subset) -> Iterator[str]:
    stimuli = protocol.stimulus_set
    yield from _unknown(place, subset.ids, stimuli.index, "stimulus")
    for factor, levels in subset.factors.items():
        known = {each.factors[factor] for each in stimuli if factor in each.factors}
        yield from _unknown(place, levels, known, f"stimulus whose factor {factor!r} is")


def _conditions(protocol: Protocol) -> Iterator[str]:
    trial_questions = [question.id for question in protocol.questions]
    for condition in protocol.conditions:
        place = f"conditions.{condition.id}"
        yield from _subset(place, protocol, condition.stimuli)
        yield from _unknown(place, condition.questions, trial_questions, "trial question")
        yield from _unknown(place, condition.wording, protocol.all_questions, "question")
        yield from _placeholders(place, protocol, *condition.wording.values())
        if not all(text.strip() for text in condition.wording.values()):
            yield f"{place}: a question’s wording must not be empty."
        for name, text in condition.texts.items():
            if problem := text_problem(name, text):
                yield f"{place}.texts: {name} {problem}"
            elif name not in AFTER_ASSIGNMENT:
                yield f"{place}.texts: {name} is the same for everyone."


def _blocks(protocol: Protocol) -> Iterator[str]:
    trial_questions = [question.id for question in protocol.questions]
    for block in protocol.blocks:
        place = f"blocks.{block.id}"
        yield from _subset(place, protocol, block.stimuli)
        yield from _unknown(place, block.questions, trial_questions, "trial question")
        yield from _placeholders(place, protocol, block.text)
    fixed = [each.id for each in protocol.stimulus_set if not each.can_flip]
    if fixed and protocol.counterbalance.flip:
        yield f"counterbalance.flip: {fixed[0]!r} cannot be shown upside down."


def _special_trials(protocol: Protocol) -> Iterator[str]:
    known = protocol.stimulus_set.index | protocol.extra_set.index
    yield from _unknown("example", filter(None, [protocol.example]), known, "stimulus")
    yield from _unknown("practice_trials", protocol.practice_trials, known, "stimulus")
    questions = {question.id: question for question in protocol.questions}
    for catch in protocol.catch_trials:
        place = f"catch trial {catch.stimulus}"
        question, limits = questions.get(catch.question), (catch.min, catch.max)
        if catch.stimulus not in known:
            yield f"{place}: there is no such stimulus."
        elif question is None or isinstance(question, Text):
            yield f"{place}: {catch.question!r} must be a trial question, and not free text."
        elif not asks([question], protocol.stimulus(catch.stimulus)):
            yield f"{place}: {question.id} is not asked about this stimulus."
        elif isinstance(question, Choice):
            yield from _unknown(place, catch.options, question.codes, "option")
            if not catch.options or limits != (None, None):
                yield f"{place}: give the options that pass, and no min or max."
        elif catch.options or limits == (None, None):
            yield f"{place}: give the min or max that passes, and no options."
        elif not catch.expected.overlaps(*question.bounds):
            yield f"{place}: no answer could pass."


def _runs(protocol: Protocol) -> Iterator[str]:
    """What can be checked only once every name is known to exist."""
    balance = protocol.counterbalance
    rotations = 2 ** (balance.colours + balance.option_order)
    rotations *= len(protocol.blocks) if balance.block_order else 1
    if (groups := len(protocol.condition_ids) * rotations * protocol.subset_count) > MAX_GROUPS:
        yield (
            f"blocks: the design has {groups:,} groups to balance, above the limit of "
            f"{MAX_GROUPS:,}. Let each_sees divide the number of stimuli."
        )
    if protocol.trial_count > MAX_TRIALS:
        yield f"blocks: {protocol.trial_count:,} trials are above the limit of {MAX_TRIALS:,}."
    if (most := max(map(len, protocol.slots))) > MAX_ASKS_A_TRIAL:
        yield f"questions: a trial takes {most} answers, above the limit of {MAX_ASKS_A_TRIAL}."
    screens = [[ask.question for ask in slots] for slots in protocol.slots]
    screens += [[each.id for each in page.questions] for page in protocol.before + protocol.after]
    room = {id: getattr(each, "max_length", 0) for id, each in protocol.all_questions.items()}
    if max(sum(room[id] for id in ids) for ids in screens) > MAX_CHARACTERS_AT_ONCE:
        yield (
            f"questions: one trial or questionnaire takes over {MAX_CHARACTERS_AT_ONCE:,} "
            "characters of free text; lower max_length."
        )
    shown = {
        (id, block.id): protocol.stimuli_in(id, block)
        for id in protocol.condition_ids
        for block in protocol.blocks
    }
    for block in protocol.blocks:
        size = max(len(shown[id, block.id]) for id in protocol.condition_ids)
        if size < (block.each_sees or 1):
            yield f"blocks.{block.id}: it has only {size} stimuli with something to ask."
    for id in protocol.condition_ids:
        place = f"conditions.{id}" if id else "questions"
        blocks = [block for block in protocol.blocks if shown[id, block.id]]
        if not blocks:
            yield f"{place}: it has no trials."
        elif protocol.procedure.attention_checks and not any(
            _can_instruct(protocol, id, block) for block in blocks
        ):
            yield f"{place}: attention checks need a question that is not free text."


def _can_instruct(protocol: Protocol, condition: str, block: Block) -> bool:
    """Whether each of a block's trials has a question on which an answer can be named."""
    questions = [each for each in protocol.questions_in(condition, block) if each.instructed(0)]
    stimuli = protocol.stimulus_set.stimuli
    return all(asks(questions, stimuli[index]) for index in protocol.stimuli_in(condition, block))
