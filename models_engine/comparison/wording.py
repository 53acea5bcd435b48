"""Small pieces of the sentences and the JSON that results are given in."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any


def listed(names: Iterable[str], word: str = "and") -> str:
    """Join as in "L1, L2 and H1"."""
    *rest, last = names
    return f"{', '.join(rest)} {word} {last}" if rest else last


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def json_dict(result: Any) -> dict[str, Any]:
    """A dataclass as JSON would return it. A NaN or infinity is a bug, and raises."""
    return dict(json.loads(json.dumps(asdict(result), allow_nan=False)))
