"""DataFrames in and out."""

from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest

from models_engine.comparison import (
    Judgments,
    fit_stimuli,
    power,
    predictions_from_frame,
    report,
    simulate_answers,
    simulate_judgments,
    simulate_table,
    summarise,
)
from models_engine.errors import InputError
from models_engine.questions import Cells, Choice, Option
from models_engine.stimuli import Image, StimulusSet
from tests.engine.comparison.kinds import QUESTIONS, SLIDER, answers, clips, in_conditions

STIMULI = clips(6)
READERS = pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv], ids=["pandas", "polars"])


@READERS
@pytest.mark.parametrize("kind", QUESTIONS)
def test_judgments_survive_a_csv_file(kind, read, rng):
    question = QUESTIONS[kind]
    cells, table, _ = answers(question, STIMULI, 12, rng)
    shown = {name: rng.integers(0, 2, len(table)) for name in ("orientation", "option_order")}
    table = in_conditions(table, 6, 6).with_columns(**shown)
    frame = Judgments.from_table(table, cells).to_frame()
    assert frame["participant"].iloc[0] == "0"
    saved = read(StringIO(frame.to_csv(index=False)))
    again = Judgments.from_frame(saved, STIMULI, question.model_dump())
    pd.testing.assert_frame_equal(again.to_frame(), frame)
    assert summarise(saved, STIMULI, question).mean == pytest.approx(
        summarise(table, STIMULI, question).mean
    )


@READERS
def test_ids_that_a_reader_took_for_numbers_or_truth_values_are_matched(read):
    stimuli = StimulusSet(tuple(Image(id, "", "") for id in ("007", "1.50")))
    options = [Option(id=id, label=id) for id in ("true", "false")]
    question = Choice(id="1", text="Is it?", options=options)
    text = "Participant,STIMULUS,question,value\n1,007,1,true\n2,1.50,1,false\n3,007,1,\n"
    frame = Judgments.from_frame(read(StringIO(text)), stimuli, question).to_frame()
    assert frame[["participant", "stimulus", "response"]].to_numpy().tolist() == [
        ["1", "007", "true"],
        ["2", "1.50", "false"],
    ]


def test_excluded_and_unfinished_people_are_left_out_unless_asked_for():
    frame = pd.DataFrame(
        {
            "participant": ["kept", "excluded", "left"],
            "stimulus": "s0",
            "value": 5,
            "excluded": [False, True, False],
            "status": ["finished", "finished", "active"],
            "simulated": True,
        }
    ).set_index("participant")

    def people(**asked):
        return Judgments.from_frame(frame, STIMULI, SLIDER, **asked).ids.tolist()

    assert people() == ["kept"]
    assert people(excluded=True) == ["excluded", "kept"]
    assert people(unfinished=True) == ["kept", "left"]
    assert report(STIMULI, Judgments.from_frame(frame, STIMULI, SLIDER)).simulated


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"stimulus": ["s0", "s9"]}, r"In row 1 \(from 0\), stimulus is 's9'"),
        ({"stimulus": [None, None]}, "stimulus is empty.*concerns 2 rows"),
        ({"value": [5, 101]}, "value is '101'. It must be a number from 0 up to 100"),
        ({"value": ["5", "much"]}, "value is 'much'"),
        ({"participant": ["p", None]}, "participant is empty"),
        ({"question": "other"}, "no answers to slider; its questions are other"),
        ({"agent": "red"}, "agent is 'red'. It must be a role"),
        ({"agent": "a"}, "agent a at the end of s0, which the question slider does not ask"),
        ({"at": "end"}, "at is 'end'"),
        ({"orientation": "up"}, "It must be upright or flipped"),
        ({"source": ["live", "pilot"]}, "mixes answers whose source is live, pilot"),
        ({"condition": ["x", "y"]}, "participant is 'p'. They have more than one condition"),
        ({"status": ["done", "paused"]}, "status is 'paused'. That is not one of finished"),
        ({"excluded": "maybe"}, "excluded is 'maybe'. That is neither true nor false"),
        ({"status": "Withdrawn"}, "they withdrew"),
        ({"withdrawn": [False, True]}, "row 1.*they withdrew"),
        ({"question": ["slider", None]}, "row 1.*question is empty"),
        ({"participant": ["p", "q"], "condition": ["x", None]}, "condition is empty.*keep_default"),
        ({"Value": 1}, "two columns named value"),
    ],
)
def test_a_fault_is_named(columns, message):
    frame = pd.DataFrame({"participant": "p", "stimulus": ["s0", "s1"], "value": 5} | columns)
    with pytest.raises(InputError, match=message):
        Judgments.from_frame(frame, STIMULI, SLIDER)


def test_what_is_no_frame_or_no_question_is_refused():
    frame = pd.read_csv(StringIO("participant,stimulus,value\np,s0,None"))
    with pytest.raises(InputError, match="needs a column named agent"):
        Judgments.from_frame(frame, STIMULI)
    with pytest.raises(InputError, match="pandas or Polars DataFrame, not str"):
        Judgments.from_frame("judgments.csv", STIMULI)
    with pytest.raises(InputError, match="question must be a Choice"):
        Judgments.from_frame(frame, STIMULI, "slider")
    question = Choice(id="q", text="?", options=[Option(id=id, label=id) for id in ("A", "None")])
    with pytest.raises(InputError, match="keep_default_na=False"):
        Judgments.from_frame(frame, STIMULI, question)


