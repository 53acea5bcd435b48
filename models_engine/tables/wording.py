"""Compare users' words loosely, and quote them briefly."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=2**14)  # Headers are searched many times over, and repeat their labels.
def key(text: str) -> str:
    """Letters and digits only, in lower case: `Track ID` and `track_id` have the same key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def quoted(text: str) -> str:
    """A cell or a name for a message: in quotes, printable and short."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:40])
    return f'"{shown}…"' if len(text) > 40 else f'"{shown}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first few names, quoted."""
    shown = ", ".join(quoted(name) for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
