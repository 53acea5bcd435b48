"""Forms for creating and running a study."""

from django import forms

from experiment_app.models import Role, Study
from experiment_app.protocol.schema import Protocol, parse_protocol
from experiment_app.studies.lifecycle import BUILT_IN, default_protocol
from experiment_app.web.forms import Form, JSONFileField, TitleForm
from models_engine.planning import MODELS, builtin_stimuli


class NewStudyForm(TitleForm):
    start = forms.ChoiceField(label="Start from", choices=list(BUILT_IN.items()))
    file = JSONFileField(
        required=False,
        label="Or replicate a protocol file",
        help_text="A file downloaded from any Chaselab study’s Procedure page.",
    )

    def protocol(self) -> Protocol:
        if upload := self.cleaned_data["file"]:
            return parse_protocol(upload.read(), upload.name)
        return default_protocol(builtin_stimuli(self.cleaned_data["start"]))


class StatusForm(Form):
    status = forms.ChoiceField(choices=Study.Status.choices[1:])  # there is no way back to draft


class SimulateForm(Form):
    participants = forms.IntegerField(min_value=1, max_value=2000, initial=20, label="How many")
    model = forms.ChoiceField(choices=[(m, m) for m in MODELS], initial="L2", label="Driven by")
    replace = forms.BooleanField(required=False, initial=True, label="Replace earlier ones")


class SearchForm(Form):
    query = forms.CharField(max_length=120, label="Find by id, code or receipt")


class DecisionForm(Form):
    excluded = forms.BooleanField(required=False)
    reason = forms.CharField(max_length=300)


class MemberForm(Form):
    username = forms.CharField(max_length=150, label="Account name")
    role = forms.TypedChoiceField(
        choices=[*Role.choices, ("", "No access")],
        coerce=lambda value: Role(int(value)),
        empty_value=None,
        required=False,
        initial=Role.VIEWER,
    )
