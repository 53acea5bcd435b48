"""What the forms for a protocol's questions, conditions and other parts have in common."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, ClassVar
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from experiment_app.protocol.schema import Protocol
from experiment_app.studies.parts import id_of, ids_of, lists_of, locate, rename_references
from experiment_app.web.editing import EditForm
from models_engine.errors import InputError
from models_engine.stimuli.base import Json

MORE = "More settings"
TAB_OF_PLACE = {
    "Questions": ("questions", "questionnaire", "before", "after"),
    "Design": ("conditions", "blocks", "counterbalance", "catch", "example", "practice_trials"),
    "Texts": ("texts",),
}


def with_tab(problem: str) -> str:
    """A problem with some other part of the protocol, and where to change that part."""
    section = re.split("[ .:]", problem)[0]
    tabs = (tab for tab, sections in TAB_OF_PLACE.items() if section in sections)
    return f"{problem} See the {tab} tab." if (tab := next(tabs, "")) else problem


def located(error: InputError) -> InputError:
    return InputError(*map(with_tab, error.problems), source=error.source)


class PartForm(EditForm):
    """Adds a part, or edits the one whose `id` is in the address's query."""

    part: ClassVar[str]
    tab: ClassVar[str] = "design"
    introduction = ""
    stand_ins: Mapping[str, str] = {}
    """What the preview shows for fields that are still empty."""
    field_of_cause: ClassVar[dict[str, str]] = {}
    """The field to blame for a problem of the whole part, by a pattern of its words."""

    def __init__(self, protocol: Protocol, query: QueryDict, data: QueryDict | None) -> None:
        self.protocol, self.content = protocol, protocol.model_dump()
        self.address = {"id": query.get("id", "")}
        self.stored = self.find(self.address["id"])
        self.is_gone = bool(self.address["id"]) and not self.stored
        if self.is_gone:
            self.address["id"] = ""
            if data:  # there is nothing left to merge with
                data = data.copy()
                data["seen"] = ""
        super().__init__(data)
        self.saved_id = ""
        self._groups: dict[str, list[str]] = defaultdict(list)
        self.build(query)

    def find(self, id: str) -> Json:
        """The stored part, or nothing for a new one."""
        place = locate(self.content, self.part, id)
        return place[0][place[1]] if place else {}

    def build(self, query: QueryDict) -> None:
        """Add the fields."""
        raise NotImplementedError

    def item(self) -> Json:
        """The part as it was typed."""
        raise NotImplementedError

    def home(self) -> list[Json]:
        """The list of `content` that the part belongs in."""
        return lists_of(self.content, self.part)[0]

    def add(self, name: str, field: forms.Field, initial: Any = None, group: str = "") -> None:
        """Fields in a `group` are folded away under that title."""
        if isinstance(field, forms.MultipleChoiceField):  # in the order that browsers send them
            chosen, options = initial or (), field.widget.choices
            initial = [value for value, _ in options if value in chosen]
        self.fields[name], self.initial[name] = field, initial
        self._groups[group].append(name)

    def groups(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """The title of each, its fields, and whether to unfold it: for an error, or if in use."""

        def unfolds(title: str, name: str) -> bool:
            is_used = self.initial[name] not in (None, "", [], True, False)
            return name in self.errors or (is_used and title != MORE)

        ordered = sorted(self._groups.items(), key=lambda each: (bool(each[0]), each[0] == MORE))
        return [
            (title, [self[name] for name in names], any(unfolds(title, name) for name in names))
            for title, names in ordered
        ]

    def is_untouched(self) -> bool:
        """What `switch` changes is in the address, not in a field."""
        switched = any(self.stored.get(key, value) != value for key, value in self.address.items())
        return bool(self.stored) and not switched and super().is_untouched()

    @property
    def heading(self) -> str:
        name = self.part.replace("-", " ")
        return f"Edit the {name}" if self.stored else f"New {name}"

    def switch(self) -> list[tuple[str, str, bool]]:
        """Other variants of the form: the label and query of each, and whether it is this one."""
        return []

    def query(self, **changes: str) -> str:
        return "?" + urlencode({k: value for k, value in (self.address | changes).items() if value})

    def clean_id(self) -> str:
        id = str(self.cleaned_data["id"])
        others = {each.lower() for each in self.other_ids()}
        if id.lower() in others:
            raise forms.ValidationError(f"Another {self.part} has this name.")
        return id

    def other_ids(self) -> list[str]:
        return [id for id in ids_of(self.content, self.part) if id != self.address["id"]]

    def draft(self) -> Json:
        """The protocol's content with this part in it. Call it once, on a valid form."""
        content, item = self.content, self.item()
        home, place = self.home(), locate(content, self.part, self.address["id"])
        if place:
            del place[0][place[1]]
        home.insert(place[1] if place and place[0] is home else len(home), item)
        self.saved_id = id_of(item)
        if place:
            rename_references(content, self.part, self.address["id"], self.saved_id)
        return content

    def report(self, error: InputError) -> None:
        """Show each of the protocol's problems at the field that causes it, if one here does."""
        for problem in error.shown:
            place, _, cause = problem.partition(": ")
            if name := self.field_to_blame(re.split(r"[.,] ?| ", place), cause):
                self.add_error(name, cause[0].upper() + cause[1:])
            else:
                self.add_error(None, with_tab(problem))

    def field_to_blame(self, place: list[str], cause: str) -> str | None:
        if placeholder := re.search(r"\{\w+\}", cause):
            holders = (field.name for field in self if placeholder[0] in str(field.data))
            if name := next(holders, None):
                return name
        if not self.is_about_me(place):
            return None
        by_cause = (name for words, name in self.field_of_cause.items() if re.search(words, cause))
        by_place = (name for name in reversed(place[2:]) if name != self.saved_id)
        return next((name for name in (*by_place, *by_cause) if name in self.fields), None)

    def is_about_me(self, place: list[str]) -> bool:
        return self.saved_id in place[1:]
