"""People's answers, as the statistics take them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_engine.comparison.responses import RESPONSES, SCORES, Floats
from models_engine.errors import InputError
from models_engine.planning import AGENTS

Integers = NDArray[np.int64]

UNKNOWN = -1
"""The code of a counterbalanced factor that was not recorded."""
COUNTERBALANCED = {
    "orientation": ("upright", "flipped"),
    "colour": ("red", "green"),
    "option_order": ("approach_first", "avoid_first"),
}
"""Each counterbalanced factor's levels. A level's code is its index."""


@dataclass(frozen=True, eq=False)
class Judgments:
    """One entry for each answer. A cell is one agent in one stimulus: 2 * stimulus + agent."""

    stimuli: int
    ids: Integers
    """The caller's id of each participant who answered, ascending."""
    person: Integers
    """Index into `ids`."""
    cell: Integers
    response: Integers
    factors: dict[str, Integers]
    """The level codes of those counterbalanced factors that were given."""

    @classmethod
    def from_arrays(
        cls,
        stimuli: int,
        participant: ArrayLike,
        stimulus: ArrayLike,
        agent: ArrayLike,
        response: ArrayLike,
        *,
        orientation: ArrayLike | None = None,
        colour: ArrayLike | None = None,
        option_order: ArrayLike | None = None,
    ) -> "Judgments":
        """Build from equally long integer arrays, in any order, with any gaps and repeats.

        `participant` holds any integer ids; `stimulus` indexes a set of `stimuli` stimuli; `agent`
        indexes AGENTS and `response` RESPONSES. The last three index COUNTERBALANCED's levels or
        are UNKNOWN; `colour` is how the judged agent was shown.
        """
        ids, person = np.unique(_integers("participant", participant), return_inverse=True)
        size = len(person)
        cell = 2 * _codes("stimulus", stimulus, size, 0, stimuli)
        cell += _codes("agent", agent, size, 0, len(AGENTS))
        given = zip(COUNTERBALANCED, (orientation, colour, option_order), strict=True)
        factors = {
            name: _codes(name, codes, size, UNKNOWN, 2)
            for name, codes in given
            if codes is not None
        }
        answers = _codes("response", response, size, 0, len(RESPONSES))
        return cls(stimuli, ids, person, cell, answers, factors)

    @classmethod
    def from_answers(cls, answers: ArrayLike) -> "Judgments":
        """Build from codes shaped as `simulate_answers` gives them; -1 marks a missing answer."""
        codes = np.asarray(answers)
        if codes.ndim != 4 or codes.shape[2:] != (2, 2):
            raise InputError(
                f"answers must have the shape (participants, stimuli, 2, 2), not {codes.shape}."
            )
        given = codes != UNKNOWN
        person, stimulus, orientation, agent = np.nonzero(given)
        return cls.from_arrays(
            codes.shape[1], person, stimulus, agent, codes[given], orientation=orientation
        )

    def check_stimuli(self, stimuli: int) -> None:
        """Refuse to be analysed against a set of another size."""
        if stimuli != self.stimuli:
            raise InputError(
                f"The judgments are of {self.stimuli} stimuli, but the set has {stimuli}."
            )

    @property
    def participants(self) -> int:
        return len(self.ids)

    @cached_property
    def counts(self) -> Floats:
        """How often each person gave each answer: (participants, cells, 3)."""
        shape = (self.participants, 2 * self.stimuli, len(RESPONSES))
        slot = (self.person * shape[1] + self.cell) * shape[2] + self.response
        counts = np.bincount(slot, minlength=shape[0] * shape[1] * shape[2])
        return counts.reshape(shape).astype(np.float64)

    @cached_property
    def trials(self) -> Floats:
        """How often each person judged each cell: (participants, cells)."""
        return self.counts @ np.ones(len(RESPONSES))

    @cached_property
    def seen(self) -> Floats:
        """1 where the person judged the cell, else 0: (participants, cells)."""
        return np.minimum(self.trials, 1)

    @cached_property
    def scores(self) -> Floats:
        """Each person's mean score in each cell, 0 where not `seen`: (participants, cells)."""
        return np.asarray(self.counts @ np.array(SCORES) / np.maximum(self.trials, 1))


def _integers(name: str, values: ArrayLike) -> Integers:
    """Refuses what a cast would silently round, such as a rating of 0.73."""
    try:
        given = np.asarray(values)
        with np.errstate(invalid="ignore"):
            integers = given.astype(np.int64, copy=False)
        exact = given.dtype.kind in "biu" or integers == given.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold whole numbers only.") from None
    if integers.ndim != 1:
        raise InputError(f"{name} must be a flat array, with one entry for each answer.")
    if (changed := np.flatnonzero(np.logical_not(exact))).size:
        raise InputError(f"{name}[{changed[0]}] is {given[changed[0]]}; use a whole number.")
    return integers


def _codes(name: str, values: ArrayLike, size: int, low: int, stop: int) -> Integers:
    codes = _integers(name, values)
    if codes.shape != (size,):
        raise InputError(f"{name} has {codes.size} entries, but participant has {size}.")
    if size and (codes.min() < low or codes.max() >= stop):
        place = np.flatnonzero((codes < low) | (codes >= stop))[0]
        raise InputError(f"{name}[{place}] is {codes[place]}; use a code from {low} to {stop - 1}.")
    return codes
