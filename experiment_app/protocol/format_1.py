"""Protocols as the first release stored them: the social-goals study, with no `questions`."""

from typing import Any

from experiment_app.protocol.packaged import read_toml
from models_engine.stimuli.base import Json

SOCIAL_GOALS = read_toml("social_goals")
"""That study in today's format, without its stimuli. It fills in all that format 1 leaves out."""
SOCIAL_GOALS["texts"] = {name: text.strip() for name, text in SOCIAL_GOALS["texts"].items()}

KEYS: dict[str, list[str]] = read_toml("format_1")
FALLBACKS: dict[str, Json] = {
    "procedure": {"remember_failed_check": False},
    "exclusion": {"automation": False},
}
"""The settings added since, each with the value that leaves a study as it was."""


def is_format_1(content: Json) -> bool:
    """A file that does not say is in format 1 unless it has questions."""
    return bool(content.get("format", 2 if "questions" in content else 1) == 1)


def is_complete(content: Json) -> bool:
    """Whether it has all that the first release stored."""
    return all(
        isinstance(content.get(section), dict) and set(names) <= set(content[section])
        for section, names in KEYS.items()
    )


def with_fallbacks(content: Json) -> Json:
    return content | {section: added | content[section] for section, added in FALLBACKS.items()}


def upgraded(content: Json) -> Json:
    """In today's format, where the question and its options hold their own wording."""
    result = SOCIAL_GOALS | content | {"format": 2}
    if not isinstance(result["texts"], dict):
        return result
    texts: dict[str, Any] = SOCIAL_GOALS["texts"] | result["texts"]
    [question] = SOCIAL_GOALS["questions"]
    options = [
        each | {"label": texts.pop(each["id"], each["label"])} for each in question["options"]
    ]
    question = question | {"text": texts.pop("question", question["text"]), "options": options}
    return result | {"texts": texts, "questions": content.get("questions", [question])}
