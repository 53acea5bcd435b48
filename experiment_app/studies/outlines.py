"""A line or two about each part of a protocol, for the lists on the Questions and Design pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from experiment_app.protocol.design import Block, CatchTrial, Condition
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.forms.fields import PausesField
from experiment_app.studies.parts import id_of
from models_engine.questions import Choice, Question, Text
from models_engine.wording import counted


@dataclass(frozen=True)
class Row:
    id: str
    title: str
    facts: str
    rows: Sequence["Row"] = ()
    """A questionnaire's questions."""
    when: str = ""


def questions(asked: Iterable[Question]) -> list[Row]:
    return [Row(each.id, each.text, _joined(_question_facts(each))) for each in asked]


def _question_facts(question: Question) -> list[object]:
    if isinstance(question, Choice):
        labels = [option.label for option in question.options]
        answers = "Choice: " + ", ".join(labels[:6]) + ("…" if labels[6:] else "")
    elif isinstance(question, Text):
        answers = "Free text"
    else:
        answers = (
            f"{question.kind} {question.min:g}–{question.max:g}"
            if question.is_scored
            else question.kind
        )
    about = {"clip": "", "each_agent": "about each agent"}
    pauses = question.pauses
    times = "each stimulus’s own times" if isinstance(pauses, dict) else PausesField.typed(pauses)
    return [
        answers,
        about.get(question.about, f"about agent {question.about}"),
        pauses and f"pauses at {times}",
        not question.required and "optional",
        question.private and "private",
        question.hypothesis and f"compared with models of “{question.hypothesis}”",
    ]


def questionnaires(protocol: Protocol) -> list[Row]:
    times = {"Before the instructions": protocol.before, "After the trials": protocol.after}
    return [
        Row(
            page.id,
            page.id,
            _joined([when, page.conditions and f"only in {', '.join(page.conditions)}"]),
            questions(page.questions),
            when,
        )
        for when, pages in times.items()
        for page in pages
    ]


def conditions(protocol: Protocol) -> list[Row]:
    def facts(condition: Condition) -> str:
        own = [
            condition.texts and f"{counted(len(condition.texts), 'text')} of its own",
            condition.wording and f"rewords {', '.join(condition.wording)}",
            *_selection(protocol, condition),
        ]
        return _joined(own) or "Nothing of its own"

    return [Row(each.id, each.id, facts(each)) for each in protocol.conditions]


def blocks(protocol: Protocol) -> list[Row]:
    def facts(block: Block) -> str:
        stimuli, asked = _selection(protocol, block)
        subset = block.each_sees and f"each person sees {block.each_sees}"
        order = "shuffled" if block.order == "random" else "in a fixed order"
        page = block.text and "after a page of its own"
        return _joined([stimuli or "all stimuli", subset, order, asked, page])

    return [Row(each.id, each.id, facts(each)) for each in protocol.blocks]


def catch_trials(protocol: Protocol) -> list[Row]:
    def facts(catch: CatchTrial) -> str:
        ends = {"at least": catch.min, "at most": catch.max}
        limits = " and ".join(f"{word} {end:g}" for word, end in ends.items() if end is not None)
        return f"Passed if {catch.question} is {' or '.join(catch.options) or limits}"

    return [Row(id_of(vars(each)), each.stimulus, facts(each)) for each in protocol.catch_trials]


def crossing(protocol: Protocol) -> str:
    """What the groups are made of, such as "2 conditions × 7 subsets of the stimuli"."""
    factors = {
        "condition": "conditions",
        "a_is_red": "colourings",
        "listed_order": "option orders",
        "first_block": "block orders",
        "subset": "subsets of the stimuli",
    }
    levels = {name: len({getattr(each, name) for each in protocol.groups}) for name in factors}
    return " × ".join(f"{count} {factors[name]}" for name, count in levels.items() if count > 1)


def _selection(protocol: Protocol, part: Condition | Block) -> tuple[str, str]:
    shown, total = len(part.stimuli.indices(protocol.stimulus_set)), len(protocol.stimulus_set)
    stimuli = f"{shown} of {total} stimuli" if shown < total else ""
    return stimuli, f"asks only {', '.join(part.questions)}" if part.questions else ""


def _joined(facts: Iterable[object]) -> str:
    text = " · ".join(str(fact) for fact in facts if fact)
    return text[:1].upper() + text[1:]
