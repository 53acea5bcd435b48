"""What the names of tracker files have in common, and how they differ."""

import re
from collections.abc import Sequence
from pathlib import PurePath

_WORD = re.compile(r"([^\W_]+)")
_ANIMAL = re.compile(r"(?i)(?<![a-z])(id|fish|animal|individual|subject|track)[ _-]?\d+$")


def joined_name(names: Sequence[str]) -> str:
    """One name for files that are read together: `trial3_id0.csv + id1`."""
    others = [own.strip("…") for own in without_shared_words(names)[1:]]
    return " + ".join([names[0], *(others if len(others) <= 3 else [f"{len(others)} more"])])


def without_shared_words(names: Sequence[str]) -> list[str]:
    """Each name with "…" for the words that all of them have. One with no other word is kept."""
    pieces = [_WORD.split(name) for name in names]  # words are at the odd places
    shared = set(pieces[0][1::2]).intersection(*pieces)
    marked = ["".join("…" if piece in shared else piece for piece in own) for own in pieces]
    shortened = [re.sub(r"[\W_]*…[\W_]*", "…", name) for name in marked]
    return [name if short == "…" else short for name, short in zip(names, shortened, strict=True)]


def trial_of(name: str) -> str | None:
    """What is left of a name without the animal's number that ends it, as in `trial3_id0.csv`."""
    stem, found = _ANIMAL.subn(r"\1", PurePath(name).stem)
    return stem if found else None
