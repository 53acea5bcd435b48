"""Each tracker's export of a known motion gives that motion back."""

import numpy as np
import pytest
import xlsxwriter

from models_engine.errors import InputError
from models_engine.playground.readers import ReadOptions, read_trajectory, try_reading

TEN = ReadOptions(fps=10)
BOTH, CAT, MOUSE = [0, 1], [0], [1]
# Frames in which the file itself has no position, or only an unlikely one.
LOST = {
    "ethovision-one-mouse.txt": [40],
    "ethovision-two-sheets.xlsx": [40],
    "idtracker-one.csv": range(50, 55),
    "dlc-arena-corners.csv": range(20, 25),
}


def circles(frames, animals):
    angles = np.arange(frames)[:, None] / 40 + np.arange(animals)
    return 300 + 100 * np.stack([np.cos(angles), np.sin(angles)], axis=-1)


@pytest.mark.parametrize(
    ("file", "format", "objects", "who", "scale", "unit"),
    [
        ("ethovision-one-mouse.txt", "ethovision", ("Subject 1",), CAT, 1, "cm"),
        ("ethovision-two-sheets.xlsx", "ethovision", ("Subject 1", "Subject 2"), BOTH, 1, "cm"),
        ("trex_id0.csv", "trex", ("animal",), CAT, 1, "cm"),
        ("trex_id1.npz", "trex", ("id1",), MOUSE, 1, "cm"),
        ("vicon-two-subjects.csv", "vicon", ("cat", "mouse"), BOTH, 10, "mm"),
        ("motive-two-bodies.csv", "motive", ("cat", "mouse"), BOTH, 0.1, "m"),
        ("bonsai.csv", "bonsai", ("animal",), CAT, 1, "px"),
        ("idtrackerai.h5", "idtracker", ("1", "2"), BOTH, 1, "px"),
        ("sleap.analysis.h5", "sleap", ("cat", "mouse"), BOTH, 1, "px"),
    ],
)
def test_the_chase(trackers, file, format, objects, who, scale, unit):
    chase = read_trajectory(trackers / "control-long.csv")
    # Only SLEAP leaves the frame rate unsaid.
    reading = try_reading(trackers / file, TEN if format == "sleap" else ReadOptions())
    assert (reading.error, reading.layout.format) == (None, format)
    recording = reading.trajectory
    assert (recording.objects, recording.unit) == (objects, unit)
    np.testing.assert_allclose(recording.times, chase.times, atol=1e-6)
    expected = chase.positions[:, who]
    expected[LOST.get(file, [])] = np.nan
    np.testing.assert_allclose(recording.positions / scale, expected, atol=2e-3)


@pytest.mark.parametrize(
    ("file", "frames", "animals"),
    [
        ("sleap-node-named-center.csv", 300, 2),
        ("sleap-frames.csv", 300, 2),
        ("sleap-points.csv", 300, 2),
        ("sleap-one-untracked.csv", 300, 1),
        ("sleap-named-axes.h5", 40, 2),
        ("idtracker-one.csv", 300, 1),
        ("dlc-image-paths.csv", 300, 2),
        ("dlc-arena-corners.csv", 300, 2),
        ("dlc-one-table.h5", 40, 1),
        ("dlc-one-fixed.h5", 40, 1),
        ("dlc-two-table.h5", 40, 2),
        ("dlc-two-fixed.h5", 40, 2),
        ("dlc-two-image-paths.h5", 40, 2),
    ],
)
def test_the_circles(trackers, file, frames, animals):
    recording = read_trajectory(trackers / file, ReadOptions(fps=30))
    np.testing.assert_allclose(recording.times, np.arange(frames) / 30, atol=1e-3)
    expected = circles(frames, animals)
    expected[LOST.get(file, []), 0] = np.nan
    np.testing.assert_allclose(recording.positions, expected, atol=1e-2)


def test_metrica_has_two_players_and_the_ball(trackers):
    recording = read_trajectory(trackers / "metrica.csv")
    assert (recording.objects, recording.duration) == (("Ball", "Player7", "Player9"), 10)
    assert recording.positions[0, 1:].tolist() == [[0.7661, 0.36147], [0.8, 0.5]]


@pytest.mark.parametrize(
    ("file", "note"),
    [
        ("dlc-arena-corners.csv", 'left out as landmarks: "corner1", "corner2"'),
        ("sleap-points.csv", "scored under 0.2 were read as missing: 10 of 1,800"),
        ("dlc-cut-off.csv", "ends in the middle of row 304, which was left out"),
        ("minus-one.csv", "exactly -1,-1 were read as missing"),
        ("unity-y-up.csv", "y was taken as height"),
    ],
)
def test_nothing_is_dropped_without_a_note(trackers, file, note):
    assert note in " ".join(read_trajectory(trackers / file, TEN).notes)


def test_a_clean_file_has_no_notes(trackers):
    assert read_trajectory(trackers / "control-long.csv").notes == ()


def test_a_missing_header_row_is_named_and_not_asked_about(trackers):
    reading = try_reading(trackers / "dlc-no-coords-row.csv", TEN)
    assert reading.needs is None
    assert "A header row is missing" in str(reading.error)


