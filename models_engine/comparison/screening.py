"""The one test that comes before every verdict: do these answers depend on the stimuli at all?

The report, the fit and the power analysis all call `signal_test`. It draws no random numbers, so
they always agree.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.cells import FLAT, MIN_CELLS, MIN_PARTICIPANTS, CellMeans
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import (
    Floats,
    Integers,
    Mask,
    Matrix,
    dense,
    take,
    total,
    with_row,
)
from models_engine.comparison.resampling import LEVEL, chi_square_p_value, t_quantile
from models_engine.comparison.wording import p_text
from models_engine.questions import Cells, Text

MIN_PARTICIPANTS_PER_CELL = 3
"""In the median cell. With fewer, the noise in the cell means cannot be measured."""
MAX_DIRECT_SOLVE = 200
"""For more stimuli, the test iterates: an eigendecomposition takes cubic time."""
MAX_ITERATIONS = 200


@dataclass(frozen=True)
class SignalTest:
    """Unless `found`, nothing names a model or reports an effect of the stimuli."""

    found: bool
    p_value: float | None
    """None when the data are too few to test."""
    text: str


def signal_test(judgments: Judgments, sample: CellMeans, level: float = LEVEL) -> SignalTest:
    """Are there enough data, and do people agree on which stimuli get which answers?"""
    if reason := _too_few(judgments, sample):
        return SignalTest(False, None, reason)
    # A person may repeat one answer throughout a trial, so the series' tests are not independent.
    series = _series(judgments.cells)
    each = [
        _mantel_haenszel(take(sample.scores, cells, axis=1), take(sample.seen, cells, axis=1))
        for cells in _members(series[sample.judged])
        if len(cells) > 1
    ]
    if not each:
        text = "Testing whether the answers depend on the stimuli takes at least two stimuli."
        return SignalTest(False, None, text)
    p = min(1.0, len(each) * min(each))
    if p < level:
        return SignalTest(True, p, f"The answers depend on the stimuli ({p_text(p)}).")
    text = (
        "These answers cannot be told from guessing: they do not vary with the stimuli more than "
        f"chance gives ({p_text(p)})."
    )
    return SignalTest(False, p, text)


def follows(judgments: Judgments, predictions: Floats) -> Mask:
    """Whether each person's scores rise reliably with each row of `predictions` (models, cells).

    The result is (participants, models). A guesser follows any of the models with chance LEVEL.
    Cells in which any model has NaN are passed over.
    """
    covariance = np.zeros((judgments.participants, len(predictions)))
    deviations = []
    predicted = ~np.isnan(predictions.sum(axis=0))
    for members in _members(_series(judgments.cells)):
        cells = members[predicted[members]]
        scores, seen = (take(matrix, cells, axis=1) for matrix in judgments.matrices)
        p = predictions[:, cells].T
        mean, variance, size = _moments(
            *(total(m, axis=1) for m in (seen, scores, scores * scores))
        )
        totals = seen @ p
        covariance += scores @ p - mean[:, None] * totals
        squares = np.maximum(seen @ p**2 - totals**2 / size[:, None], 0)
        deviations.append(np.sqrt(variance[:, None] * squares))
    # Answers about different agents count as independent. Pauses and options need not be.
    agents = len({key.agent for key in judgments.cells.keys})
    variance = np.sum(np.square(deviations), axis=0) * len(deviations) / max(agents, 1)
    critical = t_quantile(np.inf, 1 - LEVEL / len(predictions))
    return np.asarray((variance > FLAT) & (covariance > critical * np.sqrt(variance)))


def _too_few(judgments: Judgments, sample: CellMeans) -> str:
    """Why the data cannot be tested, or nothing."""
    if not sample.size:
        return "There are no judgments yet."
    if isinstance(judgments.question, Text):
        return "Free text has no score, so it cannot be tested or compared with a model."
    if len(sample.means) < MIN_CELLS:
        return (
            f"A comparison takes judgments of at least {MIN_CELLS} cells: "
            "different stimuli, or agents or pauses in them."
        )
    if sample.means.var() <= FLAT:
        return (
            "The mean answer never varies from one stimulus to the next, "
            "so it cannot be correlated with anything."
        )
    needed = f"A verdict and its intervals take at least {MIN_PARTICIPANTS} participants"
    if (people := sample.size) < MIN_PARTICIPANTS:
        return f"{needed}; there {'is' if people == 1 else 'are'} {people}."
    if (effective := sample.participants()) < MIN_PARTICIPANTS:
        return (
            f"{needed}. There are {people:,}, but some gave so few answers "
            f"that the means rest on about {effective}."
        )
    if np.median(sample.n) < MIN_PARTICIPANTS_PER_CELL:
        return (
            "Too few people have judged each stimulus for a verdict, which takes "
            f"{MIN_PARTICIPANTS_PER_CELL} for most cells. Add participants, or show each of them "
            "more stimuli."
        )
    return ""


def _series(cells: Cells) -> Integers:
    """A number for each cell, shared by those that differ only in their stimulus.

    Pauses are matched by their order, since each stimulus may pause at its own times.
    """
    numbers: dict[object, int] = {}
    pauses: dict[int, dict[float, int]] = defaultdict(dict)
    series = []
    for stimulus, agent, at, option in cells.keys:
        order = None if at is None else pauses[stimulus].setdefault(at, len(pauses[stimulus]))
        series.append(numbers.setdefault((agent, order, option), len(numbers)))
    return np.array(series, np.int64)


def _members(series: Integers) -> list[Integers]:
    return [np.flatnonzero(series == number) for number in np.unique(series)]


def _moments(counts: Floats, totals: Floats, squares: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, variance and size of each stratum."""
    size = np.maximum(counts, 1)
    mean = totals / size
    return mean, np.maximum(squares - size * mean**2, 0) / np.maximum(size - 1, 1), size


