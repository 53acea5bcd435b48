"""Forms for bringing data in, and for API tokens."""

from django import forms

from experiment_app.forms import Form


class ImportForm(Form):
    file = forms.FileField(
        label="CSV or XLSX file", widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"})
    )


class TokenForm(Form):
    name = forms.CharField(
        max_length=60, widget=forms.TextInput(attrs={"placeholder": "Analysis on my laptop"})
    )
