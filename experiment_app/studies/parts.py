"""Finding, renaming, moving and removing the parts of a protocol, with all that refers to them.

These work on a protocol's `model_dump`, which `edit_protocol` then checks and stores.
"""

from collections.abc import Collection, Iterator
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.models import Study
from experiment_app.protocol.loading import QUESTIONNAIRES
from experiment_app.studies.lifecycle import edit_protocol, lock
from models_engine.errors import InputError
from models_engine.stimuli.base import Json

LAST_OF_ITS_KIND = {
    "questions": "A study needs a trial question. Add another before you remove this one.",
    "blocks": "A study needs a block.",
}


def lists_of(content: Json, part: str) -> list[list[Json]]:
    """The lists in which parts of one kind are kept."""
    pages = content["before"] + content["after"]
    return {
        "question": [content["questions"], *(page["questions"] for page in pages)],
        "questionnaire": [content["before"], content["after"]],
        "condition": [content["conditions"]],
        "block": [content["blocks"]],
        "catch-trial": [content["catch_trials"]],
    }.get(part, [])


def id_of(item: Json) -> str:
    """A catch trial has no id of its own."""
    return str(item.get("id") or f"{item['question']}/{item['stimulus']}")


def ids_of(content: Json, part: str) -> list[str]:
    return [id_of(item) for items in lists_of(content, part) for item in items]


def locate(content: Json, part: str, id: str) -> tuple[list[Json], int] | None:
    """The list that holds a part, and its place there."""
    places = ((items, n) for items in lists_of(content, part) for n in range(len(items)))
    return next(((items, n) for items, n in places if id_of(items[n]) == id), None)


def free_id(wanted: str, taken: Collection[str], length: int = 40, joiner: str = "_") -> str:
    """`wanted`, with a number after it if that is taken in any letter case."""
    lowered = {each.lower() for each in taken}
    if wanted.lower() not in lowered:
        return wanted
    numbered = (f"{wanted[: length - 5]}{joiner}{number}" for number in count(2))
    return next(each for each in numbered if each.lower() not in lowered)


def rename_references(content: Json, part: str, old: str, new: str) -> None:
    for kind, _, holder, key in _references(content):
        if kind == part or (part == "stimulus" and kind == "trial stimulus"):
            value = holder[key]
            if isinstance(value, dict):
                holder[key] = {new if id == old else id: own for id, own in value.items()}
            elif isinstance(value, list):
                holder[key] = [new if id == old else id for id in value]
            elif value == old:
                holder[key] = new


def drop_dangling_references(content: Json) -> None:
    """After a removal. An empty selection means everything, so none may lose its last member."""
    own, extra = ((content[name] or {}).get("stimuli", []) for name in ("stimuli", "extra_stimuli"))
    known = {part: set(ids_of(content, part)) for part in ("question", "condition")}
    known["trial stimulus"] = {each["id"] for each in own}
    known["stimulus"] = known["trial stimulus"] | {each["id"] for each in extra}
    for each in own:
        for factor, level in each["factors"].items():
            known.setdefault(f"level of {factor}", set()).add(level)
    for kind, selector, holder, key in _references(content):
        value, present = holder[key], known.get(kind, set())
        if isinstance(value, dict):
            holder[key] = {id: own for id, own in value.items() if id in present}
        elif isinstance(value, list):
            holder[key] = [id for id in value if id in present]
            if selector and value and not holder[key]:
                raise InputError(
                    f"The {selector} uses only what would go ({kind}: {', '.join(value[:5])}). "
                    "Change or remove it first."
                )
        elif value not in present:
            holder[key] = ""
    catches = content["catch_trials"]
    content["catch_trials"] = [each for each in catches if each["stimulus"] and each["question"]]


def _references(content: Json) -> Iterator[tuple[str, str, Json, str]]:
    """What each refers to, whose selection it is (if it is one), and where it is kept."""
    yield "stimulus", "", content, "example"
    yield "stimulus", "", content, "practice_trials"
    for question in content["questions"]:
        if isinstance(question.get("pauses"), dict):
            yield "stimulus", "", question, "pauses"
    for catch in content["catch_trials"]:
        yield "stimulus", "", catch, "stimulus"
        yield "question", "", catch, "question"
    for page in content["before"] + content["after"]:
        yield "condition", f"questionnaire “{page['id']}”", page, "conditions"
    for condition in content["conditions"]:
        yield "question", "", condition, "wording"
    for part in ("condition", "block"):
        for item in content[f"{part}s"]:
            name, subset = f"{part} “{item['id']}”", item["stimuli"]
            yield "question", name, item, "questions"
            yield "trial stimulus", name, subset, "ids"
            for factor in subset["factors"]:
                yield f"level of {factor}", name, subset["factors"], factor


@transaction.atomic
def arrange_part(study: Study, part: str, id: str, action: str, actor: User) -> None:
    """`action` is "up", "down" or "remove"."""
    lock(study)
    content = study.protocol.model_dump()
    if not (place := locate(content, part, id)):
        raise InputError("That was renamed or removed after you opened the page.")
    items, index = place
    item = items.pop(index)
    if action == "remove":
        if problems := [text for name, text in LAST_OF_ITS_KIND.items() if not content[name]]:
            raise InputError(*problems)
        drop_dangling_references(content)
    else:
        items.insert(max(index + (1 if action == "down" else -1), 0), item)
    edit_protocol(study, actor, **content)


@transaction.atomic
def add_ready_made(study: Study, name: str, actor: User) -> None:
    """Put a ready-made questionnaire after the trials. Demographics go before any feedback."""
    lock(study)
    content = study.protocol.model_dump()
    if name not in QUESTIONNAIRES or locate(content, "questionnaire", name):
        raise InputError("The study has that questionnaire already, or there is no such one.")
    taken, page = ids_of(content, "question"), QUESTIONNAIRES[name]
    questions = [each | {"id": free_id(each["id"], taken)} for each in page["questions"]]
    after = [*content["after"], page | {"id": name, "questions": questions}]
    edit_protocol(study, actor, after=sorted(after, key=lambda each: each["id"] == "feedback"))
