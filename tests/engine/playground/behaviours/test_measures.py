"""The table's measures, on motion whose answer is known."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.mice import mice
from models_engine.errors import InputError
from models_engine.playground import Trajectory, narrate
from models_engine.playground.behaviours import (
    ChaseDefinition,
    Measures,
    compare_groups,
    intervals,
    measure,
)

TIMES = np.arange(601) / 10


def runners(gap=5.0, across=0.0):
    """Both stand, but for running at 20 cm/s from 10 to 14 s and from 30 to 31 s."""
    run = 20 * ((TIMES - 10).clip(0, 4) + (TIMES - 30).clip(0, 1))
    behind, ahead = np.column_stack([run, 0 * run]), np.column_stack([run + gap, 0 * run + across])
    return Trajectory(("a", "b"), TIMES, np.stack([behind, ahead], axis=1), "cm")


def defined(trajectory, *limits):
    rows = measure(trajectory, chase=ChaseDefinition(*limits)).rows()
    return [row for row in rows if row["behaviour"] == "defined_chase"]


def test_a_defined_chase_has_its_seconds_bouts_and_latency():
    chaser, chased = defined(runners(), 6, 10)
    assert (chaser["agent"], chaser["bouts"], chased["bouts"], chased["latency"]) == (
        "a",
        2,
        0,
        None,
    )
    assert (chaser["seconds"], chaser["latency"]) == pytest.approx((5, 10), abs=0.25)
    assert chaser["chance_seconds"] < 0.2


@pytest.mark.parametrize(
    ("trajectory", "limits", "bouts"),
    [
        (runners(), (4, 10), 0),
        (runners(), (6, 25), 0),
        (runners(), (6, 10, 2), 1),
        (runners(), (60, 100, 0, "mm"), 2),
        (runners(gap=0.5, across=4), (6, 10), 0),
    ],
    ids=["too far", "too slow", "too brief", "in mm", "side by side"],
)
def test_each_limit_counts(trajectory, limits, bouts):
    assert defined(trajectory, *limits)[0]["bouts"] == bouts


def test_a_brief_lapse_does_not_end_a_bout():
    gap = 5 + 1.5 * np.exp(-(((TIMES - 12) / 0.15) ** 2))
    assert defined(runners(gap), 6, 5)[0]["bouts"] == 2
    gap = 5 + 1.5 * np.exp(-(((TIMES - 12) / 0.8) ** 2))
    assert defined(runners(gap), 6, 5)[0]["bouts"] == 3


def test_the_chance_level_is_what_independent_animals_get():
    rows = [row for seed in range(4) for row in defined(mice(seed, duration=450)[0], 20, 3)]
    seconds, chance = (sum(row[key] for row in rows) for key in ("seconds", "chance_seconds"))
    assert seconds > 100
    assert chance == pytest.approx(seconds, rel=0.2)


def test_time_out_of_view_is_not_counted():
    trajectory = runners()
    positions = trajectory.positions.copy()
    positions[50:200, 1] = np.nan
    chaser, _ = defined(replace(trajectory, positions=positions), 6, 10)
    assert (chaser["seconds"], chaser["seconds_in_view"]) == pytest.approx((1, 45), abs=0.4)


def test_the_rows_above_chance_are_the_storys_pursuits():
    trajectory, _ = mice(3, chases=5)
    story = narrate(trajectory)
    measures = measure(trajectory, story)
    [pursuit] = story.to_dict()["pursuits"]
    [row] = [r for r in measures.rows() if r["above_chance"] and r["behaviour"] == "pursuit"]
    keys = ["agent", "target", "bouts", "chance_seconds", "p_value"]
    assert [row[key] for key in keys] == [pursuit[key] for key in keys]
    assert row["seconds"] == pytest.approx(pursuit["seconds"], abs=0.01)
    stored = json.loads(json.dumps(measures.to_stored()))
    assert Measures.from_stored(stored).rows() == measures.rows()


def test_a_pursuit_that_does_not_beat_chance_is_not_counted():
    rows = [row for row in measure(mice(1)[0]).rows() if row["behaviour"] == "pursuit"]
    assert [(row["above_chance"], row["seconds"], row["latency"]) for row in rows] == [
        (False, 0, None)
    ] * 2
    assert sum(row["rejected_seconds"] for row in rows) > 0


def test_a_longer_recording_is_compared_as_if_it_had_ended_early():
    whole, _ = mice(2, chases=12, duration=120)
    start = replace(whole, times=whole.times[:401], positions=whole.positions[:401])
    compared = compare_groups({"whole": [measure(whole)], "start": [measure(start)]})
    assert all(entry["values"]["whole"] == entry["values"]["start"] for entry in compared.measures)
    assert any(row["mean"] for row in compared.rows if row["measure"] == "seconds")


@pytest.mark.parametrize("samples", [1, 2, 50])
@pytest.mark.parametrize("objects", [1, 2])
def test_scant_recordings_have_no_bouts(samples, objects):
    positions = np.tile(np.arange(2.0 * objects).reshape(objects, 2), (samples, 1, 1))
    trajectory = Trajectory(tuple("ab"[:objects]), np.arange(samples), positions)
    assert not any(row["bouts"] for row in measure(trajectory, chase=ChaseDefinition(9, 0)).rows())


@pytest.mark.parametrize("limits", [(0, 1), (np.nan, 1), (1, -1), (1, 1, np.inf)])
def test_impossible_limits_are_refused(limits):
    with pytest.raises(InputError, match="A chase's"):
        ChaseDefinition(*limits)


SETS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda p: (p[0], sum(p))))


@settings(derandomize=True)
@given(SETS, SETS)
def test_intervals_agree_with_sets_of_seconds(first, second):
    mine, theirs = (intervals.union(intervals.as_intervals(pairs)) for pairs in (first, second))
    own, other = ({t for pair in pairs for t in range(*pair)} for pairs in (first, second))
    assert intervals.seconds_in(mine) == len(own)
    assert intervals.seconds_in_both(mine, theirs) == len(own & other)
    met = [any(start <= b and a <= end for a, b in second) for start, end in mine]
    assert intervals.meets(mine, theirs, 0).tolist() == met
