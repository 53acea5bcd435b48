"""Small pieces of the sentences and the JSON that results are given in."""

import json
import math
from dataclasses import fields
from typing import Any


def rounded(*values: float) -> list[str]:
    """With as many decimals as show the largest to three figures, and at least one."""
    largest = max(map(abs, values)) or 1
    decimals = min(max(2 - math.floor(math.log10(largest)), 1), 9)
    return [f"{value:z,.{decimals}f}" for value in values]


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def json_dict(result: Any) -> dict[str, Any]:
    """A dataclass as JSON would return it. A NaN or infinity is a bug, and raises.

    Fields that its repr leaves out are left out.
    """
    return dict(json.loads(json.dumps(result, default=_fields, allow_nan=False)))


def _fields(result: Any) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(result) if field.repr}
