"""Reading and checking sets of stimuli."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from models_engine.errors import InputError
from models_engine.json_files import decode_json
from models_engine.stimuli.base import AnyStimulus, Json
from models_engine.stimuli.kinds import DEFAULT_KIND, KINDS
from models_engine.stimuli.sets import StimulusSet
from models_engine.stimuli.values import NAME_RULE, as_name, shown

BUILTIN_SETS = ("social-goals", "first-or-second-order", "helping-and-hindering")
MAX_STIMULI = 2000
MAX_FACTORS = 20
MAX_FILE_BYTES = 20_000_000


@cache
def builtin_stimuli(name: str) -> StimulusSet:
    """One of the sets that ship with Chaselab."""
    if name not in BUILTIN_SETS:
        raise InputError(f"There is no built-in set {name!r}; choose {' or '.join(BUILTIN_SETS)}.")
    return load_stimuli(Path(__file__).parent / "data" / f"{name}.json")


def load_stimuli(path: str | Path) -> StimulusSet:
    """Read and check a JSON file."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.", source=str(path)) from None
    return read_stimuli(content, str(path))


def read_stimuli(content: bytes | str, source: str = "") -> StimulusSet:
    """Read and check the content of a JSON file, such as an upload."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"The file is over {MAX_FILE_BYTES // 10**6} MB; split it.", source=source)
    return parse_stimuli(decode_json(content, source), source)


def parse_stimuli(data: object, source: str = "") -> StimulusSet:
    """Check the JSON form of a set, and collect every problem in one InputError."""
    top = data if isinstance(data, dict) else {}
    entries, world = top.get("stimuli"), top.get("world", DEFAULT_KIND)
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_STIMULI:
        problem = f'The set needs "stimuli": a list of 1 to {MAX_STIMULI} stimuli.'
        raise InputError(problem, source=source)
    if as_name(world) not in KINDS:
        raise InputError(f'"world" is {shown(world)}; choose {", ".join(KINDS)}.', source=source)

    objects = [entry for entry in entries if isinstance(entry, dict)]
    kinds = {_kind_of(entry, world) for entry in objects}
    problems: list[str] = []
    shared = {kind: KINDS[kind].parse_shared(top, problems) for kind in sorted(kinds)}
    stimuli = [
        _parse_entry(number, entry, world, shared, problems)
        for number, entry in enumerate(entries, start=1)
    ]
    problems += [
        f"{count} stimuli have the id {name!r}; give each its own."
        for name, count in Counter(as_name(entry.get("id")) for entry in objects).items()
        if name and count > 1
    ]
    if problems:
        raise InputError(*problems, source=source)
    return StimulusSet(tuple(filter(None, stimuli)), _unread_keys(top, world, kinds))


def _kind_of(entry: Json, world: str) -> str:
    return kind if (kind := as_name(entry.get("kind"))) in KINDS else world


def _parse_entry(
    number: int, entry: object, world: str, shared: dict[str, Any], problems: list[str]
) -> AnyStimulus | None:
    if not isinstance(entry, dict):
        keys = ", ".join(f'"{key}"' for key in ("id", *KINDS[world].properties))
        problems.append(f"Stimulus number {number} must be an object with {keys}.")
        return None
    labelling: list[str] = []
    if not (name := as_name(entry.get("id"))):
        name = f"number {number}"
        labelling.append(f'"id" must be {NAME_RULE}.')
    factors = _parse_factors(entry.get(_factors_key(entry)) or {}, labelling)
    kind = _kind_of(entry, world)
    content: list[str] = []
    stimulus = KINDS[kind].from_entry(name, factors, entry, shared[kind], content)
    problems += [f"Stimulus {name!r}: {problem}" for problem in labelling + content]
    return stimulus


def _factors_key(entry: Json) -> str:
    """The key that holds the factors, which may be misspelt."""
    spellings = (
        key
        for key, value in entry.items()
        if str(key).lower() in ("factor", "factors") and isinstance(value, dict)
    )
    return "factors" if entry.get("factors") else next(spellings, "factors")


def _parse_factors(factors: object, problems: list[str]) -> dict[str, str]:
    if not isinstance(factors, dict) or len(factors) > MAX_FACTORS:
        problems.append(f'"factors" must be an object with at most {MAX_FACTORS} entries.')
        return {}
    problems += [
        f"the name and level of factor {shown(name)} must each be {NAME_RULE}."
        for name, level in factors.items()
        if not (as_name(name) and as_name(level))
    ]
    return {as_name(name): as_name(level) for name, level in factors.items()}


def _unread_keys(top: Json, world: str, kinds: set[str]) -> tuple[str, ...]:
    shared = {key for kind in kinds for key in KINDS[kind].shared_properties}
    notes = [
        f"The set’s key {shown(key)} is not read."
        for key in top
        if key not in {"world", "stimuli", *shared}
    ]
    holders = defaultdict(list)
    for entry in top["stimuli"]:
        kind = _kind_of(entry, world)
        known = {"id", "factors", _factors_key(entry), *KINDS[kind].properties}
        for key in entry:
            if key not in known and (key, entry[key]) != ("kind", kind):
                holders[key].append(as_name(entry["id"]))
    for key, (first, *others) in holders.items():
        more = f" and {len(others):,} more" if others else ""
        notes.append(
            f'The key {shown(key)} of stimulus {first!r}{more} is not read; labels go in "factors".'
        )
    return tuple(notes)


def json_schema() -> Json:
    """The JSON Schema of a set. It describes the keys; `parse_stimuli` checks more."""
    kind = {"enum": list(KINDS)}
    common = {
        "id": {"type": ["string", "number"]},
        "kind": kind,
        "factors": {
            "type": "object",
            "description": "Labels for the analysis. No participant or model sees them.",
            "additionalProperties": {"type": ["string", "number"]},
        },
    }
    closed = {"type": "object", "additionalProperties": False}
    entries = [
        closed | {"title": name, "required": ["id"], "properties": common | each.properties}
        for name, each in KINDS.items()
    ]
    shared = {key: rule for each in KINDS.values() for key, rule in each.shared_properties.items()}
    return closed | {
        "required": ["stimuli"],
        "properties": {
            "world": kind | {"description": "The kind of those stimuli that name none."},
            **shared,
            "stimuli": {"type": "array", "minItems": 1, "items": {"anyOf": entries}},
        },
    }
