import itertools

import numpy as np
import pytest

from models_engine.errors import InputError
from models_engine.planning import (
    MODELS,
    MOVES,
    Parameters,
    StimulusSet,
    builtin_stimuli,
    design,
    explain,
    parse_stimuli,
    predict,
)

STUDY = builtin_stimuli("first-or-second-order")
TESTS, ANCHORS = StimulusSet(STUDY.stimuli[:12]), StimulusSet(STUDY.stimuli[12:])


def key_gaps(stimuli, first, second, parameters=None):
    gaps = predict(stimuli, first, parameters) - predict(stimuli, second, parameters)
    return gaps[range(len(stimuli)), ["ab".index(s.factors["key agent"]) for s in stimuli]]


def test_the_documented_seed_gives_the_built_in_study():
    assert design("L1", "L2", 12, np.random.default_rng(6), anchors=4) == STUDY


def test_the_search_separates_a_planner_from_a_heuristic_in_both_directions():
    calls = []
    stimuli = design("H2", "L2", 2, np.random.default_rng(5), lambda *call: calls.append(call))
    assert parse_stimuli(stimuli.to_dict()) == stimuli
    assert (key_gaps(stimuli, "H2", "L2") * [1, -1] >= 0.7).all()
    assert [s.factors["contrast"] for s in stimuli] == ["H2 says approach", "L2 says approach"]
    assert calls[-1] == (1, 1)


def test_the_study_separates_l1_from_l2_even_at_other_parameters():
    directions = np.tile([1, -1], 6)
    assert len({stimulus.maze for stimulus in STUDY}) <= 4
    assert (key_gaps(TESTS, "L1", "L2") * directions >= 0.7).all()
    for shifted in (Parameters(0.45, 0.9, 0.89), Parameters(0.55, 1.1, 0.91)):
        assert (key_gaps(TESTS, "L1", "L2", shifted) * directions >= 0.5).all()


def test_the_study_also_tells_l2_from_the_heuristic_in_both_directions():
    gaps = key_gaps(TESTS, "L2", "H2")
    assert min((gaps > 0.5).sum(), (gaps < -0.5).sum()) >= 3


@pytest.mark.parametrize("model", MODELS)
def test_every_model_is_sure_of_the_anchors(model):
    assert np.abs(predict(ANCHORS, model) - [[1, 0], [1, 1], [0, 0], [0, 1]]).max() < 0.01


def test_agents_never_double_back_or_touch():
    for stimulus in STUDY:
        paths = np.array([stimulus.a, stimulus.b])
        steps = np.diff(paths, axis=1)
        assert 4 <= stimulus.steps <= 6
        assert (steps[:, 1:] * steps[:, :-1]).sum(-1).min() >= 0
        assert 1.4 <= np.linalg.norm(paths[0] - paths[1], axis=1).min() <= 5


def test_both_paths_are_probable_under_one_model():
    def typical(stimulus, model, agent):
        steps = np.diff((stimulus.a, stimulus.b)[agent], axis=0).tolist()
        taken = [MOVES.index(tuple(step)) for step in steps]
        chances = explain(stimulus, model).move_probabilities[agent, range(len(taken)), :, taken]
        return chances.prod(0).max() ** (1 / len(taken))

    for stimulus in TESTS:
        assert max(min(typical(stimulus, m, a) for a in (0, 1)) for m in ("L1", "L2")) > 0.17


def test_no_clip_is_a_mirror_image_of_another():
    def motion(stimulus):
        points = np.array([stimulus.a, stimulus.b]) @ [1, 1j]
        return {
            tuple((turn * (image - image[0, 0])).ravel())
            for image in (points, points.conj(), points[::-1], points[::-1].conj())
            for turn in (1, 1j, -1, -1j)
        }

    assert not any(one & two for one, two in itertools.combinations(map(motion, STUDY), 2))


@pytest.mark.parametrize(
    ("first", "count", "anchors", "message"),
    [
        ("L2", 12, 0, "cannot disagree with itself"),
        ("L3", 12, 0, "no model 'L3'"),
        ("L1", 0, 0, "count is 0"),
        ("L1", 12, -1, "anchors is -1"),
    ],
)
def test_impossible_requests_are_refused(first, count, anchors, message):
    with pytest.raises(InputError, match=message):
        design(first, "L2", count, np.random.default_rng(0), anchors=anchors)
