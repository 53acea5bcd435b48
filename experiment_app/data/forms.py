"""The form for bringing data in."""

from typing import Any

from django import forms

from experiment_app.protocol.schema import Protocol
from experiment_app.web.forms import Form
from models_engine.judgment_files.responses import example_codes


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class ImportForm(Form):
    # An empty file among many is refused by its own import, which names it.
    file = FilesField(
        label="CSV or XLSX files",
        allow_empty_file=True,
        widget=FilesInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    codes = forms.CharField(
        label="Answer codes",
        required=False,
        max_length=300,
        help_text="Only if the files hold button numbers or keys in place of the answers’ words.",
    )

    def __init__(self, protocol: Protocol, *args: Any) -> None:
        super().__init__(*args)
        if example := example_codes(protocol.all_questions.values()):
            self.fields["codes"].widget.attrs["placeholder"] = example
        else:  # there are no options for a code to stand for
            del self.fields["codes"]
