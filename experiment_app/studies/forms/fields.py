"""Fields that the forms for a protocol's parts share."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from experiment_app.studies.parts import free_id
from models_engine.questions.base import MAX_TEXT_LENGTH
from models_engine.stimuli.base import Json
from models_engine.wording import plain

ID_RULE = "Use letters without accents, digits, - and _, and start with a letter or digit."


class TextField(forms.CharField):
    """Wording for participants. With `rows`, a box of that height."""

    def __init__(self, rows: int = 0, attrs: Json | None = None, **options: Any) -> None:
        attrs = {"dir": "auto", **(attrs or {})}
        widget = forms.Textarea(attrs | {"rows": rows}) if rows else forms.TextInput(attrs)
        options.setdefault("max_length", MAX_TEXT_LENGTH)
        super().__init__(widget=widget, **options)

    def to_python(self, value: Any) -> str:
        # Browsers post CRLF, which would turn every save into a new version.
        return str(super().to_python(value)).replace("\r\n", "\n")


class IdField(forms.RegexField):
    def __init__(self, **options: Any) -> None:
        pattern, messages = r"^[A-Za-z0-9][A-Za-z0-9_-]*$", {"invalid": ID_RULE}
        super().__init__(pattern, max_length=40, strip=True, error_messages=messages, **options)

    def to_python(self, value: Any) -> str:
        return "_".join(str(super().to_python(value)).split())


class Checkboxes(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, choices: Mapping[str, str] | Iterable[str], **options: Any) -> None:
        labelled = choices if isinstance(choices, Mapping) else {each: each for each in choices}
        super().__init__(choices=labelled, required=False, **options)


def id_from(text: str, taken: Iterable[str], otherwise: str) -> str:
    """A free id that is made of a text's first words."""
    words = re.findall("[a-z0-9]+", slugify(re.sub(r"[{}/.]", " ", text)))
    return free_id("_".join(words[:4])[:40] or otherwise, list(taken))


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class PausesField(TextField):
    """ "3, 6" for all stimuli, or a line such as "maze-1: 3, 6" for each."""

    @staticmethod
    def typed(pauses: list[float] | dict[str, list[float]]) -> str:
        if isinstance(pauses, dict):
            return "\n".join(f"{id}: {PausesField.typed(times)}" for id, times in pauses.items())
        return ", ".join(str(plain(at)) for at in pauses)

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if ":" not in text:
            return self._times(text)
        rows = [line.rpartition(":") for line in lines(text)]
        by_stimulus = {id.strip(): self._times(times) for id, _, times in rows}
        if "" in by_stimulus or len(by_stimulus) < len(rows):
            raise forms.ValidationError("Begin each line with another stimulus’s id and a colon.")
        return by_stimulus

    def _times(self, text: str) -> list[float]:
        if found := re.search(r"(?<![\d,])(\d+),(\d+)(?!\d|,\d)", text):
            first, second = found.groups()
            raise forms.ValidationError(
                f"Write {first}, {second} for two pauses, or {first}.{second} for one."
            )
        words = text.replace(",", " ").replace(";", " ").split()
        for word in words:
            if not re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", word):
                raise forms.ValidationError(f"“{word[:20]}” is not a number of steps or seconds.")
        return list(map(float, words))


class OptionRows(forms.Widget):
    """A choice's options as one value, which edits are merged by: JSON of rows as typed."""

    template_name = "studies/parts/options.html"
    use_fieldset = True
    COLUMNS = ("label", "id", "score")

    @staticmethod
    def typed(options: Iterable[Json]) -> str:
        scores = ["" if each["score"] is None else str(plain(each["score"])) for each in options]
        rows = [
            [each["label"].replace("\n", "").strip(), each["id"], score, each["stays_last"]]
            for each, score in zip(options, scores, strict=True)
        ]
        return json.dumps(rows)

    @staticmethod
    def rows(value: str | None) -> list[tuple[str, str, str, bool]]:
        with suppress(TypeError, ValueError, RecursionError):
            rows = json.loads(value or "")
            return [
                (str(label), str(id), str(score), bool(last)) for label, id, score, last in rows
            ]
        return []

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        assert isinstance(data, QueryDict)
        if name in data:  # as a merge leaves it
            return str(data[name])
        columns = (map(str.strip, data.getlist(f"{name}_{each}")) for each in self.COLUMNS)
        rows, last = zip_longest(*columns, fillvalue=""), data.getlist(f"{name}_last")
        return json.dumps([[*row, str(n) in last] for n, row in enumerate(rows) if row[0]])

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return f"{name}_label" not in data

    def get_context(self, name: str, value: Any, attrs: Any) -> Json:
        rows = self.rows(value)
        spare = [("", "", "", False)] * max(2 - len(rows), 1)
        detailed = any(score or last for _, _, score, last in rows)
        return super().get_context(name, value, attrs) | {
            "rows": rows + spare,
            "detailed": detailed,
        }


class OptionsField(forms.Field):
    widget = OptionRows

    def clean(self, value: Any) -> list[Json]:
        rows, options = OptionRows.rows(value), list[Json]()
        if len(rows) < 2:
            raise forms.ValidationError("Give at least two options.")
        taken = [id for _, id, _, _ in rows if id]
        for number, (label, id, score, last) in enumerate(rows, 1):
            try:
                id = IdField().clean(id or id_from(label, taken, f"option_{number}"))
                scoring = forms.FloatField(required=False, min_value=0, max_value=1)
                option = {"id": id, "label": label, "score": scoring.clean(score)}
            except forms.ValidationError as error:
                raise forms.ValidationError(f"Option {number}: {error.messages[0]}") from None
            taken.append(id)
            options.append(option | {"stays_last": last})
        return options
