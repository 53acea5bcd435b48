"""The codes and redirects with which people go back to a recruiter."""

from django import forms
from django.core.validators import URLValidator
from django.http import QueryDict
from django.utils.safestring import SafeString

from experiment_app.models import Study
from experiment_app.studies.recruiters import OUTCOMES, RECRUITERS, Exits
from experiment_app.web.editing import EditForm, changed_since_shown, seen_input


class RecruitmentForm(EditForm):
    """The exits of `chosen`, which need not be the study's present recruiter."""

    def __init__(self, study: Study, chosen: str, data: QueryDict | None) -> None:
        initial = {
            f"{outcome}_{part}": value
            for outcome in OUTCOMES
            for part, value in study.exit_for(chosen, outcome).items()
        }
        super().__init__(data, initial=initial)
        self.present, self.chosen = study.recruiter, chosen
        for outcome, label in OUTCOMES.items():
            self.fields[f"{outcome}_code"] = forms.CharField(
                required=False,
                max_length=100,
                widget=forms.TextInput({"aria-label": f"{label}: code"}),
            )
            self.fields[f"{outcome}_url"] = forms.CharField(
                required=False,
                max_length=1000,
                validators=[URLValidator(["https", "http"])],
                widget=forms.URLInput({"aria-label": f"{label}: redirect"}),
            )

    def seen(self) -> SafeString:
        return seen_input({**self.initial, "recruiter": self.present})

    def clean(self) -> None:
        assert isinstance(self.data, QueryDict)
        if self.present != self.chosen and changed_since_shown(self.data, recruiter=self.present):
            raise forms.ValidationError(
                "Since you opened this page, the recruiter was changed to "
                f"{RECRUITERS[self.present].label}. Nothing was saved. Save again to switch to "
                f"{RECRUITERS[self.chosen].label}."
            )

    def rows(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [
            (label, self[f"{name}_code"], self[f"{name}_url"]) for name, label in OUTCOMES.items()
        ]

    def exits(self) -> Exits:
        return {
            outcome: {part: self.cleaned_data[f"{outcome}_{part}"] for part in ("code", "url")}
            for outcome in OUTCOMES
        }
