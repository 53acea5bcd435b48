"""The form for everything that participants read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict

from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import DEFAULT_TEXTS, LABELS, LOOKS, PAGES, text_problem
from experiment_app.studies.forms.fields import TextField
from experiment_app.studies.forms.parts import with_tab
from experiment_app.web.editing import EditForm
from models_engine.errors import InputError
from models_engine.stimuli import MediaFile
from models_engine.stimuli.base import Json

USUAL_PAGES = ("consent", "story", "questions", "ready", "break", "debrief")
TITLES = {
    "automation_notice": "Notice of the automation rule",
    "submission_notice": "Below the consent text, for people from a recruitment service",
    "story": "Instructions",
    "questions": "Comprehension questions",
    "ready": "Before the first trial",
    "break": "Midway break",
    "no_consent": "After declining consent",
    "failed_check": "After failing the comprehension check",
    "incompatible": "On an incompatible device",
    "withdraw": "Before withdrawing",
    "withdrawn": "After withdrawing",
    "full": "When the study is full",
    "closed": "When the study is not open",
    "missing_id": "When the recruiter’s id is missing",
    "id_in_use": "When a SONA id is already in use",
    "unknown_run": "When a session no longer exists",
    "lab_resume": "When a shared computer has an unfinished session",
    "already_started": "After declining in one tab, having agreed in another",
    "withdrawing": "While a withdrawal is being sent",
    "page_title": "Title of the browser’s tab",
    "example": "Caption of the example",
    "watch": "While a clip plays",
    "attention": "An attention check’s instruction",
    "progress": "Beside the progress bar",
    "animation": "An animation, for screen readers",
    "video": "A video, for screen readers",
    "image": "An image, for screen readers",
}
HELP = {
    "questions": "A question, then its options on the lines below: * before the right one and - "
    "before the others. Leave an empty line between questions. Empty: no check.",
    "automation_notice": "Ends the consent page while “Evidence of automation” is on under "
    "Procedure. Without that rule, it is not shown and nothing is recorded.",
    "submission_notice": "Shown while “Remember a failed check after erasure” is on under "
    "Procedure. Without that setting, no such code is kept.",
}
SECTIONS = ("texts", "questions", "before", "after", "conditions", "blocks")

Wording = tuple[str, str, str, Any, str | int]
"""A field's name, its group's title and its label, and the container and key of its text."""


def title_of(name: str) -> str:
    """Where a text appears or, if its English default says enough, that default."""
    return TITLES.get(name) or LABELS.get(name, name.capitalize())


def unused_labels(protocol: Protocol) -> set[str]:
    """Those for kinds of stimulus, and for agents' looks, that the study does not have."""
    stimuli = [*protocol.stimulus_set, *protocol.extra_set]
    kinds = {each.kind if isinstance(each, MediaFile) else "animation" for each in stimuli}
    agents = max((len(each.agents) for each in stimuli if not each.agent_names), default=0)
    return {"animation", "video", "image", *LOOKS[agents:]} - kinds


class ParticipantTextsForm(EditForm):
    def __init__(self, protocol: Protocol, data: QueryDict | None) -> None:
        self.content = protocol.model_dump(include=set(SECTIONS))
        self.wordings = list(_wordings(self.content))
        initial = {name: holder[key] for name, _, _, holder, key in self.wordings}
        super().__init__(data, initial=protocol.texts | initial)
        unused = unused_labels(protocol)
        for name, default in DEFAULT_TEXTS.items():
            if name in unused:
                continue
            rows = min(18, 3 + len(protocol.texts[name]) // 45) if name in PAGES else 0
            self.fields[name] = TextField(
                rows, label=title_of(name), help_text=HELP.get(name, ""), required=bool(default)
            )
        for name, _, label, holder, key in self.wordings:
            rows = min(12, 2 + holder[key].count("\n")) if "\n" in holder[key] else 0
            self.fields[name] = TextField(rows, label=label, required=bool(holder[key]))

    def clean(self) -> None:
        """Check the texts that were edited. A stored one may predate a check."""
        for name, text in self._edited().items():
            if name in DEFAULT_TEXTS and (problem := text_problem(name, text)):
                self.add_error(name, f"This text {problem}")

    def _edited(self) -> dict[str, str]:
        """Fields drop the space around a text, which alone is no edit."""
        typed = self.cleaned_data.items()
        return {name: text for name, text in typed if text != self.initial[name].strip()}

    def sections(self) -> Json:
        edited = self._edited()
        for name, _, _, holder, key in self.wordings:
            holder[key] = edited.get(name, holder[key])
        self.content["texts"] |= {name: edited[name] for name in edited.keys() & DEFAULT_TEXTS}
        return self.content

    def report(self, error: InputError) -> None:
        """A placeholder that would not be filled in is shown at the field that has it."""
        edited = self._edited()
        for problem in error.shown:
            cause = problem.partition(": ")[2]
            start = cause.partition(" ")[0]
            holders = [name for name, text in edited.items() if start[:1] == "{" and start in text]
            self.add_error(*(holders[0], cause) if holders else (None, with_tab(problem)))

    def page_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in PAGES]

    def label_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in LABELS if name in self.fields]

    def wording_groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        groups = defaultdict(list)
        for name, title, *_ in self.wordings:
            groups[title].append(self[name])
        return list(groups.items())


def _wordings(content: Json) -> Iterator[Wording]:
    """The texts that belong to questions, questionnaires, blocks and conditions."""
    for question in content["questions"]:
        yield from _of_question(question, f"Trial question “{question['id']}”", "Question")
    for page in content["before"] + content["after"]:
        title = f"Questionnaire “{page['id']}”"
        yield f"page.{page['id']}", title, "Text at the top", page, "text"
        for question in page["questions"]:
            yield from _of_question(question, title, f"Question “{question['id']}”")
    for block in content["blocks"]:
        if block["text"]:
            yield f"block.{block['id']}", "Blocks", f"Before “{block['id']}”", block, "text"
    for condition in content["conditions"]:
        name, title = f"condition.{condition['id']}", f"Condition “{condition['id']}”"
        for key in condition["texts"]:
            yield f"{name}.texts.{key}", title, title_of(key), condition["texts"], key
        for id in condition["wording"]:
            yield f"{name}.wording.{id}", title, f"Question “{id}”", condition["wording"], id


def _of_question(question: Json, title: str, label: str) -> Iterator[Wording]:
    name = f"question.{question['id']}"
    yield name, title, label, question, "text"
    for option in question.get("options", []):
        yield f"{name}.option.{option['id']}", title, f"Option “{option['id']}”", option, "label"
    for number in range(len(labels := question.get("labels", []))):
        yield (
            f"{name}.label.{number}",
            title,
            f"Label {number + 1} of {len(labels)}",
            labels,
            number,
        )
    if question.get("unit"):
        yield f"{name}.unit", title, "Unit", question, "unit"
