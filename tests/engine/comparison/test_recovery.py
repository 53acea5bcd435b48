import numpy as np
import pytest

from models_engine.comparison import Judgments, ResponseModel, power, report, simulate_answers
from models_engine.errors import InputError
from models_engine.planning import MODELS, StimulusSet, predict


def test_power_grows_with_the_sample(small, grid):
    few, many = power(small, [6, 60], runs=20, response=ResponseModel(lapse=0.6), grid=grid).sizes
    assert few.told_apart["L1-L2"] < 0.6
    assert many.told_apart["L1-L2"] >= 0.9
    assert few.correct_model < many.correct_model <= many.correct_family
    for model, row in few.recovery.items():
        assert sum(row.values()) + few.no_pick[model] == pytest.approx(1)
    for pair, share in few.told_apart.items():
        first, second = pair.split("-")
        assert share == min(few.wins[first][second], few.wins[second][first])


def test_a_win_is_what_the_report_would_say(small, grid):
    response, predictions = ResponseModel(lapse=0.6), {m: predict(small, m) for m in MODELS}
    (result,) = power(small, [8], runs=100, response=response, grid=grid).sizes
    rng, wins = np.random.default_rng(1), []
    for _ in range(100):
        answers = simulate_answers(predictions["L2"], 8, rng, response)
        supported = report(small, Judgments.from_answers(answers), predictions).supported
        wins.append("L2" in supported and "H2" not in supported)
    assert 0.2 < np.mean(wins) < 0.9
    assert result.wins["L2"]["H2"] == pytest.approx(np.mean(wins), abs=0.15)


def test_stimuli_on_which_the_planners_agree_cannot_tell_them_apart(small):
    (result,) = power(StimulusSet(small.stimuli[4:6]), [30], runs=10).sizes
    assert result.told_apart["L1-L2"] <= 0.1
    assert result.told_apart["L2-H1"] >= 0.9


@pytest.mark.parametrize(("size", "lapse"), [(6, 1), (60, 1), (5, 0)])
def test_guessers_and_studies_too_small_for_a_verdict_have_no_power(small, grid, size, lapse):
    (result,) = power(small, [size], 40, response=ResponseModel(lapse=lapse), grid=grid).sizes
    assert max(share for row in result.wins.values() for share in row.values()) <= 0.05
    assert result.correct_family <= 0.05
    assert min(result.no_pick.values()) >= 0.9


def test_a_seed_gives_one_result_with_or_without_a_grid(small, grid):
    steps = []
    alone = power(small, [7], runs=5, seed=7, progress=lambda *step: steps.append(step))
    among = power(small, [6, 7], runs=5, seed=7, grid=grid)
    assert alone.to_dict()["sizes"] == among.to_dict()["sizes"][1:]
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


def test_limits_are_checked_before_any_work(small):
    with pytest.raises(InputError) as error:
        power(small, [1, 5000], runs=0)
    assert len(error.value.problems) == 3
