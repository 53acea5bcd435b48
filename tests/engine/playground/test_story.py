"""A story's sentences and its JSON forms."""

import json
import re
from itertools import pairwise

import numpy as np
import pytest

from models_engine.playground import (
    GAMES,
    METHODS,
    Story,
    Trajectory,
    compare,
    narrate,
    simulate_game,
)
from models_engine.playground.inference.relations import Relation
from models_engine.playground.wording.clauses import CHASE, FOLLOW, Passage
from models_engine.playground.wording.phrases import distance, span
from tests.engine.playground.scenes import DATA, FOLLOWER, LEADER, TIMES, played, scene


@pytest.mark.parametrize(
    ("intervals", "idle", "text"),
    [
        ([(0, 1, CHASE, 0, 4.6)], [2], "A chased B for 4.6 s while C stood by"),
        ([(0, 1, 1, 0, 4)], [1], "A approached B for 4 s while B stayed put"),
        ([(0, 1, 1, 0, 4), (1, 0, 1, 0, 3)], [], "A and B moved towards each other for up to 4 s"),
        (
            [(0, 1, 1, 0, 8), (0, 1, FOLLOW, 9, 10)],
            [],
            "A approached B for 8 s, then followed B for 1 s",
        ),
        ([(0, 2, CHASE, 0, 5), (1, 2, CHASE, 0, 4)], [], "A and B chased C for up to 5 s"),
        (
            [(0, 1, 1, 0, 2), (0, 1, -1, 3, 8)],
            [],
            "A approached B for 2 s, then backed off for 5 s",
        ),
        (
            [(0, 1, CHASE, 0, 5), (2, 0, -1, 0, 4)],
            [],
            "A chased B for 5 s while C moved away from A",
        ),
        (
            [(0, 1, sign, k, k + 1) for k, sign in enumerate([1, -1, 1, -1, 1, -1])],
            [],
            "A approached B 3 times (3 s in all) and backed off 3 times (3 s in all)",
        ),
        ([(0, 1, 1, k, k + 1) for k in (0, 2, 4)], [], "A approached B 3 times (3 s in all)"),
        ([], [0], ""),
    ],
)
def test_clauses(intervals, idle, text):
    relations = [Relation(*interval, confidence=1) for interval in intervals]
    assert Passage(relations, 0, 10).text(idle).format(*"ABC") == text


def test_lengths_of_time():
    lengths = [0.46, 4.63, 9.97, 89, 179.8, 200, 3599, 5400]
    words = ["0.5 s", "4.6 s", "10 s", "89 s", "3 min", "3 min 20 s", "1 h", "1 h 30 min"]
    assert list(map(span, lengths)) == words


@pytest.mark.parametrize(("game", "duration"), [*((game, 180) for game in GAMES), ("tag", 900)])
def test_a_few_episodes_cover_the_recording(game, duration):
    told = played(game, duration=duration)[0].to_dict()
    episodes = told["narrative"]
    assert 2 < len(episodes) <= 20
    assert (episodes[0]["start"], episodes[-1]["end"]) == (0, told["duration"])
    assert all(a["start"] < a["end"] == b["start"] for a, b in pairwise(episodes))
    assert all(len(e["text"]) < 200 and e["text"].endswith(".") for e in episodes)


def test_distances():
    lengths = [(0.311, "m"), (1.81, "m"), (1234.5, "px"), (0.0349, "")]
    assert [distance(*one) for one in lengths] == ["31 cm", "1.8 m", "1,200 px", "0.035 units"]


