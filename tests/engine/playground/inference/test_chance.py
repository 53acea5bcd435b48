"""Nothing is told that chance explains, and what is told agrees with itself."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import narratives_walkers as walkers
from benchmarks.mice import mice
from benchmarks.narratives_chance import claims
from benchmarks.narratives_confidence import calibration_error, observations, simulated
from models_engine.playground import Trajectory, narrate
from models_engine.playground.inference import kernels
from models_engine.playground.readers import read_trajectory
from tests.engine.playground.scenes import DATA, played, scene


def told_of(name):
    return narrate(read_trajectory(DATA / f"{name}.csv")).to_dict()


def episodes(told):
    return [(round(e["start"]), round(e["end"]), e["text"]) for e in told["narrative"]]


def states(told):
    return {(s["object"], s["state"], round(s["start"]), round(s["end"])) for s in told["states"]}


@pytest.mark.parametrize("name", ["independent-2", "independent-4-tag", "still-2"])
def test_nothing_is_told_of_objects_that_ignore_each_other(name):
    told = told_of(name)
    assert told["pursuits"] == told["relations"] == told["role_spells"] == []
    assert told["role"] is told["main_pursuer"] is None
    assert not re.search("chas|follow|fled", str([told["summary"], told["narrative"]]))


def test_jitter_is_rest():
    told = told_of("still-2")
    assert episodes(told) == [(0, 60, "Neither moved: both were at rest.")]
    assert states(told) == {("A", "rest", 0, 60), ("B", "rest", 0, 60)}


def test_two_chases_are_told_at_their_own_lengths():
    told = told_of("two-chases")
    assert episodes(told) == [
        (0, 10, "dog chased cat for 10 s."),
        (10, 18, "Neither moved: both were at rest."),
        (18, 28, "cat chased dog for 10 s."),
        (28, 40, "Neither moved: both were at rest."),
    ]
    assert [(round(p["seconds"]), p["bouts"]) for p in told["pursuits"]] == [(10, 1), (10, 1)]


def test_a_rest_before_a_chase_is_rest():
    told = told_of("rest-first")
    assert episodes(told)[0] == (0, 5, "Neither moved: both were at rest.")
    assert min(relation["start"] for relation in told["relations"]) > 4.5


def test_an_absence_is_told_as_one():
    told = told_of("out-of-view")
    assert episodes(told)[1] == (10, 20, "dog moved about; cat was out of view.")
    assert states(told) == {("cat", "absent", 10, 20)}


def test_a_leader_who_waits_is_followed_in_long_bouts():
    rng, times = np.random.default_rng(0), np.arange(0, 120, 0.1)
    trail = np.exp(1j * rng.normal(0, 0.2, times.size).cumsum()).cumsum() / 10
    # The two walk the same trail by turns, as ants in a tandem run do.
    leader, follower = (
        np.interp(times + 0.45 * np.sin(2 * times + phase) + lead, times, trail)
        for lead, phase in ((1.2, 0), (0, -1))
    )
    told = narrate(scene(leader, follower, times=times, noise=0.005)).to_dict()
    (pursuit,) = told["pursuits"]
    assert (pursuit["agent"], pursuit["kind"], told["role"]) == ("B", "follow", None)
    assert pursuit["seconds"] > 110
    assert len(told["relations"]) == pursuit["bouts"] <= 3
    assert "chase" not in str([told["summary"], told["narrative"]])


def test_few_groups_of_independent_walkers_get_a_claim():
    rng = np.random.default_rng(1)
    told = [
        narrate(walkers.independent(kind, rng, count, 25))
        for kind in walkers.WALKERS
        for count in (2, 2, 3, 4, 4, 7)
    ]
    assert sum(map(claims, told)) <= 0.05 * len(told)


@pytest.mark.parametrize("kind", ["resting", "smooth", "waypoint", "stop_and_go"])
def test_one_brief_chase_in_a_long_recording_is_found_and_nothing_else(kind):
    trajectory, start = walkers.planted_chase(kind, np.random.default_rng(2), 2, 600, 10)
    told = narrate(trajectory).to_dict()
    (pursuit,) = told["pursuits"]
    (bout,) = pursuit["intervals"]
    assert (pursuit["agent"], pursuit["target"]) == ("A", "B")
    assert bout["start"] < start + 2 < start + 8 < bout["end"] < bout["start"] + 20
    assert pursuit["chance_seconds"] < 1


def test_chases_end_when_the_chaser_slows_down():
    trajectory, chases = mice(0, chases=4)
    (pursuit,) = narrate(trajectory).to_dict()["pursuits"]
    told = [(bout["start"], bout["end"]) for bout in pursuit["intervals"]]
    assert told == [pytest.approx(chase, abs=0.5) for chase in chases]


@pytest.mark.parametrize("course", [lambda t: t + 0j, lambda t: 3 * np.exp(0.5j * t)])
def test_following_on_a_straight_or_circular_course_beats_its_own_shifts(course):
    times = np.arange(0, 20, 0.1)
    told = narrate(scene(course(times - 1), course(times), times=times, noise=0.01)).to_dict()
    assert [(p["agent"], p["kind"]) for p in told["pursuits"]] == [("A", "follow")]


def test_an_unsteady_chase_is_found_in_a_six_second_clip():
    times, rng = np.arange(0, 6, 0.05), np.random.default_rng(0)
    prey, predator = 4 + 0.7 * np.exp(1.4j * times), [0j]
    for target, error in zip(prey[1:], np.repeat(rng.uniform(-1, 1, 24), 5), strict=False):
        predator.append(
            predator[-1] + 0.04 * np.exp(1j * (np.angle(target - predator[-1]) + error))
        )
    (pursuit,) = narrate(scene(np.array(predator), prey, times=times)).to_dict()["pursuits"]
    assert (pursuit["agent"], pursuit["kind"]) == ("A", "chase")


def test_few_brief_clips_of_walkers_who_share_walls_or_goals_get_a_claim():
    rng = np.random.default_rng(1)
    told = [
        narrate(walkers.independent(kind, rng, 2, rng.uniform(4, 14)))
        for kind in ("waypoint", "wall_following", "home_base") * 30
    ]
    assert sum(map(claims, told)) <= 0.05 * len(told)


def test_walking_the_same_way_for_part_of_a_brief_clip_is_no_pursuit():
    times = np.arange(0, 12, 0.1)
    # B turns off at a corner, and A goes straight on.
    ahead = np.interp(times, [0, 6, 12], [2, 8, 8 + 6j])
    story = narrate(scene(times, ahead, times=times, noise=0.01))
    assert story.pursuit_tests[0].p_value <= 0.05
    assert not claims(story)


@pytest.mark.parametrize("seconds", [4, 10])
def test_a_straight_chase_is_found_in_a_brief_clip(seconds):
    times = np.arange(0, seconds, 0.1)
    told = narrate(scene(1.2 * times, 3 + times, times=times, noise=0.01)).to_dict()
    assert [(p["agent"], p["target"]) for p in told["pursuits"]] == [("A", "B")]


def test_a_chase_that_fills_half_of_a_brief_clip_is_found():
    whole, start = walkers.planted_chase("waypoint", np.random.default_rng(0), 2, 100, 6)
    kept = np.abs(whole.times - start - 3) < 6
    clip = Trajectory(whole.objects, whole.times[kept], whole.positions[kept])
    assert [(p["agent"], p["target"]) for p in narrate(clip).to_dict()["pursuits"]] == [("A", "B")]


@pytest.mark.parametrize("name", ["two-chases", "out-of-view", "tag", "smear", "drive"])
def test_each_bout_is_one_approach(name):
    told = told_of(name) if "-" in name else played(name, duration=60)[0].to_dict()
    approaches = {
        (r["agent"], r["target"], r["start"], r["end"])
        for r in told["relations"]
        if r["relation"] == "approach"
    }
    assert told["pursuits"]
    for pursuit in told["pursuits"]:
        bouts = [(b["start"], b["end"]) for b in pursuit["intervals"]]
        assert {(pursuit["agent"], pursuit["target"], *bout) for bout in bouts} <= approaches
        assert pursuit["seconds"] == pytest.approx(np.diff(bouts).sum(), abs=0.01)
        assert pursuit["p_value"] <= 0.05


def test_independent_walkers_are_at_their_chance_level():
    story = narrate(walkers.independent("smooth", np.random.default_rng(0), 4, 200))
    assert len(story.pursuit_tests) == len(story.chance_levels) == 12
    seconds, by_chance = np.sum(
        [(t.seconds, t.chance_seconds) for t in story.pursuit_tests], axis=0
    )
    assert seconds == pytest.approx(by_chance, rel=0.35)
    assert all(0 < level.approach_seconds < 100 for level in story.chance_levels)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.sampled_from([-1.0, 1.0]), min_size=1, max_size=9))
def test_the_approach_statistic_is_the_best_set_of_intervals(aims):
    # An agent one unit from a resting target, heading at it or away: each frame scores its aim.
    agents = np.zeros((len(aims), 1, kernels.COLUMNS, 1), np.float32)
    agents[:, 0, kernels.HEADING_X, 0], agents[:, 0, kernels.SPEED] = aims, 1
    target = np.zeros((len(aims), kernels.COLUMNS, 1), np.float32)
    target[:, kernels.X] = 1
    weights = kernels.Weights(*np.float32([0, 0, 0, 0, 9, 0, 1.5, 1]))
    found = kernels.statistics(agents, target, np.ones(1, np.float32), weights)
    chosen = np.arange(2 ** len(aims))[:, None] >> np.arange(len(aims)) & 1
    totals = chosen @ aims - 1.5 * (np.diff(chosen, prepend=0) > 0).sum(axis=1)
    assert found[0, kernels.APPROACH, 0] == pytest.approx(totals.max(), abs=1e-3)


def test_confidence_is_the_share_of_a_relation_that_is_true():
    games = [recording for recording, _ in zip(simulated(7), range(5), strict=False)]
    rows = observations(games)["game"]
    assert calibration_error(rows, rows[:, 2]) < 0.03
