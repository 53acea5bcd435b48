"""The inner loop of fitting: the chance of each answer, and the response parameters that fit best.

`likelihood` explains the words, and the order of the parameters in theta.
"""

import math

import numpy as np
from numba import njit

from models_engine.comparison.judgments import Integers
from models_engine.comparison.responses import Floats

Form = tuple[Floats, Floats, Floats]
"""A likelihood's edges, guesses and shrugs."""
Natural = tuple[float, float, float, float, float, float]
"""Noise, band, lapse, shrug, lean and the share of extreme answers."""

NOISE, BAND, LAPSE, SHRUG, LEAN, EXTREME = range(6)
MAX_ITERATIONS = 60
MIN_STEP, MAX_STEP = 1e-4, 1.5
"""Bounds on the largest change that one step makes to any of theta."""
TOLERANCE = 0.002
"""A search ends when its next step promises less gain in log likelihood than this."""
MIN_CHANCE = 1e-12

kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always", error_model="numpy")


def maximise(readings: Floats, counts: Floats, theta: Floats, form: Form, prior: Floats) -> Floats:
    """Fisher scoring, halving any step that does not help. See `Likelihood.maximise`.

    All pairs step together, so that NumPy can solve for the steps: Numba takes seconds to compile
    a linear solver.
    """
    best = np.full(theta.shape[:2], -np.inf)
    m, k = np.indices(best.shape).reshape(2, -1)  # the pairs that have not converged
    steps = np.zeros((best.size, theta.shape[2]))
    for _ in range(MAX_ITERATIONS):
        trials = theta[m, k] + steps
        scores, information, gradients = _score_pairs(readings, counts, m, k, trials, form)
        offsets = (trials - prior[0]) / prior[1]
        scores -= (offsets**2).sum(axis=1) / 2
        gradients -= offsets / prior[1]
        information += np.diag(prior[1] ** -2.0)
        better = scores > best[m, k]
        improved = m[better], k[better]
        best[improved], theta[improved] = scores[better], trials[better]

        proposed = np.linalg.solve(information, gradients[..., None])[..., 0]
        promised = (proposed * gradients).sum(axis=1) / 2
        proposed /= np.maximum(1, np.abs(proposed).max(axis=1, keepdims=True) / MAX_STEP)
        steps = np.where(better[:, None], proposed, steps / 2)
        going = np.where(better, promised >= TOLERANCE, np.abs(steps).max(axis=1) >= MIN_STEP)
        if not going.any():
            break
        m, k, steps = m[going], k[going], steps[going]
    return best


@inlined
def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, 700.0)))


@inlined
def _natural(theta: Floats, shrugs: Floats) -> Natural:
    is_rating = len(theta) > LEAN
    return (
        math.exp(theta[NOISE]),
        math.exp(theta[BAND]),
        _logistic(theta[LAPSE]),
        _logistic(theta[SHRUG]) if shrugs.any() else 0.0,
        theta[LEAN] if is_rating else 0.0,
        _logistic(theta[EXTREME]) if is_rating else 0.0,
    )


@inlined
def _ordered(reading: float, natural: Natural, edges: Floats, out: Floats) -> None:
    """An ordered logit. An extreme answer goes to the end on the side of the noisy reading."""
    noise, band, _, _, lean, extreme = natural
    top, centre = len(edges), (reading + lean) / noise
    above = 1.0  # The chance of lying above the previous edge, then its three derivatives.
    by_noise = by_band = by_lean = 0.0
    for k in range(top + 1):
        out[k, -1], out[k, NOISE], out[k, BAND], out[k, LEAN] = above, by_noise, by_band, by_lean
        above = by_noise = by_band = by_lean = 0.0
        if k < top:
            edge = band * edges[k] / noise
            above = _logistic(centre - edge)
            slope = above * (1 - above)
            by_noise, by_band, by_lean = -slope * (centre - edge), -slope * edge, slope / noise
        out[k, EXTREME] = -extreme * (1 - extreme) * (out[k, -1] - above)
        out[k, -1] = (1 - extreme) * (out[k, -1] - above)
        out[k, NOISE] = (1 - extreme) * (out[k, NOISE] - by_noise)
        out[k, BAND] = (1 - extreme) * (out[k, BAND] - by_band)
        out[k, LEAN] = (1 - extreme) * (out[k, LEAN] - by_lean)
    if extreme:
        high = _logistic(centre)
        for k, side, sign in ((0, 1 - high, -1.0), (top, high, 1.0)):
            slope = sign * extreme * high * (1 - high)
            out[k, -1] += extreme * side
            out[k, NOISE] -= slope * centre
            out[k, LEAN] += slope / noise
            out[k, EXTREME] += extreme * (1 - extreme) * side


