import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.playground.readers import (
    MAX_PRESENT,
    ReadOptions,
    read_trajectory,
    try_reading,
)
from models_engine.playground.readers.merging import timeline

NAN = np.nan
# Objects 1 and 2 at 0, 0.5 and 1.5 s; object 2 is lost in the second sample.
EXPECTED = [[[1, 2], [5, 6]], [[2, 3], [NAN, NAN]], [[3, 4], [7, 8]]]
LONG = "0,1,1,2\n0,2,5,6\n1,1,2,3\n3,1,3,4\n3,2,7,8\n"
FILES = {
    "long": "Frame,Player,X (cm),Y (cm)\n" + LONG,
    "wide": "ms,x_1,y_1,vx_1,vy_1,x_2,y_2\n0,1,2,0,0,5,6\n500,2,3,0,0,,\n1500,3,4,0,0,7,8\n",
    "idtracker": "seconds,x1,y1,x2,y2\n0,1,2,5,6\n0.5,2,3,nan,nan\n1.5,3,4,7,8\n",
    "deeplabcut": "scorer,n,n,n,n,n,n,n,n,n\nindividuals,1,1,1,1,1,1,2,2,2\n"
    "bodyparts,nose,nose,nose,tail,tail,tail,fin,fin,fin\n"
    "coords,x,y,likelihood,x,y,likelihood,x,y,likelihood\n"
    "0,0,2,1,2,2,1,5,6,1\n1,1,3,1,90,90,0.1,0,0,0\n3,2,4,1,4,4,1,7,8,1\n",
    "sleap": "track,frame_idx,instance.score,head.x,head.y,head.score\n"
    "1,0,1,1,2,.9\n2,0,1,5,6,.9\n1,1,1,2,3,.9\n2,1,1,,,0\n,1,1,9,9,.9\n1,3,,3,4,\n2,3,1,7,8,.9\n",
    "trackmate": "ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME\n"
    "Spot ID,Track ID,X,Y,T,Frame\nSpot ID,Track ID,X,Y,T,Frame\n,,(micron),(micron),(sec),\n"
    "10,2,7,8,1.5,3\n11,1,2,3,0.5,1\n12,1,1,2,0,0\n13,2,5,6,0,0\n14,1,3,4,1.5,3\n",
    "vicon": "Objects\n2\n,,Global Angle 1:1,,,,,,Global Angle 2:2\n"
    "Frame,Sub Frame,RX,RY,RZ,TX,TY,TZ,RX,RY,RZ,TX,TY,TZ\n"
    ",,rad,rad,rad,mm,mm,mm,rad,rad,rad,mm,mm,mm\n"
    "1,0,0,0,0,1,2,1,0,0,0,5,6,1\n2,0,0,0,0,2,3,1,,,,,,\n4,0,0,0,0,3,4,1,0,0,0,7,8,1\n\n",
    "motive": "Format Version,1.25,Length Units,Meters\n\n"
    ",Type,Bone,Bone,Bone,Marker,Marker,Marker\n"
    ",Name,1:Hip,1:Hip,1:Hip,2:top,2:top,2:top\n,ID,1,1,1,2,2,2\n"
    ",,Position,Position,Position,Position,Position,Position\nFrame,Time (Seconds),X,Y,Z,X,Y,Z\n"
    "0,0,1,1,2,5,1,6\n1,0.5,2,1,3,0,0,0\n3,1.5,3,1,4,7,1,8\n",
    "unity": 'time,name,position,rotation\n0,1,"(1, 0.5, 2)","(0, 0, 0, 1)"\n'
    '0,2,"(5, 0.5, 6)","(0, 0, 0, 1)"\n0.5,1,"(2, 0.5, 3)","(0, 0, 0, 1)"\n'
    '1.5,1,"(3, 0.5, 4)","(0, 0, 0, 1)"\n1.5,2,"(7, 0.5, 8)","(0, 0, 0, 1)"\n',
    "trex": "id,time,X (cm),X#wcentroid (cm),Y (cm),Y#wcentroid (cm)\n1,0,0,1,0,2\n1,0.5,0,2,0,3\n"
    "1,1.5,0,3,0,4\n2,0,0,5,0,6\n2,inf,inf,inf,inf,inf\n2,1.5,0,7,0,8\n",
    "mot": "1,1,0,0,2,4,1\n1,2,4,4,2,4,1\n2,1,1,1,2,4,1\n2,2,9,9,2,4,0\n4,1,2,2,2,4,1\n"
    "4,2,6,6,2,4,1\n",
    "eth": "".join(
        f"  {frame}  {who}.0000000e+00  {x}  0  {y}  0  0  0\n"
        for frame, who, x, y in (line.split(",") for line in LONG.split())
    ),
}


