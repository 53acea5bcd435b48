"""How closely each model follows people's cell means: r, RMSE, their differences and the ceiling.

The intervals are for the population: the r and RMSE that unlimited participants would give on
these stimuli. Sampling noise lowers a sample's r and raises its RMSE, and a plain bootstrap adds
that noise a second time, so both are resampled with the noise's variance taken out.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models_engine.comparison.cells import cell_means
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.resampling import DRAWS, LEVEL, Interval, Resampler, t_critical
from models_engine.comparison.responses import Floats

FLAT = 1e-12
"""Values whose variance is below this do not vary."""
MIN_CELLS = 3
SPLITS = 200
SEPARATING_GAP = 0.25
"""A cell separates two models when their posteriors differ by this much."""


@dataclass(frozen=True)
class Agreement:
    """One model against people. `r` and `rmse` are the sample's; `_corrected` lack its noise."""

    r: float | None = None
    r_interval: Interval | None = None
    r_corrected: float | None = None
    rmse: float | None = None
    rmse_interval: Interval | None = None
    rmse_corrected: float | None = None


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, resampled on the same participants."""

    first: str
    second: str
    r: float | None
    r_interval: Interval | None
    rmse: float | None
    rmse_interval: Interval | None
    separating_cells: int
    largest_gap: float
    closer: str | None
    """The model that is reliably closer to people, if either is."""

    @property
    def winner(self) -> str | None:
        """`closer`, unless the two are so alike that other parameters could swap them."""
        return self.closer if self.separating_cells else None


def compare(
    judgments: Judgments, predictions: Mapping[str, Floats], resampler: Resampler
) -> tuple[dict[str, Agreement], list[Difference]]:
    """Each model's agreement and each pair's difference, over the cells that have answers."""
    n, mean, errors = cell_means(judgments)
    used = n > 0
    if not used.any():
        return dict.fromkeys(predictions, Agreement()), []
    n, mean, errors = n[used], mean[used], errors[:, used]
    posteriors = {model: np.ravel(values)[used] for model, values in predictions.items()}

    # Rows: the sample as it is, the sample less its noise, the draws, then their mirror images.
    shift = resampler.draw(errors)
    means = np.vstack([mean, mean, mean + shift, mean - shift])
    weight = (judgments.seen[:, used] / n).mean(axis=1)
    noise = _noise_rows((errors**2).mean(axis=1), weight, resampler)
    level_noise = _noise_rows(errors.mean(axis=1) ** 2, weight, resampler)
    spread = means.var(axis=1)

    r, mse = {}, {}
    for model, p in posteriors.items():
        mse[model] = ((means - p) ** 2).mean(axis=1) - noise
        if len(p) >= MIN_CELLS and min(p.var(), mean.var()) > FLAT:
            # Noise that only shifts or stretches the predictions does not lower r.
            along = (p - p.mean()) / p.std() / len(p)
            harmless = level_noise + _noise_rows((errors @ along) ** 2, weight, resampler)
            signal = np.maximum(spread - noise + harmless, spread / 20 + FLAT)
            r[model] = means @ along / np.sqrt(signal)

    people = int(np.median(n[n > 1])) if n.max() > 1 else 1
    models = {model: _agreement(r.get(model), mse[model], people) for model in posteriors}
    pairs = combinations(posteriors, 2)
    return models, [_difference(pair, posteriors, r, mse, people) for pair in pairs]


def split_half_reliability(judgments: Judgments, resampler: Resampler) -> float | None:
    """The mean r between the cell means of random halves, stepped up by Spearman and Brown."""
    totals, people = resampler.pool(judgments.scores), resampler.pool(judgments.seen)
    rng = np.random.default_rng(resampler.order[:8])
    halves = rng.permuted(np.tile(np.arange(resampler.units) % 2.0, (SPLITS, 1)), axis=1)
    sizes = np.stack([halves @ people, (1 - halves) @ people])
    both = (sizes > 0).all(axis=0)
    cells = np.maximum(both.sum(axis=1), 1)
    means = both * np.stack([halves @ totals, (1 - halves) @ totals]) / np.maximum(sizes, 1)
    centred = both * (means - (means.sum(axis=2) / cells)[..., None])
    squares = (centred**2).sum(axis=2)
    valid = (cells >= MIN_CELLS) & (squares > FLAT).all(axis=0)
    if not valid.any():
        return None
    products = (centred[0] * centred[1]).sum(axis=1)
    r = float(np.clip(np.mean(products[valid] / np.sqrt(squares.prod(axis=0)[valid])), 0, 1))
    return 2 * r / (1 + r)


def _noise_rows(by_person: Floats, weight: Floats, resampler: Resampler) -> Floats:
    """A sampling variance to subtract from each row, given each person's part in it."""
    total = by_person.sum()
    shift = 2 * resampler.draw(by_person - total * weight)
    return np.concatenate([[0, total], total + shift, total - shift])