def test_a_rate_in_the_file_holds_unless_frames_and_rate_are_both_given(trackers):
    path = trackers / "vicon-two-subjects.csv"
    stated = read_trajectory(path, ReadOptions(fps=20))
    assert (stated.duration, stated.start) == (10, 0.1)
    assert "its own frame rate, 10," in stated.notes[-1]
    assert read_trajectory(path, ReadOptions(fps=20, time_unit="frames")).duration == 5


def test_vicon_trajectories_are_found_between_other_sections(trackers, saved):
    plates = "Devices\n1000\n,,Plate - CoP\nFrame,Sub Frame,Cx,Cy,Cz\n" + "1,0,5,5,0\n" * 500 + "\n"
    angles = "\nModel Outputs\n10\n,,cat:Knee\nFrame,Sub Frame,X,Y,Z\n,,deg,deg,deg\n1,0,9,9,9\n"
    path = trackers / "vicon-two-subjects.csv"
    text = plates + path.read_text().replace("mouse:back", "*7") + angles
    recording = read_trajectory(saved(text))
    assert (recording.objects, recording.duration) == (("cat", "mouse"), 10)
    assert recording.positions[0, 1].tolist() == [800, 540]
    assert 'Unlabelled markers were left out: "*7".' in recording.notes
    with pytest.raises(InputError, match=r'Row 511, column "cat:front X": "lost"'):
        read_trajectory(saved(text.replace("784.57", "lost")))
    with pytest.raises(InputError, match='"devices", but no positions'):
        read_trajectory(saved(plates))


def test_motive_markers_do_not_stand_beside_their_rigid_body(saved):
    columns = [("Rigid Body", "rat"), ("Rigid Body Marker", "rat:1"), ("Marker", "rat:1")]
    columns += [("Marker", "Unlabeled 1001")]

    def export(columns):
        rows = [",Type", ",Name", ",ID", ",", "Frame,Time (Seconds)", "0,0"]
        for at, (kind, name) in enumerate(columns, 1):
            cells = [f",{kind}" * 3, f",{name}" * 3, ",7" * 3, ",Position" * 3, ",X,Y,Z"]
            rows = [a + b for a, b in zip(rows, [*cells, f",{at},1,{-at}"], strict=True)]
        return saved("\n".join(rows))

    recording = read_trajectory(export(columns))
    assert (recording.objects, recording.positions.tolist()) == (("rat",), [[[1, -1]]])
    assert 'left out: "Unlabeled 1001"' in recording.notes[0]
    with pytest.raises(InputError, match="No marker belongs to"):
        read_trajectory(export(columns[-1:] * 2))


def test_a_unity_log_may_print_vectors_without_quotes(saved):
    for header in ("t,name,pos", "t,name,x,y,z"):
        log = f"{header}\n0,Cat (1),(1.0, 0.5, 2.0)\n0.1,Cat (1),(1.0, 0.5, 3.0)\n"
        recording = read_trajectory(saved(log))
        assert recording.objects == ("Cat (1)",)
        assert recording.positions[:, 0].tolist() == [[1, 2], [1, 3]]


def test_bonsai_without_timestamps_counts_frames(saved):
    path = saved("Item1.Centroid.X Item1.Centroid.Y Item2.X Item2.Y \n1 2 3 4 \nNaN NaN 5 6 \n")
    assert try_reading(path).needs == "fps"
    recording = read_trajectory(path, TEN)
    assert (recording.objects, recording.times.tolist()) == (("Item1", "Item2"), [0, 0.1])
    assert recording.present.tolist() == [[True, True], [False, True]]


def test_trex_uses_timestamps_where_two_decimals_merge_frames(saved):
    rows = "".join(f"{n},{n},1,{n / 250:.2f},{n * 4000}\n" for n in range(9))
    path = saved("frame,X#wcentroid (cm),Y#wcentroid (cm),time,timestamp\n" + rows)
    assert read_trajectory(path).rate == pytest.approx(250)


def test_several_untracked_sleap_instances_are_not_one_animal(trackers, saved):
    text = (trackers / "sleap-points.csv").read_text().replace("track_0", "").replace("track_1", "")
    with pytest.raises(InputError, match="names no tracks"):
        read_trajectory(saved(text), TEN)


def test_ethovision_arenas_are_separate_recordings(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "trial.xlsx") as book:
        for arena, subject in ((1, 1), (1, 2), (2, 1), (2, 2)):
            rows = [
                ["Arena name", f"Arena {arena}"],
                ["Subject name", f"Subject {subject}"],
                ["Trial time", "Recording time", "X center", "Y center"],
                ["s", "s", "cm", "cm"],
                [4 + subject, 0, arena, subject],
                [7, 3 - subject, "-", "-"],
            ]
            sheet = book.add_worksheet(f"Track-Arena {arena}-Subject {subject}")
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        book.add_worksheet("Hardware").write_row(0, 0, ["Trial time", "Device"])
    reading = try_reading(tmp_path / "trial.xlsx")
    assert (reading.needs, reading.layout.clips) == ("clip", ("Arena 1", "Arena 2"))
    recording = read_trajectory(tmp_path / "trial.xlsx", ReadOptions(clip="Arena 2"))
    assert (recording.objects, recording.start) == (("Subject 1", "Subject 2"), 5)
    assert recording.positions[[0, 1], [0, 1]].tolist() == [[2, 1], [2, 2]]
    assert any('left out: "Hardware"' in note for note in recording.notes)