def test_a_busy_game_is_told_by_who_caught_whom():
    told = played("tag", duration=180)[0].to_dict()
    changes = [(change["from"], change["to"]) for change in told["role_changes"]]
    assert f"There were {len(changes)} catches" in told["summary"]
    assert f"At {len(changes)} changes" in told["rules"][0]["evidence"]
    spell = max(told["role_spells"][:-1], key=lambda spell: spell["end"] - spell["start"])
    (longest,) = [e for e in told["narrative"] if e["text"].startswith("In the longest chase")]
    assert (longest["start"], longest["end"]) == (spell["start"], spell["end"])
    for episode in told["narrative"]:
        inside = [c for c in told["role_changes"] if episode["start"] < c["time"] <= episode["end"]]
        for catch in re.findall(r"([A-D]) caught ([A-D])", episode["text"]):
            assert catch in [(change["from"], change["to"]) for change in inside]
    assert len({re.sub(r"\b[A-D]\b|[\d.]+", "", e["text"]) for e in told["narrative"]}) >= 6


def test_nobody_is_caught_where_the_role_does_not_pass_on_contact():
    told = played("whistle", 0, duration=90)[0].to_dict()
    assert len(told["role_changes"]) > 4
    assert not re.search("caught|catch", json.dumps([told["summary"], told["narrative"]]))


@pytest.mark.parametrize(
    ("paths", "text"),
    [
        ((np.exp(1.3j * TIMES), 0), "A circled B twice."),
        ((TIMES, TIMES + 1j), "The two moved along together."),
        ((0, 1), "Neither moved: both were at rest."),
    ],
)
def test_what_goes_on_without_approach_or_avoidance(paths, text):
    assert [e["text"] for e in narrate(scene(*paths)).to_dict()["narrative"]] == [text]


def test_names_change_the_sentences_only_and_stay_text():
    story = narrate(scene(FOLLOWER[:97], LEADER[:97], times=np.arange(97) / 25))
    renamed = story.to_dict({"A": "{1} <fox>", "B": "7"})
    assert renamed["narrative"] == [
        {"start": 0, "end": 3.84, "text": "{1} <fox> chased #7 for 3.8 s."}
    ]
    assert renamed["names"] == {"A": "{1} <fox>", "B": "7"}
    assert renamed["relations"] == story.to_dict()["relations"]
    labels = {curve["label"] for curve in story.belief_curves({"A": "fox"})["curves"]}
    assert labels == {"fox approaches B", "B avoids fox"}


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_story_comes_back_whole(method):
    trajectory, _ = simulate_game("smear", np.random.default_rng(0), duration=40, players=2)
    story = narrate(trajectory, method)
    assert story.relations
    assert story.rule_tests
    assert Story.from_stored(json.loads(json.dumps(story.to_stored(), allow_nan=False))) == story


def test_a_story_stored_by_the_first_release_opens():
    story = Story.from_stored(json.loads((DATA / "story-0.1.json").read_text()))
    told = story.to_dict()
    assert (story.tested_against_chance, told["pursuits"], told["states"]) == (False, [], [])
    assert "A chased B" in told["summary"]
    assert (
        compare([story, narrate(scene(FOLLOWER[:70], LEADER[:70], times=TIMES[:70]))])[0, 1] > 0.9
    )


def test_one_animal_is_spoken_of_as_one():
    told = narrate(scene(np.maximum(TIMES, 5))).to_dict()
    assert [e["text"] for e in told["narrative"]] == ["A was at rest.", "A moved about."]
    assert told["summary"].startswith("The recording shows one object")


def test_a_crowd_that_comes_and_goes_is_in_view():
    times = np.arange(0, 200, 0.2)
    entered = times - 5 * np.arange(40)[:, None]
    paths = np.where((entered >= 0) & (entered < 10), entered + 3j * np.arange(40)[:, None], np.nan)
    points = np.stack([paths.real.T, paths.imag.T], axis=2)
    told = narrate(Trajectory(tuple(map(str, range(40))), times, points)).to_dict()
    assert "at a time" in told["summary"]
    assert "in view" not in told["summary"]


def test_belief_curves_are_thinned():
    plot = played("tag")[0].belief_curves()
    assert len(plot["times"]) == 400
    assert [len(curve["values"]) for curve in plot["curves"]] == [400] * 8
