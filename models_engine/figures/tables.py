"""Tables of text, which a page, a notebook and a terminal can all show, and their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

MISSING = "–"


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows."""

    title: str
    header: list[str]
    rows: list[list[str]]

    def lines(self) -> list[str]:
        """Aligned for a terminal."""
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    def without_empty_columns(self) -> "TextTable":
        kept = [n for n in range(len(self.header)) if not n or any(row[n] for row in self.rows)]
        header, *rows = ([row[n] for n in kept] for row in (self.header, *self.rows))
        return TextTable(self.title, header, rows)

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{escape(name)}</th>" for name in self.header)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(text)}</td>' for text in row)}</tr>" for row in self.rows
        )
        return f"<table><caption>{escape(self.title)}</caption><tr>{head}</tr>{body}</table>"


def number(value: float | None, digits: int = 3) -> str:
    return MISSING if value is None else f"{value:z.{digits}f}"


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.0%}"


def with_interval(value: float | None, interval: Sequence[float] | None, digits: int = 3) -> str:
    ends = ", ".join(number(end, digits) for end in interval or ())
    return number(value, digits) + (f" [{ends}]" if ends else "")


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p)
