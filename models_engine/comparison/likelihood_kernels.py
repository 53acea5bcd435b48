"""The inner loop of fitting: the chance of each answer, and the response parameters that fit best.

`likelihood` explains the words, and the order of the parameters in theta.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models_engine.comparison.responses import Floats

Form = tuple[Floats, Floats, Floats]
"""A likelihood's edges, guesses and shrugs."""
Natural = tuple[float, float, float, float, float, float]
"""Noise, band, lapse, shrug, lean and the share of extreme answers."""

NOISE, BAND, LAPSE, SHRUG, LEAN, EXTREME, CHANCE = range(7)
"""The places in theta, and the columns of the scratch table `out`."""
MAX_ITERATIONS = 60
MAX_STEP = 1.5
"""The largest change that one step makes to any of theta."""
TOLERANCE = 0.002
"""A search ends when its next step promises less gain in log likelihood than this."""
MIN_CHANCE = 1e-12

kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(forceinline=True, error_model="numpy")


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
        out[k, CHANCE], out[k, NOISE], out[k, BAND], out[k, LEAN] = (
            above,
            by_noise,
            by_band,
            by_lean,
        )
        above = by_noise = by_band = by_lean = 0.0
        if k < top:
            edge = band * edges[k] / noise
            above = _logistic(centre - edge)
            slope = above * (1 - above)
            by_noise, by_band, by_lean = -slope * (centre - edge), -slope * edge, slope / noise
        out[k, EXTREME] = -extreme * (1 - extreme) * (out[k, CHANCE] - above)
        out[k, CHANCE] = (1 - extreme) * (out[k, CHANCE] - above)
        out[k, NOISE] = (1 - extreme) * (out[k, NOISE] - by_noise)
        out[k, BAND] = (1 - extreme) * (out[k, BAND] - by_band)
        out[k, LEAN] = (1 - extreme) * (out[k, LEAN] - by_lean)
    if extreme:
        high = _logistic(centre)
        for k, side, sign in ((0, 1 - high, -1.0), (top, high, 1.0)):
            slope = sign * extreme * high * (1 - high)
            out[k, CHANCE] += extreme * side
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
        out[k, CHANCE] = math.exp((readings[item, k] - largest) / noise)
        total += out[k, CHANCE]
        mean += out[k, CHANCE] * readings[item, k]
    for k in range(options):
        out[k, CHANCE] /= total
        out[k, NOISE] = out[k, CHANCE] * (mean / total - readings[item, k]) / noise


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
        deliberate = out[k, CHANCE]
        attentive = shrug * shrugs[k] + (1 - shrug) * deliberate
        for parameter in (NOISE, BAND, LEAN, EXTREME):
            out[k, parameter] *= (1 - lapse) * (1 - shrug)
        out[k, SHRUG] = (1 - lapse) * shrug * (1 - shrug) * (shrugs[k] - deliberate)
        out[k, LAPSE] = lapse * (1 - lapse) * (guesses[k] - attentive)
        out[k, CHANCE] = max(lapse * guesses[k] + (1 - lapse) * attentive, MIN_CHANCE)


@kernel
def all_chances(readings: Floats, theta: Floats, form: Form) -> Floats:
    out, table = np.zeros((len(form[1]), CHANCE + 1)), np.empty((len(readings), len(form[1])))
    natural = _natural(theta, form[2])
    for item in range(len(readings)):
        _chances(readings, item, natural, form, out)
        for k in range(len(out)):
            table[item, k] = out[k, CHANCE]
    return table


@kernel
def maximise(readings: Floats, counts: Floats, theta: Floats, form: Form, prior: Floats) -> Floats:
    """Fisher scoring, halving any step that does not help. See `Likelihood.maximise`."""
    size = theta.shape[2]
    best, out = np.empty(theta.shape[:2]), np.zeros((counts.shape[2], CHANCE + 1))
    trial, gradient, information = np.empty(size), np.empty(size), np.empty((size, size))
    for m in range(len(counts)):
        for k in range(len(readings)):
            step: NDArray[np.floating] = np.zeros(size)
            best[m, k], length, promised = -np.inf, 0.0, 0.0
            for _ in range(MAX_ITERATIONS):
                for i in range(size):
                    trial[i] = theta[m, k, i] + length * step[i]
                score = _score(
                    readings[k], counts[m], trial, form, prior, out, gradient, information
                )
                length /= 2
                if score > best[m, k]:
                    best[m, k], step = score, np.linalg.solve(information, gradient)
                    length, promised = 1.0, 0.0
                    for i in range(size):
                        theta[m, k, i] = trial[i]
                        length = min(length, MAX_STEP / abs(step[i]))
                        promised += step[i] * gradient[i] / 2
                if length * promised < TOLERANCE:
                    break
    return best


@inlined
def _score(
    readings: Floats,
    counts: Floats,
    theta: Floats,
    form: Form,
    prior: Floats,
    out: Floats,
    gradient: Floats,
    information: Floats,
) -> float:
    """The penalised log likelihood. It fills in the `gradient` and the Fisher `information`."""
    natural, score = _natural(theta, form[2]), 0.0
    for i in range(len(theta)):
        offset = (theta[i] - prior[0, i]) / prior[1, i]
        score -= offset**2 / 2
        gradient[i] = -offset / prior[1, i]
        for j in range(i + 1):
            information[i, j] = (i == j) / prior[1, i] ** 2
    for item in range(len(counts)):
        answers = 0.0
        for category in range(len(out)):
            answers += counts[item, category]
        if answers == 0:
            continue
        _chances(readings, item, natural, form, out)
        for category in range(len(out)):
            count, chance = counts[item, category], out[category, CHANCE]
            if count:
                score += count * math.log(chance)
            for i in range(len(theta)):
                relative = out[category, i] / chance
                gradient[i] += count * relative
                for j in range(i + 1):
                    information[i, j] += answers * relative * out[category, j]
    for i in range(len(theta)):
        for j in range(i):
            information[j, i] = information[i, j]
    return score
