"""How probable each answer is given a model's prediction, for each kind of question.

Answers fall into a few *categories*. An *item* is one thing asked: a cell or, for a choice without
scores, the cells of all its options. What a person takes from a prediction is its *reading*.

Every kind allows for lapses, which are random answers, and for shrugs, which are the noncommittal
answer whatever the stimulus. A fit finds these response parameters anew for each model.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.judgments import Integers, Judgments
from models_engine.comparison.responses import DOUBT, Floats, ResponseModel, evidence
from models_engine.errors import InputError
from models_engine.observers.predicting import logistic
from models_engine.questions import Choice, Question, Slider
from models_engine.questions.kinds import MAX_SCALE_POINTS, Numeric

# Response parameters travel as theta: log noise, log band, logit lapse and logit shrug, and for
# ratings also a lean and the logit of the share of extreme answers. These are the means and
# standard deviations of a weak normal prior, which keeps them finite when an answer never occurs.
CHOICE_PRIOR = np.array([[-0.2, -0.5, -3.0, -3.5], [0.7, 1.5, 2.0, 2.0]])
RATING_PRIOR = np.array([[-0.5, 1.4, -3.0, -3.5, 0.0, -3.0], [1.0, 1.0, 2.0, 2.0, 2.0, 2.0]])
RATING_REACH = 4.0
"""The reading of a prediction of 1. It puts a rating's theta on about the scale of a choice's."""
LOWER_RATING_EDGES = np.array([0.025, 0.14, 0.25, 0.36, 0.475])
"""Mirrored, these cut a fine scale into 11 parts, with a narrow one at each end and the middle."""


@dataclass(frozen=True)
class RatingModel:
    """A rating is ½ + bias + slope × (prediction - ½) + noise, in shares of the scale."""

    noise: float
    """Scale of the logistic noise. A rating that it takes past an end is given at that end."""
    slope: float
    bias: float
    lapse: float
    """Share of answers that are anywhere on the scale."""
    shrug: float
    """Share of the other answers that are in the middle, whatever the stimulus."""
    extreme: float
    """Share of the rest that are pushed to the nearer end."""


class Likelihood(ABC):
    """One kind of question's likelihood. `likelihood_kernels` holds the formulas."""

    prior = CHOICE_PRIOR
    edges: Floats = np.empty(0)
    """Between ordered categories, in bands. Empty if the categories have no order."""
    guesses: Floats
    """The chance of each category in a lapse."""
    shrugs: Floats
    """The chance of each in a shrug. All 0 if no answer is noncommittal."""

    @abstractmethod
    def categories(self, judgments: Judgments) -> Integers:
        """Each answer's."""

    @abstractmethod
    def readings(self, predictions: Floats) -> Floats:
        """From (K, cells) to (K, items, 1), or (K, items, options) if they have no order."""

    @abstractmethod
    def expected(self, chances: Floats) -> Floats:
        """The mean score of each cell, from the chances (items, categories)."""

    def response(self, theta: Floats) -> ResponseModel | RatingModel:
        noise, band = np.exp(theta[:2]).tolist()
        lapse, shrug = logistic(theta[2:4]).tolist()
        has_band, has_shrug = bool(self.edges.any()), bool(self.shrugs.any())
        return ResponseModel(noise, band * has_band, lapse, shrug * has_shrug)

    def maximise(self, readings: Floats, counts: Floats, theta: Floats) -> Floats:
        """The penalised log likelihood of each pair of `counts` and `readings`, at its best theta.

        `counts` is (M, items, categories). `theta` (M, K, parameters) holds the starting points and
        is overwritten with the optima.
        """
        from models_engine.comparison.likelihood_kernels import maximise  # Loads Numba.

        form = self.edges, self.guesses, self.shrugs
        best: Floats = maximise(np.ascontiguousarray(readings), counts, theta, form, self.prior)
        return best

    def chances(self, reading: Floats, theta: Floats) -> Floats:
        """The probability of each category of each item: (items, categories)."""
        from models_engine.comparison.likelihood_kernels import all_chances

        form = self.edges, self.guesses, self.shrugs
        table: Floats = all_chances(np.ascontiguousarray(reading), theta.copy(), form)
        return table.T


