"""Forms for finding participants and deciding about them."""

from django import forms

from experiment_app.web.forms import Form


class SearchForm(Form):
    query = forms.CharField(max_length=120, label="Find by id, code or receipt")


class DecisionForm(Form):
    excluded = forms.BooleanField(required=False)
    reason = forms.CharField(max_length=300)
