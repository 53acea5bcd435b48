"""The story does not depend on names, the order of objects, the axes or the unit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.narratives_scores import relation_f1
from models_engine.playground import CONTROLS, GAMES, Trajectory, compare, narrate, simulate_game

VIEWS = st.tuples(st.floats(0, 6.28), st.booleans(), st.floats(-3, 4), st.integers(0, 100))


def assert_same_story(trajectory, view, method):
    angle, mirrored, magnitude, seed = view
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    order = np.random.default_rng(seed).permutation(len(trajectory.objects))
    moved = (
        trajectory.positions[:, order] @ turn * (1, -1 if mirrored else 1) + seed
    ) * 10**magnitude
    aliases = {f"object {k}": trajectory.objects[old] for k, old in enumerate(order)}

    before = narrate(trajectory, method)
    after = narrate(Trajectory(tuple(aliases), trajectory.times, moved), method)
    told, expected = after.to_dict(), before.to_dict()
    for record in told["relations"] + told["role_changes"]:
        record |= {key: aliases[value] for key, value in record.items() if value in aliases}
    # Rounding may move the edge of an interval by a frame.
    assert relation_f1([(told, expected)]) > 0.995
    assert aliases.get(told["ball"]) == expected["ball"]
    assert told["role_changes"] == expected["role_changes"]
    return before, after


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sampled_from(GAMES + CONTROLS), VIEWS)
def test_games(game, view):
    trajectory, _ = simulate_game(game, np.random.default_rng(view[-1]), duration=40)
    before, after = assert_same_story(trajectory, view, "default")
    assert [t.p_value for t in after.rule_tests if t.found] == pytest.approx(
        [t.p_value for t in before.rule_tests if t.found], abs=0.005
    )
    assert compare([before, after])[0, 1] > 0.999


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.sampled_from(["tag", "walkers"]), st.sampled_from([3, 10, 60]), VIEWS)
def test_pairs(game, duration, view):
    rng = np.random.default_rng(view[-1])
    trajectory, _ = simulate_game(game, rng, duration=duration, players=2, rate=20)
    assert compare(assert_same_story(trajectory, view, "default"))[0, 1] > 0.999


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.sampled_from([3, 5]), VIEWS)
def test_the_papers_method(players, view):
    trajectory, _ = simulate_game("tag", np.random.default_rng(0), duration=20, players=players)
    before, after = assert_same_story(trajectory, view, "paper")
    assert before.bigrams == after.bigrams