@READERS
def test_a_frame_may_be_spelled_as_a_file_may(read):
    text = (
        "Subject ID,Stimulus,Agent,Response,Status,Excluded\n"
        "p1,s0,a,Can’t tell,Completed,no\np2,s0,a,APPROACHING,,\n"
        "p3,s0,a,avoiding,In progress,no\np4,s0,a,avoiding,complete,Yes\n"
    )
    frame = Judgments.from_frame(read(StringIO(text)), STIMULI).to_frame()
    assert frame["participant"].tolist() == ["p1", "p2"]
    assert frame["response"].tolist() == ["cant_tell", "approaching"]


@pytest.mark.parametrize(
    ("column", "kept", "dropped", "asked"),
    [
        ("status", " COMPLETED ", "Failed check", "unfinished"),
        ("status", "NA", "Excluded", "excluded"),
        ("Finished", "TRUE", "0", "unfinished"),
        ("included", "Yes", "No", "excluded"),
    ],
)
def test_each_way_to_mark_someone_is_overruled_only_by_its_own_option(column, kept, dropped, asked):
    given = {"participant": ["p", "q"], "stimulus": "s0", "value": 5, column: [kept, dropped]}
    for option in ("unfinished", "excluded"):
        judgments = Judgments.from_frame(pd.DataFrame(given), STIMULI, SLIDER, **{option: True})
        assert judgments.ids.tolist() == (["p", "q"] if option == asked else ["p"])


def test_no_answer_is_lost_to_the_spelling_of_an_id():
    given = {
        "participant": ["NA", "null", "None", "001", "1.0", " 1 "],
        "condition": ["None", "none", "Told", "told ", "TOLD", "Told"],
        "question": ["slider", "Slider", " SLIDER", "slider", "slider", "slider"],
        "source": ["live", "Live"] * 3,
        "stimulus": ["s0", "S0", " s0", "s0", "s0", "s1"],
        "value": range(6),
    }
    frame = Judgments.from_frame(pl.DataFrame(given), STIMULI, SLIDER).to_frame()
    assert frame["participant"].tolist() == ["NA", "null", "None", "001", "1", "1"]
    assert frame["condition"].tolist() == ["None"] * 2 + ["Told"] * 4


def test_a_frame_in_the_wrong_place_is_told_what_reads_it(rng):
    cells = Cells(STIMULI, SLIDER)
    judgments = simulate_judgments(cells, None, 3, rng)
    frame = judgments.to_frame()
    for call in (report, fit_stimuli):
        with pytest.raises(InputError, match=r"not a DataFrame.*Judgments\.from_frame"):
            call(cells, frame)
    with pytest.raises(InputError, match="predictions_from_frame"):
        report(cells, judgments, frame)
    with pytest.raises(InputError, match="It has no rows"):
        predictions_from_frame(frame.assign(model="m")[:0], cells)


def test_simulated_answers_stay_marked_as_such(rng):
    answers, cells = simulate_answers(np.full((6, 2), 0.5), 8, rng), Cells(STIMULI, SLIDER)
    assert Judgments.from_answers(answers[:4]).simulated
    assert not Judgments.from_answers(answers.tolist()).simulated
    assert (type(answers == 0), type(answers.mean())) == (np.ndarray, np.float64)
    table = simulate_table(cells, None, 8, rng)
    assert report(cells, Judgments.from_table(table, cells)).simulated
    assert summarise(table, STIMULI, SLIDER).simulated
    assert not summarise(table.drop("simulated"), STIMULI, SLIDER).simulated


def test_a_reports_tables(rng):
    cells, p = Cells(STIMULI, QUESTIONS["goal"]), rng.random(12)
    result = report(cells, simulate_judgments(cells, p, 20, rng), {"mine": p, "other": 1 - p})
    frame = result.to_frame()
    assert frame["model_mine"].tolist() == p.tolist()
    assert frame["share_avoiding"].tolist() == [cell.shares["avoiding"] for cell in result.cells]
    assert frame["simulated"].all()
    mine = result.to_frame("models").set_index("model").loc["mine"]
    assert (mine.r_low, mine.r_high) == result.models["mine"].r_interval
    levels = result.to_frame("by_factor").set_index(["level", "model"])
    assert levels.loc["second", "other"].r == result.by_factor[1].models["other"].r
    with pytest.raises(InputError, match="choose 'cells', 'models'"):
        result.to_frame("means")


def test_the_tables_of_a_fit_and_a_power_analysis(small, rng):
    cells, p = Cells(small, QUESTIONS["goal"]), rng.random(16)
    frame = simulate_judgments(cells, p, 12, rng).to_frame()
    judgments = Judgments.from_frame(frame.assign(participant="p" + frame["participant"]), small)
    compared = {"models": ["H1"], "fixed": {"mine": p}}
    fitted = fit_stimuli(small, judgments, **compared)
    assert fitted.to_frame().query("best and simulated")["model"].tolist() == ["mine"]
    alpha = fitted.to_frame("parameters").set_index("name").loc["alpha"]
    assert (alpha.low, alpha.high) == fitted.models["H1"].intervals["alpha"]
    assert set(fitted.to_frame("participants")["participant"]) == {f"p{n}" for n in range(12)}

    planned = power(small, [8], runs=2, **compared)
    [size] = planned.sizes
    assert planned.to_frame()["told_apart_H1-mine"].tolist() == [size.told_apart["H1-mine"]]
    pairs = planned.to_frame("models").set_index(["generating", "other"])
    assert pairs.loc["mine", "H1"].wins == size.wins["mine"]["H1"]
