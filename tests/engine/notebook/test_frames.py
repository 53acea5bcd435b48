"""Trajectories, stories, stimulus sets and predictions as DataFrames, in and out."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.comparison import GOAL_QUESTION, predictions_from_frame, predictions_to_frame
from models_engine.errors import InputError
from models_engine.planning import Maze, Stimulus, explain, predict
from models_engine.playground import Story, Trajectory, narrate, simulate_game
from models_engine.playground.frames import STORY_TABLES
from models_engine.playground.readers import ReadOptions, read_trajectory
from models_engine.prediction_files import read_predictions
from models_engine.questions import Cells, Choice, Slider
from models_engine.stimuli import BUILTIN_SETS, StimulusSet, builtin_stimuli, parse_stimuli
from tests.engine.notebook.kinds import EVERY_KIND
from tests.people import SMALL_SET

TRACKERS = Path(__file__).parents[2] / "trackers"
LONG = pd.DataFrame(
    {"t": [0, 0, 0.5, 0.5], "id": ["007", "cat"] * 2, "x": [1, 2, 3, 4], "y": [5, 6, 7, 8]}
)
SMALL = parse_stimuli(SMALL_SET)


def as_polars(frame):
    return pl.DataFrame(frame.astype(object).where(frame.notna(), None).to_dict("list"))


def assert_same(one, other):
    assert (one.objects, one.unit) == (other.objects, other.unit)
    np.testing.assert_allclose(one.times, other.times, atol=1e-6)
    np.testing.assert_allclose(one.positions, other.positions)


def walking(*seen):
    """For each id and number of frames, an object that is seen for that long."""
    rows = [
        (t / 10, id, t + 1, n + 1) for n, (id, frames) in enumerate(seen) for t in range(frames)
    ]
    return pd.DataFrame(rows, columns=["seconds", "id", "x", "y"])


@pytest.mark.parametrize("id", ["NA", "null", "None", "nan", "N/A", "001", "-1"])
def test_an_object_may_have_an_id_that_looks_like_none(id, tmp_path):
    for seen in ({id: 20}, {id: 20, "cat": 20}):
        walking(*seen.items()).to_csv(path := tmp_path / "walk.csv", index=False)
        assert set(read_trajectory(path).objects) == set(seen)
    brief = walking((id, 3), ("cat", 20))
    for frame in (brief, as_polars(brief)):
        assert set(Trajectory.from_frame(frame).objects) == {id, "cat"}


def test_detections_without_a_track_are_no_object(tmp_path):
    brief, several = walking(("NA", 3), ("cat", 20)), walking(("NA", 20), ("NA", 20), ("cat", 20))
    for frame in (brief, several):
        frame.to_csv(path := tmp_path / "walk.csv", index=False)
        for track in (read_trajectory(path), Trajectory.from_frame(pd.read_csv(path))):
            assert track.objects == ("cat",)
            assert "were left out" in " ".join(track.notes)


def test_an_object_whose_id_pandas_lost_is_not_left_out():
    text = walking(("NA", 20), ("cat", 20)).to_csv(index=False)
    with pytest.raises(InputError, match=r"20 rows without an id.*keep_default_na"):
        Trajectory.from_frame(pd.read_csv(io.StringIO(text)))
    frame = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    track = Trajectory.from_frame(frame.assign(Simulated=" True", **{"Position unit": "cm"}))
    assert (track.objects, track.simulated, track.unit) == (("NA", "cat"), True, "cm")


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([0.1, 1, 30]), st.sampled_from(["", "cm"]))
def test_a_trajectory_comes_back_from_its_frame(seed, step, unit):
    rng = np.random.default_rng(seed)
    positions = rng.normal(size=(40, 3, 2))
    positions[rng.random((40, 3)) < 0.1] = np.nan
    simulated = bool(seed % 2)
    track = Trajectory(("007", "10", "é"), step * np.arange(40), positions, unit, (), 3, simulated)
    frame = track.to_frame()
    assert frame["id"].tolist()[:3] == ["007", "10", "é"]
    for each in (frame, as_polars(frame), frame.sample(frac=1, random_state=seed)):
        back = Trajectory.from_frame(each)
        assert_same(back, track)
        assert (back.start, back.simulated) == (3, simulated)


@pytest.mark.parametrize(
    "frame",
    [
        LONG.set_index(["t", "id"]),
        LONG.pivot(index="t", columns="id"),
        LONG.pivot(index="t", columns="id").swaplevel(axis=1),
        LONG.convert_dtypes().astype({"id": "category"}),
        LONG.astype(str).rename(columns=str.upper),
        LONG.assign(t=pd.to_timedelta(LONG["t"], "s")),
        LONG.drop(columns="t").set_index(pd.to_datetime(1.7e9 + LONG["t"].values, unit="s")),
        LONG.assign(tags=[[1], [2], [], [3]]),
        as_polars(LONG).lazy(),
        as_polars(LONG).with_columns(t=pl.duration(milliseconds=1000 * pl.col("t")), tags=[1]),
    ],
)
def test_a_frame_as_people_hold_it_gives_the_same_trajectory(frame):
    expected = Trajectory(("007", "cat"), [0, 0.5], [[[1, 5], [2, 6]], [[3, 7], [4, 8]]])
    assert_same(Trajectory.from_frame(frame), expected)


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("sleap-points.csv", {}),
        ("idtracker-one.csv", {}),
        ("dlc-arena-corners.csv", {"header": [0, 1, 2, 3], "index_col": 0}),
    ],
)
def test_a_trackers_frame_is_read_as_its_file_is(name, reading):
    from_file = read_trajectory(TRACKERS / name, ReadOptions(fps=30))
    from_frame = Trajectory.from_frame(pd.read_csv(TRACKERS / name, **reading), fps=30)
    assert_same(from_frame, from_file)
    assert from_frame.notes == from_file.notes


def test_a_frame_without_a_header_loses_no_row():
    text = "1 1 0.5 2\n1 2 3 4\n2 1 1.5 2\n2 2 4 4\n"
    for frame in (
        pd.read_csv(io.StringIO(text), sep=" ", header=None),
        pl.read_csv(text.encode(), separator=" ", has_header=False),
    ):
        track = Trajectory.from_frame(frame, format="eth", fps=10)
        assert track.positions[:, 0, 0].tolist() == [0.5, 1.5]
    with pytest.raises(InputError, match="header=None"):
        Trajectory.from_frame(pd.read_csv(io.StringIO(text), sep=" "), format="eth", fps=10)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (LONG.rename(columns={"t": "frame"}), "The frame: .* frame rate"),
        (LONG.assign(x=["1", "2", "near", "4"]), 'Row 2, column "x": "near" is not a number'),
        (LONG.drop(columns="y"), "both an x and a y"),
        (LONG.assign(t=0), "Rows 0 and 2 give different positions"),
        (LONG.assign(position_unit=["m", "cm"] * 2), "mixes positions"),
        (LONG.head(0), "no rows"),
        (pd.DataFrame(), "no columns"),
        (LONG["x"], "must be a pandas or Polars DataFrame, not Series"),
    ],
)
def test_a_bad_frame_gets_the_readers_message(frame, message):
    with pytest.raises(InputError, match=message):
        Trajectory.from_frame(frame)


def test_a_story_has_the_same_columns_whether_or_not_anything_happened():
    story = narrate(simulate_game("tag", np.random.default_rng(0), duration=60)[0])
    still = narrate(Trajectory(("1", "2"), np.arange(20) / 5, np.ones((20, 2, 2)) * [[1], [5]]))
    for table, columns in STORY_TABLES.items():
        full, empty = story.to_frame(table), still.to_frame(table)
        assert [*full] == [*empty] == [*columns, "tested_against_chance", "simulated"]
        assert len(full)
        assert full["simulated"].all()
    assert still.to_frame().empty
    assert still.to_frame("pursuits").empty
    told = story.to_dict({"A": "Ann"})
    assert story.to_frame().iloc[:, :6].to_dict("records") == told["relations"]
    assert story.to_frame("narrative", {"A": "Ann"})["text"].str.contains("Ann").any()
    assert Story.from_stored(story.to_stored()).simulated
    with pytest.raises(InputError, match="no table 'cells'; choose 'relations'"):
        story.to_frame("cells")


@pytest.mark.parametrize("stimuli", [*map(builtin_stimuli, BUILTIN_SETS), EVERY_KIND])
def test_a_set_comes_back_from_its_frame(stimuli):
    frame = stimuli.to_frame()
    assert frame["stimulus"].tolist() == list(stimuli.index)
    back = StimulusSet.from_frame(frame)
    assert (back.digest, back.notes) == (stimuli.digest, ())


def test_a_set_is_chosen_labelled_and_typed_in_a_frame():
    frame = builtin_stimuli("social-goals").to_frame().query("factor_movement == 'RL'")
    for each in (frame.assign(factor_size=3), as_polars(frame).with_columns(factor_size=3)):
        chosen = StimulusSet.from_frame(each)
        assert (len(chosen), chosen.stimuli[0].factors["size"]) == (7, "3")

    typed = {"stimulus": [1], "maze_rows": ["..\n.#"], "a": [np.array([[1, 0], [0, 0]])], "n": [2]}
    stimuli = StimulusSet.from_frame(pd.DataFrame(typed))
    assert "'n' of stimulus '1' is not read" in stimuli.notes[0]
    assert stimuli.to_frame("positions").values.tolist() == [
        ["1", "a", 0, 0, 1],
        ["1", "a", 1, 0, 0],
    ]
    with pytest.raises(InputError, match=r"Stimulus '1': agent a is inside the wall"):
        StimulusSet.from_frame(pd.DataFrame(typed | {"maze_rows": ["#.\n.."]}))
    with pytest.raises(InputError, match="Two different mazes"):
        StimulusSet.from_frame(frame.assign(maze="one"))


@pytest.mark.parametrize("stimuli", [builtin_stimuli("social-goals"), EVERY_KIND])
@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.rename(columns=lambda name: name.capitalize()).iloc[:, ::-1],
        lambda frame: frame.rename(columns={"stimulus": "ID"}).assign(kind=frame.kind.str.upper()),
        lambda frame: frame.reindex(range(-1, len(frame) + 2)),
        lambda frame: frame.assign(stimulus=" " + frame.stimulus, factor_unused=""),
        lambda frame: pd.read_csv(io.StringIO(frame.to_csv(index=False)), dtype={"sha256": str}),
    ],
    ids=["letter case", "id and kind", "empty rows", "spaces", "through a CSV"],
)
def test_an_untidy_frame_gives_the_same_set(stimuli, change):
    back = StimulusSet.from_frame(change(stimuli.to_frame()))
    assert (back, back.notes) == (stimuli, ())


def test_a_set_is_made_of_lists_and_arrays():
    stimuli = parse_stimuli(SMALL_SET)
    typed = StimulusSet(
        [
            Stimulus(s.id, Maze("door", list(s.maze.rows)), np.array(s.a), [*map(list, s.b)])
            for s in stimuli
        ]
    )
    assert (typed.digest, hash(typed)) == (stimuli.digest, hash(stimuli))
    reading = explain(typed.stimuli[0], "H2", {"alpha": 2}).p_approach[:, -1]
    assert reading == pytest.approx(predict(stimuli, "H2", {"alpha": 2})[0])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: StimulusSet.from_frame(s.to_frame().iloc[:0]), "The frame: It has no rows"),
        (lambda s: predict(s.to_frame(), "H1"), "must be a StimulusSet, not a DataFrame"),
        (lambda s: StimulusSet(s.stimuli * 2).index, "Two stimuli have the id 'meet'"),
    ],
)
def test_a_mistake_with_a_set_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(parse_stimuli(SMALL_SET))


OPTIONS = [{"id": id, "label": id} for id in ("help", "hinder", "neither")]


@pytest.mark.parametrize(
    "question",
    [
        GOAL_QUESTION,
        Slider(id="sure", text="Sure?", about="each_agent", min=-3, max=3, pauses=[1]),
        Choice(id="why", text="Why?", options=OPTIONS),
    ],
)
def test_predictions_come_back_from_their_frame_and_from_its_file(question, tmp_path):
    cells, rng = Cells(SMALL, question), np.random.default_rng(0)
    width = 1 if question.is_scored else 3
    drawn = rng.dirichlet([1, 1, 1], (2, len(cells) // width))[..., :width].reshape(2, -1)
    frame = predictions_to_frame({"one": drawn[0], "2": drawn[1]}, cells)
    for each in (frame, as_polars(frame).reverse()):
        back = predictions_from_frame(each, cells)
        np.testing.assert_allclose([back["one"], back["2"]], drawn)
    frame.query("model == 'one'").to_csv(tmp_path / "one.csv")
    rows = read_predictions(tmp_path / "one.csv", [cells]).rows
    np.testing.assert_allclose([row.prediction for row in rows], drawn[0])


def test_faulty_predictions_are_refused_by_row_and_model():
    frame = predictions_to_frame({"one": [[0.1, 0.2], [0.3, 0.4]], "two": [0.5] * 4}, SMALL)
    wrong = frame.assign(prediction=[*[0.5] * 6, 7, 0.5])
    with pytest.raises(InputError, match="model two: Row 6: the prediction is 7"):
        predictions_from_frame(wrong, SMALL)
    short = frame.head(3).drop(columns="model")
    with pytest.raises(InputError, match="give a name"):
        predictions_from_frame(short, SMALL)
    with pytest.raises(InputError, match="There is no prediction for"):
        predictions_from_frame(short, SMALL, "mine")
    partial = predictions_from_frame(short, SMALL, "mine", partial=True)
    np.testing.assert_allclose(partial["mine"], [0.1, 0.2, 0.3, np.nan])
    assert len(predictions_to_frame(partial, SMALL)) == 3

    numbered = StimulusSet(tuple(replace(each, id=str(n)) for n, each in enumerate(SMALL)))
    as_numbers = frame.assign(stimulus=[0, 0, 1, 1] * 2)
    assert predictions_from_frame(as_numbers, numbered)["one"][-1] == 0.4
