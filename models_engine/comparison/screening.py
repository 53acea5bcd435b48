"""The one test that comes before every verdict: do these answers depend on the stimuli at all?

The report, the fit and the power analysis all call `signal_test`. It draws no random numbers, so
they always agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models_engine.comparison.cells import FLAT, MIN_CELLS, MIN_PARTICIPANTS, CellMeans
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.resampling import LEVEL, chi_square_p_value, t_quantile
from models_engine.comparison.responses import Floats
from models_engine.comparison.wording import p_text
from models_engine.planning import AGENTS

MIN_PARTICIPANTS_PER_CELL = 3
"""In the median cell. With fewer, the noise in the cell means cannot be measured."""


@dataclass(frozen=True)
class SignalTest:
    """Unless `found`, nothing names a model or reports an effect of the stimuli."""

    found: bool
    p_value: float | None
    """None when the data are too few to test."""
    text: str


def signal_test(judgments: Judgments, sample: CellMeans) -> SignalTest:
    """Are there enough data, and do people agree on which stimuli get which answers?"""
    if reason := _too_few(judgments, sample):
        return SignalTest(False, None, reason)
    # A person may give every agent the same answer, so the agents' tests are not independent.
    each = [_mantel_haenszel(scores, seen) for scores, seen in _by_agent(judgments)]
    p = min(1.0, len(each) * min(each))
    if p < LEVEL:
        return SignalTest(True, p, f"The answers depend on the stimuli ({p_text(p)}).")
    text = (
        "These answers cannot be told from guessing: they do not vary with the stimuli more than "
        f"chance gives ({p_text(p)}). No model is supported."
    )
    return SignalTest(False, p, text)


def follows(judgments: Judgments, predictions: Floats) -> NDArray[np.bool_]:
    """Whether each person's scores rise reliably with each row of `predictions` (models, cells).

    The result is (participants, models). A guesser follows any of the models with chance LEVEL.
    """
    covariance = np.zeros((judgments.participants, len(predictions)))
    deviation = np.zeros_like(covariance)
    for agent, (scores, seen) in enumerate(_by_agent(judgments)):
        p = predictions[:, agent :: len(AGENTS)].T
        residuals, variance, cells = _within_strata(scores, seen, scores**2)
        squares = seen @ p**2 - (seen @ p) ** 2 / cells[:, None]
        covariance += residuals @ p
        deviation += variance[:, None] * np.maximum(squares, 0)
    critical = t_quantile(np.inf, 1 - LEVEL / len(predictions))
    return np.asarray((deviation > FLAT) & (covariance > critical * np.sqrt(deviation)))


def _too_few(judgments: Judgments, sample: CellMeans) -> str:
    """Why the data cannot be tested, or nothing."""
    if not judgments.participants:
        return "There are no judgments yet, so there is nothing to compare with the models."
    if len(sample.means) < MIN_CELLS:
        return f"Comparing the models takes judgments of at least {MIN_CELLS} cells."
    if sample.means.var() <= FLAT:
        return (
            "The mean answer never varies from one stimulus to the next, "
            "so it cannot be correlated with any model."
        )
    needed = f"A verdict and its intervals take at least {MIN_PARTICIPANTS} participants"
    if (people := judgments.participants) < MIN_PARTICIPANTS:
        return f"{needed}; there {'is' if people == 1 else 'are'} {people}."
    if (effective := sample.participants()) < MIN_PARTICIPANTS:
        return (
            f"{needed}. There are {people:,}, but some gave so few answers "
            f"that the means rest on about {effective}."
        )
    if np.median(sample.n) < MIN_PARTICIPANTS_PER_CELL:
        return (
            f"{needed}, and {MIN_PARTICIPANTS_PER_CELL} for most cells. "
            "Here half of the judged cells or more have fewer."
        )
    return ""


def _by_agent(judgments: Judgments) -> Iterator[tuple[Floats, Floats]]:
    """Scores and `seen`, each (participants, stimuli)."""
    for agent in range(len(AGENTS)):
        cells = slice(agent, None, len(AGENTS))
        yield judgments.scores[:, cells], np.ascontiguousarray(judgments.seen[:, cells])


def _within_strata(
    totals: Floats, counts: Floats, squares: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each row's totals less what its own mean would give; then its variance and its size."""
    size = np.maximum(counts.sum(axis=1), 1)
    mean = totals.sum(axis=1) / size
    variance = np.maximum(squares.sum(axis=1) - size * mean**2, 0) / np.maximum(size - 1, 1)
    return totals - mean[:, None] * counts, variance, size


def _mantel_haenszel(scores: Floats, seen: Floats) -> float:
    """The p-value of the Cochran–Mantel–Haenszel test that mean scores differ between stimuli.

    Each person is a stratum, so a liking for one answer is no signal. People who judged a single
    stimulus can only be compared with each other, and share one stratum.
    """
    single = seen.sum(axis=1) == 1
    totals, counts, squares = (
        np.vstack([each[~single], each[single].sum(axis=0)]) for each in (scores, seen, scores**2)
    )
    residuals, variance, size = _within_strata(totals, counts, squares)
    covariance = np.diag(variance @ counts) - (counts.T * (variance / size)) @ counts
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-9 * max(values.max(), 1)
    statistic = ((residuals.sum(axis=0) @ vectors[:, kept]) ** 2 / values[kept]).sum()
    return chi_square_p_value(float(statistic), int(kept.sum())) if kept.any() else 1.0
