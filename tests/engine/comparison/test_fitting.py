import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.comparison import (
    Grid,
    Judgments,
    ResponseModel,
    fit,
    fit_stimuli,
    grid_pieces,
    report,
    simulate_answers,
)
from models_engine.comparison.participant_fits import ParticipantFit
from models_engine.errors import InputError
from models_engine.figures.fits import fit_table
from models_engine.observers.predicting import logistic
from models_engine.planning import MODELS, Maze, Parameters, StimulusSet, predict


def matching(p, rng):
    return np.where(rng.random(p.shape) < 0.4 * (1 - abs(2 * p - 1)), 2, rng.random(p.shape) > p)


def thresholds(p, rng):
    felt = p + rng.normal(0, 0.2, p.shape)
    return np.where(abs(felt - 0.5) < 0.15, 2, felt < 0.5)


def heavy_lapses(p, rng):
    return np.where(rng.random(p.shape) < 0.35, rng.integers(0, 3, p.shape), thresholds(p, rng))


def answered(style, p_approach, people, rng):
    """Judgments from a response model that the fit does not assume."""
    p = np.tile(p_approach[None, :, None, :], (people, 1, 2, 1))
    return Judgments.from_answers(style(p, rng))


@pytest.mark.parametrize("model", ["L1", "L2"])
def test_the_grid_is_exact_at_the_defaults_and_close_elsewhere(small, grid, model):
    surface = grid.surfaces[model]
    assert surface.at_defaults == pytest.approx(predict(small, model).ravel(), abs=1e-12)
    for setting, odds in surface.log_odds.items():
        exact = predict(small, model, Parameters(*setting)).ravel()
        assert logistic(odds) == pytest.approx(exact, abs=0.002)


@pytest.mark.parametrize("style", [matching, thresholds, heavy_lapses])
@pytest.mark.parametrize("model", MODELS)
def test_recovers_the_model_under_other_response_models(small, grid, rng, model, style):
    result = fit(grid, answered(style, predict(small, model), 60, rng))
    assert result.best_model == model
    if model.startswith("L"):
        assert result.tied_with == []
        assert result.models[model].gamma == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("style", [matching, thresholds, heavy_lapses])
def test_a_huge_sample_does_not_promote_a_heuristic_to_a_planner(small, grid, rng, style):
    assert fit(grid, answered(style, predict(small, "H2"), 5000, rng)).best_model == "H2"


@pytest.mark.parametrize("gamma", [0.7, 0.83, 0.945])
def test_recovers_gamma(small, grid, rng, gamma):
    p = predict(small, "L2", Parameters(0.5, 1, gamma))
    result = fit(grid, Judgments.from_answers(simulate_answers(p, 150, rng))).models["L2"]
    assert result.gamma == pytest.approx(gamma, abs=0.05)
    low, high = result.intervals["gamma"]
    assert low <= gamma <= high
    profile = result.gamma_profile
    assert max(profile.log_likelihood) == 0
    assert profile.log_likelihood[0] < profile.cutoff
    assert np.all(np.array(profile.at_paper_weights) <= profile.log_likelihood)


@pytest.mark.parametrize("gamma", [0.76, 0.83, 0.925])
def test_fitted_predictions_are_those_of_predict(small, grid, rng, gamma):
    p = predict(small, "L2", Parameters(0.35, 1.41, gamma))
    result = fit(grid, Judgments.from_answers(simulate_answers(p, 150, rng)))
    for model, each in result.models.items():
        exact = predict(small, model, Parameters(each.alpha, each.beta, each.gamma))
        assert np.array(each.predictions) == pytest.approx(exact, abs=1e-9)


