"""Forms for creating and running a study."""

from django import forms
from django.contrib.auth.models import User

from experiment_app.models import Study
from experiment_app.protocol.loading import changed
from experiment_app.studies.files.reading import file_reader
from experiment_app.studies.lifecycle import create_study
from experiment_app.studies.media.storing import stored
from experiment_app.studies.templates import TEMPLATES, template
from experiment_app.web.forms import Form, TitleForm


class NewStudyForm(TitleForm):
    start = forms.ChoiceField(choices=[(name, name) for name in TEMPLATES], initial=TEMPLATES[0])
    file = forms.FileField(
        required=False,
        label="Or replicate a protocol file",
        help_text="A .json, or a .zip that also holds its videos, images or recordings. Any "
        "study’s Procedure page offers one.",
        widget=forms.FileInput({"accept": ".json,.zip"}),
    )

    def create(self, owner: User) -> Study:
        title, upload = self.cleaned_data["title"], self.cleaned_data["file"]
        if not upload:
            protocol = changed(template(self.cleaned_data["start"]), title="", description="")
            return create_study(title, protocol, owner)
        with file_reader() as reader:
            protocol = reader.protocol(upload.file, upload.name)
            with stored(reader.media) as media:
                return create_study(title, protocol, owner, media=media)


class StatusForm(Form):
    status = forms.ChoiceField(choices=Study.Status.choices[1:])  # there is no way back to draft
