"""The inner loop of fitting: the chance of each answer, and the response parameters that fit best.

`likelihood` explains the words, and the order of the parameters in theta.
"""

import math

import numpy as np
from numba import njit

from models_engine.comparison.responses import Floats

Form = tuple[Floats, Floats, Floats]
"""A likelihood's edges, guesses and shrugs."""
Natural = tuple[float, float, float, float, float, float]
"""Noise, band, lapse, shrug, lean and the share of extreme answers."""

NOISE, BAND, LAPSE, SHRUG, LEAN, EXTREME, CHANCE = range(7)
"""The places in theta, and the layers of the scratch table `out`: (layers, categories, items).
Items come last so that the innermost loops are long, and can be vectorised."""
MAX_ITERATIONS = 60
MAX_STEP = 1.5
"""The largest change that one step makes to any of theta."""
TOLERANCE = 0.002
"""A search ends when its next step promises less gain in log likelihood than this."""
MIN_CHANCE = 1e-12
REORDERING = {"reassoc", "contract", "arcp"}
"""The part of `fastmath` that vectorises sums. The rest would assume that nothing is infinite."""

kernel = njit(cache=True, nogil=True, fastmath=REORDERING, error_model="numpy")
inlined = njit(forceinline=True, fastmath=REORDERING, error_model="numpy", _nrt=False)
"""These allocate nothing, so they need not count references to their arrays, which is slow."""


@inlined
def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, 700.0)))


@inlined
def _natural(theta: Floats, shrugs: Floats) -> Natural:
    is_rating, has_shrug = len(theta) > LEAN, False
    for chance in shrugs:
        has_shrug |= chance > 0
    return (
        math.exp(theta[NOISE]),
        math.exp(theta[BAND]),
        _logistic(theta[LAPSE]),
        _logistic(theta[SHRUG]) if has_shrug else 0.0,
        theta[LEAN] if is_rating else 0.0,
        _logistic(theta[EXTREME]) if is_rating else 0.0,
    )


@inlined
def _ordered(readings: Floats, natural: Natural, edges: Floats, out: Floats) -> None:
    """An ordered logit. An extreme answer goes to the end on the side of the noisy reading."""
    noise, band, _, _, lean, extreme = natural
    top, items = len(edges), range(len(readings))
    # First the chance of each category or a higher one, and its derivatives.
    for n in items:
        out[CHANCE, 0, n] = 1.0
        out[NOISE, 0, n] = out[BAND, 0, n] = out[LEAN, 0, n] = 0.0
    for k in range(1, top + 1):
        edge = band * edges[k - 1] / noise
        for n in items:
            beyond = (readings[n, 0] + lean) / noise - edge
            out[CHANCE, k, n] = above = _logistic(beyond)
            slope = above * (1 - above)
            out[NOISE, k, n], out[BAND, k, n] = -slope * beyond, -slope * edge
            out[LEAN, k, n] = slope / noise
    for layer in (CHANCE, NOISE, BAND, LEAN):
        for k in range(top):
            for n in items:
                out[layer, k, n] -= out[layer, k + 1, n]
    if not extreme:
        return
    for k in range(top + 1):
        for n in items:
            out[EXTREME, k, n] = -extreme * (1 - extreme) * out[CHANCE, k, n]
        for layer in (CHANCE, NOISE, BAND, LEAN):
            for n in items:
                out[layer, k, n] *= 1 - extreme
    for n in items:
        centre = (readings[n, 0] + lean) / noise
        high = _logistic(centre)
        for k, side, sign in ((0, 1 - high, -1.0), (top, high, 1.0)):
            slope = sign * extreme * high * (1 - high)
            out[CHANCE, k, n] += extreme * side
            out[NOISE, k, n] -= slope * centre
            out[LEAN, k, n] += slope / noise
            out[EXTREME, k, n] += extreme * (1 - extreme) * side


@inlined
def _unordered(readings: Floats, noise: float, out: Floats) -> None:
    """A softmax."""
    options = range(readings.shape[1])
    for n in range(len(readings)):
        largest, total, mean = -np.inf, 0.0, 0.0
        for k in options:
            largest = max(largest, readings[n, k])
        for k in options:
            out[CHANCE, k, n] = math.exp((readings[n, k] - largest) / noise)
            total += out[CHANCE, k, n]
            mean += out[CHANCE, k, n] * readings[n, k]
        for k in options:
            out[CHANCE, k, n] /= total
            out[NOISE, k, n] = out[CHANCE, k, n] * (mean / total - readings[n, k]) / noise


