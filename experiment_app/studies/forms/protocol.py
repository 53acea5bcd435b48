"""The Procedure form. The protocol's own declarations supply its fields."""

from typing import Any

from django import forms
from django.http import QueryDict

from experiment_app.models import Study
from experiment_app.protocol.settings import ExclusionRules, Procedure
from experiment_app.web.editing import EditForm
from models_engine.questions.base import Section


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
        stimuli = (*protocol.stimulus_set, *protocol.extra_set)
        if all(each.time_unit != "step" for each in stimuli):
            del self.fields["step_ms"]

    def procedure_fields(self) -> list[forms.BoundField]:
        names = ["title", *Procedure.model_fields]
        return [self[name] for name in names if name in self.fields]

    def exclusion_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ExclusionRules.model_fields]

    def sections(self) -> dict[str, Any]:
        values = {**self.initial, **self.cleaned_data}
        return {
            "procedure": {name: values[name] for name in Procedure.model_fields},
            "exclusion": {name: values[name] for name in ExclusionRules.model_fields},
        }
