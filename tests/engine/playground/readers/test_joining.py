import numpy as np
import pytest
import xlsxwriter

from models_engine.errors import InputError
from models_engine.playground import narrate
from models_engine.playground.readers import ReadOptions, read_joined, read_trajectory, try_joining
from models_engine.playground.readers.merging.joining import file_labels


def walk(start=0, y=1, header="t,x,y"):
    return header + "\n" + "".join(f"{start + n / 10:.1f},{n + 1},{y}\n" for n in range(20))


@pytest.mark.parametrize("suffixes", [("csv", "csv"), ("npz", "npz"), ("csv", "npz")])
def test_trex_files_join_into_the_chase(trackers, suffixes):
    joined = read_joined([trackers / f"trex_id{n}.{suffix}" for n, suffix in enumerate(suffixes)])
    chase = read_trajectory(trackers / "control-long.csv")
    assert (joined.objects, joined.unit) == (("id0", "id1"), "cm")
    np.testing.assert_allclose(joined.positions, chase.positions, atol=1e-3)
    pursuits = narrate(joined).to_dict()["pursuits"]
    assert [(found["agent"], found["target"]) for found in pursuits] == [("id0", "id1")]


@pytest.mark.parametrize("origin", [3, 1_700_000_000])
def test_a_file_that_starts_later_stays_later(saved, origin):
    joined = read_joined([saved(walk(origin + 1, y=2), "b.csv"), saved(walk(origin), "a.csv")])
    assert joined.times == pytest.approx(np.arange(30) / 10)
    assert joined.positions[10].tolist() == [[11, 1], [1, 2]]
    assert joined.start == (3 if origin == 3 else 0)


def test_dated_files_share_the_calendar(saved):
    paths = [
        saved("time,x,y\n" + "".join(f"2024-03-01 09:00:0{s},{s},{at}\n" for s in seconds), f"{at}")
        for at, seconds in enumerate([range(1, 5), range(3, 7)])
    ]
    assert read_joined(paths).present.sum(axis=1).tolist() == [1, 1, 2, 2, 1, 1]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["day1_fish0_raw.csv", "day1_fish1_raw.csv"], ["fish0", "fish1"]),
        (["run_mouse_1.csv", "run_mouse_2.csv"], ["mouse 1", "mouse 2"]),
        (["cat/track.csv", "dog/track.csv"], ["cat", "dog"]),
        (["track.csv", "track.csv"], ["track 1", "track 2"]),
    ],
)
def test_animals_are_named_by_what_tells_their_files_apart(names, labels):
    assert file_labels(names) == labels


def test_two_teams_share_one_ball(trackers, saved):
    home = (trackers / "metrica.csv").read_text()
    away = home.replace("Player9", "Player20").replace(",0.7661,0.36147,", ",0.1,0.1,", 1)
    joined = read_joined([saved(home, "home.csv"), saved(away, "away.csv")])
    assert joined.objects == ("Ball", "Player9", "Player20", "away Player7", "home Player7")


@pytest.mark.parametrize(
    ("second", "source", "message"),
    [
        (walk(y=2, header="t,x (mm),y (mm)"), "a.csv, b.csv", 'in cm and "b" in mm'),
        (walk(start=60), "a.csv, b.csv", "do not share a clock. The one ends 58.1 s before"),
        (walk(start=1.7e9), "a.csv, b.csv", "One gives the time of day"),
        (walk(), "a.csv, b.csv", "hold the same track"),
        ("t,x,y\n0,1,far\n", "b.csv", 'Row 2, column "y"'),
    ],
)
def test_files_that_do_not_belong_together_are_refused(saved, second, source, message):
    paths = [saved(walk(header="t,x (cm),y (cm)"), "1"), saved(second, "2")]
    error = try_joining(paths, names=["a.csv", "b.csv"]).error
    assert error.source == source
    assert message in str(error)


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
    return path


def test_sheets_hold_an_animal_each_or_a_recording_each(tmp_path):
    sheets = {"arena": "x,y\n0,0\n9,9", "cat": walk(), "dog": walk(y=2)}
    animals = read_trajectory(workbook(tmp_path / "animals", sheets))
    assert animals.objects == ("cat", "dog")
    assert any('left out: "arena"' in note for note in animals.notes)

    days = {f"day {y}": walk(y=y, header="t,cat_x,cat_y") for y in (1, 2)}
    path = workbook(tmp_path / "days", days)
    assert try_joining([path]).layout.clips == ("day 1", "day 2")
    assert read_trajectory(path, ReadOptions(clip="day 2")).positions[0].tolist() == [[1, 2]]

    with pytest.raises(InputError, match='Sheet "dog": Row 2, column "y"'):
        read_trajectory(workbook(tmp_path / "bad", sheets | {"dog": walk(y="far")}))