def _error_parts(rows: Floats, people: int) -> tuple[Floats, Floats]:
    """Each draw's error, split by its mirror image into a linear and a quadratic part."""
    draws, mirrored = rows[2 : 2 + DRAWS], rows[2 + DRAWS :]
    quadratic = (draws + mirrored) / 2
    widen = t_critical(people) / t_critical(10**9)
    return widen * (draws - mirrored) / 2, quadratic - quadratic.mean()


def _plausible(rows: Floats, people: int) -> Floats:
    """Population values of a squared distance d² that could have given its estimate, one a draw.

    The linear error grows with d and the quadratic error does not, so each draw solves
    estimate = d² + slope * d + quadratic. This keeps its coverage when a model is almost exact.
    """
    sample, estimate = max(rows[0], FLAT), rows[1]
    linear, quadratic = _error_parts(rows, people)
    # Noise in the means adds twice the quadratic variance to the linear variance. Where the
    # distance stands clear of the noise, the slope is measured without it.
    clean = 1 - 2 * quadratic.var() / max(linear.var(), FLAT**2)
    slope = linear * np.sqrt(max(1 / sample, clean / max(estimate, sample / 3)))
    remainder = estimate - quadratic
    distance = (_root(slope**2 + 4 * remainder) - slope) / 2
    return np.where(remainder > 0, distance**2, 0)


def _interval(observed: float, plausible: Floats, low: float, high: float) -> Interval:
    """The 95% interval nearest to equal tails that holds the sample's own value too."""
    below = float(np.mean(plausible < observed))
    tail = np.clip(LEVEL / 2, below - (1 - LEVEL), below)
    start, end = np.quantile(plausible, np.clip([tail, tail + 1 - LEVEL], 0, 1))
    return _bounded(min(start, observed), low, high), _bounded(max(end, observed), low, high)


def _bounded(value: float, low: float, high: float) -> float:
    return float(min(max(value, low), high))


def _root(mse: Floats) -> Floats:
    return np.sqrt(np.maximum(mse, 0))


def _agreement(r: Floats | None, mse: Floats, people: int) -> Agreement:
    rmse = _root(mse[:2])
    sample_r = None if r is None else _bounded(r[0], -1, 1)
    if people < 2:
        return Agreement(r=sample_r, rmse=float(rmse[0]))
    return Agreement(
        r=sample_r,
        r_interval=None if r is None else _interval(r[0], 1 - _plausible(1 - r, people), -1, 1),
        r_corrected=None if r is None else _bounded(r[1], -1, 1),
        rmse=float(rmse[0]),
        rmse_interval=_interval(rmse[0], _root(_plausible(mse, people)), 0, 1),
        rmse_corrected=float(rmse[1]),
    )


def _difference(
    pair: tuple[str, str],
    posteriors: Mapping[str, Floats],
    r: Mapping[str, Floats],
    mse: Mapping[str, Floats],
    people: int,
) -> Difference:
    first, second = pair
    gaps = np.abs(posteriors[first] - posteriors[second])
    r_gain = r[first] - r[second] if first in r and second in r else None
    rmse_gain = float(np.sqrt(mse[first][0]) - np.sqrt(mse[second][0]))
    r_interval = rmse_interval = closer = None
    if people > 1:
        one, other = (_root(_plausible(mse[model], people)) for model in pair)
        rmse_interval = _interval(rmse_gain, one - other, -1, 1)
        low, high = -rmse_interval[1], -rmse_interval[0]
        if r_gain is not None:  # r decides where it can, as lapses leave it unchanged
            gains = r_gain[1] - sum(_error_parts(r_gain, people))
            low, high = r_interval = _interval(r_gain[0], gains, -2, 2)
        if gaps.max() > 0.01:
            closer = first if low > 0 else second if high < 0 else None
    return Difference(
        first,
        second,
        r=None if r_gain is None else float(r_gain[0]),
        r_interval=r_interval,
        rmse=rmse_gain,
        rmse_interval=rmse_interval,
        separating_cells=int((gaps >= SEPARATING_GAP).sum()),
        largest_gap=float(gaps.max()),
        closer=closer,
    )