def test_a_fit_says_when_it_departs_from_the_report(small, grid, rng):
    """Planners who look further ahead, or less far, than the paper's answer like another model."""
    predictions, differing = {model: predict(small, model) for model in MODELS}, 0
    for model, gamma in product(("L1", "L2"), (0.3, 0.6, 0.8, 0.9, 0.97)):
        p = predict(small, model, Parameters(0.5, 1, gamma))
        judgments = Judgments.from_answers(simulate_answers(p, 20, rng))
        fitted, fixed = fit(grid, judgments), report(small, judgments, predictions)
        same = (fitted.best_model, set(fitted.tied_with)) == (
            fixed.supported[0],
            set(fixed.supported[1:]),
        )
        assert bool(fitted.disagreement) == (not same or fixed.falls_short > fitted.falls_short)
        assert fitted.disagreement in fitted.verdict
        differing += not same
    assert differing >= 2


def test_guessers_among_attentive_people_get_no_model(small, grid, rng):
    guessers = rng.choice(3, (100, 8, 2, 2), p=[0.6, 0.3, 0.1])
    answers = np.concatenate([simulate_answers(predict(small, "L2"), 100, rng), guessers])
    picks = [p.best_model for p in fit(grid, Judgments.from_answers(answers)).by_participant]
    assert picks[:100].count(None) <= 5
    assert picks[100:].count(None) >= 92


def test_recovers_the_response_model(small, grid, rng):
    truth = ResponseModel(noise=0.7, band=1.2, lapse=0.15, shrug=0.1)
    answers = simulate_answers(predict(small, "L2"), 2000, rng, truth, spread=0)
    result = fit(grid, Judgments.from_answers(answers)).models["L2"]
    assert vars(result.response) == pytest.approx(vars(truth), rel=0.15)
    assert result.pinned["gamma"]


def test_a_short_sighted_planner_is_reported_as_a_heuristic(small, grid, rng):
    p = predict(small, "L1", Parameters(0.5, 1, 0.2))
    result = fit(grid, Judgments.from_answers(simulate_answers(p, 20, rng)))
    assert result.best_model.startswith("H")
    assert "so the simpler H" in result.verdict
    assert not result.models["L1"].pinned["gamma"]
    assert "do not identify γ for L1" in " ".join(result.models["L1"].notes)


def test_finds_each_participants_model_in_a_mixed_group(small, grid, rng):
    groups = [simulate_answers(predict(small, model), 30, rng) for model in ("L1", "H1")]
    result = fit(grid, Judgments.from_answers(np.concatenate(groups)))
    picks = [person.best_model for person in result.by_participant]
    # Fitted to the whole mixed group, L1 and L2 are so alike that either may come first.
    assert sum("L1" in (p.best_model, *p.tied_with) for p in result.by_participant[:30]) >= 24
    assert picks[:30].count("L1") + picks[:30].count("L2") >= 24
    assert picks[30:].count("H1") >= 24
    assert result.participant_counts == {model: picks.count(model) for model in MODELS}


def test_the_table_says_for_how_many_people_a_model_only_ties(small, grid, rng):
    result = fit(grid, Judgments.from_answers(simulate_answers(predict(small, "L2"), 6, rng)))
    people = [("L2", ["L1"]), ("L2", ["L1", "H2"]), ("L2", []), ("L1", []), (None, []), (None, [])]
    result = replace(
        result,
        by_participant=[ParticipantFit(n, *each) for n, each in enumerate(people)],
        participant_counts={"L1": 1, "L2": 3, "H1": 0, "H2": 0},
    )
    best_for = {row[0]: row[-1] for row in fit_table(result).rows}
    assert best_for == {"L1": "1 of 6", "L2": "3 of 6 (2 tied)", "H1": "0 of 6", "H2": "0 of 6"}


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (np.zeros((0, 8, 2, 2), int), "no judgments yet"),
        (np.arange(32).reshape(1, 8, 2, 2) % 3, "at least 6 participants"),
        (np.ones((9, 8, 2, 2), int), "Every answer is the same"),
        (np.random.default_rng(0).integers(0, 3, (40, 8, 2, 2)), "cannot be told from guessing"),
    ],
)
def test_makes_no_choice_without_grounds(grid, answers, message):
    result = fit(grid, Judgments.from_answers(answers)).to_dict()
    assert result["best_model"] is None
    assert message in result["verdict"]


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.tuples(*(st.integers(0, top) for top in (6, 7, 1, 2))), max_size=40))
def test_any_data_give_strict_json(grid, rows):
    result = fit(grid, Judgments.from_arrays(8, *np.array(rows, int).reshape(-1, 4).T)).to_dict()
    assert json.loads(json.dumps(result, allow_nan=False)) == result


