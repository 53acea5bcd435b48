"""Comparing stories: similarity, groups, labels, pooled rules and the three tables."""

import json

import numpy as np
import pytest

from models_engine.errors import InputError
from models_engine.playground import GAMES, Collection, compare, narrate, simulate_game
from models_engine.playground.inference.rules import RuleTest, pool
from tests.engine.playground.scenes import FOLLOWER, LEADER, TIMES, played, scene


@pytest.fixture(scope="module")
def stories():
    return [played(game, seed, duration=60)[0] for game in GAMES for seed in range(6)]


@pytest.fixture(scope="module")
def games(stories):
    return Collection(stories, np.repeat(GAMES, 6).tolist())


def test_similarity_is_symmetric_bounded_and_independent_of_the_rest(games, stories):
    similarity = games.similarity
    assert (similarity == similarity.T).all()
    assert (similarity.diagonal() == 1).all()
    assert 0 <= similarity.min() < similarity.max() <= 1
    assert compare([stories[3], stories[20]])[0, 1] == pytest.approx(similarity[3, 20])


def test_games_fall_into_their_own_groups(games):
    assert games.groups() == np.arange(24).reshape(4, 6).tolist()
    assert [(row["label"], row["rate"], row["best"]) for row in games.table_two()] == [
        (game, 1, 1) for game in GAMES
    ]
    assert games.table_two()[0]["chance"] == 5 / 23


def test_table_one_leaves_out_self_similarity(stories):
    collection = Collection(stories[4:7], ["tag", "tag", "smear"])
    s = collection.similarity
    across = pytest.approx((s[0, 2] + s[1, 2]) / 2)
    assert collection.table_one() == {
        "labels": ["tag", "smear"],
        "similarity": [[s[0, 1], across], [across, None]],
    }


def test_table_three_shows_the_two_who_swap_to_be_closest(games):
    table = games.table_three(0)
    assert (sorted(table["recordings"]), table["unit"]) == (list(range(6)), "m")
    assert sum(row["count"] for row in table["rows"]) > 30
    for row in table["rows"]:
        closest = table["pairs"][np.argmin(row["distances"])]
        assert set(closest) == {row["from"], row["to"]}


def test_labels_are_suggested_only_by_like_recordings(stories):
    labels = ["tag", None, None, None, None, None, "smear", *[None] * 17]
    collection = Collection(stories, labels)
    assert [collection.suggest_label(k) for k in (1, 7, 20, 0)] == ["tag", "smear", None, None]


def test_pooling_adds_up_support(games, stories):
    (rule,) = games.pooled_rules(0)
    assert rule["kind"] == "contact_swap"
    assert rule["support"] == sum(story.rule_tests[0].support for story in stories[:6])


def test_weak_evidence_pools_into_a_rule():
    weak = RuleTest("contact_swap", 3, 0.4, 1.0, 0.05)
    assert not weak.found
    assert pool([weak] * 4).found
    # Four z-scores of -1.645 combine into -3.29.
    assert pool([weak] * 4).p_value == pytest.approx(0.0005, abs=1e-5)


def test_pairs_are_compared_by_their_manner():
    def chase(turning):
        return scene(3 * np.exp(turning * (TIMES - 1)), 3 * np.exp(turning * TIMES))

    def pokes(tempo):
        return scene(0.3 * (1 - np.cos(tempo * TIMES)), 1)

    stories = [narrate(t) for t in (chase(0.5j), chase(-0.7j), pokes(3), pokes(4))]
    assert Collection([*stories, played("tag")[0]]).groups() == [[0, 1], [2, 3], [4]]


def test_recordings_without_a_game_are_not_all_alike():
    times = np.arange(0, 60, 0.2)
    steps = np.random.default_rng(0).normal(0, 0.02, (4, times.size, 2)) @ (1, 1j)
    drifting = scene(*(steps.cumsum(axis=1) + 2 * 1j ** np.arange(4)[:, None]), times=times)
    marching = scene(*(times + 1j * lane for lane in range(4)), times=times)
    strolls = [played("walkers", seed, duration=90)[0] for seed in range(2)]
    assert Collection([*strolls, narrate(drifting), narrate(marching)]).groups() == [
        [0, 1],
        [2],
        [3],
    ]


def test_the_papers_method_pools_location_rules():
    rng = np.random.default_rng(0)
    games = [simulate_game("catch", rng, players=2, duration=60)[0] for _ in range(3)]
    collection = Collection([narrate(game, "paper") for game in games])
    rules = collection.pooled_rules(0)
    assert {"fixed_stations", "location"} <= {rule["kind"] for rule in rules}
    assert all(rule["p_value"] is None and rule["support"] > 0 for rule in rules)
    json.dumps([rules, collection.table_three(0)], allow_nan=False)


def test_empty_and_single_collections(stories):
    assert Collection([]).groups() == Collection([]).table_two() == []
    alone = Collection(stories[:1], ["tag"])
    assert (alone.groups(), alone.suggest_label(0), alone.table_two()) == ([[0]], None, [])


def test_methods_cannot_be_mixed():
    trajectory = scene(FOLLOWER, LEADER)
    with pytest.raises(InputError, match="different methods"):
        compare([narrate(trajectory), narrate(trajectory, "paper")])
