"""A page's forms, sent as a browser would send them."""

from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.test import Client


@dataclass
class PageForm:
    client: Client
    action: str
    fields: list[tuple[str, str]]

    def send(self, client=None, follow=False, **typed):
        """A typed value replaces the page's, and None unticks a box."""
        data = {}
        for name, value in self.fields:
            data.setdefault(name, []).append(value)
        data = {name: value for name, value in (data | typed).items() if value is not None}
        return (client or self.client).post(self.action, data, follow=follow)


def forms_on(client, address, page=None):
    html = BeautifulSoup((page or client.get(address)).text, "html.parser")
    return [
        PageForm(client, urljoin(address, form.get("action", "")), list(_fields(form)))
        for form in html.select("form[method=post]")
    ]


def form_on(client, address, action=None, page=None):
    """The first form that posts to `action`, by default to its own page."""
    wanted = action or address
    return next(form for form in forms_on(client, address, page) if form.action == wanted)


def _fields(form):
    for control in form.select("input[name], textarea[name], select[name]"):
        kind = control.get("type")
        if control.name == "textarea":
            yield control["name"], control.text.removeprefix("\n").replace("\n", "\r\n")
        elif control.name == "select":
            if option := control.select_one("option[selected]") or control.select_one("option"):
                yield control["name"], option.get("value", option.text)
        elif kind in ("checkbox", "radio"):
            if control.has_attr("checked"):
                yield control["name"], control.get("value", "on")
        elif kind != "file":
            yield control["name"], control.get("value", "")
