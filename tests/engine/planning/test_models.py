import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from models_engine.errors import InputError
from models_engine.planning import (
    MODELS,
    MOVES,
    PAPER_PARAMETERS,
    Maze,
    Parameters,
    Stimulus,
    StimulusSet,
    builtin_stimuli,
    clear_cache,
    explain,
    load_stimuli,
    log_odds,
    predict,
)
from tests.engine.planning.reference import APPROACH, AVOID, Reference, neighbours

DATA = Path(__file__).parent / "data"
PAPER = builtin_stimuli("social-goals")
SMALL = load_stimuli(DATA / "small.json")
DOOR = Stimulus(
    "door",
    Maze("door", ("..#..#", ".....#", "..#.#.")),
    a=((0, 0), (1, 1), (1, 2), (1, 3)),
    b=((2, 3), (1, 3), (0, 4), (1, 4)),
)


@st.composite
def stimulus_sets(draw):
    height, width = draw(st.integers(1, 5)), draw(st.integers(2, 5))
    marks = draw(st.lists(st.sampled_from("...#"), min_size=25, max_size=25))
    marks[:2] = ".."
    maze = Maze("m", tuple("".join(marks[5 * row : 5 * row + width]) for row in range(height)))

    def walk(steps):
        path = [draw(st.sampled_from(sorted(maze.region((0, 0)))))]
        for _ in range(steps):
            path.append(draw(st.sampled_from(neighbours(maze.rows, path[-1]))))
        return tuple(path)

    return StimulusSet(tuple(Stimulus(f"s{n}", maze, walk(n), walk(n)) for n in (1, 2, 5, 14)))


parameter_settings = st.builds(
    Parameters,
    alpha=st.sampled_from([0.5, 0, 0.01, 0.1, 2, 30]),
    beta=st.sampled_from([1, 0, 0.05, 0.4, 5, 50]),
    gamma=st.sampled_from([0.9, 0, 0.3, 0.7, 0.97, 0.99]),
)


def paper_posterior(model, stimulus):
    return predict(PAPER, model)[[each.id for each in PAPER].index(stimulus), 0]


@pytest.mark.parametrize(("name", "stimuli"), [("paper", PAPER), ("small", SMALL)])
def test_posteriors_match_an_independent_implementation(name, stimuli):
    rows = list(csv.DictReader((DATA / f"{name}-expected.csv").read_text().splitlines()))
    ids, predictions, found = [stimulus.id for stimulus in stimuli], {}, []
    for row in rows:
        values = (float(row[name]) for name in ("alpha", "beta", "gamma") if row[name])
        key = row["model"], Parameters(*values)
        if key not in predictions:
            predictions[key] = predict(stimuli, *key)
        found.append(predictions[key][ids.index(row["stimulus"]), "ab".index(row["agent"])])
    assert {model for model, _ in predictions} == set(MODELS)
    assert_allclose(found, [float(row["p_approach"]) for row in rows], atol=1e-4, rtol=0)


@pytest.mark.parametrize("movement", ["RL", "RR"])
def test_l2_doubts_an_approach_only_when_the_one_exit_lies_ahead(movement):
    assert 0.2 < paper_posterior("L2", f"c3-{movement}") < 0.8
    assert paper_posterior("L2", f"c2-{movement}") > 0.95
    assert paper_posterior("L2", f"c5-{movement}") > 0.95


@pytest.mark.parametrize("movement", ["RL", "RR", "LL", "LR"])
def test_h2_is_flat_across_contexts(movement):
    assert np.ptp([paper_posterior("H2", f"c{n}-{movement}") for n in range(1, 8)]) < 0.01


@settings(derandomize=True, deadline=None, max_examples=40)
@given(stimulus_sets(), parameter_settings)
def test_posteriors_match_the_slow_solver(stimuli, parameters):
    reference = Reference(stimuli.stimuli[0].maze.rows, (0, 0), parameters)
    for model in MODELS:
        expected = reference.predict(model, stimuli)
        assert_allclose(predict(stimuli, model, parameters), expected, atol=5e-4, rtol=0)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(stimulus_sets(), parameter_settings, st.sampled_from(MODELS))
def test_flips_transposition_and_role_swaps_change_nothing(stimuli, parameters, model):
    def transposed(s):
        rows = tuple(map("".join, zip(*s.maze.rows, strict=True)))
        return Stimulus(s.id, Maze("t", rows), *(tuple(p[::-1] for p in x) for x in (s.a, s.b)))

    def odds(change):
        return log_odds(StimulusSet(tuple(map(change, stimuli))), model, parameters)

    expected = log_odds(stimuli, model, parameters)
    assert_allclose(odds(Stimulus.flipped), expected, atol=2e-3)
    assert_allclose(odds(transposed), expected, atol=2e-3)
    assert_allclose(odds(lambda s: replace(s, a=s.b, b=s.a))[:, ::-1], expected, atol=1e-9)


