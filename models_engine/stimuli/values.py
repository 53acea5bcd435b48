"""Checking the names, numbers and positions in a stimulus file."""

MAX_NAME_LENGTH = 64
NAME_RULE = f"printable text of 1 to {MAX_NAME_LENGTH} characters, with no space at either end"
POSITION_SCHEMA = {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}


def as_name(value: object) -> str:
    """An id, name or factor level as text (numbers are welcome), or "" if it cannot be one."""
    text = str(value) if isinstance(value, str | int | float) else ""
    return (
        text if len(text) <= MAX_NAME_LENGTH and text.isprintable() and text == text.strip() else ""
    )


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= MAX_NAME_LENGTH + 2 else text[:MAX_NAME_LENGTH] + "…"


def is_number(value: object, low: float = -1e12, high: float = 1e12) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def is_position(value: object) -> bool:
    """Whether it is [row, column] in whole numbers."""
    return (
        isinstance(value, list | tuple)
        and len(value) == 2
        and all(type(number) in (int, float) and number % 1 == 0 for number in value)
    )
