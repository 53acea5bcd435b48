"""Making, changing and opening protocols, without ever changing a stored one's hash."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from experiment_app.protocol import consistency, format_1
from experiment_app.protocol.packaged import read_toml
from experiment_app.protocol.schema import Protocol
from models_engine.errors import InputError
from models_engine.json_files import decode_json
from models_engine.stimuli import BUILTIN_SETS, StimulusSet, builtin_stimuli, parse_stimuli
from models_engine.stimuli.base import Json

QUESTIONNAIRES = read_toml("questionnaires")
"""The ready-made ones, by the name that stands for each in a protocol file."""
SETS = {"stimuli": "stimulus_set", "extra_stimuli": "extra_set"}
"""The sections that hold stimuli, and the cached property of a protocol that has each parsed."""


def stored_protocol(stored: str) -> Protocol:
    """Open a protocol from the database. It is not checked again, so no new check locks it out."""
    content = json.loads(stored)
    if format_1.is_format_1(content):
        content = format_1.upgraded(format_1.with_fallbacks(content))
    return Protocol.model_validate(content, context=stored)


def parse_protocol(data: Json | bytes, source: str = "") -> Protocol:
    """Validate a protocol given as data or as the bytes of its file, naming every problem.

    A file that an earlier release wrote keeps its content, and so its hash. Any other gets today's
    format, and today's defaults for what it leaves out.
    """
    content = decode_json(data, source) if isinstance(data, bytes) else data
    if not isinstance(content, dict):
        raise InputError("A protocol must be a JSON object.", source=source)
    if not format_1.is_format_1(content):
        return _validated(content, {}, source)
    if not format_1.is_complete(content):
        return _validated(format_1.upgraded(content), {}, source)
    # The first release did not require an attention check to name its answer.
    accepted = {"attention": content["texts"]["attention"]}
    checked = _validated(format_1.upgraded(content), accepted, source).model_dump()
    kept = {name: {key: checked[name][key] for key in content[name]} for name in format_1.FALLBACKS}
    whole = {"format": 1, **kept, "texts": content["texts"], "stimuli": checked["stimuli"]}
    return stored_protocol(json.dumps(whole, indent=1, ensure_ascii=False))


def changed(protocol: Protocol, **sections: Any) -> Protocol:
    """A validated copy with some sections replaced. Texts that stay are not checked again."""
    content = protocol.model_dump(exclude=set(SETS)) | sections
    for name, parsed in SETS.items():  # reading a large set again would take seconds
        stored = getattr(protocol, name)
        if content.setdefault(name, stored) == stored is not None:
            content[name] = getattr(protocol, parsed)
    return _validated(content, protocol.texts)


def _validated(content: Json, accepted_texts: Mapping[str, str], source: str = "") -> Protocol:
    content = {key: value for key, value in content.items() if key != "$schema"}
    problems: list[str] = []
    sets: dict[str, StimulusSet] = {}
    for name, parsed in SETS.items():
        if content.get(name) is not None:
            sets[parsed] = _parsed_set(name, content[name], problems)
            content[name] = sets[parsed].to_dict()
    for name in ("before", "after"):
        if isinstance(content.get(name), list):
            pages = (_spelled_out_page(name, page, problems) for page in content[name])
            content[name] = [page for page in pages if page is not None]
    try:
        protocol = Protocol.model_validate(content)
    except ValidationError as error:
        if all(each["loc"][:1] != ("texts",) for each in error.errors()):
            texts = {name: str(text) for name, text in content.get("texts", {}).items()}
            problems += consistency.text_problems(texts, accepted_texts)
        raise InputError(*_sentences(error, content), *problems, source=source) from None
    vars(protocol).update(sets)
    if problems := problems or consistency.problems(protocol, accepted_texts):
        raise InputError(*problems, source=source)
    result = stored_protocol(protocol.to_json())
    vars(result).update(sets)
    return result


def _parsed_set(place: str, given: object, problems: list[str]) -> StimulusSet:
    if isinstance(given, StimulusSet):
        return given
    try:
        stimuli = builtin_stimuli(given) if given in BUILTIN_SETS else parse_stimuli(given)
    except InputError as error:
        problems += [f"{place}: {problem}" for problem in error.problems]
        return StimulusSet(())
    problems += [f"{place}: {note}" for note in stimuli.notes]
    return stimuli


def _spelled_out_page(place: str, page: object, problems: list[str]) -> object:
    if not isinstance(page, str):
        return page
    if page not in QUESTIONNAIRES:
        names = " or ".join(QUESTIONNAIRES)
        problems.append(f"{place}: there is no ready-made questionnaire {page!r}; use {names}.")
        return None
    return {"id": page, **QUESTIONNAIRES[page]}


def _sentences(error: ValidationError, content: Json) -> list[str]:
    return [
        f"{_place(problem['loc'], content)}: "
        + (
            "This key is not part of a protocol, and would be dropped."
            if problem["type"] == "extra_forbidden"
            else problem["msg"].removeprefix("Value error, ")
        )
        for problem in error.errors()
    ]


def _place(location: tuple[int | str, ...], content: Any) -> str:
    """A path such as questions.intention.min: by id where a list's item has one."""
    names = []
    for key in location:
        if isinstance(content, list) and isinstance(key, int):
            content = content[key]
            id = content.get("id") if isinstance(content, dict) else None
            names.append(id[:40] if isinstance(id, str) and id else f"number {key + 1}")
        elif isinstance(content, dict) and key != content.get("kind"):
            content = content.get(key)
            names.append(str(key)[:40])
    return ".".join(names) or "protocol"
