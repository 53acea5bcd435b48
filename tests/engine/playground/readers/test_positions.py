"""Which points are animals, which are missing, and which plane they move in."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.playground.readers import ReadOptions, read_trajectory, try_reading

TEN = ReadOptions(fps=10)


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


@pytest.mark.parametrize(
    ("points", "objects"),
    [
        ("nose tail_base", "animal"),
        ("leftear rightear spine1 spine2 center", "animal"),
        ("rat1_nose rat1_tail rat1_implant rat2_nose rat2_tail", "rat1 rat2"),
        ("Nose_1 Ear_left_1 Nose_2 Ear_left_2", "1 2"),
        ("annHead annLeftHand ball", "ann ball"),
        ("nose tail cricket", "animal cricket"),
        ("ann_head bo_head", "ann_head bo_head"),
        ("left_wing right_wing left_back", "left_back left_wing right_wing"),
        ("Earl Finn Carl", "Carl Earl Finn"),
    ],
)
def test_body_parts_are_never_animals(saved, points, objects):
    points = points.split()
    wide = table(
        "t," + ",".join(f"{p}_x,{p}_y" for p in points), [[0, *[1, 2] * len(points)], [0.1]]
    )
    long = table("t,id,x,y", [(t, p, 1, 2) for t in (0, 0.1) for p in points])
    for content in (wide, long):
        assert read_trajectory(saved(content)).objects == tuple(objects.split())
    assert len(read_trajectory(saved(wide), ReadOptions(format="wide")).objects) == len(points)
    assert len(read_trajectory(saved(long), ReadOptions(id_column="id")).objects) == len(points)


def test_unrelated_positions_in_a_row_bring_a_question(saved):
    path = saved("t,track,screen_x,screen_y,world_x,world_y\n0,a,1,2,30,40\n")
    assert try_reading(path).needs == "x_column"
    chosen = ReadOptions(x_column="world_x", y_column="world_y")
    assert read_trajectory(path, chosen).positions.tolist() == [[[30, 40]]]


def deeplabcut(parts, individuals=None):
    """`parts` maps each name to its x at frame n."""
    levels = {"scorer": ["s"] * len(parts), "individuals": individuals, "bodyparts": parts}
    rows = [[level, *np.repeat(list(row), 2)] for level, row in levels.items() if row]
    rows += [["coords", *"xy" * len(parts)]]
    rows += [[n, *(v for x in parts.values() for v in (x(n), 50))] for n in range(40)]
    return table("title", rows)


def test_landmarks_do_not_drag_on_a_single_animal(saved):
    parts = {"nose": lambda n: 10 * n + 2, "p2": lambda n: 10 * n, "top_left": lambda n: 900}
    recording = read_trajectory(saved(deeplabcut(parts)), TEN)
    assert recording.positions[:, 0, 0].tolist() == list(range(1, 400, 10))


def test_a_single_animal_project_may_name_two_animals(saved):
    parts = {
        f"{who}_{part}": lambda n: 10 * n for who in ("black", "white") for part in ("nose", "tail")
    }
    assert read_trajectory(saved(deeplabcut(parts)), TEN).objects == ("black", "white")


def test_a_unique_part_that_moves_stays_and_so_does_a_resting_animal(saved):
    parts = {"p1": lambda n: 5, "ball": lambda n: 10 * n, "corner": lambda n: 900 + n % 2}
    recording = read_trajectory(saved(deeplabcut(parts, ["rat", "single", "single"])), TEN)
    assert (recording.objects, recording.positions[7, :, 0].tolist()) == (
        ("rat", "single"),
        [5, 70],
    )


def test_lost_points_written_as_minus_one_are_missing(trackers):
    lost = (trackers / "minus-one.csv").read_text().count("-1.00,-1.00")
    recording = read_trajectory(trackers / "minus-one.csv")
    assert (~recording.present).sum(axis=0).tolist() == [lost, 0]


@pytest.mark.parametrize("filler", [0, -1, -999, 9999])
def test_a_filler_is_missing_only_where_the_object_cannot_have_been(saved, filler):
    rows = [(t / 10, "lost", *([filler] * 2 if t == 3 else (-50 - t, 50))) for t in range(7)]
    rows += [(t / 10, "passing", filler + t - 3, filler + t - 3) for t in range(7)]
    assert read_trajectory(saved(table("t,id,x,y", rows))).present[3].tolist() == [False, True]


def test_a_chase_along_z_is_read_on_the_ground_plane(trackers):
    reading = try_reading(trackers / "unity-y-up.csv")
    assert reading.layout.up_axis == "y"
    assert reading.trajectory.positions[:2].tolist() == [
        [[2, 0], [2.1, 2]],
        [[2, 0.15], [2.1, 2.15]],
    ]


@pytest.mark.parametrize(
    ("y", "z", "up"), [(1, 0.3, "z"), (0, 0, "z"), (0.1, 1, "y"), (0.5, 1, None)]
)
def test_the_flat_axis_is_up_and_doubt_brings_a_question(saved, y, z, up):
    path = saved(table("t,x,y,z", [(n / 10, n + 1, y * n, z * n) for n in range(20)]))
    reading = try_reading(path)
    assert (reading.layout.up_axis, reading.needs) == (up, None if up else "up_axis")
    assert read_trajectory(path, ReadOptions(up_axis="y")).positions[10, 0].tolist() == [11, z * 10]
    assert read_trajectory(path, ReadOptions(up_axis="z")).positions[10, 0].tolist() == [11, y * 10]


def test_spellings_of_a_name_are_one_object_unless_seen_together(saved):
    rows = [(0, "cat", 1, 1), (0.1, "CAT", 2, 1), (0.2, "cat.", 3, 1), (0.3, "cat", 4, 1)]
    recording = read_trajectory(saved(table("t,id,x,y", [*rows, (0, "A", 1, 2), (0, "a", 2, 2)])))
    assert recording.objects == ("A", "a", "cat")
    assert recording.positions[:, 2, 0].tolist() == [1, 2, 3, 4]


def test_whole_number_times_bring_a_question(trackers, saved):
    path = trackers / "frames-as-t.csv"
    assert try_reading(path).needs == "time_unit"
    assert try_reading(path, ReadOptions(time_unit="frames")).needs == "fps"
    assert read_trajectory(path, ReadOptions(fps=30)).rate == pytest.approx(30)
    assert read_trajectory(path, ReadOptions(time_unit="s")).rate == 1
    for step in (5, 4.167):
        path = saved(table("time,x,y", [(n * step, n, 1) for n in range(100)]))
        assert try_reading(path).needs == "time_unit"


def test_a_stray_time_is_named_by_its_row_and_a_pause_is_not(trackers, saved):
    with pytest.raises(InputError, match='Row 12, column "t": its time lies 1,700,000,000 s from'):
        read_trajectory(trackers / "stray-time.csv")
    times = [1.7e9 + n / 10 for n in range(50)]
    with pytest.raises(InputError, match="Row 52, "):
        read_trajectory(saved(table("t,x,y", [(t, 1, 2) for t in [*times, 0]])))
    resumed = times + [t + 3600 for t in times]
    assert read_trajectory(saved(table("t,x,y", [(t, 1, 2) for t in resumed]))).duration == 3604.9


@pytest.mark.parametrize(
    ("ending", "samples"), [("", 21), ("0", 20), (",7.50", 20), ("00,7.50", 20)]
)
def test_a_last_row_that_was_cut_off_is_left_out(saved, ending, samples):
    whole = table("t,x,y", [(n / 10, f"{n + 1:.2f}", "7.50") for n in range(21)]).rstrip()
    recording = read_trajectory(saved(whole.removesuffix(ending)))
    assert (recording.times.size, len(recording.notes)) == (samples, 21 - samples)


def test_a_short_last_number_is_no_cut_where_numbers_are_not_padded(saved):
    rows = [(n / 10, n, 7.125) for n in range(20)] + [(2, 20, 7.5)]
    assert read_trajectory(saved(table("t,x,y", rows).rstrip())).times.size == 21


SIGHTINGS = st.dictionaries(
    st.tuples(st.integers(0, 5), st.sampled_from("abc")), st.integers(1, 99), min_size=1
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(SIGHTINGS, st.booleans(), st.sampled_from(["", "26,a,NA,NA\n"]))
def test_each_sighting_lands_in_its_place_however_the_rows_are_read(saved, seen, ordered, odd_row):
    """Rows in time order need no sorting, and a file with no NA is parsed in one pass."""
    seen |= {(frame, name): 1 for frame in range(6, 26) for name in "abc"}
    keys = sorted(seen, key=lambda key: key[0]) if ordered else list(seen)
    text = table("frame,id,x,y", [(*key, seen[key], 0.5) for key in keys])
    recording = read_trajectory(saved(text + odd_row), ReadOptions(fps=1))
    found = {
        (recording.times[t] + recording.start, recording.objects[n]): recording.positions[t, n, 0]
        for t, n in np.argwhere(recording.present)
    }
    assert found == seen
