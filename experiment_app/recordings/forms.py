"""Forms for collections, their tables, and how a recording's file should be read."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from experiment_app.models import Analysis, Recording, RecordingCollection, Scoring
from experiment_app.models.recordings import MAX_LABEL_LENGTH
from experiment_app.web.editing import EditForm
from experiment_app.web.forms import Form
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
UP_AXES = {"z": "z is height: use x and y", "y": "y is height: use x and z (Unity, Motive)"}
COLUMNS = ("time_column", "id_column", "x_column", "y_column")
# What the reader needs → the question, and the fields that answer it.
QUESTIONS = {
    "clip": ("Which of this file’s recordings should be analysed?", ["clip"]),
    "fps": ("How many frames a second did the video have?", ["fps"]),
    "format": ("What format is this file in?", ["format", "fps"]),
    "time_unit": ("What does the time column count?", ["time_unit"]),
    "up_axis": ("Which axis points up?", ["up_axis"]),
    "time_column": ("Which column holds the time?", ["time_column"]),
    "id_column": ("Which column says who is who?", ["id_column"]),
    "x_column": ("Which columns hold the position?", ["x_column", "y_column"]),
    "y_column": ("Which columns hold the position?", ["x_column", "y_column"]),
}


class MethodForm(Form):
    method = forms.ChoiceField(choices=RecordingCollection.Method.choices)


class LabelForm(EditForm):
    label = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)
    group = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)

    def __init__(self, recording: Recording, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"label": recording.label, "group": recording.group})
        self.fields["label"].widget.attrs |= {"list": "labels", "placeholder": "Such as Tag"}
        self.fields["group"].widget.attrs |= {"list": "groups", "placeholder": "Such as Control"}


class NamingForm(EditForm):
    """A short text for each of many things, in fields named `PREFIX-N`.

    `stored` gives each number's title and present text. One that a request leaves out stays.
    """

    def __init__(
        self, prefix: str, stored: Mapping[int, tuple[str, str]], data: QueryDict | None = None
    ) -> None:
        self.numbers = {
            f"{prefix}-{n}": n for n in stored if data is None or f"{prefix}-{n}" in data
        }
        super().__init__(data, initial={name: stored[n][1] for name, n in self.numbers.items()})
        for name, number in self.numbers.items():
            self.fields[name] = forms.CharField(
                label=stored[number][0], max_length=MAX_LABEL_LENGTH, required=False
            )

    @classmethod
    def of(
        cls, field: str, recordings: Iterable[Recording], data: QueryDict | None = None
    ) -> "NamingForm":
        """For the recordings' labels or groups."""
        return cls(field, {r.pk: (r.name, getattr(r, field)) for r in recordings}, data)

    def texts(self) -> dict[int, str]:
        return {self.numbers[name]: text for name, text in self.values().items()}


class GroupingForm(Form):
    """Puts many recordings in one group."""

    containing = forms.CharField(label="Recordings whose name contains", max_length=255)
    group = forms.CharField(
        label="Are in the group",
        max_length=MAX_LABEL_LENGTH,
        widget=forms.TextInput(attrs={"list": "groups"}),
    )


class ReferenceForm(EditForm):
    reference = forms.CharField(max_length=MAX_LABEL_LENGTH)


class ChaseForm(EditForm):
    distance = forms.FloatField(min_value=0)
    speed = forms.FloatField(min_value=0)
    shortest = forms.FloatField(min_value=0, label="For at least (s)")
    unit = forms.ChoiceField()

    def __init__(
        self, collection: RecordingCollection, units: list[str], data: QueryDict | None = None
    ) -> None:
        """`units` are those of the recordings. With none, the limits are in the files' numbers."""
        stored = collection.chase or {}
        shown = {k: v if k == "unit" else f"{v:.12g}" for k, v in stored.items()}
        super().__init__(data, initial=shown)
        units = sorted({*units, stored.get("unit", "")} - {""})
        unit = units[0] if len(units) == 1 else "units"
        self.fields["distance"].label = f"Within ({unit})"
        self.fields["speed"].label = f"Both at least ({unit}/s)"
        field = self.fields["unit"]
        assert isinstance(field, forms.ChoiceField)
        field.choices, field.required = [(unit, unit) for unit in units], bool(units)
        if len(units) < 2:
            field.widget, self.initial["unit"] = forms.HiddenInput(), "".join(units)


class ScoringForm(EditForm):
    recording = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    start = forms.FloatField(
        required=False,
        label="The tracks start this many seconds into the video",
        help_text="Leave it empty if the tracker and the scorer used the same video.",
    )

    def __init__(self, scoring: Scoring, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"recording": scoring.recording_id, "start": scoring.start})
        recordings = scoring.collection.recordings.filter(complete=True).order_by("name", "pk")
        field = self.fields["recording"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", "None"), *recordings.values_list("pk", "name")]


class ReadingForm(EditForm):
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
    up_axis = forms.ChoiceField(required=False, label="Axis that points up")
    clip = forms.ChoiceField(required=False, label="Recording in the file")

    def __init__(self, analysis: Analysis, data: QueryDict | None = None, **kwargs: Any) -> None:
        super().__init__(data, initial=analysis.recording.options, **kwargs)
        columns = {name: name for name in analysis.layout.get("columns", []) if name}
        choices = {"format": FORMATS, "time_unit": TIME_UNITS, **dict.fromkeys(COLUMNS, columns)}
        if clips := analysis.layout.get("clips"):
            choices["clip"] = {name: name for name in clips}
        else:
            del self.fields["clip"]
        if analysis.layout.get("up_axis") or analysis.needs == "up_axis":
            choices["up_axis"] = UP_AXES
        else:
            del self.fields["up_axis"]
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
