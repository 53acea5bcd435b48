"""Forms for finding participants, deciding about them and paying them."""

from decimal import Decimal

from django import forms

from experiment_app.web.forms import Form


class SearchForm(Form):
    query = forms.CharField(max_length=120, label="Find by id, code or receipt")


class DecisionForm(Form):
    excluded = forms.BooleanField(required=False)
    reason = forms.CharField(max_length=300)


class SubmissionsForm(Form):
    file = forms.FileField(
        label="Prolific’s file",
        help_text="On the study’s page in Prolific, choose “Download demographic data”.",
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
    )


class PeopleForm(Form):
    """Names those whom the page showed, so that a stale page cannot act on anyone else."""

    people = forms.RegexField(r"^\d{1,15}(,\d{1,15})*$")

    def clean_people(self) -> list[int]:
        return [int(number) for number in self.cleaned_data["people"].split(",")]


def amount_field() -> forms.DecimalField:
    return forms.DecimalField(
        label="Bonus for each person",
        help_text="In the study’s currency: 1.50 is one and a half pounds or dollars.",
        min_value=Decimal("0.01"),
        max_value=Decimal(500),
        decimal_places=2,
    )


class BonusForm(Form):
    amount = amount_field()
    again = forms.BooleanField(label="Include people who have had a bonus", required=False)


class BonusPaidForm(PeopleForm):
    amount = amount_field()