def test_h1_in_a_corridor_by_hand():
    # Stepping east rather than west leaves a 2 squares nearer, worth ±2 to the two goals.
    stimulus = Stimulus("s", Maze("m", ("." * 7,)), ((0, 1), (0, 2)), ((0, 6), (0, 5)))
    assert_allclose(log_odds(StimulusSet((stimulus,)), "H1"), [[2, 0]], atol=1e-12)


def test_each_region_of_a_divided_maze_is_its_own_world():
    maze = Maze("m", ("...#....",))
    right = Stimulus("right", maze, ((0, 5), (0, 6)), ((0, 7), (0, 6)))
    left = Stimulus("left", maze, ((0, 1), (0, 0)), ((0, 2), (0, 1)))
    expected = [
        Reference(maze.rows, s.a[0], PAPER_PARAMETERS["L2"]).predict("L2", [s])[0]
        for s in (right, left)
    ]
    assert_allclose(predict(StimulusSet((right, left)), "L2"), expected, atol=1e-4)


def test_results_depend_neither_on_the_cache_nor_on_other_threads():
    settings = [Parameters(0.5, beta, 0.9) for beta in (0.5, 1, 1, 3)]
    clear_cache()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda each: log_odds(SMALL, "L2", each), settings))
    for parameters, found in zip(settings, together, strict=True):
        clear_cache()
        assert (log_odds(SMALL, "L2", parameters) == found).all()


def test_progress_counts_stimuli():
    calls = []
    predict(PAPER, "H1", progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert (calls[0], calls[-1]) == ((0, 28), (28, 28))


@pytest.mark.parametrize("model", MODELS)
def test_the_posterior_after_each_step_is_that_of_the_clip_cut_there(model):
    cuts = StimulusSet(tuple(replace(DOOR, a=DOOR.a[:n], b=DOOR.b[:n]) for n in (2, 3, 4)))
    explanation = explain(DOOR, model)
    assert_allclose(explanation.p_approach, np.c_[[0.5, 0.5], predict(cuts, model).T])
    assert_allclose(explanation.move_probabilities.sum(-1), 1)
    assert (explanation.p_believes_approach is None) == (model != "L2")


def test_l2_explains_its_beliefs_moves_and_values():
    reference = Reference(DOOR.maze.rows, DOOR.a[0], PAPER_PARAMETERS["L2"])
    goals, own, other = (APPROACH, AVOID), DOOR.b, DOOR.a
    joint = np.exp(
        [[reference.log_likelihood("L2", own, other, g, b) for b in goals] for g in goals]
    )
    beliefs = list(zip(goals, joint[1] / joint[1].sum(), strict=True))
    moves, values = np.zeros(8), np.full((3, 6), np.nan)
    for belief, weight in beliefs:
        for to, log_p in reference.log_policy("L2", own[-1], other[-1], AVOID, belief).items():
            moves[MOVES.index((to[0] - own[-1][0], to[1] - own[-1][1]))] += weight * np.exp(log_p)
    for square in reference.next:
        values[square] = sum(w * reference.values(AVOID, b)[square, other[-1]] for b, w in beliefs)

    explanation = explain(DOOR, "L2")
    assert_allclose(explanation.p_believes_approach[1, -1], joint[:, 0].sum() / joint.sum(), 1e-3)
    assert_allclose(explanation.move_probabilities[1, -1, 1], moves, atol=1e-3)
    assert_allclose(explanation.values[1, -1, 1], values, atol=1e-2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: predict(SMALL, "L3"), "no model 'L3'"),
        (lambda: predict(SMALL, "L1", PAPER_PARAMETERS["H1"]), "needs a gamma"),
        (lambda: explain(replace(DOOR, a=DOOR.a[::2]), "H1"), "jumps"),
        (lambda: predict(StimulusSet((replace(DOOR, b=()),)), "H1"), "needs two"),
        (lambda: Parameters(0.5, 1, 1), "gamma is 1"),
        (lambda: Parameters(-1, float("nan"), 0.9), "(?s)alpha is -1.*beta is nan"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_importing_the_package_loads_neither_numba_nor_scipy():
    script = "import sys, models_engine.planning; print({'numba', 'scipy'} & set(sys.modules))"
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"set()"
