"""Who sees what: the four counterbalancing groups, and each person's order of trials."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class CounterbalanceGroup:
    a_is_red: bool
    approach_first: bool

    @property
    def colours(self) -> tuple[str, str]:
        """The colours of agents a and b."""
        return ("red", "green") if self.a_is_red else ("green", "red")

    @property
    def options(self) -> tuple[str, ...]:
        goals = ("approaching", "avoiding")
        return (*(goals if self.approach_first else reversed(goals)), "cant_tell")

    @property
    def label(self) -> str:
        return f"a is {self.colours[0]}, {self.options[0].capitalize()} first"


COUNTERBALANCE_GROUPS = (
    CounterbalanceGroup(True, True),
    CounterbalanceGroup(False, False),
    CounterbalanceGroup(True, False),
    CounterbalanceGroup(False, True),
)


def emptiest_group(counts: Sequence[int]) -> int:
    return counts.index(min(counts))


@lru_cache(maxsize=4096)
def trial_order(seed: int, stimulus_count: int) -> tuple[tuple[int, bool], ...]:
    """Every (stimulus index, flipped) once, in an order that the seed fixes.

    Sorting by a hash gives the same order in every version of Python, so an upgrade cannot
    reshuffle a running session.
    """
    numbers = sorted(
        range(2 * stimulus_count), key=lambda n: hashlib.sha256(b"%d:%d" % (seed, n)).digest()
    )
    return tuple((number // 2, number % 2 == 1) for number in numbers)


def attention_checks(trial_count: int, checks: int) -> list[tuple[int, str]]:
    """Evenly spread checks: the position that each comes before, and the answer it asks for."""
    answers = ("avoiding", "cant_tell", "approaching")
    return [((2 * n + 1) * trial_count // (2 * checks) + 1, answers[n % 3]) for n in range(checks)]
