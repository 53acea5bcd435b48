"""How far people agree with each other."""

import numpy as np

from models_engine.comparison.cells import FLAT, MIN_CELLS, CellMeans
from models_engine.comparison.matrices import Integers
from models_engine.comparison.resampling import Resampler


def split_half_reliability(sample: CellMeans, resampler: Resampler) -> float | None:
    """The mean r between the cell means of random halves, stepped up by Spearman and Brown."""
    if len(sample.means) < MIN_CELLS:
        return None
    totals, people = resampler.pool(sample.scores), resampler.pool(sample.seen)
    first_sizes, first_totals = resampler.halves @ people, resampler.halves @ totals
    sizes = np.stack([first_sizes, sample.n - first_sizes])
    both = (sizes > 0).all(axis=0)
    cells = np.maximum(both.sum(axis=1), 1)
    means = both * np.stack([first_totals, totals.sum(axis=0) - first_totals])
    means /= np.maximum(sizes, 1)
    centred = both * (means - (means.sum(axis=2) / cells)[..., None])
    squares = (centred**2).sum(axis=2)
    valid = (cells >= MIN_CELLS) & (squares > FLAT).all(axis=0)
    if not valid.any():
        return None
    products = (centred[0] * centred[1]).sum(axis=1)
    r = float(np.clip(np.mean(products[valid] / np.sqrt(squares.prod(axis=0)[valid])), 0, 1))
    return 2 * r / (1 + r)


def krippendorff_alpha(sample: CellMeans, option: Integers) -> float | None:
    """1 less the variance within cells over that of all answers, in cells with several people.

    `option` tells apart the cells of a choice without scores. Summing over its options gives the
    coefficient for nominal data; otherwise it is that for interval data.
    """
    paired = sample.n > 1
    n, means, variances = sample.n[paired], sample.means[paired], sample.variances[paired]
    option = np.unique(option[paired], return_inverse=True)[1]
    answers = np.bincount(option, n)
    overall = (np.bincount(option, n * means) / answers)[option]
    squares = np.bincount(option, (n - 1) * variances + n * (means - overall) ** 2)
    expected = (squares / (answers - 1)).sum()
    observed = (np.bincount(option, n * variances) / answers).sum()
    return float(1 - observed / expected) if expected > FLAT else None
