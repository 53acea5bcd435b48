"""Forms, and how an operation's refusal reaches the person who sent one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from models_engine.errors import InputError
from models_engine.stimuli.reading import MAX_FILE_BYTES


class Renderer(TemplatesSetting):
    form_template_name = "web/forms/form.html"
    field_template_name = "web/forms/field.html"


class Form(forms.Form):
    def values(self) -> dict[str, Any]:
        """The cleaned data of a form that has no page of its own on which to show errors."""
        if not self.is_valid():
            raise InputError(*(f"{field.label}: {e}" for field in self for e in field.errors))
        return self.cleaned_data


class TitleForm(Form):
    title = forms.CharField(max_length=200)


class JSONFileField(forms.FileField):
    widget = forms.FileInput(attrs={"accept": ".json,application/json"})

    def validate(self, value: "UploadedFile[bytes] | None") -> None:
        super().validate(value)
        if value and (value.size or 0) > MAX_FILE_BYTES:
            raise forms.ValidationError(f"The file is larger than {MAX_FILE_BYTES // 10**6} MB.")


@contextmanager
def reporting_to(form: forms.BaseForm) -> Iterator[None]:
    """Show an InputError on the form, and carry on after the block."""
    try:
        yield
    except InputError as error:
        for problem in error.shown:
            form.add_error(None, f"{error.source}: {problem}" if error.source else problem)


@contextmanager
def reporting_to_page(request: HttpRequest) -> Iterator[None]:
    """Show an InputError at the top of the next page, and carry on after the block."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def show_notes(request: HttpRequest, notes: Sequence[str]) -> None:
    """Show, at the top of the next page, what was not read or had to change in a file."""
    if notes:
        messages.warning(request, "\n".join(InputError(*notes).shown))