def _mantel_haenszel(scores: Matrix, seen: Matrix) -> float:
    """The p-value of the Cochran–Mantel–Haenszel test that mean scores differ between stimuli.

    Each person is a stratum, so a liking for one answer is no signal. People who judged a single
    stimulus can only be compared with each other, and share one stratum.
    """
    counts, totals, squares = (total(m, axis=1) for m in (seen, scores, scores * scores))
    mean, variance, size = _moments(counts, totals, squares)
    residuals = total(scores, axis=0) - mean @ seen
    if (single := (counts == 1).astype(float)).any():
        pooled = _moments(single @ counts, single @ totals, single @ squares)
        people = single @ seen
        residuals += single @ scores - pooled[0] * people
        seen = with_row(seen, people)
        variance, size = np.append(variance, pooled[1]), np.append(size, pooled[2])
    solve = _solve_directly if len(residuals) <= MAX_DIRECT_SOLVE else _solve_iteratively
    statistic, rank = solve(seen, np.where(variance > FLAT, variance, 0), size, residuals)
    return chi_square_p_value(statistic, rank) if rank else 1.0


def _solve_directly(
    counts: Matrix, variance: Floats, size: Floats, residuals: Floats
) -> tuple[float, int]:
    """The residuals' squared length under the pseudo-inverse of their covariance, and its rank.

    `counts` is (strata, stimuli), and `variance` and `size` are the strata's.
    """
    covariance = np.diag(variance @ counts) - dense((counts.T * (variance / size)) @ counts)
    values, vectors = np.linalg.eigh(covariance)
    kept = values > max(1e-9 * values.max(), FLAT)
    return float(((residuals @ vectors[:, kept]) ** 2 / values[kept]).sum()), int(kept.sum())


def _solve_iteratively(
    counts: Matrix, variance: Floats, size: Floats, residuals: Floats
) -> tuple[float, int]:
    """The same by conjugate gradients, in linear time. Stopping early can only understate it.

    The covariance is the Laplacian of a graph that joins the stimuli of each stratum, so each
    connected part lowers its rank by one.
    """
    from scipy.sparse import block_array, csgraph, csr_array, diags_array, linalg

    varied = np.flatnonzero(variance)
    links, weights = csr_array(counts)[varied], (variance / size)[varied]
    diagonal, stimuli = variance @ counts, len(residuals)
    covariance = linalg.LinearOperator(
        (stimuli, stimuli), lambda x: diagonal * x - (weights * (links @ x)) @ links, dtype=float
    )
    scaling = diags_array(1 / np.where(diagonal > 0, diagonal, np.inf))
    if not varied.size or residuals @ scaling @ residuals <= FLAT:
        return 0.0, 0
    solution, _ = linalg.cg(
        covariance, residuals * (diagonal > 0), rtol=1e-6, maxiter=MAX_ITERATIONS, M=scaling
    )
    graph: Matrix = [[None, links], [links.T, None]]
    parts, _ = csgraph.connected_components(block_array(graph))
    return float(residuals @ solution), stimuli - int(parts)
