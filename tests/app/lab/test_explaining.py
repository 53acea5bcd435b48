"""The endpoint that explains a drawing, with its real solver process."""

import base64
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment_app.lab.explaining import MAX_STEPS, solver
from experiment_app.lab.reasoning import reasoning
from models_engine.planning import (
    MOVES,
    Maze,
    Parameters,
    Stimulus,
    builtin_stimuli,
    explain,
    illegal_steps,
    parse_stimuli,
)
from tests.people import SMALL_SET

CHASE = parse_stimuli(SMALL_SET).stimuli[1]


@pytest.fixture
def ask(owner_client):
    def post(stimulus=CHASE, **changes):
        body = {"rows": stimulus.maze.rows, "a": stimulus.a, "b": stimulus.b} | changes
        return owner_client.post("/api/lab/explain", body, "application/json")

    return post


def test_each_slider_reaches_its_models(ask):
    reply = ask(alpha=0.3, heuristic_alpha=2, beta=1.5, gamma=0.8).json()
    models, curves = reply["models"], {each["model"]: each["curves"] for each in reply["readings"]}
    for model, alpha in {"L1": 0.3, "L2": 0.3, "H1": 2, "H2": 2}.items():
        expected, got = explain(CHASE, model, Parameters(alpha, 1.5, 0.8)), models[model]
        assert np.allclose(got["p_approach"], expected.p_approach, atol=1e-4)
        [curve] = curves[model]
        assert np.allclose([curve["p"]["a"], curve["p"]["b"]], expected.p_approach, atol=1e-4)
        assert np.allclose(got["moves"], expected.move_probabilities, atol=1e-4)
        shades = np.frombuffer(base64.b64decode(got["shades"]), "u1").reshape(2, 2, 2, 4, 5)
        low, high = np.moveaxis(got["value_ranges"], -1, 0)[..., None, None]
        values = np.where(shades, low + (high - low) * (shades - 1.0) / 254, np.nan)
        assert np.allclose(values, expected.values, atol=0.05, equal_nan=True)


def test_in_the_opening_example_the_way_out_is_through_the_gap(ask):
    [example] = (one for one in builtin_stimuli("social-goals") if one.id == "c3-RL")
    l2 = ask(example).json()["models"]["L2"]
    assert l2["p_approach"][0][-1] == pytest.approx(0.42, abs=0.01)
    approaching, avoiding = ({divmod(n, 23) for n in route} for route in l2["routes"][0][2])
    assert (18, 8) in avoiding - approaching


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sets(st.tuples(st.integers(1, 4), st.integers(0, 4))), st.sampled_from(["L2", "H1"]))
def test_routes_are_legal_and_begin_with_the_likeliest_move(walls, model):
    rows = tuple("".join(".#"[(r, c) in walls] for c in range(5)) for r in range(5))
    paths = {"a": [(0, 0), (0, 1)], "b": [(0, 4), (0, 3)]}
    drawn = Stimulus("drawn", Maze("maze", rows), tuple(paths["a"]), tuple(paths["b"]))
    got = reasoning(drawn, {model: {"alpha": 0.5, "beta": 1, "gamma": 0.9}})[model]
    for agent, time, goal in np.ndindex(2, 2, 2):
        start = paths["ab"[agent]][time]
        route = [divmod(n, 5) for n in dict.fromkeys(got["routes"][agent][time][goal])]
        assert illegal_steps(Maze("maze", rows), [start, *route]) == []
        chances = got["moves"][agent][time][goal]
        assert chances[MOVES.index(tuple(np.subtract(route[0], start)))] == max(chances)


def test_illegal_steps_are_located(ask):
    reply = ask(a=[[0, 0], [0, 1], [0, 2]], b=[[2, 3], [0, 4], [1, 4]]).json()
    assert [(fault["agent"], fault["step"]) for fault in reply["faults"]] == [("a", 2), ("b", 1)]
    assert reply["models"] is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"a": []}, "Draw a start"),
        ({"b": [[0, 0]]}, "Draw a start"),
        ({"rows": ["..#.."] * 4}, "cannot reach each other"),
        ({"rows": ["." * 31] * 30}, "up to 900 squares"),
    ],
)
def test_what_cannot_be_solved_says_why(ask, change, cause):
    reply = ask(**change).json()
    assert cause in reply["obstacle"]
    assert reply["models"] is None


@pytest.mark.parametrize(
    ("change", "cause"), [({"b": []}, "one agent"), ({"a": [CHASE.a[0]] * 2}, "stands still")]
)
def test_the_models_say_why_they_do_not_apply_to_a_legal_maze(ask, change, cause):
    reply = ask(**change).json()
    assert (reply["faults"], reply["obstacle"], reply["models"]) == ([], "", None)
    assert [cause in each["refusal"] for each in reply["readings"]] == [True] * 4


@pytest.mark.parametrize(("lengths", "steps"), [((4, 2), 1), ((60, 60), MAX_STEPS)])
def test_the_models_read_the_steps_that_both_paths_have(ask, lengths, steps):
    pacing = replace(CHASE, a=(CHASE.a * 30)[: lengths[0]], b=(CHASE.b * 30)[: lengths[1]])
    reply = ask(pacing).json()
    assert reply["steps"] == steps
    assert len(reply["models"]["H1"]["p_approach"][0]) == steps + 1


@pytest.mark.parametrize(
    "change",
    [{"gamma": 0.99}, {"beta": "nan"}, {"rows": ["." * 49]}, {"rows": []}, {"a": [[0, -1]]}],
)
def test_input_past_the_limits_is_refused(ask, change):
    assert ask(**change).status_code == 400


def test_a_second_drawing_is_refused_and_not_queued(ask):
    with solver.turn:
        assert ask().status_code == 429
        assert ask(a=[[0, 2]]).json()["faults"]


def test_the_solver_comes_back_after_it_ends(ask):
    before = ask().json()
    solver.child.kill()
    solver.child.wait()
    assert ask().json() == before
