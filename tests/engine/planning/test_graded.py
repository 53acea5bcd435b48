import numpy as np
import pytest
from numpy.testing import assert_allclose

from models_engine.comparison import SCORES, simulate_answers
from models_engine.errors import InputError
from models_engine.observers import Observer, Parameter
from models_engine.planning import (
    Parameters,
    builtin_stimuli,
    graded_design,
    parse_stimuli,
    predict,
)
from models_engine.planning.graded import gradable_models

GAMMAS = np.array([0.5, 0.6, 0.7, 0.8, 0.9, 0.95])


class Closing(Observer):
    """Judges by how much nearer an agent ends to where the other began."""

    name = "closing"
    hypotheses = ("avoid", "approach")
    parameters = {"slope": Parameter(0.7, 0.1, 3, "log odds for each square gained")}

    def refusals(self, stimulus):
        return ["it is too long."] * (stimulus.steps > 4)

    def posterior(self, stimulus, parameters):
        def judge(own, other):
            gained = np.hypot(*np.subtract(own[0], other[0])) - np.hypot(
                *np.subtract(own[-1], other[0])
            )
            p = 1 / (1 + np.exp(-parameters["slope"] * gained))
            return np.array([[1 - p, p]])

        return {"a": judge(stimulus.a, stimulus.b), "b": judge(stimulus.b, stimulus.a)}


@pytest.fixture(scope="module")
def graded():
    return graded_design("L2", 24, np.random.default_rng(0))


def key_predictions(stimuli, model):
    keys = ["ab".index(each.factors["key agent"]) for each in stimuli]
    return predict(stimuli, model)[range(len(stimuli)), keys]


def test_predictions_rise_in_even_steps_through_every_fifth(graded):
    predicted = key_predictions(graded, "L2")
    assert_allclose(predicted, np.arange(0.5, 24) / 24, atol=0.02, rtol=0)
    fifths = (predicted * 5).astype(int)
    assert np.bincount(fifths).tolist() == [5, 5, 4, 5, 5]
    assert [s.factors["prediction"] for s in graded] == [f"{20 * n}-{20 * n + 20}%" for n in fifths]
    assert parse_stimuli(graded.to_dict()) == graded


def test_neither_the_maze_nor_the_role_gives_the_prediction_away(graded):
    predicted = key_predictions(graded, "L2")
    for factor in ("maze", "key agent"):
        levels = np.array([each.factors[factor] for each in graded])
        assert all(np.ptp(predicted[levels == level]) > 0.7 for level in set(levels))


def test_it_recovers_gamma_better_than_social_goals(graded):
    """By the γ whose predictions correlate best. benchmarks/graded.py uses the full fit."""

    def mean_error(stimuli):
        rng, errors = np.random.default_rng(1), []
        lines = np.array([predict(stimuli, "L2", Parameters(0.5, 1, each)) for each in GAMMAS])
        for truth in np.repeat(range(1, len(GAMMAS)), 20):
            means = np.take(SCORES, simulate_answers(lines[truth], 20, rng)).mean((0, 2))
            r = np.corrcoef(means.ravel(), lines.reshape(len(GAMMAS), -1))[0, 1:]
            errors.append(abs(GAMMAS[r.argmax()] - GAMMAS[truth]))
        return np.mean(errors)

    assert mean_error(graded) < mean_error(builtin_stimuli("social-goals")) / 2


def test_a_seed_gives_one_set_with_anchors_last_and_progress_to_the_end():
    calls = []
    found = graded_design("h1", 3, np.random.default_rng(2), lambda *c: calls.append(c), anchors=1)
    assert found == graded_design("H1", 3, np.random.default_rng(2), anchors=1)
    assert [s.factors["prediction"] for s in found] == ["0-20%", "40-60%", "80-100%", "anchor"]
    assert_allclose(sorted(predict(found, "H1")[3]), [0, 1], atol=0.01)
    assert (calls[0], calls[-1]) == ((0, 2), (2, 2))


def test_a_plug_in_gets_clips_that_it_reads_and_that_are_graded_for_it():
    model = Closing()
    found = graded_design(model, 2, np.random.default_rng(0))
    assert not any(map(model.refusals, found))
    predicted = [model.posterior(each, {"slope": 0.7})["a"][0, 1] for each in found]
    assert_allclose(predicted, [0.25, 0.75], atol=0.02)


@pytest.mark.parametrize(
    ("model", "count", "message"),
    [("L3", 5, "no model 'L3'"), ("pursuit", 5, "does not judge"), ("L2", 49, "count is 49")],
)
def test_impossible_requests_are_refused(model, count, message):
    with pytest.raises(InputError, match=message):
        graded_design(model, count, np.random.default_rng(0))


def test_only_models_of_approach_in_mazes_are_offered():
    assert [model.name for model in gradable_models()] == ["L1", "L2", "H1", "H2"]
