"""Participants' pages as safe HTML, from Markdown or from text pasted out of a word processor."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

# The last two signs are Word's bullets in its symbol fonts; "o" and a tab is its second level.
PASTED_BULLET = re.compile(r"(\s*)(?:[•◦▪▫●○■□‣⁃·➢➤\uf0b7\uf0a7]\s*|[o§]\t|–\s+)")
MARKDOWN_ITEM = re.compile(r"(\s*)(?:[-*+]|\d+[.)])\s")
# As in "5*2", "2**3" and "Teilnehmer*innen". The letters end with Arabic, because East Asian
# scripts have no spaces, and so mark emphasis between letters.
LETTER = r"[0-9A-Za-z\u00c0-\u06ff]"
INNER_ASTERISK = re.compile(rf"(?<={LETTER})\*(?={LETTER})|(?<=\d)\*\*(?=\d)")


def _keep_inner_asterisk(state: "StateInline", silent: bool) -> bool:
    """A markdown-it rule: an asterisk inside a word or a sum is text, not emphasis."""
    if found := INNER_ASTERISK.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # on first use, since no command needs it

    # "js-default" escapes HTML and refuses script links. Images would load from third parties.
    # Texts are often pasted from a word processor, where an indent is no code and a break counts.
    markdown = MarkdownIt("js-default", {"breaks": True}).disable(["image", "code"])
    markdown.inline.ruler.before("emphasis", "inner_asterisk", _keep_inner_asterisk)
    return markdown


def to_html(markdown: str) -> str:
    return str(_markdown().render(_pasted_as_markdown(markdown)))


def _pasted_as_markdown(text: str) -> str:
    """Turn a word processor's bullets into list items, and its indented lines into paragraphs."""
    lines: list[str] = []
    after_bullet = False
    margin = None  # the indent of the present list's first item, which Markdown would misread
    for line in text.splitlines():
        bullet = PASTED_BULLET.match(line)
        if item := bullet or MARKDOWN_ITEM.match(line):
            margin = item[1] if margin is None else margin
            if bullet:
                nested = "  " if bullet[0] == f"{margin}o\t" else ""
                line = f"{bullet[1]}{nested}- {line[bullet.end() :]}"
            lines.append(line.removeprefix(margin))
        elif after_bullet and line.lstrip()[:1].islower():  # a bullet that was wrapped, as in a PDF
            lines[-1] += f" {line.lstrip()}"
            continue
        elif line.strip() and (after_bullet or line.startswith("\t")):
            lines += ["", line.lstrip()]
            margin = None
        else:
            lines.append(line)
            margin = None if line[:1].strip() else margin
        after_bullet = bool(bullet)
    return "\n".join(lines)
