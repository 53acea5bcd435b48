"""The default method's relations, on scenes with no game and on what trackers get wrong."""

import json

import numpy as np
import pytest

from models_engine.errors import InputError
from models_engine.playground import METHODS, compare, narrate, simulate_game
from models_engine.playground.inference import headings
from tests.engine.playground.scenes import FOLLOWER, LEADER, TIMES, attitudes, scene

CHASE = {("A", "approach", "B"), ("B", "avoid", "A")}
LATE = TIMES > 5


def spans(story, agent="A"):
    return [(r["start"], r["end"]) for r in story.to_dict()["relations"] if r["agent"] == agent]


@pytest.mark.parametrize("bystanders", [(), (9,), (9, -9, 9j)])
def test_a_chase_involves_only_the_two(bystanders):
    story = narrate(scene(FOLLOWER, LEADER, *bystanders, noise=0.01))
    assert attitudes(story) == CHASE
    assert story.to_dict()["main_pursuer"] == "A"
    assert (story.ball, story.role_changes) == (None, ())


@pytest.mark.parametrize("seconds", [0.5, 1, 10, 36_000])
def test_a_pursuit_at_any_tempo(seconds):
    told = narrate(scene(FOLLOWER, LEADER, times=TIMES * seconds / 10)).to_dict()
    (pursuit,) = told["pursuits"]
    assert (pursuit["agent"], pursuit["seconds"]) == ("A", pytest.approx(seconds, rel=0.05))


@pytest.mark.parametrize("samples", [2, 3, 6])
def test_the_shortest_clips(samples):
    times = np.linspace(0, 1, samples)
    assert attitudes(narrate(scene(times, 3, times=times))) == {("A", "approach", "B")}


def test_relations_are_resolved_in_time():
    story = narrate(scene(np.interp(TIMES, [0, 3, 6, 9], [0, 3, 3, 0]), 5, noise=0.005))
    assert [relation.sign for relation in story.relations] == [1, -1]
    assert spans(story) == [pytest.approx(span, abs=0.25) for span in [(0, 3), (6, 9)]]
    assert all(0.5 < relation.confidence <= 1 for relation in story.relations)


def test_one_brief_move_in_a_long_rest():
    times = np.arange(0, 300, 0.1)
    story = narrate(scene(np.clip(times - 100, 0, 4), 6, times=times, noise=0.02))
    assert spans(story) == [pytest.approx((100, 104), abs=1)]


@pytest.mark.parametrize("paths", [(0, 1), (0, 1, 2j), (TIMES, TIMES + 1j)], ids=str)
def test_noise_and_walking_abreast_are_neutral(paths):
    assert narrate(scene(*paths, noise=0.02)).relations == ()


def test_short_gaps_are_bridged_and_absence_is_not():
    missing = ((TIMES > 1) & (TIMES < 1.3)) | ((TIMES > 3) & (TIMES < 7))
    story = narrate(scene(np.where(missing, np.nan, FOLLOWER), LEADER))
    first, second = spans(story)
    assert spans(story, "B") == [first, second]
    assert first[0] == 0
    assert 2.8 < first[1] <= 3 < 7 <= second[0] < 7.2


def test_objects_sampled_at_different_instants():
    trajectory = scene(FOLLOWER, LEADER)
    trajectory.positions[::2, 0] = trajectory.positions[1::2, 1] = np.nan
    assert attitudes(narrate(trajectory)) == CHASE


def test_two_sessions_a_day_apart():
    paths = np.tile(FOLLOWER, 2), np.tile(LEADER, 2)
    story = narrate(scene(*paths, times=np.append(TIMES, TIMES + 86_400)))
    assert spans(story) == [pytest.approx(span, abs=0.2) for span in [(0, 10), (86_400, 86_410)]]


def test_a_spike_is_dropped_and_reported():
    story = narrate(scene(np.where(np.arange(TIMES.size) == 100, 2.5, 0), 3, noise=0.01))
    assert story.relations == ()
    assert story.warnings == ("One stray point was left out.",)


def test_a_jump_is_reported_and_is_no_approach():
    story = narrate(scene(np.where(LATE, 2.5, 0), 3, noise=0.01))
    assert story.relations == ()
    assert story.to_dict()["warnings"][0].startswith("A jumps at 5.0 s")


def test_swapped_identities_are_reported_and_are_no_change_of_role():
    story = narrate(scene(np.where(LATE, LEADER, FOLLOWER), np.where(LATE, FOLLOWER, LEADER)))
    assert story.role_changes == ()
    assert story.to_dict()["warnings"][0].startswith("A and B seem to swap identities at 5.0 s")


def test_cutting_the_recording_into_blocks_changes_next_to_nothing(monkeypatch):
    trajectory, _ = simulate_game("tag", np.random.default_rng(1), duration=60)
    whole = narrate(trajectory)
    monkeypatch.setattr(headings, "PAIR_FRAMES_PER_BLOCK", 1)
    cut = narrate(trajectory)
    assert cut.role_changes == whole.role_changes
    assert [r.attitude for r in cut.relations] == [r.attitude for r in whole.relations]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "trajectory",
    [
        scene(TIMES),
        scene(0, 1, times=np.zeros(1)),
        scene(np.nan, np.nan),
        scene(0, 0, 0),
        scene(np.where(LATE, np.nan, TIMES), np.where(LATE, TIMES, np.nan)),
    ],
    ids=["alone", "one sample", "never seen", "one spot", "never together"],
)
def test_nothing_to_tell(trajectory, method):
    story = narrate(trajectory, method)
    assert story.relations == ()
    assert story.to_dict()["pursuits"] == []
    assert 1 <= len(story.episodes) <= 2
    json.dumps([story.to_stored(), compare([story, story]).tolist()], allow_nan=False)


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match='Choose "default" or "paper"'):
        narrate(scene(0, 1), "best")


@pytest.mark.parametrize("method", METHODS)
def test_progress_rises_to_the_end(method):
    steps = []
    narrate(scene(FOLLOWER, LEADER), method, lambda done, total: steps.append(done / total))
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (0, 1)
