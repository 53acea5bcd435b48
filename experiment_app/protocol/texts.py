"""What participants read: the default wording, and comprehension questions."""

import re
from dataclasses import dataclass

from experiment_app.protocol.packaged import read_toml
from models_engine.errors import InputError
from models_engine.stimuli import AGENT_IDS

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
