"""Forms for creating and running a study."""

from django import forms

from experiment_app.models import Study
from experiment_app.protocol.loading import parse_protocol
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.built_in import BUILT_IN
from experiment_app.studies.lifecycle import default_protocol
from experiment_app.web.forms import Form, JSONFileField, TitleForm
from models_engine.planning import builtin_stimuli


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
