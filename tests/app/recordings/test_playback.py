"""What the browser is given to draw."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment_app.recordings.figures import distinct_labels
from experiment_app.recordings.playback import GRID, MISSING, TIMELINE_BINS, Playback
from models_engine.playground import Trajectory, narrate
from models_engine.playground.inference.pursuits import Bout, PursuitTest
from models_engine.playground.inference.relations import APPROACH, AVOID, Relation
from models_engine.playground.motion.activity import Inactivity

STILL = Trajectory(("a", "b"), np.arange(11.0), np.tile([[0.0, 0], [2, 1]], (11, 1, 1)))
STORY = replace(narrate(STILL), states=())


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    samples=st.integers(1, 1500),
    objects=st.integers(1, 60),
    missing=st.sampled_from([0, 0.3, 0.99]),
    scale=st.sampled_from([0, 1e-6, 1, 1e9]),
)
def test_windows_hold_every_sighting_once_it_is_on_the_grid(samples, objects, missing, scale):
    rng = np.random.default_rng(samples)
    positions = scale * rng.normal(size=(samples, objects, 2))
    positions[rng.random((samples, objects)) < missing] = np.nan
    trajectory = Trajectory(tuple(map(str, range(objects))), np.arange(samples), positions)
    playback, drawn = Playback(trajectory, None), np.zeros((samples, objects), bool)
    windows = list(playback.windows(STORY))
    for window in windows:
        for track in window["tracks"]:
            xy = np.reshape(track["xy"], (-1, 2))
            first = int(window["times"][track["first"]])
            drawn[first : first + len(xy), track["object"]] = xy[:, 0] != MISSING
            assert (xy <= playback.size).all()
    assert (drawn == trajectory.present).all()
    assert playback.player(STORY)["starts"] == [window["times"][0] for window in windows]


def test_y_points_down_only_in_images():
    assert Playback(STILL, "sleap").grid[0].tolist() == [[0, 0], [GRID, GRID / 2]]
    assert Playback(STILL, "long").grid[0].tolist() == [[0, GRID / 2], [GRID, 0]]


def test_a_long_recording_is_thinned_and_keeps_its_end():
    times = np.arange(30_002) / 100
    playback = Playback(Trajectory(("a",), times, np.zeros((times.size, 1, 2))), None)
    assert 10 <= playback.times.size / times[-1] <= 15
    assert playback.times[-1] == times[-1]


def test_the_timeline_shows_what_each_object_did():
    relations = (Relation(0, 1, APPROACH, 0, 5, 1), Relation(1, 0, AVOID, 2.5, 10, 1))
    rows = Playback(STILL, None).player(replace(STORY, relations=relations))["timeline"]
    quarter = TIMELINE_BINS // 4
    assert [row["bins"] for row in rows] == [
        "a" * 2 * quarter + "." * 2 * quarter,
        "." * quarter + "v" * 3 * quarter,
    ]


def test_only_pursuits_that_beat_chance_are_drawn_however_brief():
    bouts = (Bout(1.001, 1.002, "chase"), Bout(5, 6, "follow"))
    tests = PursuitTest(0, 1, 1, 0, 0.001, True, bouts), PursuitTest(1, 0, 1, 1, 0.9, False, bouts)
    states = Inactivity(1, "rest", 0, 5), Inactivity(1, "absent", 5, 10)
    relations = (Relation(0, 1, APPROACH, 5, 7, 1),)
    story = replace(STORY, pursuit_tests=tests, states=states, relations=relations)
    playback = Playback(STILL, None)
    assert [row["bins"] for row in playback.player(story)["timeline"]] == [
        "." * 100 + "c" + "." * 399 + "f" * 100 + "a" * 100 + "." * 300,
        "r" * 500 + "x" * 500,
    ]
    [window] = playback.windows(story)
    assert window["pursuits"] == [(0, 1, "chase", 1.001, 1.002), (0, 1, "follow", 5, 6)]


def test_long_names_keep_what_tells_them_apart():
    names = [f"2024-03-01_cohortA_pair{n}_DLC_resnet50_shuffle1_100000.csv" for n in (1, 2)]
    assert distinct_labels([*names, "odd.csv"]) == ["…pair1…", "…pair2…", "odd.csv"]
    assert distinct_labels(["same.csv"] * 2) == ["1. same.csv", "2. same.csv"]


@settings(derandomize=True)
@given(st.lists(st.text("ab_", max_size=30).map(lambda middle: f"{'x' * 12}{middle}{'y' * 12}")))
def test_no_two_labels_are_alike(names):
    assert len(set(distinct_labels(names))) == len(names)