@inlined
def _chances(readings: Floats, theta: Floats, form: Form, out: Floats) -> None:
    """Fill `out` with each chance's derivative by each of theta, and with the chance itself."""
    edges, guesses, shrugs = form
    natural, items = _natural(theta, shrugs), range(len(readings))
    noise, _, lapse, shrug, _, _ = natural
    if len(edges):
        _ordered(readings, natural, edges, out)
    else:
        _unordered(readings, noise, out)
    for k in range(len(guesses)):
        guess, noncommittal = guesses[k], shrugs[k]
        for layer in range(len(theta)):
            if layer != LAPSE and layer != SHRUG:
                for n in items:
                    out[layer, k, n] *= (1 - lapse) * (1 - shrug)
        for n in items:
            deliberate = out[CHANCE, k, n]
            attentive = shrug * noncommittal + (1 - shrug) * deliberate
            out[SHRUG, k, n] = (1 - lapse) * shrug * (1 - shrug) * (noncommittal - deliberate)
            out[LAPSE, k, n] = lapse * (1 - lapse) * (guess - attentive)
            out[CHANCE, k, n] = max(lapse * guess + (1 - lapse) * attentive, MIN_CHANCE)


@kernel
def all_chances(readings: Floats, theta: Floats, form: Form) -> Floats:
    """(categories, items)"""
    out = np.zeros((CHANCE + 1, len(form[1]), len(readings)))
    _chances(readings, theta, form, out)
    chances: Floats = out[CHANCE]
    return chances


@kernel
def maximise(readings: Floats, counts: Floats, theta: Floats, form: Form, prior: Floats) -> Floats:
    """Fisher scoring, halving any step that does not help. See `Likelihood.maximise`."""
    size, categories = theta.shape[2], counts.shape[2]
    best, trial, step = np.empty(theta.shape[:2]), np.empty(size), np.empty(size)
    gradient, information = np.empty(size), np.empty((size, size))
    for m in range(len(counts)):
        items, given, answers = _answered(counts[m])
        out = np.zeros((CHANCE + 1, categories, len(items)))
        layers = out.reshape(CHANCE + 1, given.size)
        read = np.empty((len(items), readings.shape[2]))
        for k in range(len(readings)):
            for n, item in enumerate(items):
                for option in range(readings.shape[2]):
                    read[n, option] = readings[k, item, option]
            best[m, k], length, promised = -np.inf, 0.0, 0.0
            step.fill(0)
            for _ in range(MAX_ITERATIONS):
                for i in range(size):
                    trial[i] = theta[m, k, i] + length * step[i]
                _chances(read, trial, form, out)
                score = _score(layers, given, answers, trial, prior, gradient, information)
                length /= 2
                if score > best[m, k]:
                    best[m, k], length, promised = score, 1.0, 0.0
                    _solve(information, gradient, step)
                    for i in range(size):
                        theta[m, k, i] = trial[i]
                        length = min(length, MAX_STEP / abs(step[i]))
                        promised += step[i] * gradient[i] / 2
                if length * promised < TOLERANCE:
                    break
    return best


@kernel
def _answered(counts: Floats) -> tuple[list[int], Floats, Floats]:
    """The items that have answers. Then their counts and totals, each as a flat layer of `out`."""
    items = [item for item in range(len(counts)) if counts[item].any()]
    given, totals = np.empty((2, counts.shape[1] * len(items)))
    for n, item in enumerate(items):
        total = counts[item].sum()
        for category in range(counts.shape[1]):
            place = category * len(items) + n
            given[place], totals[place] = counts[item, category], total
    return items, given, totals


@inlined
def _score(
    layers: Floats,
    counts: Floats,
    totals: Floats,
    theta: Floats,
    prior: Floats,
    gradient: Floats,
    information: Floats,
) -> float:
    """The penalised log likelihood. It fills in the `gradient` and the Fisher `information`.

    `layers` is `out` with each layer flattened. Its chances are overwritten with their inverses.
    """
    score, places = 0.0, range(len(counts))
    for n in places:
        if counts[n]:
            score += counts[n] * math.log(layers[CHANCE, n])
        layers[CHANCE, n] = 1 / layers[CHANCE, n]
    for i in range(len(theta)):
        offset, slope = (theta[i] - prior[0, i]) / prior[1, i], 0.0
        score -= offset**2 / 2
        for n in places:
            slope += counts[n] * layers[CHANCE, n] * layers[i, n]
        gradient[i] = slope - offset / prior[1, i]
        for j in range(i + 1):
            expected = (i == j) / prior[1, i] ** 2
            for n in places:
                expected += totals[n] * layers[CHANCE, n] * layers[i, n] * layers[j, n]
            information[i, j] = information[j, i] = expected
    return score


@inlined
def _solve(matrix: Floats, right: Floats, x: Floats) -> None:
    """Solve a positive definite system for `x` by elimination, which overwrites `matrix`.

    For so few unknowns, a call to LAPACK costs many times the arithmetic.
    """
    size = len(x)
    for i in range(size):
        x[i] = right[i]
    for pivot in range(size):
        for i in range(size):
            if i != pivot:
                factor = matrix[i, pivot] / matrix[pivot, pivot]
                x[i] -= factor * x[pivot]
                for j in range(pivot, size):
                    matrix[i, j] -= factor * matrix[pivot, j]
    for i in range(size):
        x[i] /= matrix[i, i]