def options_for(format):
    return ReadOptions(fps=2, format=format if format in ("mot", "eth") else None)


def long_table(rows):
    return "t,id,x,y\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("format", FILES)
def test_every_format_gives_the_same_recording(saved, format):
    reading = try_reading(saved(FILES[format]), options_for(format))
    assert (reading.error, reading.layout.format) == (None, format)
    assert reading.trajectory.objects == ("1", "2")
    assert reading.trajectory.times.tolist() == [0, 0.5, 1.5]
    np.testing.assert_array_equal(reading.trajectory.positions, EXPECTED)


@pytest.mark.parametrize(
    ("content", "objects", "first"),
    [
        ("scorer,n,n\nbodyparts,nose,nose\ncoords,x,y\n0,1,2\n", ("animal",), [1, 2]),
        ("X1\tY1\tProbId1\t\n1\t2\tNaN\n", ("1",), [1, 2]),
        ("# x1,y1,x2,y2\n1,2,3,4\n", ("1", "2"), [1, 2]),
        ("t,npc_x,npc_z\n0,1,2\n", ("npc",), [1, 2]),
        (",Ann,,Bo,\nt,x,y,x,y\n0,1,2,3,4\n", ("Ann", "Bo"), [1, 2]),
        ("t,Max_x,Max_y,May_x,May_y\n0,1,2,3,4\n", ("Max", "May"), [1, 2]),
        ("id,x,y,frame,track\n1,1,2,1,7\n2,3,4,1,9\n", ("7", "9"), [1, 2]),
        ("frame,track_id,x1,y1,x2,y2\n0,4,0,0,2,4\n", ("4",), [1, 2]),
        ("frame_idx,f.a.x,f.a.y,f.b.x,f.b.y\n0,0,1,2,3\n", ("f",), [1, 2]),
        ("frame,track,node,x,y,score\n0,f,a,0,1,1\n0,f,b,2,3,1\n0,f,c,0,0,0\n", ("f",), [1, 2]),
        ("t,id,lat,lon\n0,a,60,10.002\n0,b,60,10\n", ("a", "b"), [111.195, 0]),
    ],
)
def test_other_layouts(saved, content, objects, first):
    recording = read_trajectory(saved(content), ReadOptions(fps=1))
    assert recording.objects == objects
    assert recording.positions[0, 0] == pytest.approx(first, abs=1e-3)


@pytest.mark.parametrize(
    "times",
    [
        ("23:59:59.5", "00:00:01"),
        ("00:59.5", "01:01.0"),
        ("12:59:59.5 PM", "1:00:01 PM"),
        ("2024-03-31T01:59:59.5+01:00", "2024-03-31T03:00:01+02:00"),
        ("31/01/2024 23:59:59.5", "01/02/2024 00:00:01"),
        ("1700000000000", "1700000001500"),
    ],
)
def test_clock_times_and_dates(saved, times):
    path = saved(long_table((time, "a", 1, 2) for time in times))
    assert read_trajectory(path).times.tolist() == [0, 1.5]


