import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from models_engine.boxes import OBSERVERS, arrangements, solver
from models_engine.errors import InputError
from models_engine.observers import defaults, observers_for, predict_cells
from models_engine.questions import Cells, Slider
from models_engine.stimuli import builtin_stimuli
from tests.engine.boxes.drawing import drawn, episodes, transposed
from tests.engine.boxes.reference import probability_of_helping

DEPTH_1, DEPTH_2, CUE = OBSERVERS
QUESTION = Slider(id="intention", text="?", about="b", hypothesis="help")
DOOR = [((0, 2), (0, 3)), ((2, 2), (2, 3))]
every_observer = pytest.mark.parametrize("observer", OBSERVERS, ids=lambda each: each.name)
planners = pytest.mark.parametrize("observer", OBSERVERS[:2], ids=lambda each: each.name)


def seeded(examples):
    """Without shrinking, which takes minutes with the obvious solver."""
    return settings(max_examples=examples, deadline=None, derandomize=True, phases=[Phase.generate])


def helping(observer, episode, **changes):
    return observer.posterior(episode, defaults(observer) | changes)["b"][:, 0]


@planners
@seeded(120)
@given(episode=episodes(), data=st.data())
def test_the_planners_agree_with_the_obvious_solver(observer, episode, data):
    parameters = {
        name: data.draw(st.floats(each.low, each.high))
        for name, each in observer.parameters.items()
    }
    expected = probability_of_helping(episode, observer.depth, parameters)
    assert_allclose(helping(observer, episode, **parameters), expected, atol=1e-9)


@planners
@pytest.mark.parametrize("turns", ["together", "alternating"])
def test_they_agree_with_a_distant_deadline_at_their_defaults(observer, turns):
    episode = drawn(["a...*", "..X..", ".b..."], "SNE", "EnN", DOOR[1:], turns, 6)
    assert not episode.problems()
    expected = probability_of_helping(episode, observer.depth, defaults(observer))
    assert abs(expected[-1] - 0.5) > 0.1
    assert_allclose(helping(observer, episode), expected, atol=1e-9)


@seeded(60)
@given(episodes(steps=6))
def test_transposing_mirroring_and_relabelling_change_nothing(episode):
    frames = tuple(frame._replace(boxes=frame.boxes[::-1]) for frame in episode.frames)
    relabelled = replace(episode, id="other", frames=frames, factors={"goal": "help"})
    mirrored = transposed(transposed(episode).flipped())
    for observer in OBSERVERS:
        for same in (episode.flipped(), transposed(episode), mirrored, relabelled):
            assert_allclose(helping(observer, same), helping(observer, episode), atol=1e-9)


@every_observer
def test_a_belief_rests_only_on_the_frames_so_far(observer):
    episode = builtin_stimuli("helping-and-hindering").stimuli[0]
    start = replace(episode, frames=episode.frames[:5])
    assert_allclose(helping(observer, start), helping(observer, episode)[:5], atol=1e-12)


@every_observer
@pytest.mark.parametrize("turns", ["together", "alternating"])
def test_clearing_the_only_door_helps_and_blocking_it_hinders(observer, turns):
    opened = drawn(["a....*", "...Xb.", "......"], "SEEE", "wE-", DOOR, turns)
    closed = drawn(["a....*", "....Xb", "......"], "SEE.", "wW-", DOOR, turns)
    assert not opened.problems() + closed.problems()
    assert helping(observer, opened)[-1] > 0.9
    assert helping(observer, closed)[-1] < 0.1


@every_observer
def test_where_b_can_change_nothing_there_is_nothing_to_infer(observer):
    no_boxes = drawn(["a...*", "..b.."], "EEEE", "WNSE")
    walled_off = drawn(["a.X.*", "..b.."], "ESNS", "W.EE", [((0, 3), (0, 4)), ((0, 4), (1, 4))])
    for episode in (no_boxes, walled_off):
        assert_allclose(helping(observer, episode), 0.5, atol=1e-9)


@planners
def test_only_a_planner_reads_a_chance_that_b_let_pass(observer):
    could_block = drawn(["a....*", "....Xb", "......"], "SEEENE", "", DOOR)
    assert helping(observer, could_block)[-1] > 0.6
    assert helping(CUE, could_block)[-1] == 0.5


def test_the_cue_counts_steps_saved_from_where_a_stands():
    # With the box in the top row, a needs 6 steps rather than 4.
    episode = drawn(["a.X.*", "..b..", "....."], "..", "nS")
    assert_allclose(helping(CUE, episode, weight=0.5), [0.5, 0.5, 1 / (1 + np.exp(-1))])


@planners
def test_a_world_past_the_limit_is_refused_with_the_reason(observer):
    rows = ["a" + "." * 15, *["." * 16] * 5, "..X.X.XbX.X.X.X.", *["." * 16] * 8, "." * 15 + "*"]
    episode = drawn(rows, "E", "", steps_allowed=40)
    [reason] = observer.refusals(episode)
    assert "more than 19,531 arrangements" in reason
    assert "fewer boxes, steps or squares" in reason
    with pytest.raises(InputError, match="19,531"):
        helping(observer, episode)
    assert CUE.refusals(episode) == []


@every_observer
def test_a_maze_is_refused(observer):
    assert observer.refusals(builtin_stimuli("social-goals").stimuli[0])


def test_settings_share_what_does_not_depend_on_them():
    episode = builtin_stimuli("helping-and-hindering").stimuli[0]
    solver.log_likelihoods.cache_clear()
    arrangements.GRAPHS.clear()
    changes = ({}, {"beta": 1}, {"idle": 0.2}, {"seeker_beta": 2})
    assert len({helping(DEPTH_1, episode, **change)[-1] for change in changes}) == 4
    assert (solver.log_likelihoods.cache_info().misses, len(arrangements.GRAPHS)) == (3, 1)


def test_the_built_in_set_is_graded_and_sets_the_observers_apart():
    cells = Cells(builtin_stimuli("helping-and-hindering"), QUESTION)
    assert observers_for(cells) == list(OBSERVERS)
    predictions = [predict_cells(observer, cells) for observer in OBSERVERS]
    for planner in predictions[:2]:
        assert np.histogram(planner, bins=5, range=(0, 1))[0].min() >= 3
    for one, other in combinations(predictions, 2):
        assert np.corrcoef(one, other)[0, 1] < 0.6


def test_asking_what_they_can_read_does_not_load_numba():
    code = (
        "import sys; from models_engine import boxes, stimuli;"
        "boxes.OBSERVERS[0].refusals(stimuli.builtin_stimuli('helping-and-hindering').stimuli[0]);"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
