"""Forms of the stimulus lab."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.safestring import SafeString

from experiment_app.accounts.teams import editable_by
from experiment_app.models import Study
from experiment_app.studies.lifecycle import lock
from experiment_app.web.editing import changed_since_shown, seen_input
from experiment_app.web.forms import Form, JSONFileField, TitleForm
from models_engine.errors import InputError
from models_engine.planning import MAX_ANCHORS, MAX_DESIGN_COUNT
from models_engine.planning.graded import gradable_models
from models_engine.planning.parameters import DESCRIPTIONS
from models_engine.stimuli import StimulusSet, read_stimuli

MODEL_SUMMARIES = {model: ", and ".join(parts) for model, parts in DESCRIPTIONS.items()}
_MODEL_CHOICES = [(model, f"{model}: {summary}") for model, summary in MODEL_SUMMARIES.items()]


class NewSetForm(TitleForm):
    file = JSONFileField(
        required=False,
        label="Import a stimulus set (optional)",
        help_text="A JSON file of mazes, box-world episodes or tracks, as exported here or printed "
        "by <code>chaselab design</code>.",
    )

    def stimuli(self) -> StimulusSet:
        upload = self.cleaned_data["file"]
        return _read(upload) if upload else StimulusSet(())


class StimuliForm(Form):
    file = JSONFileField(label="Stimulus set (JSON)")

    def stimuli(self) -> StimulusSet:
        return _read(self.cleaned_data["file"])


def _read(upload: "UploadedFile[bytes]") -> StimulusSet:
    return read_stimuli(upload.read(), upload.name or "")


class RemovalForm(Form):
    revision = forms.IntegerField()


class ExistingStudyForm(Form):
    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.studies = editable_by(user, Study)
        choices = [(study.slug, f"{study.title} ({study.status})") for study in self.studies]
        self.fields["study"] = forms.ChoiceField(choices=[("", "Choose a study"), *choices])

    def seen(self) -> SafeString:
        return seen_input({study.slug: _stimuli_of(study) for study in self.studies})

    def locked_study(self) -> Study:
        """The chosen study, unless its stimuli have changed since the page was opened."""
        study = self.studies.get(slug=self.values()["study"])
        lock(study)
        if changed_since_shown(cast(QueryDict, self.data), **{study.slug: _stimuli_of(study)}):
            raise InputError(
                f"The stimuli of “{study.title}” changed after you opened this page, so they were "
                "left as they are. Choose the study again to replace them."
            )
        return study


def _stimuli_of(study: Study) -> str:
    return study.protocol.stimulus_set.digest


class _SearchForm(Form):
    count = forms.IntegerField(min_value=1, max_value=MAX_DESIGN_COUNT, initial=12, label="Stimuli")
    anchors = forms.IntegerField(
        min_value=0,
        max_value=MAX_ANCHORS,
        initial=0,
        help_text="Extra, easy stimuli on which L1, L2, H1 and H2 all agree.",
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=2**53,
        required=False,
        help_text="The same seed finds the same set. Empty: a random one.",
    )


class DesignForm(_SearchForm):
    field_order = ("first", "second")

    first = forms.ChoiceField(choices=_MODEL_CHOICES, initial="L1", label="Tell this model")
    second = forms.ChoiceField(choices=_MODEL_CHOICES, initial="L2", label="From this one")

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if "first" in values and values["first"] == values.get("second"):
            self.add_error("second", "A model cannot disagree with itself. Choose another.")
        return values


def _gradable_choices() -> list[tuple[str, str]]:
    labels = dict(_MODEL_CHOICES)
    return [(model.name, labels.get(model.name, model.name)) for model in gradable_models()]


class GradedDesignForm(_SearchForm):
    field_order = ("model",)

    model = forms.ChoiceField(
        choices=_gradable_choices, initial="L2", label="Spread the predictions of"
    )
    count = forms.IntegerField(min_value=1, max_value=MAX_DESIGN_COUNT, initial=24, label="Stimuli")
