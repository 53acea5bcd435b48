import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.comparison import Judgments, ResponseModel, simulate_answers
from models_engine.errors import InputError

shares = st.floats(0, 1)


@settings(derandomize=True, deadline=None)
@given(shares, st.builds(ResponseModel, st.floats(0.01, 10), st.floats(0, 10), shares, shares))
def test_chances_sum_to_one_and_treat_both_goals_alike(p, response):
    chances = response.probabilities(p)
    assert chances.min() >= 0
    assert chances.sum() == pytest.approx(1)
    assert response.probabilities(1 - p)[[1, 0, 2]] == pytest.approx(chances, abs=1e-9)


def test_probability_matching_is_a_special_case():
    chances = ResponseModel(noise=1, band=0, lapse=0, shrug=0).probabilities(0.3)
    assert chances == pytest.approx([0.3, 0.7, 0], abs=0.001)


def test_identical_people_answer_with_the_models_chances(rng):
    p = np.array([[0.0, 0.3], [0.6, 1.0]])
    answers = simulate_answers(p, 5000, rng, spread=0)
    assert (answers.shape, answers.dtype) == ((5000, 2, 2, 2), np.int8)
    observed = np.stack([(answers == code).mean(axis=(0, 2)) for code in range(3)], axis=-1)
    assert observed == pytest.approx(ResponseModel().probabilities(p), abs=0.015)


def test_people_differ_by_more_than_chance(rng):
    unsure = (simulate_answers(np.full((50, 2), 0.5), 300, rng) == 2).mean(axis=(1, 2, 3))
    assert unsure.std() > 3 * np.sqrt(0.25 / 200)


def test_with_a_lapse_rate_of_one_everyone_guesses(rng):
    answers = simulate_answers(np.ones((10, 2)), 2000, rng, ResponseModel(lapse=1))
    assert np.bincount(answers.ravel()) / answers.size == pytest.approx([1 / 3] * 3, abs=0.01)


def test_whole_numbers_of_any_type_are_codes():
    judgments = Judgments.from_arrays(
        3, [7.0, 8.0], np.array([2, 1], object), [True, False], [2.0, 0]
    )
    assert (judgments.cell.tolist(), judgments.response.tolist()) == ([5, 2], [2, 0])


def test_a_bad_response_model_names_every_problem():
    with pytest.raises(InputError) as error:
        ResponseModel(noise=0, band=float("nan"), lapse=2)
    assert [problem.split()[0] for problem in error.value.problems] == ["noise", "band", "lapse"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (([7, 7], [0, 3], [0, 0], [0, 0]), r"stimulus\[1\] is 3; use a code from 0 to 2"),
        (([7, 7], [0, 0], [0, 1], [0.73, 0.12]), r"response\[0\] is 0.73; use a whole number"),
        (([7, 7], [0, 1.5], [0, 1], [0, 0]), r"stimulus\[1\] is 1.5"),
        (([7.1, 7.2], [0, 0], [0, 1], [0, 0]), r"participant\[0\] is 7.1"),
        (([7], [0], [0], [float("nan")]), r"response\[0\] is nan"),
        (([7], [0], [0], ["approaching"]), "response must hold whole numbers"),
        (([7], [0], [None], [0]), "agent must hold whole numbers"),
        (([7], [0], [0], [-1]), r"response\[0\] is -1"),
        (([7, 7], [0, 0], [0], [0, 0]), "agent has 1 entries, but participant has 2"),
    ],
)
def test_bad_codes_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        Judgments.from_arrays(3, *columns)
