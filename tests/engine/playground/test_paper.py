"""The paper's equations, on cases worked by hand."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.playground import narrate
from models_engine.playground.inference.relations import Relation
from models_engine.playground.paper.belief import JointBelief, backtrack, pair_belief
from models_engine.playground.paper.influence import influence_constants
from models_engine.playground.paper.locations import location_rules
from models_engine.playground.paper.transitions import Transition, bigrams, dice
from tests.engine.playground.scenes import FOLLOWER, LEADER, TIMES, attitudes, scene


def constants(velocity, *offsets):
    return influence_constants(np.array([velocity] * 3, float), np.array([offsets] * 3, float))[1]


def test_constants_are_the_pulls_that_add_up_to_the_velocity_whatever_the_distance():
    assert constants((3, -2), (5, 0), (0, 0.1)) == pytest.approx([3, -2])
    # (1, 0) = 5/3 * (3/5, 4/5) - 4/3 * (0, 1)
    assert constants((1, 0), (3, 4), (0, 7)) == pytest.approx([5 / 3, -4 / 3])


def test_two_objects_in_line_share_the_pull_and_an_absent_one_has_none():
    assert constants((1, 0), (2, 0), (9, 0), (np.nan, np.nan)) == pytest.approx([0.5, 0.5, 0])


def test_the_window_is_three_samples_and_centred():
    velocity = np.array([[0, 0], [0, 0], [3, 0], [0, 0], [0, 0]], float)
    fitted = influence_constants(velocity, np.full((5, 1, 2), (1.0, 0.0)))
    assert fitted[:, 0] == pytest.approx([0, 1, 1, 1, 0], abs=1e-6)


def test_belief_after_one_and_two_observations():
    belief = JointBelief(np.array([[1], [1]]))
    assert belief.attitudes(belief.leaders[-1]).tolist() == [1]
    assert belief.history(belief.leaders[-1]) == pytest.approx(
        [1.08 / (1.08 + 1 + 0.92), 1.1664 / (1.1664 + 1 + 0.8464)]
    )


def test_agreements_add_inside_the_factor():
    belief = JointBelief(np.array([[1, -1]]))
    assert belief.attitudes(belief.leaders[0]).tolist() == [1, -1]
    assert belief.history(belief.leaders[0]) == pytest.approx([1.16 / 9])


def test_ties_go_to_neutral():
    belief = JointBelief(np.array([[0, 1]]))
    assert belief.attitudes(belief.leaders[0]).tolist() == [0, 1]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(*[st.integers(-1, 1)] * 3), min_size=1, max_size=12))
def test_joint_belief_is_equation_3_applied_state_by_state(signs):
    states = np.array(list(product((0, 1, -1), repeat=3)))
    expected = np.full(27, 1 / 27)
    for seen in signs:
        expected *= 1 + 0.08 * states @ seen
        expected /= expected.sum()
    belief = JointBelief(np.array(signs))
    assert [belief.history(state)[-1] for state in range(27)] == pytest.approx(expected)
    assert expected[belief.leaders[-1]] == pytest.approx(expected.max())


def test_a_change_is_dated_from_when_the_contrary_evidence_began():
    # Attraction leads until five contrary signs have undone the five for it, at frame 9.
    signs = np.array([1] * 5 + [-1] * 8)
    belief = JointBelief(signs[:, None])
    assert [belief.attitudes(s)[0] for s in belief.leaders] == [1] * 9 + [0] + [-1] * 3
    assert [belief.attitudes(s)[0] for s in belief.settled()] == [1] * 5 + [0] * 5 + [-1] * 3
    assert pair_belief(signs)[0].tolist() == [1] * 5 + [0] * 5 + [-1] * 3


def test_backtracking_stops_at_the_previous_change():
    def growth(state, frame):
        return {0: -1 if frame >= 2 else 1, 1: 1 if frame == 3 else -1, 2: 1}[state]

    # State 1 is dated 3. State 2 has always risen, but state 1 was not falling at frame 3.
    assert backtrack(np.array([0, 0, 0, 1, 1, 2]), growth).tolist() == [0, 0, 0, 1, 2, 2]


def test_factorised_belief():
    weights = np.exp([0, 0.16, -0.16])
    assert pair_belief(np.array([1, 1]))[1][-1] == pytest.approx(weights / weights.sum())


def test_dice_on_the_papers_example():
    assert dice(frozenset(range(21)), frozenset(range(1, 27))) == pytest.approx(40 / 47)


@pytest.mark.parametrize("count", [3, 6])
def test_bigrams_are_unique_and_ignore_who_is_who(count):
    def story(a, b):
        fleeing = [Relation(b, a, -1, start, start + 1, 1) for start in (1, 3)]
        return [Relation(a, b, 1, 0, 5, 1), *fleeing]

    assert len(bigrams(story(0, 1), count)) == 2
    assert bigrams(story(0, 1), count) == bigrams(story(2, 0), count)


def test_location_rules_use_the_mean_distance_and_the_spread():
    before, after = ((0, 1, 1),), ((1, 0, 1),)
    places = [((0, 0), (20, 0), (300, 0)), ((100, 0), (100, 30), (300, 40))]
    rules = location_rules(Transition(before, after, spots) for spots in places)
    assert [(r.objects, r.centimetres, r.support) for r in rules] == [
        ((2,), 20, 2),
        ((0, 1), 25, 2),
    ]


@pytest.mark.parametrize("bystanders", [0, 1, 3], ids=["pair", "exact", "factorised"])
def test_a_chase_is_told(bystanders):
    story = narrate(scene(FOLLOWER, LEADER, *[20, 20j, -20][:bystanders]), "paper")
    assert {("A", "approach", "B"), ("B", "avoid", "A")} <= attitudes(story)
    assert not any(agent in "CDE" for agent, _, _ in attitudes(story))
    assert all(0 <= value <= 1 for curve in story.beliefs.values for value in curve)


def test_a_reversal_changes_the_chaser():
    there_and_back = np.minimum(TIMES, 6 - TIMES)
    story = narrate(scene(there_and_back, there_and_back + 1), "paper").to_dict()
    assert [(change["from"], change["to"]) for change in story["role_changes"]] == [("A", "B")]


def test_a_pair_that_crosses_the_arena_does_not_keep_to_its_places():
    # Both changes of state fall at about one spot, where the two turn round.
    times = np.arange(0, 2, 0.1)
    there_and_back = np.minimum(times, 2 - times)
    crossing = replace(scene(3 * there_and_back, 3 * there_and_back + 1, times=times), unit="m")
    assert "own places" not in narrate(crossing, "paper").to_dict()["summary"]


def test_the_papers_method_claims_no_test_against_chance():
    story = narrate(scene(FOLLOWER, LEADER), "paper")
    assert (story.tested_against_chance, story.pursuit_tests) == (False, ())
    assert "A chased B" in story.to_dict()["summary"]
