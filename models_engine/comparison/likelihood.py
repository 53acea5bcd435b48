"""The compiled inner loop of fitting: the best response model for given evidence and answers.

Response parameters travel as theta = (log noise, log band, logit lapse, logit shrug).
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

from models_engine.comparison.responses import Floats, answer_chances, response_parameters
from models_engine.planning.inference import logistic

# Numba's cache watches only this file: after editing one of these, touch it to recompile.
for shared in (logistic, answer_chances, response_parameters):
    register_jitable(error_model="numpy")(shared)

CENTRE = np.array([-0.2, -0.5, -3.0, -3.5])
WIDTH = np.array([0.7, 1.5, 2.0, 2.0])
"""A weak normal prior on theta, which keeps it finite when an answer never occurs."""
MAX_STEPS = 60
TOLERANCE = 0.002


@njit(cache=True, nogil=True)
def fit_responses(evidence: Floats, counts: Floats, theta: Floats) -> Floats:
    """The penalised log likelihood of each pair of `counts` and `evidence`, at its best theta.

    `evidence` is (K, cells) and `counts` (M, cells, 3). `theta` (M, K, 4) holds the starting points
    and is overwritten with the optima. Fisher scoring, halving any step that does not help.
    """
    scores = np.empty((len(counts), len(evidence)))
    information, gradient, slopes = np.empty((4, 4)), np.empty(4), np.empty((3, 4))
    step, trial = np.empty(4), np.empty(4)
    for m in range(len(counts)):
        for k in range(len(evidence)):
            best, length, largest = -math.inf, 0.0, 0.0
            step[:] = 0.0
            for _ in range(MAX_STEPS):
                for i in range(4):
                    trial[i] = theta[m, k, i] + length * step[i]
                score = _score(evidence[k], counts[m], trial, information, gradient, slopes)
                if score <= best:
                    length /= 2
                    if length * largest < 1e-4:
                        break
                    continue
                best = score
                step[:] = np.linalg.solve(information, gradient)
                if step @ gradient / 2 < TOLERANCE:  # the gain that the step promises
                    length = 0.0
                else:
                    largest = max(abs(step[0]), abs(step[1]), abs(step[2]), abs(step[3]))
                    length = min(1.0, 1.5 / largest)
                for i in range(4):
                    theta[m, k, i] = trial[i]
                if length == 0:
                    break
            scores[m, k] = best
    return scores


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
            chance = max(chances[answer], 1e-12)
            if counts[cell, answer]:
                score += counts[cell, answer] * math.log(chance)
            for i in range(4):
                relative = slopes[answer, i] / chance
                gradient[i] += counts[cell, answer] * relative
                for j in range(4):
                    information[i, j] += answers * relative * slopes[answer, j]
    return score
