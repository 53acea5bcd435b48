"""Forms that change stored values, and stay safe when someone else has changed them meanwhile."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString

from experiment_app.web.forms import Form


def seen_input(values: Mapping[str, object]) -> SafeString:
    """A hidden input that records which values a page showed."""
    seen = json.dumps({name: _digest(value) for name, value in values.items()})
    return format_html('<input type="hidden" name="seen" value="{}">', seen)


class EditForm(Form):
    """Merges an edit with what others have saved since its page was opened.

    Give it the stored values as `initial`, and put `{{ form.seen }}` inside the <form>. A field
    that the sender left alone, or that their page never had, keeps its stored value. One that both
    changed gets an error that quotes the stored value; the form keeps what was typed, and sending
    it again overwrites.
    """

    def seen(self) -> SafeString:
        return seen_input({name: self.initial.get(name) for name in self.fields})

    def full_clean(self) -> None:
        self.conflicts = self._merge() if self.is_bound else []
        super().full_clean()
        for name in self.conflicts:
            self.add_error(name, self.describe_conflict(name))

    def is_untouched(self) -> bool:
        """Whether every field holds its stored value."""
        return all(_text(field.data) == _text(self.initial.get(field.name)) for field in self)

    def describe_conflict(self, name: str) -> str:
        stored = self.initial.get(name)
        shown = {True: "on", False: "off"}[stored] if isinstance(stored, bool) else _text(stored)
        return (
            f"Since you opened this page, this was changed to “{shown}”. "
            "Nothing was saved. Save again to replace it with yours."
        )

    def values(self) -> dict[str, Any]:
        """With no page on which to keep what was typed, a conflict's message quotes it."""
        self.is_valid()
        for name in self.conflicts:
            self.add_error(name, f"You typed “{_text(self[name].data)}”.")
        return super().values()

    def _merge(self) -> list[str]:
        """Bring the untouched fields up to date, and return the names of those in conflict."""
        seen, conflicts = seen_in(self.data), []
        self.data = merged = self.data.copy()  # type: ignore[attr-defined]
        for name in self.fields.keys() & self.initial.keys() - seen.keys():
            # Browsers omit an unticked box, so only `seen` can show that a page lacked one.
            widget = self.fields[name].widget
            if name not in merged and (seen or widget.value_omitted_from_data(merged, {}, name)):
                _put(merged, name, self.initial[name])
        for name in self.fields.keys() & seen.keys():
            stored, typed = self.initial.get(name), _digest(self[name].data)
            if _digest(stored) in (seen[name], typed):
                continue
            if typed == seen[name]:
                _put(merged, name, stored)
            else:
                conflicts.append(name)
        return conflicts


class RenameForm(EditForm):
    title = forms.CharField(max_length=200)


def seen_in(data: QueryDict | Mapping[str, Any]) -> dict[str, object]:
    """What `seen_input` recorded. A program that sends none overwrites the fields that it sends."""
    with suppress(TypeError, ValueError, RecursionError):
        return dict(json.loads(str(data.get("seen"))))
    return {}


def changed_since_shown(data: QueryDict, **stored: object) -> bool:
    """For a button that acts on what its page showed, which `{% seen name=value %}` records."""
    seen = seen_in(data)
    return any(name in seen and seen[name] != _digest(value) for name, value in stored.items())


def _put(data: QueryDict, name: str, value: object) -> None:
    if isinstance(value, list):
        data.setlist(name, value)
    else:
        data[name] = _text(value)


def _text(value: object) -> str:
    """A value as a browser sends it back."""
    if value is None or isinstance(value, bool):
        return "on" if value else ""
    if isinstance(value, list):  # several ticked boxes
        return ", ".join(map(str, value))
    return str(value).replace("\r\n", "\n").strip()


def _digest(value: object) -> str:
    return hashlib.sha256(_text(value).encode()).hexdigest()[:12]
