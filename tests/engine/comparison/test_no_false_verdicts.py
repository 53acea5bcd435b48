"""Data with nothing in them, too little in them, or no model behind them. All are generated."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from models_engine.comparison import (
    AGENTS,
    RESPONSES,
    SCORES,
    Judgments,
    ResponseModel,
    fit,
    report,
    simulate_answers,
)
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.biases import bias_checks
from models_engine.comparison.resampling import t_critical
from models_engine.planning import MODELS, builtin_stimuli, predict


def read(name, stimuli):
    ids, people = [stimulus.id for stimulus in stimuli], {}
    with (Path(__file__).parent / "data" / name).open() as file:
        rows = [
            (
                people.setdefault(row["participant"], len(people)),
                ids.index(row["stimulus"]),
                AGENTS.index(row["agent"]),
                RESPONSES.index(row["response"]),
            )
            for row in csv.DictReader(file)
        ]
    return Judgments.from_arrays(len(stimuli), *np.transpose(rows))


def uniform(shape, rng):
    return rng.integers(0, 3, shape)


def shared_bias(shape, rng):
    return rng.choice(3, shape, p=[0.8, 0.15, 0.05])


def own_biases(shape, rng):
    return np.array([rng.choice(3, shape[1:], p=p) for p in rng.dirichlet([1] * 3, shape[0])])


def bias_by_agent(shape, rng):
    return np.where(rng.random(shape) < 0.5, [0, 1], uniform(shape, rng))


def one_key_twice(shape, rng):
    return np.broadcast_to(uniform((*shape[:2], 1, 1), rng), shape)


def with_gaps(shape, rng):
    return np.where(rng.random((*shape[:2], 1, 1)) < 0.3, -1, own_biases(shape, rng))


GUESSERS = [uniform, shared_bias, own_biases, bias_by_agent, one_key_twice, with_gaps]


def assert_silent(result):
    assert result.supported == []
    assert not result.context_test.differs
    assert not any(group.p_value for group in result.context_test.groups)
    assert not any(pair.closer for pair in result.differences)
    assert not any(cell.closest for cell in result.separating_cells)
    assert not any(each.r_corrected for each in result.models.values())


@pytest.mark.parametrize("people", [6, 20, 60])
@pytest.mark.parametrize("guess", GUESSERS)
def test_guessers_seldom_pass_the_signal_test(predictions, rng, guess, people):
    studies = (Judgments.from_answers(guess((people, 28, 2, 2), rng)) for _ in range(200))
    assert np.mean([Comparison(each, predictions).signal.found for each in studies]) <= 0.085


def test_the_signal_test_is_friedmans_on_ranked_answers(predictions, rng):
    ranked = rng.permuted(np.tile([0, 2, 1], (9, 1)), axis=1)
    ranked[:6] = [0, 2, 1]
    answers = np.full((9, 28, 2, 2), -1)
    answers[:, :3, 0, 0] = ranked
    expected = stats.friedmanchisquare(*np.take(SCORES, ranked).T).pvalue
    signal = Comparison(Judgments.from_answers(answers), predictions).signal
    assert signal.p_value == pytest.approx(expected)


@pytest.mark.parametrize("guess", GUESSERS)
def test_without_a_signal_nothing_is_announced(small, grid, rng, guess):
    predictions = {model: predict(small, model) for model in MODELS}
    studies = [Judgments.from_answers(guess((12, 8, 2, 2), rng)) for _ in range(3)]
    judgments = next(each for each in studies if not Comparison(each, predictions).signal.found)
    assert_silent(report(small, judgments, predictions))
    fitted = fit(grid, judgments)
    assert (fitted.best_model, fitted.tied_with) == (None, [])
    assert {person.best_model for person in fitted.by_participant} == {None}
    assert not any(any(each.pinned.values()) for each in fitted.models.values())


def test_the_three_bias_checks_together_seldom_fire_on_guessers(rng):
    person, stimulus, orientation, agent = np.indices((20, 8, 2, 2)).reshape(4, -1)
    shown = {"orientation": orientation, "colour": (person + agent) % 2}
    shown["option_order"] = person // 2 % 2
    fired = []
    for _ in range(400):
        response = own_biases((20, 8, 2, 2), rng).ravel()
        judgments = Judgments.from_arrays(8, person, stimulus, agent, response, **shown)
        fired.append(any(check.biased for check in bias_checks(judgments)))
    assert np.mean(fired) <= 0.07


def test_the_file_of_guessers():
    stimuli = builtin_stimuli("first-or-second-order")
    predictions = {model: predict(stimuli, model) for model in MODELS}
    result = report(stimuli, read("guessers.csv", stimuli), predictions)
    assert_silent(result)
    assert result.noise_ceiling is None
    assert all(each.r_interval[0] < 0 for each in result.models.values())


def test_one_person_and_five_single_rows(paper, predictions):
    result = report(paper, read("thin.csv", paper), predictions)
    assert_silent(result)
    assert "rest on about 1" in result.verdict
    assert {(each.r_interval, each.rmse_interval) for each in result.models.values()} == {
        (None, None)
    }


def test_people_who_share_no_stimuli_are_too_few(small, grid, rng):
    answers = simulate_answers(predict(small, "L2"), 8, rng)
    answers[~np.eye(8, dtype=bool)] = -1
    result = fit(grid, Judgments.from_answers(answers))
    assert result.best_model is None
    assert "3 for most cells" in result.verdict


def test_two_people_cannot_decide_the_cells_that_separate_the_models(paper, predictions, rng):
    answers = simulate_answers(predictions["L2"], 30, rng)
    answers[2:, np.abs(predictions["L2"] - predictions["H2"]).max(axis=1) > 0.25] = -1
    assert "H2" in report(paper, Judgments.from_answers(answers), predictions).supported


def test_one_trial_each_is_enough_in_a_crowd(paper, predictions, rng):
    answers = simulate_answers(predictions["L2"], 560, rng)
    answers[np.arange(560)[:, None] % 28 != np.arange(28)] = -1
    result = report(paper, Judgments.from_answers(answers), predictions)
    assert sorted(result.supported) == ["L1", "L2"]


def test_unanimous_people_still_get_intervals_with_a_width(paper, predictions, rng):
    answers = np.tile(simulate_answers(predictions["L2"], 1, rng), (6, 1, 1, 1))
    for each in report(paper, Judgments.from_answers(answers), predictions).models.values():
        assert np.ptp(each.r_interval) > 0.001
        assert np.ptp(each.rmse_interval) > 0.001


def test_a_shortfall_is_said_first(paper, predictions):
    result = report(paper, read("distance-rule.csv", paper), predictions)
    assert result.falls_short
    assert result.verdict.startswith("Every model falls clearly short of the noise ceiling")
    assert "0.59, where a perfect model could expect 0.99" in result.verdict


def test_when_no_model_fits_the_fit_never_names_another_than_the_report(small, grid, rng):
    predictions, withheld = {model: predict(small, model) for model in MODELS}, 0
    for _ in range(8):
        rule = np.where(rng.random((8, 2)) < 0.35, rng.integers(0, 2, (8, 2)), predictions["H1"])
        judgments = Judgments.from_answers(simulate_answers(rule, 20, rng))
        fixed, fitted = report(small, judgments, predictions), fit(grid, judgments)
        if fitted.falls_short:
            assert fitted.verdict.startswith("Even when fitted, every model falls clearly short")
            assert fitted.best_model in [None, *fixed.supported]
            withheld += "the fit names none" in fitted.verdict
    assert withheld


@pytest.mark.parametrize("people", [6, 20])
@pytest.mark.parametrize("lapse", [0.85, 1])
def test_intervals_cover_with_a_weak_signal_or_none(predictions, rng, people, lapse):
    response = ResponseModel(lapse=lapse)
    chances = response.probabilities(predictions["L2"])
    means, p = (chances @ SCORES).ravel(), predictions["H2"].ravel()
    r = np.corrcoef(means, p)[0, 1] if lapse < 1 else 0
    rmse, hits = np.sqrt(np.mean((means - p) ** 2)), []
    for seed in range(150):
        answers = simulate_answers(predictions["L2"], people, rng, response, spread=0)
        found = Comparison(Judgments.from_answers(answers), {"H2": p}, seed).models["H2"]
        pairs = (r, found.r_interval), (rmse, found.rmse_interval)
        hits.append([low <= truth <= high for truth, (low, high) in pairs])
    assert np.mean(hits, axis=0).min() >= 0.9


def test_any_names_and_number_of_models_are_compared(paper, predictions, rng):
    named = {f"cue {n}": rng.random((28, 2)) for n in range(6)} | {"mine": predictions["L2"]}
    judgments = Judgments.from_answers(simulate_answers(predictions["L2"], 12, rng))
    assert report(paper, judgments, named).supported == ["mine"]


def test_the_critical_value_is_students():
    assert [t_critical(n) for n in (2, 6, 1000)] == pytest.approx([12.706, 2.571, 1.962], abs=1e-3)
