"""Forms for teams and API tokens."""

from django import forms

from experiment_app.models import Role
from experiment_app.web.forms import Form


class MemberForm(Form):
    username = forms.CharField(max_length=150, label="Account name")
    role = forms.TypedChoiceField(
        choices=[*Role.choices, ("", "No access")],
        coerce=lambda value: Role(int(value)),
        empty_value=None,
        required=False,
        initial=Role.VIEWER,
    )


class TokenForm(Form):
    name = forms.CharField(
        max_length=60, widget=forms.TextInput(attrs={"placeholder": "Analysis on my laptop"})
    )
