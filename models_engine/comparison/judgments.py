"""People's answers to one question, as the statistics take them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_engine.comparison import coding
from models_engine.comparison.coding import COUNTERBALANCED, UNKNOWN
from models_engine.comparison.frames import judgments_frame
from models_engine.comparison.matrices import Floats, Integers, Layout, Matrix
from models_engine.comparison.responses import GOAL_QUESTION, RESPONSES, SimulatedAnswers
from models_engine.errors import InputError
from models_engine.questions import Cells, Choice, Question, Text
from models_engine.stimuli import StimulusSet
from models_engine.stimuli.mazes import AGENTS

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

__all__ = ["COUNTERBALANCED", "UNKNOWN", "Integers", "Judgments", "as_cells"]


def as_cells(stimuli: StimulusSet | Cells, question: Question = GOAL_QUESTION) -> Cells:
    """A bare set stands for its cells on `question`."""
    return stimuli if isinstance(stimuli, Cells) else Cells(stimuli, question)


def require_judgments(given: object) -> None:
    if not isinstance(given, Judgments):
        raise InputError(
            f"judgments must be Judgments, not a {type(given).__name__}. "
            "Make them with Judgments.from_frame(frame, stimuli)."
        )


@dataclass(frozen=True, eq=False)
class Judgments:
    """`person`, `cell` and `value` have an entry for each answer, in any order.

    An answer to a choice without scores lies in the cell of the chosen option, and scores 1 there
    and 0 in the cells of the other options.
    """

    cells: Cells
    ids: NDArray[Any]
    """The caller's id of each participant who answered, ascending."""
    person: Integers
    """Index into `ids`."""
    cell: Integers
    """Index into `cells.keys`."""
    value: Floats
    """The number given, the chosen option's index, or the number of words in a text."""
    factors: dict[str, NDArray[np.int8]] = field(default_factory=dict)
    """The level codes of those counterbalanced factors that were given."""
    conditions: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    """For each condition that has anyone, who is in it. In the order of `ids`."""
    simulated: bool = False
    """Whether they are known to come from a model. Results pass this on."""

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        stimuli: StimulusSet | Cells,
        question: Question | Mapping[str, Any] = GOAL_QUESTION,
        *,
        excluded: bool = False,
        unfinished: bool = False,
    ) -> "Judgments":
        """Build from a pandas or Polars DataFrame, such as the `judgments` or `responses` download.

        As on the results page, people whom it marks as excluded or unfinished are left out, unless
        `excluded` or `unfinished` brings them in.
        """
        from models_engine.comparison.frame_reading import as_question, read_frame  # Loads Polars.

        cells = as_cells(stimuli, as_question(question))
        table = read_frame(frame, cells.stimuli, cells.question, excluded, unfinished)
        return cls.from_table(table, cells)

    @classmethod
    def from_table(cls, table: "pl.DataFrame", cells: Cells) -> "Judgments":
        """Build from a table with `answers.COLUMNS`. Rows of other questions are passed over."""
        simulated = "simulated" in table.columns and table["simulated"].any()
        return cls(cells, *coding.read_table(table, cells), simulated=simulated)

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
        """Answers to the built-in question, from equally long integer arrays.

        `participant` holds any integer ids; `stimulus` indexes a set of `stimuli` stimuli; `agent`
        indexes AGENTS and `response` RESPONSES. The last three index COUNTERBALANCED's levels or
        are UNKNOWN; `colour` is how the judged agent was shown.
        """
        ids, person = coding.number_people(coding.integers("participant", participant))
        size = len(person)
        cell = len(AGENTS) * coding.codes("stimulus", stimulus, size, 0, stimuli)
        cell += coding.codes("agent", agent, size, 0, len(AGENTS))
        given = zip(COUNTERBALANCED, (orientation, colour, option_order), strict=True)
        factors = {
            name: coding.codes(name, codes, size, UNKNOWN, 2).astype(np.int8)
            for name, codes in given
            if codes is not None
        }
        answers = coding.codes("response", response, size, 0, len(RESPONSES)).astype(np.float64)
        return cls(coding.stand_ins(stimuli), ids, person, cell, answers, factors)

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
        judgments = cls.from_arrays(
            codes.shape[1], person, stimulus, agent, codes[given], orientation=orientation
        )
        return replace(judgments, simulated=isinstance(answers, SimulatedAnswers))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each answer, which `from_frame` reads back."""
        return judgments_frame(self)

    def about(self, stimuli: StimulusSet | Cells) -> "Judgments":
        """The same answers, tied to these stimuli. Refuses stimuli that have other cells."""
        cells = as_cells(stimuli, self.question)
        if cells is self.cells:
            return self
        if (own := len(self.cells.stimuli)) != (given := len(cells.stimuli)):
            raise InputError(f"The judgments are of {own} stimuli, but the set has {given}.")
        if cells.keys != self.cells.keys or cells.question.allowed != self.question.allowed:
            raise InputError(
                f"The judgments of {self.question.id} are about other agents, pauses or options "
                f"than {cells.question.id} asks about in these stimuli."
            )
        return replace(self, cells=cells)

    @property
    def question(self) -> Question:
        return self.cells.question

    @property
    def participants(self) -> int:
        return len(self.ids)

    @property
    def width(self) -> int:
        """How many neighbouring cells one answer bears on."""
        return coding.width(self.question)

    @cached_property
    def response(self) -> Integers:
        """For a choice, the index of each chosen option."""
        if not isinstance(self.question, Choice):
            raise InputError(f"The question {self.question.id} is not a choice.")
        return self.value.astype(np.int64)

    @cached_property
    def score(self) -> Floats:
        """From 0 to 1. A number that lacks a bound stands for itself, and a text scores 0."""
        if self.question.is_scored:
            return self.question.scores(
                self.response if isinstance(self.question, Choice) else self.value
            )
        if isinstance(self.question, Choice | Text):
            return np.full(len(self.value), float(isinstance(self.question, Choice)))
        return self.value

    @cached_property
    def layout(self) -> Layout:
        """The answers, by participant and ask.

        An ask is a cell or, for a choice without scores, the cells of all its options.
        """
        ask = self.cell // self.width if self.width > 1 else self.cell
        return Layout(self.person, ask, (self.participants, len(self.cells) // self.width))

    @cached_property
    def repeats(self) -> Matrix:
        """How often each person answered: (participants, asks)."""
        return self.layout.sums()

    @cached_property
    def weight(self) -> Floats:
        """Each answer's share in its person's mean for its ask."""
        return 1 / self.layout.entries(self.repeats)

    @cached_property
    def matrices(self) -> tuple[Matrix, Matrix]:
        """Each person's mean score in each cell, and 1 where they judged it: (participants, cells).

        They are sparse if the design is.
        """
        if self.width == 1:
            return self.layout.sums(self.score * self.weight), (self.repeats > 0).astype(float)
        cells = (self.cell - self.response)[:, None] + np.arange(self.width)
        shape = (self.participants, len(self.cells))
        layout = Layout(self.person.repeat(self.width), cells.ravel(), shape)
        chosen = (cells == self.cell[:, None]) * self.weight[:, None]
        return layout.sums(chosen.ravel()), (layout.sums() > 0).astype(float)
