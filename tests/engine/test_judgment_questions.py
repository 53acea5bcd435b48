"""Reading answers to every kind of question, in every layout."""

import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.judgment_files import Design, read_judgments
from models_engine.judgment_files.judgments import ANSWER
from models_engine.questions import Choice, Number, Scale, Slider, Text
from tests.designs import clips
from tests.engine.test_judgment_layouts import WELCOME, jspsych, qualtrics

OPTIONS = [
    {"id": "none", "label": "No one"},
    {"id": "minus", "label": "-1"},
    {"id": "red_one", "label": "The red one!"},
]
QUESTIONS = [
    Slider(id="chasing", text="Is it chasing?", about="each_agent", pauses=[2], min=-100),
    Scale(id="confidence", text="How sure?", min=1, max=5, labels=["Not at all", "Very"]),
    Choice(id="leader", text="Who leads?", options=OPTIONS),
    Number(id="steps", text="How many steps?", required=False),
    Text(id="why", text="Why?", max_length=20),
]
AGE = Number(id="age", text="How old are you?", private=True)
MANY = Design(clips("s1", "s2"), QUESTIONS, [AGE])
ONE = Design(clips("s1", "s2"), [Slider(id="liking", text="How much do you like it?")], [AGE])
LONG = ["participant", "stimulus", "question", "agent", "at", "value"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "p1.csv"

    def read(rows, design=MANY, codes="", separator=","):
        with path.open("w", newline="") as file:
            cells = (row.split(";") if isinstance(row, str) else row for row in rows)
            csv.writer(file, delimiter=separator).writerows(cells)
        found = read_judgments(path, design, "p1.csv", codes).rows.select(ANSWER).rows()
        return sorted(" ".join(str(cell) for cell in row if cell) for row in found)

    return read


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("row", "answer"),
    [
        ("S1;Chasing;A;2,0;-12,5", "s1 chasing a 2.0 -12.5"),
        ("s1;chasing;b;;33.333", "s1 chasing b 33.333"),
        ("s1;chasing;b;NA;−7.0", "s1 chasing b -7"),
        ("s1;How sure?;;end;very", "s1 confidence 5"),
        ("s1;leader;NA;;None", "s1 leader none"),
        ("s1;leader;;;the red one", "s1 leader red_one"),
        ("s1;leader;;;'-1", "s1 leader minus"),
        ("s1;why;;;none", "s1 why none"),
        ("NA;age;;;31", "age 31"),
    ],
)
def test_an_answer_is_read_as_people_write_it(read, row, answer, separator):
    rows = [LONG, f"p;{row}", "p;s2;steps;;;", "p;s2;confidence;;;3"]
    assert set(read(rows, separator=separator)) == {f"p {answer}", "p s2 confidence 3"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s1;chasing;a;;101", 'value "101" is no answer to chasing, .* from -100 up to 100'),
        ("s1;chasing;a;;inf", 'value "inf" is no answer'),
        ("s1;chasing;a;;", "value is empty"),
        ("s1;confidence;;;2,5", 'value "2,5" is no answer .* whole number'),
        ("s1;leader;;;1", 'value "1" is not one of none, minus, red_one'),
        ("s1;steps;;;1,250", 'value "1,250" has an unclear decimal mark'),
        ("s1;why;;;" + "x" * 21, "value is no answer to why, which takes a text of up to 20"),
        ("s1;chasing;;;5", "agent is empty, and could be a or b"),
        ("s1;leader;a;;none", "agent is a, but leader is asked about the whole clip"),
        ("s1;chasing;a;3;5", "at is 3, but chasing is asked about this stimulus at 2, the end"),
        ("s1;;;;5", "the question is not given"),
        ("s1;liking;;;5", 'question "liking" is not in this study'),
        ("s1;age;;;31", "age is asked once, in a questionnaire"),
        (";age;;;32", 'participant "p" has already answered age .*row 2.* differently'),
        (";confidence;;;3", "stimulus is empty"),
        ("s2;steps;;;7", "participant .* steps about .*row 3.* once, which is all"),
    ],
)
def test_a_bad_answer_is_named_by_its_row(read, row, message):
    with pytest.raises(InputError, match=f"^p1.csv: Row 4: {message}"):
        read([LONG, "p;;age;;;31", "p;s2;steps;;;7", f"p;{row}"], separator=";")


