"""Groups, subsets and orders: who sees what."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment_app.protocol.counterbalance import cross, emptiest_group
from experiment_app.protocol.loading import changed, parse_protocol
from experiment_app.protocol.plans import plan
from tests.people import SMALL_SET

RATING = {"id": "rating", "kind": "slider", "text": "How fast?"}
SOCIAL_GOALS = parse_protocol({"stimuli": SMALL_SET})


def walks(count):
    """Stimuli with two crossed factors, of two and three levels."""
    entries = [
        {"id": f"s{n}", "maze": "m", "a": [[0, 0], [0, 1]], "factors": {"x": n % 2, "y": n % 3}}
        for n in range(count)
    ]
    return {"mazes": {"m": [".."]}, "stimuli": entries}


def protocol_of(count, **content):
    return parse_protocol({"stimuli": walks(count), "questions": [RATING], **content})


def order(protocol, group=0, seed=0):
    return [(trial.stimulus, trial.flipped) for trial in plan(protocol, group, seed).trials]


@given(st.integers(0, 2**48))
def test_every_stimulus_is_shown_once_each_way_up(seed):
    assert sorted(order(SOCIAL_GOALS, seed=seed)) == [(0, False), (0, True), (1, False), (1, True)]


def test_a_seed_gives_the_order_that_it_gave_in_the_first_release():
    assert order(SOCIAL_GOALS, seed=7) == [(1, True), (1, False), (0, True), (0, False)]


def test_the_built_in_groups_keep_their_numbers():
    shown = [(group.a_is_red, group.listed_order) for group in SOCIAL_GOALS.groups]
    assert shown == [(True, True), (False, False), (True, False), (False, True)]


@given(st.integers(1, 4), st.booleans(), st.booleans(), st.integers(1, 4), st.integers(1, 6))
def test_groups_cross_everything_and_spread_the_first_people(
    conditions, colours, options, blocks, subsets
):
    groups = cross("wxyz"[:conditions], colours, options, blocks, subsets)
    assert (
        len(set(groups)) == len(groups) == conditions * 2 ** (colours + options) * blocks * subsets
    )
    for people in range(1, len(groups)):
        for part, levels in (("condition", conditions), ("subset", subsets)):
            counts = Counter(getattr(group, part) for group in groups[:people])
            slack = 1 if part == "condition" else conditions
            assert max(counts.values()) - min(counts.values()) * (len(counts) == levels) <= slack


def test_the_emptiest_group_is_the_first_of_equals():
    assert emptiest_group([2, 1, 1, 3]) == 1


@given(st.integers(2, 24), st.data())
def test_subsets_show_every_stimulus_equally_often(count, data):
    each_sees = data.draw(st.integers(1, count))
    protocol = protocol_of(count, blocks=[{"id": "main", "each_sees": each_sees}])
    seen = Counter(dict.fromkeys(range(count), 0))
    for group in range(len(protocol.groups)):
        shown = [index for index, _ in order(protocol, group)]
        assert len(set(shown)) == len(shown) == each_sees == protocol.trial_count
        seen.update(shown)
        assert max(seen.values()) - min(seen.values()) <= 1
    assert len(set(seen.values())) == 1


def test_a_subset_holds_each_level_of_each_factor_equally():
    protocol = protocol_of(36, blocks=[{"id": "main", "each_sees": 6}])
    for group in range(6):
        shown = [index for index, _ in order(protocol, group)]
        assert sorted(n % 2 for n in shown) == [0, 0, 0, 1, 1, 1]
        assert sorted(n % 3 for n in shown) == [0, 0, 1, 1, 2, 2]


def test_blocks_keep_their_stimuli_and_take_turns_to_come_first():
    blocks = [
        {"id": "listed", "stimuli": {"ids": ["s3", "s1"]}, "order": "fixed"},
        {"id": "even", "stimuli": {"factors": {"x": [0]}}},
    ]
    protocol = protocol_of(4, blocks=blocks, counterbalance={"block_order": True})
    first, second = ([index for index, _ in order(protocol, group, 5)] for group in (0, 1))
    assert (first[:2], sorted(first[2:])) == ([3, 1], [0, 2])
    assert second == first[2:] + first[:2]


def test_conditions_vary_stimuli_and_questions():
    conditions = [
        {"id": "few", "stimuli": {"ids": ["s0"]}, "questions": ["rating"]},
        {"id": "all"},
    ]
    why = {"id": "why", "kind": "text", "text": "Why?"}
    protocol = protocol_of(3, questions=[RATING, why], conditions=conditions)
    few, everything = (plan(protocol, group, 0).trials for group in (0, 1))
    assert [[ask.question for ask in trial.asks] for trial in few] == [["rating"]]
    assert [[ask.question for ask in trial.asks] for trial in everything] == [["rating", "why"]] * 3
    assert [protocol.fill("{trials}", group) for group in (*protocol.groups, None)] == list("133")


@pytest.mark.parametrize(("trials", "checks"), [(1, 3), (4, 1), (56, 10), (7, 7)])
def test_attention_checks_lie_among_the_trials(trials, checks):
    planned = plan(protocol_of(trials, procedure={"attention_checks": checks}), 0, 0).checks
    positions = [check.before for check in planned]
    assert len(positions) == checks
    assert positions == sorted(positions)
    assert 1 <= positions[0] <= positions[-1] <= trials
    assert (planned[0].is_passed([98]), planned[0].is_passed([50])) == (True, False)


def test_the_built_in_checks_ask_for_what_they_did_in_the_first_release():
    protocol = changed(SOCIAL_GOALS, procedure={"attention_checks": 3})
    checks = plan(protocol, 0, 0).checks
    assert [each.expected.options for each in checks] == [
        ("avoiding",),
        ("cant_tell",),
        ("approaching",),
    ]
    assert not checks[0].is_passed(["avoiding", "approaching"])