@pytest.mark.parametrize(
    ("content", "needs", "message", "fix"),
    [
        (FILES["long"], "fps", "frame rate", {"fps": 25}),
        (LONG, "format", "no header", {"format": "eth", "fps": 25}),
        ("time,id,x,y\n0,a,1,1\n40,a,2,2\n", "time_unit", "advances by 40", {"time_unit": "ms"}),
        ("when,id,x,y\n0,a,1,1\n", "time_column", "No column", {"time_column": "When"}),
        ("t,id,x,n\n0,a,1,1\n", "x_column", '"x" has no', {"x_column": "x", "y_column": "n"}),
        (
            "t,bird,x,y\n0,a,1,1\n0,b,2,2\n1,a,1,1\n1,b,2,2\n",
            "id_column",
            'Rows 2 and 3 .* "bird" tells them apart',
            {"id_column": "bird"},
        ),
        ("t,track,k,x,y\n0,,a,1,1\n", "id_column", "names no tracks", {"id_column": "k"}),
        (
            "t,id,k,x,y\n" + "".join(f"{n},{n},a,1,1\n" for n in range(30)),
            "id_column",
            "numbers rows",
            {"id_column": "k"},
        ),
    ],
)
def test_a_question_names_the_option_that_answers_it(saved, content, needs, message, fix):
    path = saved(content)
    with pytest.raises(InputError, match=f"^upload: .*{message}"):
        read_trajectory(path, name="upload")
    reading = try_reading(path)
    assert reading.needs == needs
    assert len(reading.layout.columns) == content.splitlines()[0].count(",") + 1
    assert try_reading(path, ReadOptions(**fix)).error is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("t,id,x,y\n", "no rows"),
        ("t,a_x,a_y,b_x\n0,1,2,3\n", '"b_x" has no partner'),
        ("t,id,x,y\n0,a,1,1\n,a,1,1\n", "Row 3 has no time"),
        ("clip,ms,a_x,a_y\n1,0,1,1\n1,9,2,2\n2,0,1,1\n2,7,3,3\n", '2 recordings .* "clip"'),
        ("t,id,x,y\n01/02/2024 10:00,a,1,1\n02/02/2024 10:00,a,1,1\n", "day or the month"),
        (long_table((t, n, n, 1) for t in (0, 1) for n in range(MAX_PRESENT + 1)), "at once"),
    ],
)
def test_faults_are_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_trajectory(saved(content))


def test_the_origin_is_missing_only_when_reached_by_a_leap(saved):
    rows = [(t, "lost", *((0, 0) if t == 3 else (50 + t, 50))) for t in range(7)]
    rows += [(t, "passing", t - 3, 0) for t in range(7)]
    assert read_trajectory(saved(long_table(rows))).present[3].tolist() == [False, True]


def test_objects_out_of_step_share_a_timeline_but_absence_stays(saved):
    rows = [(t + n / 10, n, t + n / 10, 1) for t in range(20) for n in range(3)]
    rows = [row for row in rows if not (row[1] == 2 and 8 < row[0] < 14)]
    recording = read_trajectory(saved(long_table(rows)))
    assert recording.times == pytest.approx(np.arange(20))
    assert recording.positions[1:, 1, 0] == pytest.approx(np.arange(1, 20))
    assert np.flatnonzero(~recording.present[:, 2]).tolist() == list(range(8, 14))


def test_many_passers_by_are_thinned_to_the_limit(saved, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_POINTS", 1000)
    recording = read_trajectory(saved(long_table((n / 10, n // 20, n, 1) for n in range(200))))
    assert np.nanmax(recording.positions[..., 0], axis=1).tolist() == list(range(0, 200, 2))
    assert "one sample in 2" in recording.notes[-1]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.permutations(LONG.split()))
def test_row_order_does_not_matter(saved, lines):
    recording = read_trajectory(saved("\n".join(["frame,id,x,y", *lines])), ReadOptions(fps=2))
    np.testing.assert_array_equal(recording.positions, EXPECTED)


PIECES = [*b', ; " - . : x y 0 1e308 nan 12:30 coords id t \xff'.split(), b"\n", b" ", b"\0", b""]
EDITS = st.tuples(st.integers(0, 250), st.integers(0, 12), st.sampled_from(PIECES) | st.binary())


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([*FILES, "none"]), st.lists(EDITS, min_size=1, max_size=5))
def test_any_bytes_give_a_recording_or_an_input_error(saved, format, edits):
    content = FILES.get(format, "").encode()
    for place, length, piece in edits:
        place %= len(content) + 1
        content = content[:place] + piece + content[place + length :]
    reading = try_reading(saved(content), options_for(format))
    assert reading.error.source if reading.error else reading.trajectory.present.any()
