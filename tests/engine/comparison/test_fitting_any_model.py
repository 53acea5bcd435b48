"""Fits and power analyses of any model, on any kind of question. All answers are simulated."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from models_engine.comparison import (
    GOAL_QUESTION,
    Fit,
    Judgments,
    Power,
    ResponseModel,
    fit,
    power,
    solve_grid,
)
from models_engine.comparison.likelihood import likelihood_of
from models_engine.comparison.simulation import simulate_judgments
from models_engine.errors import InputError
from models_engine.observers import CLIP, Observer, ObserverError, Parameter, predict_cells
from models_engine.questions import Cells, Choice, Number, Scale, Slider
from tests.engine.comparison.kinds import clips, options

STIMULI = clips(40)
FEATURES = np.random.default_rng(0).normal(size=(40, 6))
ASKED = {"id": "q", "text": "?", "hypothesis": "x"}
QUESTIONS = {
    "yes or no": Choice(**ASKED, options=options(1, 0)),
    "four scores": Choice(**ASKED, options=options(0, 0.5, 1, 1)),
    "unscored": Choice(id="q", text="?", options=options(None, None, None)),
    "slider": Slider(**ASKED),
    "coarse slider": Slider(**ASKED, step=5),
    "even scale": Scale(**ASKED, max=6),
    "number": Number(**ASKED, min=-2, max=3),
}
SLIDERS = Cells(STIMULI, QUESTIONS["slider"])


class Weights(Observer):
    """Its log odds add up the first features of a stimulus, bent so that they interact."""

    hypotheses = ("x", "y")

    def __init__(self, count):
        self.name, self._calls = f"{count} weights", 0
        few = tuple(np.arange(-5, 6) * 0.3) if count < 4 else ()  # for speed
        weight = Parameter(0, -1.5, 1.5, "", values=few)
        self.parameters = {f"w{n}": weight for n in range(count)}

    def posterior(self, stimulus, parameters):
        return self.posteriors([stimulus], parameters)[0]

    def posteriors(self, stimuli, parameters, progress=None):
        self._calls += 1
        features = FEATURES[[STIMULI.index[each.id] for each in stimuli]]
        weights = np.pad(list(parameters.values()), (0, 6 - len(parameters)))
        evidence = features @ weights + features[:, 0] * weights[0] * weights[1] / 2
        return [{CLIP: [p, 1 - p]} for p in expit(evidence + features[:, 5] / 2)]


def rated(scores, cells=SLIDERS):
    """Judgments from scores shaped (people, cells)."""
    person, cell = np.indices(scores.shape).reshape(2, -1)
    return Judgments(cells, np.arange(len(scores)), person, cell, (100 * scores).round().ravel())


def piled_up(p, people, rng):
    """Ratings in a way that the fit does not assume: noisy log odds, and many round answers."""
    felt = expit(np.log(p / (1 - p)) + rng.normal(0, 1, (people, len(p))))
    habit = rng.random((people, 1)) * rng.random(felt.shape)
    return np.where(habit > 0.4, (2 * felt).round() / 2, felt)


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_the_generating_model_wins_on_every_kind_of_question(question, rng):
    cells, model = Cells(STIMULI, question), Weights(2)
    p = predict_cells(model, cells, {"w0": 0.9, "w1": -0.9})
    grid = solve_grid(cells, models=[Weights(0), Weights(1), model])
    found = fit(grid, simulate_judgments(cells, p, 30, rng))
    assert (found.best_model, found.tied_with, found.falls_short) == ("2 weights", [], False)
    own = found.models["2 weights"]
    assert own.w0 > 0.3
    assert own.w1 < -0.3
    assert found.models["1 weights"].w1 is None
    exact = predict_cells(model, cells, own.values)
    assert np.array(own.predictions, float).ravel() == pytest.approx(exact, nan_ok=True)
    assert Fit.from_dict(json.loads(json.dumps(found.to_dict()))).to_dict() == found.to_dict()


@pytest.mark.parametrize("question", [GOAL_QUESTION, *QUESTIONS.values()])
def test_each_likelihood_is_a_distribution_whose_optimum_the_kernel_finds(question, rng):
    p = rng.dirichlet([1, 1, 1], 10)
    p[:, 2] = np.nan
    p = p[:, 0] if question.is_scored else p.ravel()
    likelihood = likelihood_of(question, p)
    reading, (centre, width) = likelihood.readings(p[None]), likelihood.prior
    chances = likelihood.chances(reading[0], centre + rng.normal(0, 0.7, len(centre)))
    assert chances.sum(axis=1) == pytest.approx(1)
    counts = rng.multinomial(60, chances / chances.sum(axis=1, keepdims=True)).astype(float)

    def loss(theta):
        penalty = (((theta - centre) / width) ** 2).sum() / 2
        return penalty - (counts * np.log(likelihood.chances(reading[0], theta))).sum()

    theta = centre[None, None].copy()
    score = likelihood.maximise(reading, counts[None], theta)[0, 0]
    assert score == pytest.approx(-loss(theta[0, 0]))
    assert score == pytest.approx(-minimize(loss, centre).fun, abs=0.03)


def test_the_built_in_questions_likelihood_is_its_response_model(rng):
    p, likelihood = rng.random(9), likelihood_of(GOAL_QUESTION, np.zeros(9))
    theta = rng.normal(size=4)
    expected = likelihood.response(theta).probabilities(p)[:, [1, 2, 0]]
    assert likelihood.chances(likelihood.readings(p[None])[0], theta) == pytest.approx(expected)


def test_the_ways_of_using_a_slider_are_recovered(rng):
    p = rng.random(40)
    scores = (0.55 + 0.7 * (p - 0.5) + 0.08 * rng.logistic(size=(600, 40))).clip(0, 1)
    scores = np.where(rng.random(scores.shape) < 0.2, scores.round(), scores)
    scores[rng.random(scores.shape) < 0.1] = 0.5
    found = fit(solve_grid(SLIDERS, fixed={"p": p}), rated(scores)).models["p"].response
    truth = {"noise": 0.08, "slope": 0.7, "bias": 0.05, "lapse": 0, "shrug": 0.1, "extreme": 0.2}
    assert vars(found) == pytest.approx(truth, abs=0.02)


def test_six_parameters_are_found_within_a_bounded_number_of_solves(rng):
    model = Weights(6)
    truth = dict(zip(model.parameters, [0.9, -0.6, 0.45, 0, -0.9, 0.3], strict=True))
    judgments = simulate_judgments(SLIDERS, predict_cells(model, SLIDERS, truth), 40, rng)
    found = fit(solve_grid(SLIDERS, models=[model]), judgments).models[model.name]
    assert model._calls <= 1 + 6 * (12 + 4 + 2)
    assert found.values == pytest.approx(truth, abs=0.23)
    assert all(low <= truth[name] <= high for name, (low, high) in found.intervals.items())
    assert sum(found.pinned.values()) >= 4
    for each in found.parameters:
        assert np.all(np.array(each.profile.at_defaults) <= each.profile.log_likelihood)


@pytest.mark.parametrize("people", [20, 2000])
def test_piles_on_a_slider_do_not_promote_a_richer_model(people, rng):
    simple, rich = Weights(1), Weights(2)
    p = predict_cells(simple, SLIDERS, {"w0": 1.2})
    grid = solve_grid(SLIDERS, models=[rich, simple])
    assert fit(grid, rated(piled_up(p, people, rng))).best_model == simple.name


GUESSERS = {
    "anywhere": lambda shape, rng: rng.random(shape),
    "ends and middle": lambda shape, rng: rng.choice([0, 0.5, 1], shape, p=[0.3, 0.5, 0.2]),
    "own place": lambda shape, rng: expit(rng.normal(size=(shape[0], 1)) + rng.normal(size=shape)),
    "flat": lambda shape, rng: np.broadcast_to(rng.random((shape[0], 1)), shape),
}


@pytest.mark.parametrize("guess", GUESSERS.values(), ids=GUESSERS)
def test_guessers_on_a_slider_seldom_get_a_model(guess, rng):
    grid = solve_grid(SLIDERS, fixed={f"cue {n}": rng.random(40) for n in range(4)})
    fits = [fit(grid, rated(guess((size, 40), rng))) for size in (6, 12, 30) for _ in range(20)]
    assert np.mean([each.best_model is not None for each in fits]) <= 0.05
    assert np.mean([any(each.participant_counts.values()) for each in fits]) <= 0.08


def test_people_who_do_the_opposite_of_the_only_model_do_not_get_it(rng):
    p = rng.random(40)
    found = fit(solve_grid(SLIDERS, fixed={"p": p}), simulate_judgments(SLIDERS, 1 - p, 20, rng))
    assert found.best_model is None
    assert found.participant_counts == {"p": 0}


def test_partial_predictions_compete_on_the_cells_that_all_share(rng):
    p = rng.random(40)
    fixed = {"half": np.where(np.arange(40) < 20, p, np.nan), "two": np.r_[p[:2], [np.nan] * 38]}
    grid = solve_grid(SLIDERS, models=[Weights(1)])
    found = fit(grid, simulate_judgments(SLIDERS, p, 15, rng), fixed=fixed)
    assert (found.best_model, list(found.left_out)) == ("half", ["two"])
    assert "the 300 answers that every model predicts, of 600" in found.verdict
    assert found.models["half"].predictions[19:21] == [[pytest.approx(p[19])], [None]]
    assert power(SLIDERS, [8], 2, grid=grid, fixed=fixed).sizes[0].models == ["1 weights", "half"]


def test_a_model_that_fails_midway_is_left_out_unless_it_was_asked_for(rng):
    def failing(model, cells, parameters):
        raise ObserverError("It broke.")

    model = Weights(4)
    p = predict_cells(model, SLIDERS, {"w0": 1, "w1": 1})
    grid = replace(solve_grid(SLIDERS, models=[model], fixed={"p": p}), solver=failing)
    judgments = simulate_judgments(SLIDERS, p, 20, rng)
    found = fit(grid, judgments)
    assert (found.best_model, found.left_out) == ("p", {model.name: "It broke."})
    with pytest.raises(ObserverError):
        fit(grid, judgments, models=[model])


@pytest.mark.parametrize("question", [QUESTIONS["slider"], QUESTIONS["unscored"]])
def test_power_follows_the_design_for_any_question(question):
    cells, people = Cells(STIMULI, question), ResponseModel(noise=1)
    other = predict_cells(Weights(1), cells, {"w0": 1.2})
    grid = solve_grid(cells, models=[Weights(0)], fixed={"other": other})
    whole = power(cells, [16], 10, response=people, grid=grid)
    tenth = power(
        cells, [16], 10, response=people, grid=grid, showings=np.eye(10).repeat(4, axis=1)
    )
    assert whole.sizes[0].told_apart["0 weights-other"] >= 0.7
    assert whole.sizes[0].correct_model >= 0.8
    assert tenth.sizes[0].correct_model == 0  # Most cells are then judged by two people.
    assert Power.from_dict(whole.to_dict()) == whole


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve_grid(SLIDERS, models=["L2"]), "L2 predicts no answer to q"),
        (lambda: solve_grid(SLIDERS, models=[Weights(1), Weights(1)]), "Two models are named"),
        (lambda: solve_grid(SLIDERS, fixed={"p": np.full(40, 70)}), "40 numbers from 0 to 1"),
        (lambda: solve_grid(SLIDERS, fixed={"seed": np.zeros(40)}), "a key of the results"),
        (lambda: power(SLIDERS), "No model predicts the answers to q"),
        (lambda: power(SLIDERS, showings=[1, 2]), "a row of 40"),
        (lambda: power(clips(3), grid=solve_grid(SLIDERS)), "other stimuli"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
