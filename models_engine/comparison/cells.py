"""Each cell's mean, standard error and response shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan

import numpy as np

from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Floats, Mask, Matrix, take, total
from models_engine.comparison.resampling import effective_size, t_critical
from models_engine.questions import Cells, Choice, Text
from models_engine.stimuli import StimulusSet

FLAT = 1e-12
"""Values whose variance is below this do not vary."""
MIN_CELLS = 3
MIN_PARTICIPANTS = 6
"""With fewer, even unanimous participants would not pass a sign test at 5%."""


@dataclass(frozen=True)
class Cell:
    """One thing judged. Every participant weighs the same, however often they answered."""

    stimulus: str
    agent: str
    """Empty for the whole clip."""
    mean: float | None
    se: float | None
    n: int
    """Participants who judged it."""
    answers: int
    shares: dict[str, float | None]
    """By option, for a choice with scores."""
    factors: dict[str, str]
    predictions: dict[str, float]
    """Of the models that predict it."""
    at: float | None = field(default=None, kw_only=True)
    """The pause, or None for the end."""
    option: str = field(default="", kw_only=True)
    """For a choice without scores: the option whose share `mean` is."""


class CellMeans:
    """The means of the cells that have answers, and the sampling error of any weighted sum.

    `cells` and `people` choose a part of the judgments. The matrices keep only the people and the
    cells that have answers in it.
    """

    def __init__(
        self, judgments: Judgments, cells: Mask | None = None, people: Mask | None = None
    ) -> None:
        scores, seen = judgments.matrices
        included = np.ones(judgments.participants, bool) if people is None else people
        n = included.astype(float) @ seen
        self.judged: Mask = (n > 0) if cells is None else (n > 0) & cells
        seen = take(seen, self.judged, axis=1)
        self.people: Mask = included & (total(seen, axis=1) > 0)
        self.seen: Matrix = take(seen, self.people, axis=0)
        self.scores: Matrix = take(take(scores, self.judged, axis=1), self.people, axis=0)
        self.size = int(self.people.sum())
        self.n: Floats = n[self.judged]
        self.means: Floats = total(self.scores, axis=0) / self.n

    @cached_property
    def errors(self) -> Matrix:
        """Each person's share of each mean's error. Its squares sum to the squared SE."""
        scale = 1 / np.sqrt(np.maximum(self.n * (self.n - 1), 1))
        return (self.scores - self.seen * self.means) * scale

    @cached_property
    def variances(self) -> Floats:
        """Between the people in each cell; 0 where there is only one."""
        return total(self.errors * self.errors, axis=0) * self.n

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(self.variances / self.n)

    @cached_property
    def added_variance(self) -> Floats:
        """What each mean's variance is given on top of the sample's.

        The sample variance is 0 in a cell that one person judged, so that cell borrows the mean
        variance of the rest. It is also 0 where everyone agrees, so every other cell gets a
        floor: the variance that one dissenting answer in the study would add, spread over cells.
        """
        borrowed = self.variances[self.n > 1].mean() if (self.n > 1).any() else 0
        dissent = self.means.var() / len(self.n) / self.n**2 if self.n.size else 0
        return np.where(self.n == 1, borrowed, dissent)

    def select(self, by_cell: Floats) -> Floats:
        """The values of the judged cells, from those of all cells."""
        return np.asarray(np.ravel(by_cell)[self.judged])

    def participants(self, weights: Floats | None = None) -> int:
        """The effective number of people behind a weighted sum of the means, or behind them all."""
        importance = np.ones(len(self.n)) if weights is None else weights**2
        return effective_size(self.seen @ (importance / self.n))

    def standard_error(self, weights: Floats) -> float:
        """Of `weights @ means`, clustered by participant."""
        by_person = self.errors @ weights
        return float(np.sqrt(by_person @ by_person + self.added_variance @ weights**2))

    def reliable_sign(self, weights: Floats, offset: float = 0) -> int:
        """The sign of `weights @ means - offset` if it passes a t test, else 0."""
        people, value = self.participants(weights), weights @ self.means - offset
        if people < MIN_PARTICIPANTS:
            return 0
        return int(np.sign(value)) * bool(
            abs(value) > t_critical(people) * self.standard_error(weights)
        )


def describe(
    stimuli: StimulusSet | Cells,
    judgments: Judgments,
    predictions: Mapping[str, Floats] | None = None,
) -> list[Cell]:
    """Every cell, in the order of `Cells.keys`, with means and predictions as scores."""
    judgments = judgments.about(stimuli)
    return list_cells(judgments, CellMeans(judgments), predictions)


def list_cells(
    judgments: Judgments,
    sample: CellMeans,
    predictions: Mapping[str, Floats] | None = None,
    ends: tuple[float, float] = (0, 1),
) -> list[Cell]:
    """Every cell, for the sample's people. `ends` are what scores of 0 and 1 are to be given as."""
    question, (low, high) = judgments.question, ends
    n, means, errors = np.zeros((3, len(judgments.cells)))
    n[sample.judged] = sample.n
    means[sample.judged] = low + (high - low) * sample.means
    errors[sample.judged] = (high - low) * sample.standard_errors
    answers = sample.people.astype(float) @ judgments.repeats
    options, shares = judgments.width, {}
    if isinstance(question, Choice) and question.is_scored:
        totals = option_totals(judgments, sample.people)
        shares = dict(zip(question.codes, (totals / np.maximum(n, 1)).tolist(), strict=True))
    flat = {model: np.ravel(values).tolist() for model, values in (predictions or {}).items()}
    has_means, stimuli = not isinstance(question, Text), judgments.cells.stimuli.stimuli
    rows = zip(judgments.cells.keys, n.tolist(), means.tolist(), errors.tolist(), strict=True)
    return [
        Cell(
            stimulus=stimuli[key.stimulus].id,
            agent=key.agent,
            at=key.at,
            option=key.option,
            mean=mean if people and has_means else None,
            se=error if people > 1 and has_means else None,
            n=int(people),
            answers=int(answers[cell // options]),
            shares={option: each[cell] if people else None for option, each in shares.items()},
            factors=dict(stimuli[key.stimulus].factors),
            predictions={model: p[cell] for model, p in flat.items() if not isnan(p[cell])},
        )
        for cell, (key, people, mean, error) in enumerate(rows)
    ]


def option_totals(judgments: Judgments, people: Mask) -> Floats:
    """For each option and cell, the sum of these people's shares of that option."""
    assert isinstance(judgments.question, Choice)
    options, cells = len(judgments.question.options), len(judgments.cells)
    weights = judgments.weight if people.all() else judgments.weight * people[judgments.person]
    totals = np.bincount(judgments.response * cells + judgments.cell, weights, options * cells)
    return totals.reshape(options, cells).astype(float)