@pytest.mark.parametrize("setting", [(0.5, 1, 0.905), (0.35, 1.41, 0.76), (1, 0.71, 0.92)])
def test_the_grid_is_close_to_the_solver_between_solved_settings(small, grid, setting):
    [odds] = grid.surfaces["L2"].emulator(np.array([setting]))
    exact = predict(small, "L2", Parameters(*setting)).ravel()
    assert logistic(odds) == pytest.approx(exact, abs=0.06)


def test_intervals_hold_the_truth_and_what_a_fit_without_interpolation_allows(grid, rng):
    """Large samples at any α and β, where an error of interpolation counts most."""
    grid = grid.having(["L2"])
    surface = grid.surfaces["L2"]
    settings = [tuple(each) for each in surface.space.lattice().tolist()]
    odds = {setting: grid.solve("L2", setting, exactly=True) for setting in settings}
    solved = replace(grid, surfaces={"L2": replace(surface, log_odds=odds)})
    covered, kept = [], []
    for truth in rng.choice([each for each in settings if each[2] >= 0.85], 30).tolist():
        p = logistic(odds[tuple(truth)]).reshape(-1, 2)
        judgments = Judgments.from_answers(simulate_answers(p, 200, rng))
        found, exact = (fit(each, judgments).models["L2"] for each in (grid, solved))
        at_estimate = logistic(odds[tuple(found.values.values())])
        assert np.ravel(found.predictions) == pytest.approx(at_estimate)
        (low, high), profile = found.intervals["gamma"], exact.gamma_profile
        allowed = np.compress(np.array(profile.log_likelihood) >= profile.cutoff, profile.gamma)
        covered.append(low <= truth[2] <= high)
        kept.append(np.mean((low <= allowed) & (allowed <= high)))
    assert np.mean(covered) >= 0.95
    assert np.mean(kept) >= 0.95


def test_pieces_survive_json_in_any_order_and_match_the_single_call(small, rng):
    pieces = grid_pieces(small)
    stored = json.loads(json.dumps({piece.key: piece.solve(small) for piece in pieces[::-1]}))
    judgments = Judgments.from_answers(simulate_answers(predict(small, "L2"), 10, rng))
    steps = []
    at_once = fit_stimuli(small, judgments, 4, lambda *step: steps.append(step)).to_dict()
    assert fit(Grid.from_pieces(small, stored), judgments, 4).to_dict() == at_once
    assert at_once["L2"].keys() >= {"alpha", "beta", "gamma"}
    assert steps == [(done, len(pieces)) for done in range(len(pieces) + 1)]
    del stored[pieces[3].key]
    with pytest.raises(InputError, match=f"1 of the grid's {len(pieces)} pieces"):
        Grid.from_pieces(small, stored)


def test_many_large_mazes_make_more_pieces_with_keys_of_their_own(small):
    rows = ["." * 30] * 29
    mazes = [Maze("big", (*rows, "#" * walls + "." * (30 - walls))) for walls in range(4)]
    large = StimulusSet(tuple(replace(s, maze=mazes[i % 4]) for i, s in enumerate(small)))
    pieces = grid_pieces(large)
    assert {piece.stimuli for piece in pieces} == {(0, 4), (1, 5), (2, 6), (3, 7)}
    keys = [piece.key for piece in pieces + grid_pieces(small)]
    assert len(set(keys)) == len(keys)
