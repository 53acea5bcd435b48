"""Lists, counts and numbers as people write them."""

from collections.abc import Iterable


def listed(names: Iterable[str], word: str = "and") -> str:
    """Join as in "L1, L2 and H1"."""
    *rest, last = names
    return f"{', '.join(rest)} {word} {last}" if rest else last


def counted(count: int, noun: str) -> str:
    """As in "1 cell" and "1,200 cells"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain(number: float | None) -> float | None:
    """A whole number without its decimal point: 100, not 100.0."""
    return int(number) if number is not None and number % 1 == 0 else number
