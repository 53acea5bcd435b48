"""Reading a protocol from the database or from a file, without changing its hash."""

import json
from typing import Any

from experiment_app.protocol.schema import Exemptions, Protocol, validate_protocol
from experiment_app.protocol.settings import FALLBACKS, ExclusionRules, Procedure
from experiment_app.protocol.texts import DEFAULT_TEXTS, FIRST_RELEASE_TEXTS
from models_engine.json_files import decode_json


def stored_protocol(stored: str) -> Protocol:
    """Open a protocol from the database. Its texts and stimuli are not checked again."""
    content = json.loads(stored)
    content |= {section: added | content[section] for section, added in FALLBACKS.items()}
    return validate_protocol(content, Exemptions(stored_json=stored))


def parse_protocol(data: dict[str, Any] | bytes, source: str = "") -> Protocol:
    """Validate a protocol given as data or as the bytes of its file, naming every problem.

    A file that an earlier release wrote keeps its content, and so its hash. Any other gets today's
    defaults for what it leaves out.
    """
    content = decode_json(data, source) if isinstance(data, bytes) else data
    if not (isinstance(content, dict) and _is_from_earlier_release(content)):
        return stored_protocol(validate_protocol(content, Exemptions(), source).to_json())
    protocol = validate_protocol(content, Exemptions(earlier_release=True), source)
    given = protocol.model_dump(exclude_unset=True) | {"texts": content["texts"]}
    return stored_protocol(json.dumps(given, indent=1, ensure_ascii=False))


def _is_from_earlier_release(content: dict[str, Any]) -> bool:
    """Whether it has all that the first release stored, and lacks something added since."""
    today = {
        "procedure": set(Procedure.model_fields),
        "exclusion": set(ExclusionRules.model_fields),
        "texts": set(DEFAULT_TEXTS),
    }
    if not all(isinstance(content.get(section), dict) for section in today):
        return False
    added = {**FALLBACKS, "texts": today["texts"] - FIRST_RELEASE_TEXTS}
    missing = {section: names - set(content[section]) for section, names in today.items()}
    return any(missing.values()) and all(missing[each] <= set(added[each]) for each in today)
