import pytest

from models_engine.comparison import ResponseModel, power
from models_engine.errors import InputError
from models_engine.planning import StimulusSet


def test_power_grows_with_the_sample(small, grid):
    few, many = power(small, [2, 30], runs=10, grid=grid).sizes
    assert few.told_apart["L1-L2"] < 0.6
    assert many.told_apart["L1-L2"] == 1
    assert few.correct_model < many.correct_model <= many.correct_family
    assert many.correct_model >= 0.95
    assert [sum(row.values()) for row in few.recovery.values()] == pytest.approx([1] * 4)


def test_stimuli_on_which_the_planners_agree_cannot_tell_them_apart(small):
    (result,) = power(StimulusSet(small.stimuli[4:6]), [30], runs=10).sizes
    assert result.told_apart["L1-L2"] <= 0.1
    assert result.told_apart["L2-H1"] >= 0.9


def test_careless_people_lower_the_power(small, grid):
    (result,) = power(small, [30], runs=10, response=ResponseModel(lapse=1), grid=grid).sizes
    (attentive,) = power(small, [30], runs=10, grid=grid).sizes
    assert result.correct_model < attentive.correct_model - 0.1


def test_a_seed_gives_one_result_with_or_without_a_grid(small, grid):
    steps = []
    alone = power(small, [4], runs=5, seed=7, progress=lambda *step: steps.append(step))
    among = power(small, [3, 4], runs=5, seed=7, grid=grid)
    assert alone.to_dict()["sizes"] == among.to_dict()["sizes"][1:]
    assert steps == sorted(steps)
    assert steps[-1] == (40, 40)


def test_limits_are_checked_before_any_work(small):
    with pytest.raises(InputError) as error:
        power(small, [1, 5000], runs=0)
    assert len(error.value.problems) == 3
