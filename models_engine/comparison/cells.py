"""Each cell's mean, standard error and response shares, as the paper computes them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.judgments import Judgments
from models_engine.comparison.responses import RESPONSES, Floats
from models_engine.planning import AGENTS, StimulusSet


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
