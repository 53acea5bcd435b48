"""Each cell's mean, standard error and response shares, as the paper computes them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.judgments import Judgments
from models_engine.comparison.resampling import effective_size, t_critical
from models_engine.comparison.responses import RESPONSES, Floats
from models_engine.planning import AGENTS, StimulusSet

FLAT = 1e-12
"""Values whose variance is below this do not vary."""
MIN_CELLS = 3
MIN_PARTICIPANTS = 6
"""With fewer, even unanimous participants would not pass a sign test at 5%."""


@dataclass(frozen=True)
class Cell:
    """One agent in one stimulus. Every participant weighs the same, however often they answered."""

    stimulus: str
    agent: str
    mean: float | None
    se: float | None
    n: int
    """Participants who judged it."""
    answers: int
    shares: dict[str, float | None]
    factors: dict[str, str]
    predictions: dict[str, float]


def cell_means(judgments: Judgments) -> tuple[Floats, Floats, Floats]:
    """People in each cell, its mean (0 if empty), and each person's share of the mean's error.

    The last is (participants, cells), scaled so that its squares sum to the squared standard error.
    """
    n = judgments.seen.sum(axis=0)
    mean = judgments.scores.sum(axis=0) / np.maximum(n, 1)
    errors = (judgments.scores - mean) * judgments.seen / np.sqrt(np.maximum(n * (n - 1), 1))
    return n, mean, errors


class CellMeans:
    """The means of the cells that have answers, and the sampling error of any weighted sum."""

    def __init__(self, judgments: Judgments) -> None:
        n, means, errors = cell_means(judgments)
        self.judged = n > 0
        self.n, self.means, self.errors = n[self.judged], means[self.judged], errors[:, self.judged]
        self._shares = judgments.seen[:, self.judged] / self.n
        # The sample variance is 0 in a cell that one person judged, so that cell borrows the mean
        # variance of the rest. It is also 0 where everyone agrees, so every other cell gets a
        # floor: the variance that one dissenting answer in the study would add, spread over cells.
        variances = (np.einsum("pc,pc->c", self.errors, self.errors) * self.n)[self.n > 1]
        borrowed = variances.mean() if variances.size else 0
        dissent = self.means.var() / len(self.n) / self.n**2 if self.n.size else 0
        self.added_variance = np.where(self.n == 1, borrowed, dissent)

    def select(self, by_cell: Floats) -> Floats:
        """The values of the judged cells, from those of all cells."""
        return np.asarray(np.ravel(by_cell)[self.judged])

    def participants(self, weights: Floats | None = None) -> int:
        """The effective number of people behind a weighted sum of the means, or behind them all."""
        importance = np.ones(len(self.n)) if weights is None else weights**2
        return effective_size(self._shares @ importance)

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
    stimuli: StimulusSet, judgments: Judgments, predictions: Mapping[str, Floats] | None = None
) -> list[Cell]:
    """Every cell in the set's order, agent a first. `predictions` are (stimuli, 2) by model."""
    judgments.check_stimuli(len(stimuli))
    n, mean, errors = cell_means(judgments)
    se = np.sqrt(np.einsum("pc,pc->c", errors, errors))
    weight = 1 / np.maximum(judgments.trials, 1)
    shares = np.einsum("pc,pcr->cr", weight, judgments.counts) / np.maximum(n, 1)[:, None]
    answers = judgments.trials.sum(axis=0)
    flat = {model: np.ravel(values) for model, values in (predictions or {}).items()}
    return [
        Cell(
            stimulus=stimulus.id,
            agent=agent,
            mean=float(mean[cell]) if n[cell] else None,
            se=float(se[cell]) if n[cell] > 1 else None,
            n=int(n[cell]),
            answers=int(answers[cell]),
            shares={
                response: float(share) if n[cell] else None
                for response, share in zip(RESPONSES, shares[cell], strict=True)
            },
            factors=dict(stimulus.factors),
            predictions={model: float(values[cell]) for model, values in flat.items()},
        )
        for index, stimulus in enumerate(stimuli)
        for cell, agent in enumerate(AGENTS, start=2 * index)
    ]
