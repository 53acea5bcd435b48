"""Forms for the sections of a protocol. The protocol's own declarations supply their fields."""

from typing import Any

from django import forms
from django.http import QueryDict

from experiment_app.models import Study
from experiment_app.protocol.settings import ExclusionRules, Procedure
from experiment_app.protocol.texts import LABELS, PAGES, text_problem
from experiment_app.web.editing import EditForm
from experiment_app.web.forms import Form, JSONFileField
from models_engine.planning import StimulusSet, read_stimuli
from models_engine.questions.base import MAX_TEXT_LENGTH, Section

PAGE_TITLES = {
    "automation_notice": "Notice of the automation rule",
    "submission_notice": "Below the consent text, for people from a recruitment service",
    "story": "Cover story",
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
}


def fields_of(section: type[Section]) -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    for name, schema in section.model_json_schema()["properties"].items():
        described = {"label": schema["title"], "help_text": schema.get("description", "")}
        kind, *or_null = schema.get("anyOf", [schema])
        if kind["type"] == "boolean":
            fields[name] = forms.BooleanField(required=False, **described)
        elif kind["type"] == "integer":
            limits = {"min_value": kind["minimum"], "max_value": kind["maximum"]}
            fields[name] = forms.IntegerField(required=not or_null, **limits, **described)
        else:
            fields[name] = forms.RegexField(kind["pattern"], strip=True, **described)
    return fields


class ProcedureForm(EditForm):
    title = forms.CharField(max_length=200, help_text="For you; participants do not see it.")

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        protocol = study.protocol
        initial = protocol.procedure.model_dump() | protocol.exclusion.model_dump()
        super().__init__(data, initial={"title": study.title, **initial})
        self.fields |= fields_of(Procedure) | fields_of(ExclusionRules)

    def procedure_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ["title", *Procedure.model_fields]]

    def exclusion_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ExclusionRules.model_fields]

    def sections(self) -> dict[str, dict[str, Any]]:
        return {
            "procedure": {name: self.cleaned_data[name] for name in Procedure.model_fields},
            "exclusion": {name: self.cleaned_data[name] for name in ExclusionRules.model_fields},
        }


class MarkdownField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # Browsers post CRLF, which would turn every save into a new version.
        return str(super().to_python(value)).replace("\r\n", "\n")


class ParticipantTextsForm(EditForm):
    def __init__(self, data: QueryDict | None, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        for name, default in PAGES.items():
            self.fields[name] = MarkdownField(
                label=PAGE_TITLES.get(name, name.capitalize()),
                max_length=MAX_TEXT_LENGTH,
                widget=forms.Textarea({"rows": min(18, 3 + len(default) // 45), "dir": "auto"}),
            )
        self.fields["questions"].help_text = (
            "A question, then its options on the lines below: * before the right one and - before "
            "the others. Leave an empty line between questions."
        )
        self.fields["automation_notice"].help_text = (
            "Ends the consent page while “Evidence of automation” is on under Procedure. Without "
            "that rule, it is not shown and nothing is recorded."
        )
        self.fields["submission_notice"].help_text = (
            "Shown while “Remember a failed check after erasure” is on under Procedure. Without "
            "that setting, no such code is kept."
        )
        for name, default in LABELS.items():
            self.fields[name] = forms.CharField(
                label=default, max_length=MAX_TEXT_LENGTH, widget=forms.TextInput({"dir": "auto"})
            )

    def clean(self) -> None:
        """Check the texts that were edited. A stored one may predate a check."""
        for name, text in list(self.cleaned_data.items()):
            if text != self.initial[name].strip() and (problem := text_problem(name, text)):
                self.add_error(name, f"This text {problem}")

    def texts(self) -> dict[str, str]:
        """Fields drop the space around a text, which alone is no edit."""
        return {
            name: self.initial[name] if text == self.initial[name].strip() else text
            for name, text in self.cleaned_data.items()
        }

    def page_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in PAGES]

    def label_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in LABELS]


class StimuliForm(Form):
    file = JSONFileField(label="Stimulus set (JSON)")

    def stimuli(self) -> StimulusSet:
        upload = self.cleaned_data["file"]
        return read_stimuli(upload.read(), upload.name)
