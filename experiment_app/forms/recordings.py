"""Forms for collections, and for saying how a recording's file should be read."""

from typing import Any

from django import forms
from django.http import QueryDict

from experiment_app.forms import Form
from experiment_app.models import Analysis, Collection
from experiment_app.models.recordings import MAX_LABEL_LENGTH
from models_engine.playground.readers import FORMATS

TIME_UNITS = {
    "s": "Seconds",
    "ms": "Milliseconds",
    "frames": "Frames",
    "us": "Microseconds",
    "ns": "Nanoseconds",
    "min": "Minutes",
    "h": "Hours",
    "d": "Days",
}
COLUMNS = ("time_column", "id_column", "x_column", "y_column")
# What the reader needs → the question, and the fields that answer it.
QUESTIONS = {
    "clip": ("Which of this file’s recordings should be analysed?", ["clip"]),
    "fps": ("How many frames a second did the video have?", ["fps"]),
    "format": ("What format is this file in?", ["format", "fps"]),
    "time_unit": ("What does the time column count?", ["time_unit"]),
    "time_column": ("Which column holds the time?", ["time_column"]),
    "id_column": ("Which column says who is who?", ["id_column"]),
    "x_column": ("Which columns hold the position?", ["x_column", "y_column"]),
    "y_column": ("Which columns hold the position?", ["x_column", "y_column"]),
}


class MethodForm(Form):
    method = forms.ChoiceField(choices=Collection.Method.choices)


class LabelForm(Form):
    label = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)


class ReadingForm(Form):
    """An empty field leaves the matter to the reader."""

    format = forms.ChoiceField(required=False)
    fps = forms.FloatField(
        required=False, label="Frames a second", help_text="For a file that counts frames."
    )
    time_unit = forms.ChoiceField(required=False)
    unit = forms.CharField(
        required=False,
        max_length=20,
        label="Unit of positions",
        help_text="Such as m, cm or px. It names the numbers and rescales nothing.",
    )
    time_column = forms.ChoiceField(required=False)
    id_column = forms.ChoiceField(required=False, label="Identity column")
    x_column = forms.ChoiceField(required=False, label="x column")
    y_column = forms.ChoiceField(required=False, label="y column")
    clip = forms.ChoiceField(required=False, label="Recording in the file")

    def __init__(self, analysis: Analysis, data: QueryDict | None = None, **kwargs: Any) -> None:
        super().__init__(data, initial=analysis.recording.options, **kwargs)
        columns = {name: name for name in analysis.layout.get("columns", []) if name}
        choices = {"format": FORMATS, "time_unit": TIME_UNITS, **dict.fromkeys(COLUMNS, columns)}
        if clips := analysis.layout.get("clips"):
            choices["clip"] = {name: name for name in clips}
        else:
            del self.fields["clip"]
        for name, named in choices.items():
            field, found = self.fields[name], analysis.layout.get(name)
            assert isinstance(field, forms.ChoiceField)
            found = found if name not in analysis.recording.options else None
            automatic = f"Automatic: {named.get(found, found)}" if found else "Automatic"
            field.choices = [("", automatic), *named.items()]


class AnswerForm(ReadingForm):
    """Only the fields that answer the reader's question."""

    def __init__(self, analysis: Analysis, data: QueryDict | None = None) -> None:
        super().__init__(analysis, data, auto_id=f"answer-{analysis.needs}-%s")
        self.question, names = QUESTIONS[analysis.needs]
        self.fields = {name: self.fields[name] for name in names}
        for name, field in self.fields.items():
            field.required, field.help_text = name != "fps" or len(names) == 1, ""
            if isinstance(field, forms.ChoiceField):
                field.choices = [("", "Choose…"), *list(field.choices)[1:]]  # type: ignore[arg-type]
