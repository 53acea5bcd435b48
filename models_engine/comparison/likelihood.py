"""The inner loop of fitting: the best response model for given evidence and answers.

Response parameters travel as theta = (log noise, log band, logit lapse, logit shrug).
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

from models_engine.comparison.judgments import Integers
from models_engine.comparison.responses import Floats, answer_chances, response_parameters
from models_engine.planning.inference import logistic

# Numba's cache watches only this file: after editing one of these, touch it to recompile.
for shared in (logistic, answer_chances, response_parameters):
    register_jitable(error_model="numpy")(shared)

CENTRE = np.array([-0.2, -0.5, -3.0, -3.5])
WIDTH = np.array([0.7, 1.5, 2.0, 2.0])
"""A weak normal prior on theta, which keeps it finite when an answer never occurs."""
MAX_ITERATIONS = 60
MIN_STEP, MAX_STEP = 1e-4, 1.5
"""Bounds on the largest change that one step makes to any of theta."""
TOLERANCE = 0.002
"""A search ends when its next step promises less gain in log likelihood than this."""


def fit_responses(evidence: Floats, counts: Floats, theta: Floats) -> Floats:
    """The penalised log likelihood of each pair of `counts` and `evidence`, at its best theta.

    `evidence` is (K, cells) and `counts` (M, cells, 3). `theta` (M, K, 4) holds the starting points
    and is overwritten with the optima. Fisher scoring, halving any step that does not help.

    All pairs step together, so that NumPy can solve for the steps: Numba takes seconds to compile
    a linear solver.
    """
    best = np.full(theta.shape[:2], -np.inf)
    m, k = np.indices(best.shape).reshape(2, -1)  # the pairs that have not converged
    steps = np.zeros((best.size, 4))
    for _ in range(MAX_ITERATIONS):
        trials = theta[m, k] + steps
        scores, information, gradients = _score_pairs(evidence, counts, m, k, trials)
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


@njit(cache=True, nogil=True)
def _score_pairs(
    evidence: Floats, counts: Floats, m: Integers, k: Integers, thetas: Floats
) -> tuple[Floats, Floats, Floats]:
    """The score, Fisher information and gradient of each `counts[m]` with its `evidence[k]`."""
    scores, gradients = np.empty(len(m)), np.empty((len(m), 4))
    information, slopes = np.empty((len(m), 4, 4)), np.empty((3, 4))
    for n in range(len(m)):
        scores[n] = _score(
            evidence[k[n]], counts[m[n]], thetas[n], information[n], gradients[n], slopes
        )
    return scores, information, gradients


@njit(cache=True, nogil=True, error_model="numpy")
def _score(
    evidence: Floats,
    counts: Floats,
    theta: Floats,
    information: Floats,
    gradient: Floats,
    slopes: Floats,
) -> float:
    """The penalised log likelihood. It fills in the Fisher `information` and the `gradient`."""
    noise, band, lapse, shrug = response_parameters(theta)
    attentive = (1 - lapse) * (1 - shrug)
    score = 0.0
    for i in range(4):
        offset = (theta[i] - CENTRE[i]) / WIDTH[i]
        score -= offset**2 / 2
        for j in range(4):
            information[i, j] = (i == j) / WIDTH[i] ** 2
        gradient[i] = -offset / WIDTH[i]
    for cell in range(len(evidence)):
        answers = counts[cell, 0] + counts[cell, 1] + counts[cell, 2]
        if answers == 0:
            continue
        chances = answer_chances(evidence[cell], noise, band, lapse, shrug)
        for answer in range(2):  # slopes[answer] is the derivative of its chance by each of theta
            x = ((1 - 2 * answer) * evidence[cell] - band) / noise
            deliberate = chances[answer] - lapse / 3  # attentive × logistic(x)
            steepness = deliberate * (1 - deliberate / attentive)
            slopes[answer, 0] = -steepness * x
            slopes[answer, 1] = -steepness * band / noise
            slopes[answer, 2] = lapse * ((1 - lapse) / 3 - deliberate)
            slopes[answer, 3] = -shrug * deliberate
        for i in range(4):  # The three chances sum to 1.
            slopes[2, i] = -slopes[0, i] - slopes[1, i]
        for answer in range(3):
            chance = max(float(chances[answer]), 1e-12)
            if counts[cell, answer]:
                score += counts[cell, answer] * math.log(chance)
            observed, expected = counts[cell, answer] / chance, answers / chance
            for i in range(4):
                gradient[i] += observed * slopes[answer, i]
                for j in range(i + 1):
                    information[i, j] += expected * slopes[answer, i] * slopes[answer, j]
    for i in range(4):
        for j in range(i):
            information[j, i] = information[i, j]
    return score