@inlined
def _unordered(readings: Floats, item: int, noise: float, out: Floats) -> None:
    """A softmax."""
    options, largest, total, mean = readings.shape[1], -np.inf, 0.0, 0.0
    for k in range(options):
        largest = max(largest, readings[item, k])
    for k in range(options):
        out[k, -1] = math.exp((readings[item, k] - largest) / noise)
        total += out[k, -1]
        mean += out[k, -1] * readings[item, k]
    for k in range(options):
        out[k, -1] /= total
        out[k, NOISE] = out[k, -1] * (mean / total - readings[item, k]) / noise


@inlined
def _chances(readings: Floats, item: int, natural: Natural, form: Form, out: Floats) -> None:
    """Fill a row for each category: its chance's derivative by each of theta, then the chance."""
    edges, guesses, shrugs = form
    noise, _, lapse, shrug, _, _ = natural
    if len(edges):
        _ordered(readings[item, 0], natural, edges, out)
    else:
        _unordered(readings, item, noise, out)
    for k in range(len(guesses)):
        deliberate = out[k, -1]
        attentive = shrug * shrugs[k] + (1 - shrug) * deliberate
        for parameter in (NOISE, BAND, LEAN, EXTREME):
            out[k, parameter] *= (1 - lapse) * (1 - shrug)
        out[k, SHRUG] = (1 - lapse) * shrug * (1 - shrug) * (shrugs[k] - deliberate)
        out[k, LAPSE] = lapse * (1 - lapse) * (guesses[k] - attentive)
        out[k, -1] = max(lapse * guesses[k] + (1 - lapse) * attentive, MIN_CHANCE)


@kernel
def all_chances(readings: Floats, theta: Floats, form: Form) -> Floats:
    out, table = np.zeros((len(form[1]), 7)), np.empty((len(readings), len(form[1])))
    natural = _natural(theta, form[2])
    for item in range(len(readings)):
        _chances(readings, item, natural, form, out)
        for k in range(len(out)):
            table[item, k] = out[k, -1]
    return table


@kernel
def _score_pairs(
    readings: Floats, counts: Floats, m: Integers, k: Integers, thetas: Floats, form: Form
) -> tuple[Floats, Floats, Floats]:
    """The log likelihood, Fisher information and gradient of `counts[m]` with `readings[k]`."""
    pairs, size = thetas.shape
    scores, gradients = np.zeros(pairs), np.zeros((pairs, size))
    information, out = np.zeros((pairs, size, size)), np.zeros((counts.shape[2], 7))
    for n in range(pairs):
        natural, reading, count = _natural(thetas[n], form[2]), readings[k[n]], counts[m[n]]
        for item in range(len(count)):
            answers = 0.0
            for category in range(len(out)):
                answers += count[item, category]
            if answers == 0:
                continue
            _chances(reading, item, natural, form, out)
            for category in range(len(out)):
                chance = out[category, -1]
                if count[item, category]:
                    scores[n] += count[item, category] * math.log(chance)
                observed, expected = count[item, category] / chance, answers / chance
                for i in range(size):
                    gradients[n, i] += observed * out[category, i]
                    weight = expected * out[category, i]
                    for j in range(i + 1):
                        information[n, i, j] += weight * out[category, j]
        for i in range(size):
            for j in range(i):
                information[n, j, i] = information[n, i, j]
    return scores, information, gradients
