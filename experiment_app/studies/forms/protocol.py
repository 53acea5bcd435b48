"""The Procedure form. The protocol's own declarations supply its fields."""

from typing import Any

from django import forms
from django.http import QueryDict

from experiment_app.models import Study
from experiment_app.protocol.settings import ExclusionRules, Procedure
from experiment_app.web.editing import EditForm
from models_engine.questions.base import Section

GROUPS = {
    "Trials": ["step_ms", "lead_in_ms", "max_replays", "practice", "midway_break"],
    "Checks": ["attention_checks", "comprehension_check", "remember_failed_check"],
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
    """A setting that could do nothing to this study's stimuli is not offered."""

    title = forms.CharField(max_length=200, help_text="For you; participants do not see it.")

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        protocol = study.protocol
        initial = protocol.procedure.model_dump() | protocol.exclusion.model_dump()
        super().__init__(data, initial={"title": study.title, **initial})
        self.fields |= fields_of(Procedure) | fields_of(ExclusionRules)
        stimuli = (*protocol.stimulus_set, *protocol.extra_set)
        if all(each.time_unit != "step" for each in stimuli):
            del self.fields["step_ms"]
        if not any(each.length for each in stimuli):
            for name in ("lead_in_ms", "max_replays", "max_choppy_percent"):
                del self.fields[name]
        if not protocol.practice_trials:
            self.fields["practice"].help_text = "There is none until you choose one under Design."
        own = (each.texts.get("questions") for each in protocol.conditions)
        if not (protocol.texts["questions"] or any(own)):
            check = self.fields["comprehension_check"]
            check.help_text = "There is none until you write its questions under Texts."

    def procedure_groups(self) -> dict[str, list[forms.BoundField]]:
        grouped = {name for names in GROUPS.values() for name in names}
        others = [name for name in ("title", *Procedure.model_fields) if name not in grouped]
        return {
            heading: [self[name] for name in names if name in self.fields]
            for heading, names in ({"The study": others} | GROUPS).items()
        }

    def exclusion_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ExclusionRules.model_fields if name in self.fields]

    def sections(self) -> dict[str, Any]:
        values = {**self.initial, **self.cleaned_data}
        return {
            "procedure": {name: values[name] for name in Procedure.model_fields},
            "exclusion": {name: values[name] for name in ExclusionRules.model_fields},
        }