def test_pauses_and_other_questions_are_never_assumed(read):
    with pytest.raises(InputError, match='Row 2: the column "at" is missing'):
        read(["participant;stimulus;question;agent;value", "p;s1;chasing;a;5"])
    for heading in ("value", "response"):
        with pytest.raises(InputError, match='Row 2: question "blame" is not in this study'):
            read([f"participant;stimulus;question;{heading}", "p;s1;blame;5"], ONE)


def test_a_code_stands_only_for_options(read):
    rows = [LONG, "p;s1;leader;;;1", "p;s1;confidence;;;1"]
    assert read(rows, codes="1=No one") == ["p s1 confidence 1", "p s1 leader none"]


def test_sliders_and_surveys_as_jspsych_and_qualtrics_save_them(read):
    video = {"trial_type": "video-slider-response", "stimulus": '["s1.mp4"]', "response": 73}
    survey = {"trial_type": "survey-text", "response": json.dumps({"age": "31", "pet": "cat"})}
    assert read(jspsych(WELCOME, video, survey), ONE) == ["p1 age 31", "p1 s1 liking 73"]
    with pytest.raises(InputError, match=r'Row 4: stimulus ".*s9'):
        read(jspsych(WELCOME, video, video | {"stimulus": '["s9.mp4"]'}), ONE)
    questions = {"Q1": "How old are you?", "Q2": "Clip s2. How sure?", "Q3": "Clip s2. Who leads?"}
    rows = qualtrics(questions, ("IP Address", "True", 31, "Not at all", "No one"))
    assert read(rows) == ["R_1 age 31", "R_1 s2 confidence 1", "R_1 s2 leader none"]


CELLS = {
    ("chasing", "a", ""): st.integers(-100, 100),
    ("chasing", "b", "2"): st.integers(-100, 100),
    ("confidence", "", ""): st.integers(1, 5),
    ("leader", "", ""): st.sampled_from(["none", "minus"]),
    ("why", "", ""): st.sampled_from(["none", "7", 'so, "it" fled']),
}
KEYS = [(p, s, *cell) for p in ("p1", "p2") for s in ("s1", "s2") for cell in CELLS]


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.fixed_dictionaries({KEYS[0]: st.just(1)}, optional={k: CELLS[k[2:]] for k in KEYS[1:]}))
def test_a_row_for_each_answer_trial_or_person_says_the_same(read, answers):
    expected = read([[*LONG, "age"], *([*key, value, 30] for key, value in answers.items())])
    assert len(expected) == len(answers) + len({key[0] for key in answers})
    for keys in (2, 1):
        rows = {}
        for (*about, at), value in answers.items():
            heading = "_".join(filter(None, [*about[keys:], at and f"at{at}"]))
            rows.setdefault(tuple(about[:keys]), {"age": 30})[heading] = value
        headings = sorted({heading for row in rows.values() for heading in row})
        table = [[*key, *(row.get(name, "") for name in headings)] for key, row in rows.items()]
        assert read([LONG[:keys] + headings, *table]) == expected


@pytest.mark.parametrize(
    ("options", "kept"),
    [({"min": -100}, ["R_1 s1 liking -99"]), ({"min": -100, "required": False}, []), ({}, [])],
)
def test_qualtrics_mark_for_a_skipped_question_can_be_a_rating(read, options, kept):
    design = Design(clips("s1", "s2"), [Slider(id="liking", text="Like it?", **options)])
    rows = qualtrics({"s1": "", "s2": ""}, (0, 1, -99, 40))
    assert read(rows, design) == [*kept, "R_1 s2 liking 40"]
