"""The groups among which people are spread evenly, and the subsets of stimuli that they see."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from models_engine.stimuli import AGENT_IDS, AnyStimulus

MAX_GROUPS = 10_000

# Colours and option order. The first two differ in both, so a pair of people is balanced already.
PRESENTATIONS = ((True, True), (False, False), (True, False), (False, True))


@dataclass(frozen=True)
class CounterbalanceGroup:
    """One combination of all that varies between people. `Participant.cell` is its index."""

    condition: str = ""
    a_is_red: bool = True
    listed_order: bool = True
    """False if the options of choices are reversed."""
    first_block: int = 0
    subset: int = 0

    @property
    def label(self) -> str:
        """For researchers. It names only what departs from the protocol as written."""
        parts = {
            "colours swapped": not self.a_is_red,
            "options reversed": not self.listed_order,
            f"block {self.first_block + 1} first": self.first_block,
            f"subset {self.subset + 1}": self.subset,
        }
        changes = ", ".join(part for part, applies in parts.items() if applies) or "as written"
        return f"{self.condition}: {changes}" if self.condition else changes.capitalize()

    @property
    def looks(self) -> tuple[str, ...]:
        """The agents in the order of their looks: the red disc, the green diamond and so on."""
        return AGENT_IDS if self.a_is_red else ("b", "a", *AGENT_IDS[2:])


def cross(
    conditions: Sequence[str], colours: bool, option_order: bool, blocks: int, subsets: int
) -> tuple[CounterbalanceGroup, ...]:
    """Every combination once, in an order that spreads even the first few people evenly."""
    presentations = [
        (a_is_red, listed)
        for a_is_red, listed in PRESENTATIONS
        if (colours or a_is_red) and (option_order or listed)
    ]
    rotations = _diagonally(len(presentations), blocks)
    return tuple(
        CounterbalanceGroup(condition, *presentations[rotations[n][0]], rotations[n][1], subset)
        for (n, subset), condition in product(_diagonally(len(rotations), subsets), conditions)
    )


def _diagonally(rows: int, columns: int) -> list[tuple[int, int]]:
    """Every cell of a table once, with both the row and the column changing at each step."""
    lap = math.lcm(rows, columns)
    return [((n + n // lap) % rows, n % columns) for n in range(rows * columns)]


def emptiest_group(counts: Sequence[int]) -> int:
    return counts.index(min(counts))


def shuffle_key(*numbers: int) -> bytes:
    """Sorting by it gives one order in every version of Python, so no upgrade reshuffles a run."""
    return hashlib.sha256(b":".join(b"%d" % number for number in numbers)).digest()


def subset_count(stimuli: int, each_sees: int) -> int:
    """How many subsets it takes to show every stimulus equally often."""
    return stimuli // math.gcd(stimuli, each_sees)


def interleaved(stimuli: Sequence[AnyStimulus]) -> list[int]:
    """An order in which any stretch holds each factor's levels in about their overall shares."""
    order = sorted(range(len(stimuli)), key=shuffle_key)
    levels = sorted({level for stimulus in stimuli for level in stimulus.factors.items()})
    column = {level: number for number, level in enumerate(levels)}
    members = np.zeros((len(stimuli), len(levels)), dtype=np.int64)
    for row, index in enumerate(order):
        members[row, [column[level] for level in stimuli[index].factors.items()]] = 1
    members = members[:, members.sum(axis=0) > 1]  # a level of one stimulus cannot be spread
    # Whole numbers, so that no processor rounds its way to another order.
    totals, surplus = members.sum(axis=0), np.zeros(members.shape[1], dtype=np.int64)
    rows, columns = np.nonzero(members)
    taken, result = np.zeros(len(stimuli), dtype=bool), []
    for _ in order:
        surplus -= totals
        cost = np.bincount(rows, 2 * surplus[columns] + len(stimuli), len(stimuli))
        best = int(np.where(taken, np.inf, cost).argmin())
        taken[best] = True
        surplus += len(stimuli) * members[best]
        result.append(order[best])
    return result
