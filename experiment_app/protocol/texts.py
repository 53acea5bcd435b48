"""What participants read: the default wording, safe Markdown, and comprehension questions."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from experiment_app.protocol.packaged import read_toml
from models_engine.errors import InputError
from models_engine.stimuli import AGENT_IDS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_defaults = read_toml("texts")
PAGES: dict[str, str] = {name: text.strip() for name, text in _defaults["pages"].items()}
LABELS: dict[str, str] = _defaults["labels"]
DEFAULT_TEXTS = PAGES | LABELS
LOOKS = ("red", "green", "blue", "orange", "purple", "grey")
"""The labels that name the agents, in the order in which looks are given out."""
AFTER_ASSIGNMENT = (
    *("story", "questions", "ready", "break", "debrief"),
    *("example", "animation", "watch", "attention", *LOOKS),
)
"""The texts that a condition may vary, and that may call agents {a}, {b} and so on."""
FOR_IMAGES = {
    "watch {trials} short clips": "see {trials} images",
    "Watch each clip": "Look at each image",
    "clips played": "images were shown",
    "clips can play": "images can be shown",
    "clip": "image",
}
"""The words of the default texts that suit only moving stimuli, and those that suit images."""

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


def worded_for_images(texts: dict[str, str]) -> dict[str, str]:
    """Texts that someone has edited stay as they are."""
    moving = re.compile("|".join(map(re.escape, FOR_IMAGES)))
    return texts | {
        name: moving.sub(lambda found: FOR_IMAGES[found[0]], text)
        for name, text in DEFAULT_TEXTS.items()
        if texts[name] == text
    }


def text_problem(name: str, text: str) -> str:
    """Why a text cannot be used, worded to follow its name, or "" if it can."""
    if name not in DEFAULT_TEXTS:
        return "is not the name of a text."
    if not text.strip() and DEFAULT_TEXTS[name]:
        return "must not be empty."
    known = "{trials} {minutes} " + DEFAULT_TEXTS[name]
    if name in AFTER_ASSIGNMENT and name not in LOOKS:
        known += "".join(f"{{{agent}}}" for agent in AGENT_IDS)
    # Such as a {minutes} that was translated along with the sentence around it.
    if unknown := [found for found in re.findall(r"\{\w+\}", text) if found not in known]:
        return f"has {unknown[0]}, which would not be filled in."
    if name == "attention" and "{answer}" not in text:
        return "must contain {answer}, which becomes the answer that each check asks for."
    if name == "questions":
        try:
            parse_questions(text)
        except InputError as error:
            return f"cannot be read: {error}"
    return ""


@dataclass(frozen=True)
class ComprehensionQuestion:
    text: str
    options: tuple[str, ...]
    correct: int


def parse_questions(text: str) -> tuple[ComprehensionQuestion, ...]:
    """Read blocks of a question and its options, with `*` before the right one, `-` the others."""
    questions = []
    for block in filter(None, re.split(r"\n\s*\n", text.strip())):
        question, *options = (line.strip() for line in block.splitlines())
        marks = [option[0] for option in options]
        if len(options) < 2 or marks.count("*") != 1 or set(marks) != {"*", "-"}:
            raise InputError(
                f"“{question}” needs two or more options on the lines below it: "
                "the right one starting with *, the others with -."
            )
        wordings = tuple(option[1:].strip() for option in options)
        questions.append(ComprehensionQuestion(question, wordings, marks.index("*")))
    return tuple(questions)
