"""Forms for a power analysis, for simulating participants, and for a model from a file."""

import re
from math import ceil

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from experiment_app.models import Source, Study
from experiment_app.protocol.plans import plan
from experiment_app.results.simulation import NO_MODEL, answering_models
from experiment_app.web.forms import Form
from models_engine.comparison import MIN_PARTICIPANTS, ResponseModel
from models_engine.comparison.recovery import MAX_SIZE, SIZES
from models_engine.observers.registry import MAX_NAME_LENGTH

MAX_SIZES = 10
MAX_RUNS = 500
USUAL_SIMULATED, MAX_SIMULATED = 20, 2000
PEOPLE_PER_STIMULUS = 10
"""Where each person sees few of the stimuli, the form suggests enough people to reach this."""
MAX_PREDICTIONS_BYTES = 10 * 10**6


class PowerForm(Form):
    sizes = forms.CharField(
        max_length=100,
        initial=", ".join(map(str, SIZES)),
        label="Numbers of participants",
        help_text=f"Up to {MAX_SIZES} study sizes, each from {MIN_PARTICIPANTS} to {MAX_SIZE}.",
    )
    runs = forms.IntegerField(
        min_value=1,
        max_value=MAX_RUNS,
        initial=50,
        label="Simulated studies",
        help_text="For each size and each model. More give steadier figures.",
    )
    noise = forms.FloatField(
        min_value=0.05,
        max_value=20,
        initial=ResponseModel().noise,
        label="Response noise",
        help_text="How far answers stray. At 1, choices roughly match the model’s probabilities.",
    )
    lapse = forms.FloatField(
        min_value=0,
        max_value=1,
        initial=ResponseModel().lapse,
        label="Lapse rate",
        help_text="The share of answers given at random.",
    )
    seed = forms.IntegerField(
        min_value=0, max_value=2**32, initial=0, help_text="The same seed gives the same figures."
    )

    def clean_sizes(self) -> list[int]:
        typed = re.findall(r"[^\s,;]+", self.cleaned_data["sizes"])
        if bad := [size for size in typed if not (size.isdecimal() and int(size) <= MAX_SIZE)]:
            raise forms.ValidationError(
                f"“{bad[0]}” is not a whole number from {MIN_PARTICIPANTS} to {MAX_SIZE}."
            )
        sizes = sorted(set(map(int, typed)))
        if not 1 <= len(sizes) <= MAX_SIZES:
            raise forms.ValidationError(f"Give 1 to {MAX_SIZES} sizes.")
        if sizes[0] < MIN_PARTICIPANTS:
            raise forms.ValidationError(
                f"A study of {sizes[0]} gets no verdict; that takes {MIN_PARTICIPANTS} or more."
            )
        return sizes


class SimulateForm(Form):
    participants = forms.IntegerField(min_value=1, max_value=MAX_SIMULATED, label="How many")
    model = forms.CharField(label="Answering as", required=False, widget=forms.Select)
    replace = forms.BooleanField(required=False, initial=True, label="Replace earlier ones")

    def __init__(self, study: Study, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.models = answering_models(study)
        self.fields["model"].widget.choices = [
            *((name, f"The model {name}") for name in self.models),
            (NO_MODEL, "Random guessers"),
        ]
        if not self.is_bound:
            self.fields["participants"].initial = _enough_people(study)
            if not study.participants.filter(source=Source.SIMULATED).exists():
                del self.fields["replace"]


def _enough_people(study: Study) -> int:
    protocol = study.protocol
    seen = {trial.stimulus for trial in plan(protocol, 0, 0).trials}
    needed = ceil(PEOPLE_PER_STIMULUS * len(protocol.stimuli_in_trials()) / len(seen))
    return min(max(needed, USUAL_SIMULATED), MAX_SIMULATED)


class PredictionsForm(Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="What figures call the model.")
    file = forms.FileField(
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text=f"CSV or Excel, up to {MAX_PREDICTIONS_BYTES // 10**6} MB.",
    )
    partial = forms.BooleanField(
        required=False,
        label="A partial model: it predicts only some of the cells",
        help_text="The models are then compared on the cells that all of them predict.",
    )

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > MAX_PREDICTIONS_BYTES:
            raise forms.ValidationError(
                f"The file is larger than {MAX_PREDICTIONS_BYTES // 10**6} MB."
            )
        return file
