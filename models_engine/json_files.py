"""Decoding a user's JSON file, with a message that names the place and cause of a fault."""

import json
from collections import Counter
from typing import Any

from models_engine.errors import InputError


def decode_json(content: bytes | str, source: str = "") -> object:
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        problem = f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}."
    except UnicodeDecodeError:
        problem = "The file is not UTF-8 text; save it as JSON in UTF-8."
    except RecursionError:
        problem = "The JSON is nested too deeply."
    except ValueError as error:
        problem = str(error)
    raise InputError(problem, source=source)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"The key {key[:64]!r} appears twice in one object; rename one.")
    return result
