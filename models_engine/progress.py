"""How long computations report progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all). It may raise to cancel the computation."""


def silent(done: int, total: int) -> None:
    """Report nothing."""
