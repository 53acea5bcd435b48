"""BORIS exports, laid out as its versions write them, and agreement with their bouts."""

import numpy as np
import pytest
import xlsxwriter

from models_engine.errors import InputError
from models_engine.playground.behaviours import (
    Agreement,
    Measures,
    Observation,
    ScoredBout,
    agreement,
    match_observations,
    read_boris,
)
from models_engine.playground.behaviours.measures import PairBehaviour

BOUTS = (
    ScoredBout("rex", "chase", 1.5, 4.25),
    ScoredBout("", "bite", 3, 3),
    ScoredBout("rex", "chase", 4.25, 6),
)
AGGREGATED_7 = """\
Observation id\tObservation date\tMedia file\tTotal length\tFPS\tSubject\tBehavior\tModifiers\t\
Behavior type\tStart (s)\tStop (s)\tDuration (s)
pair 1\t2021-05-01\tC:\\videos\\v1.mp4\t60.000\t25.0\trex\tchase\t\tSTATE\t1.500\t4.250\t2.750
pair 1\t2021-05-01\tC:\\videos\\v1.mp4\t60.000\t25.0\trex\tchase\t\tSTATE\t4.250\t6.000\t1.750
pair 1\t2021-05-01\tC:\\videos\\v1.mp4\t60.000\t25.0\tNo focal subject\tbite\t\tPOINT\t\
3.000\t3.000\tNA
"""
TABULAR_7 = """\
Observation id,pair 1,,,,,,,
,,,,,,,,
Media file(s),,,,,,,,
Player #1,/videos/v1.mp4,,,,,,,
,,,,,,,,
Time offset (s),0.0,,,,,,,
independent variables,,,,,,,,
variable,value,,,,,,,
,,,,,,,,
Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status
1.500,/videos/v1.mp4,60.000,25.0,rex,chase,,,START
3.000,/videos/v1.mp4,60.000,25.0,,bite,,,POINT
4.250,/videos/v1.mp4,60.000,25.0,rex,chase,,,STOP
4.250,/videos/v1.mp4,60.000,25.0,rex,chase,,,START
6.000,/videos/v1.mp4,60.000,25.0,rex,chase,,,STOP
"""
# "Status" is the lab's own variable here.
TABULAR_8 = """\
Observation id;FPS;Status;Subject;Behavior;Modifier #1;Behavior type;Time;Media file name
pair 1;25;dominant;rex;chase;fast;START;1,500;v1.mp4
pair 1;25;dominant;;bite;;POINT;3,000;v1.mp4
pair 1;25;dominant;rex;chase;slow;START;4,250;v1.mp4
pair 1;25;dominant;rex;chase;fast;STOP;4,250;v1.mp4
pair 1;25;dominant;rex;chase;slow;STOP;6,000;v1.mp4
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "export.csv").write_text(text)
        return read_boris(tmp_path / "export.csv")

    return from_text


@pytest.mark.parametrize("text", [AGGREGATED_7, TABULAR_7, TABULAR_8], ids=["a7", "t7", "t8"])
def test_each_export_gives_the_same_bouts(read, text):
    assert read(text) == [Observation("pair 1", "v1.mp4", BOUTS)]


@pytest.mark.parametrize("text", [AGGREGATED_7, TABULAR_8], ids=["aggregated", "tabular"])
def test_a_file_may_hold_several_observations(read, text):
    rows = text.split("\n", 1)[1].replace("pair 1", "pair 2")
    assert [(seen.name, seen.bouts) for seen in read(text + rows)] == [
        ("pair 1", BOUTS),
        ("pair 2", BOUTS),
    ]


def test_slips_of_spacing_and_case_change_nothing(read):
    slipped = TABULAR_8.replace(
        "pair 1;25;dominant;rex;chase;slow;STOP", "pair\xa01;25;;Rex;CHASE;slow;stop"
    )
    assert read(slipped) == read(TABULAR_8)


def test_a_workbook_has_a_sheet_for_each_observation(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "all.xlsx") as book:
        for name in ("pair 1", "pair 2"):
            sheet = book.add_worksheet(name)
            for at, line in enumerate(TABULAR_7.replace("pair 1", name).splitlines()):
                sheet.write_row(at, 0, line.split(","))
    found = read_boris(tmp_path / "all.xlsx")
    assert found == [Observation(name, "v1.mp4", BOUTS) for name in ("pair 1", "pair 2")]


def test_an_observation_may_have_no_events(read):
    assert read(TABULAR_7[: TABULAR_7.index("1.500")]) == [Observation("pair 1", "", ())]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABULAR_7.rsplit("6.000", 1)[0], "Row 14: the START of “chase” at 4.25 s has no STOP"),
        (TABULAR_7.replace(",START", ",STOP", 1), "Row 11: the STOP of “chase” at 1.5 s has no"),
        (TABULAR_7.replace(",STOP", ",START", 1), "Row 11: the START of “chase” at 1.5 s has no"),
        (TABULAR_7.replace("POINT", "DOT"), "Row 12: the status must be"),
        (AGGREGATED_7.replace("\t6.000", "\tNA"), "Row 3: the stop time is missing"),
        ("t,id,x,y\n0,a,1,1\n", "This is not a BORIS export"),
    ],
    ids=range(6),
)
def test_refusals_name_the_row(read, text, cause):
    with pytest.raises(InputError, match=f"export.csv: {cause}"):
        read(text)


def test_observations_match_files_only_where_there_is_no_doubt():
    names = [("Rat 1", ""), ("day two", "rat10.mp4"), ("pair", ""), ("x", "v.mp4"), ("y", "v.mp4")]
    files = ["rat10DLC_resnet50.h5", "rat_01.csv", "pair_a.csv", "pair_b.csv", "v.csv"]
    observations = [Observation(name, media, ()) for name, media in names]
    assert match_observations(observations, files) == {0: 1, 1: 0}


def test_a_bare_number_matches_only_a_whole_name():
    observations = [Observation("1", "", ()), Observation("2", "", ())]
    assert match_observations(observations, ["rat7DLC_shuffle1.h5", "02.csv"]) == {1: 1}


def test_kappa_is_cohens():
    found = Agreement.between(np.array([[0.0, 20]]), np.array([[10.0, 40], [80, 90]]), 100)
    agreed, by_chance = 0.1 + 0.5, 0.2 * 0.4 + 0.8 * 0.6
    assert found.kappa == pytest.approx((agreed - by_chance) / (1 - by_chance))
    assert (found.recall, found.precision, found.f1) == pytest.approx((1, 0.5, 2 / 3))


def test_unrelated_bouts_have_a_kappa_near_0():
    starts = np.random.default_rng(0).uniform(0, 10_000, (2, 1000, 1))
    assert abs(Agreement.between(*(starts + np.array([0, 3])), 10_000).kappa) < 0.05


def test_a_named_subject_must_be_the_one_who_acts():
    entry = PairBehaviour(0, 1, "chase", 60, np.array([[1.5, 6]]))
    measures = Measures(("a", "b"), ("a", "b"), 60, 0, "", ("chase",), (), (entry,))
    observation = Observation("pair 1", "", BOUTS)
    kappas = [
        agreement(measures.named(names), observation, "Chase").kappa
        for names in ({}, {"a": "Rex"}, {"b": "Rex"})
    ]
    assert kappas == pytest.approx([1, 1, 0])
    point = agreement(measures, observation, "bite")
    assert (point.kappa, point.recall) == (None, 1)