class OrderedChoice(Likelihood):
    """An ordered logit on the prediction's log odds. Options with one score are one category."""

    def __init__(self, question: Choice) -> None:
        scores = question.scores(np.arange(len(question.options)))
        self.scores, options = np.unique(scores, return_counts=True)
        # Scores of 0, ½ and 1 are parted one band either side of even odds.
        self.edges = evidence((self.scores[1:] + self.scores[:-1]) / 2) / evidence(0.75)
        self.edges = self.edges.round(12)
        self.guesses, self.shrugs = options / options.sum(), (self.scores == 0.5) * 1.0

    def categories(self, judgments: Judgments) -> Integers:
        return self.scores.searchsorted(judgments.score)

    def readings(self, predictions: Floats) -> Floats:
        return evidence(predictions)[..., None]

    def expected(self, chances: Floats) -> Floats:
        return np.asarray(chances @ self.scores)


class UnorderedChoice(Likelihood):
    """A softmax over the options' log probabilities.

    Options that the model does not predict share what probability is left, and take the shrugs.
    """

    def __init__(self, question: Choice, predictions: Floats) -> None:
        options = len(question.options)
        unpredicted = np.isnan(predictions).reshape(-1, options).all(axis=0)
        self.guesses = np.full(options, 1 / options)
        self.shrugs = np.asarray(unpredicted / max(unpredicted.sum(), 1))

    def categories(self, judgments: Judgments) -> Integers:
        return judgments.response

    def readings(self, predictions: Floats) -> Floats:
        p = predictions.reshape(len(predictions), -1, len(self.guesses))
        unknown = np.isnan(p)
        left = np.maximum(1 - np.nansum(p, axis=2, keepdims=True), 0)
        share = left / np.maximum(unknown.sum(axis=2, keepdims=True), 1)
        return np.asarray(np.log(np.where(unknown, share, p) + DOUBT))

    def expected(self, chances: Floats) -> Floats:
        return chances.ravel()


class Rating(Likelihood):
    """For sliders, scales and bounded numbers: see RatingModel.

    People pile up at the ends and in the middle, which no density describes, so a fine scale is
    cut into categories.
    """

    prior = RATING_PRIOR

    def __init__(self, question: Numeric) -> None:
        low, high = question.bounds
        step = question.step if isinstance(question, Slider) else float(question.whole_numbers)
        steps = max(round((high - low) / step), 1) if step else 0
        if 0 < steps < MAX_SCALE_POINTS:
            self.cuts = (np.arange(steps) + 0.5) / steps
        else:
            lower = LOWER_RATING_EDGES
            if steps:  # A cut lies midway between two of the values that can be given.
                lower = (np.floor(lower * steps) + 0.5) / steps
            self.cuts = np.unique(np.r_[lower, 1 - lower].round(12))
        margin = 0.5 / steps if steps else 0
        bounds = np.r_[-margin, self.cuts, 1 + margin]
        self.scores = ((bounds[1:] + bounds[:-1]) / 2).clip(0, 1)
        self.edges = 2 * self.cuts - 1
        self.guesses = np.diff(bounds) / np.ptp(bounds)
        self.shrugs = ((bounds[:-1] < 0.5) & (bounds[1:] > 0.5)) * 1.0

    def categories(self, judgments: Judgments) -> Integers:
        return self.cuts.searchsorted(judgments.score)

    def readings(self, predictions: Floats) -> Floats:
        return RATING_REACH * (2 * predictions[..., None] - 1)

    def expected(self, chances: Floats) -> Floats:
        return np.asarray(chances @ self.scores)

    def response(self, theta: Floats) -> RatingModel:
        noise, band = np.exp(theta[:2]).tolist()
        lapse, shrug, extreme = logistic(theta[[2, 3, 5]]).tolist()
        slope, bias = RATING_REACH / band, float(theta[4]) / (2 * band)
        shrug *= bool(self.shrugs.any())
        return RatingModel(noise / (2 * band), slope, bias, lapse, shrug, extreme)


def likelihood_of(question: Question, predictions: Floats) -> Likelihood:
    """The likelihood for a model that predicts the cells which are not NaN in `predictions`."""
    if isinstance(question, Choice):
        scored = question.is_scored
        return OrderedChoice(question) if scored else UnorderedChoice(question, predictions)
    if isinstance(question, Numeric) and question.is_scored:
        return Rating(question)
    raise InputError(
        f"No model can be fitted to {question.id}: that takes a choice, a slider, a scale, or a "
        "number with both bounds."
    )
