"""The one exception that means "the input is wrong", as opposed to "the program is"."""

from collections.abc import Iterator
from contextlib import contextmanager

MAX_PROBLEMS = 20
"""How many problems a refusal lists. A check may stop looking once it has found more."""


class InputError(ValueError):
    """Bad input. Each problem is a sentence that names the place and the cause.

    `problems` holds all that were found, for programs. People are given `shown`, or `str(error)`.
    """

    def __init__(self, *problems: str, source: str = "") -> None:
        super().__init__(*problems)
        self.problems = problems
        self.source = source

    @property
    def shown(self) -> tuple[str, ...]:
        """The first problems, then a line that counts the rest."""
        rest = len(self.problems) - MAX_PROBLEMS
        if rest <= 0:
            return self.problems
        return (*self.problems[:MAX_PROBLEMS], f"…and at least {rest:,} more.")

    def __str__(self) -> str:
        prefix = f"{self.source}: " if self.source else ""
        count = len(self.problems)
        if count == 1:
            return prefix + self.problems[0]
        heading = f"At least {count:,}" if count > MAX_PROBLEMS else count
        listed = "".join(f"\n  - {problem}" for problem in self.shown)
        return f"{prefix}{heading} problems{listed}"


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Make any refusal within the block name this file as the one at fault."""
    try:
        yield
    except InputError as error:
        error.source = source
        raise
