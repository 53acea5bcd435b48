"""The links, anchors and commands in the manual lead somewhere."""

import re
import shlex
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from django.core.management import get_commands, load_command_class
from markdown_it import MarkdownIt

from experiment_app.__main__ import HELP
from tests.docs.pages import PAGES, ROOT, blocks

OWN_COMMANDS = [name for name, app in get_commands().items() if app == "experiment_app"]


@cache
def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text())


def anchors(path):
    """As GitHub makes them from the headings. A repeated one gets a number."""
    seen, found = Counter(), set()
    for opening, heading in zip(tokens(path), tokens(path)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            found.add(f"{name}-{seen[name]}" if seen[name] else name)
            seen[name] += 1
    return found


def local_links(path):
    """Each link or image within the project: as written, the file it names, and its anchor."""
    for child in (child for token in tokens(path) for child in token.children or ()):
        address = child.attrs.get("href") or child.attrs.get("src")
        if address and not (parts := urlsplit(address)).scheme:
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            yield address, target, unquote(parts.fragment)


def broken_links(path):
    return [
        address
        for address, target, anchor in local_links(path)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def commands(page):
    """The words after `chaselab` in each line of the page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "")
    found = re.findall(r"^(?:\w+=\S+ )*chaselab ([^>\n]*)", lines, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_exist(page):
    assert broken_links(ROOT / page) == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# 1. The `fit`, again\n\n```sh\n# A comment\n```\n")
    (tmp_path / "page.md").write_text(
        "# Top\n\n[a](#top) [b](other.md#1-the-fit-again) [c](https://example.org/#x)\n\n"
        "| Table |\n|---|\n| [d](other.md#a-comment) ![e](gone.png) [f](#end) |\n"
    )
    assert broken_links(tmp_path / "page.md") == ["other.md#a-comment", "gone.png", "#end"]


def test_the_readme_links_to_every_page():
    linked = {target for _, target, _ in local_links(ROOT / "README.md")}
    assert [page.name for page in ROOT.glob("docs/*.md") if page.resolve() not in linked] == []


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands_take_the_options_shown(page):
    for name, *arguments in commands(page):
        parser = load_command_class(get_commands()[name], name).create_parser("chaselab", name)
        if not any(word.startswith("[") for word in arguments):  # a synopsis, not an example
            parser.parse_args(arguments)


def test_the_help_lists_every_command():
    listed = re.findall(r"^  (\w+)(?:, (\w+))?  ", HELP, re.MULTILINE)
    assert set(OWN_COMMANDS) <= {name for names in listed for name in names}
