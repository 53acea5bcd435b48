"""Files as jsPsych, PsychoPy, Qualtrics and spreadsheets save them."""

import csv
import itertools
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.comparison import RESPONSES
from models_engine.errors import InputError
from models_engine.judgment_files import read_judgments
from tests.designs import goal_design

STIMULI = ["c1-LL", "c1-LL-long", "c7-LL"]
BUTTONS = "0=approaching, 1=avoiding, 2=can't tell"
BOTH = ["p1 c1-LL a approaching", "p1 c1-LL b avoiding"]
LONG = ["participant", "stimulus", "agent", "response"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Rows, or sheets of rows, in; each judgment as a line of words, and the notes, out."""
    folder = tmp_path_factory.mktemp("layouts")

    def read(content, codes="", name="p1.csv"):
        if isinstance(content, dict):
            book = openpyxl.Workbook(write_only=True)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(folder / "saved")
        else:
            with (folder / "saved").open("w", newline="", encoding="utf-8-sig") as file:
                csv.writer(file).writerows(content)
        found = read_judgments(folder / "saved", goal_design(*STIMULI), name, codes)
        rows = found.rows.select(*LONG, "orientation").rows()
        return [" ".join(filter(None, row)) for row in rows], " ".join(found.notes)

    return read


def jspsych(*trials, **properties):
    """Every trial has every column that any has, as jsPsych's `csv()` writes them."""
    rows = [
        {"trial_type": "html-button-response", "trial_index": at, "time_elapsed": 900 * at}
        | {"rt": 800, **trial, **properties}
        for at, trial in enumerate(trials)
    ]
    header = list(dict.fromkeys(itertools.chain(*rows)))
    return [header, *([row.get(name, "") for name in header] for row in rows)]


WELCOME = {"stimulus": '<h1 class="big">Welcome,\n"friend"</h1>', "response": 0}
FIXATION = {"trial_type": "html-keyboard-response", "stimulus": "+", "response": "null"}


def test_jspsych_buttons_need_their_codes_and_other_screens_are_left_out(read):
    video = {"trial_type": "video-button-response", "stimulus": '["clips/c1-LL.mp4"]'}
    rows = jspsych(
        {"trial_type": "preload", "success": "true"},
        WELCOME,
        video | {"agent": "a", "response": 1, "task": "practice"},
        FIXATION | {"agent": "a"},
        video | {"agent": "a", "response": 0},
        video | {"trial_type": "video-slider-response", "agent": "a", "response": 73},
        video | {"agent": "b", "response": 1},
        video | {"stimulus": '["clips/c7-LL.mp4"]', "agent": "b", "response": "null"},
        {"trial_type": "survey-text", "response": '{"age":"31"}'},
        subject_id="p1",
    )
    found, notes = read(rows, BUTTONS)
    assert found == BOTH
    assert '1 row of practice or checks, by the column "task" (row 4)' in notes
    assert "Left out 5 rows without a trial" in notes
    assert '"response.age"' in notes
    with pytest.raises(InputError, match=r'Row 6: response "0" .* "0=approaching"'):
        read(rows)


def test_jspsych_with_the_words_beside_the_buttons_and_no_id(read):
    trial = {"stimulus": "<canvas></canvas>", "stimulus_id": "c1-LL"}
    rows = jspsych(
        WELCOME,
        trial | {"agent": "a", "response": 0, "answer": "Approaching"},
        trial | {"agent": "b", "response": 1, "answer": "Avoiding"},
    )
    found, notes = read(rows)
    assert found == BOTH
    assert "the file's name is their id" in notes
    with pytest.raises(InputError, match='lacks "participant"'):
        read(rows + rows[1:])  # two sessions, which nothing tells apart


@pytest.mark.parametrize("column", ["response", "responses"])
@pytest.mark.parametrize(
    "trials",
    [
        [({"stimulus": "c1-LL"}, {"agent_a": "Approaching", "agent_b": "Avoiding"})],
        [({}, {"c1-LL_a": "Approaching", "c1-LL_b": "Avoiding"})],
        [
            ({"stimulus": "c1-LL", "agent": "a"}, {"Q0": "Approaching"}),
            ({"stimulus": "c1-LL", "agent": "b"}, {"Q0": "Avoiding"}),
        ],
    ],
)
def test_jspsych_surveys(read, column, trials):
    pages = [
        {"trial_type": "survey-multi-choice", column: json.dumps(answers), **data}
        for data, answers in trials
    ]
    assert read(jspsych({"stimulus": "Hello", column: "0"}, *pages, run_id="p1"))[0] == BOTH


def test_two_survey_answers_that_name_no_agent_are_refused(read):
    page = {"stimulus": "c1-LL", "response": '{"Q0":"Approaching","Q1":"Avoiding"}'}
    with pytest.raises(InputError, match='lacks "agent"'):
        read(jspsych(page))
    with pytest.raises(InputError, match="both hold answers"):
        read(jspsych(page | {"agent": "a"}))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"stimulus": "c9-LL"}, 'Row 4: stimulus "c9-LL"'),
        ({"agent": ""}, "Row 4: agent is empty"),
        ({"response": "aproaching"}, 'Row 4: response "aproaching"'),
    ],
)
def test_a_mistyped_trial_is_refused_and_not_taken_for_another_screen(read, mistake, message):
    trial = {"stimulus": "c1-LL", "agent": "a", "response": "avoiding"}
    with pytest.raises(InputError, match=message):
        read(jspsych(WELCOME, trial, trial | mistake))


def test_joined_files_keep_their_headers(read):
    one, other = (
        jspsych({"stimulus": "c1-LL", "agent": "a", "response": "avoiding"}, subject=person)
        for person in ("p1", "p2")
    )
    found, notes = read(one + other)
    assert found == ["p1 c1-LL a avoiding", "p2 c1-LL a avoiding"]
    assert "1 row with the header again (row 3)" in notes


def psychopy(header, *rows):
    """Each line ends with the session's details and a spare separator."""
    details = {"participant": "p1", "date": "2024-03-01_09h00.12.345", "psychopyVersion": "2023.2"}
    lines = [[*row.split(","), *details.values(), ""] for row in rows]
    return [[*header.split(","), *details, ""], *lines]


def test_psychopy_keys_are_read_and_the_right_answer_is_not(read):
    rows = psychopy(
        "movie,agent,answer,corrAns,practice_loop.thisN,trials.thisN,welcome.keys,key_resp.keys",
        ",,,,,,space,",
        "media\\c1-LL.mp4,a,avoiding,avoiding,0,,,j",
        "media\\c1-LL.mp4,a,avoiding,avoiding,,0,,f",
        "media\\c1-LL.mp4,b,approaching,approaching,,1,,['j']",
        "media\\c7-LL.mp4,b,approaching,approaching,,2,,None",
        "media\\c7-LL.mp4,a,approaching,approaching,,3,,f",
    )
    found, notes = read(rows, "F=approaching;J=avoiding")
    assert found == [*BOTH, "p1 c7-LL a approaching"]
    assert 'Ignored "answer", "corrAns", though the values look like answers' in notes
    assert "Left out 1 empty answer (row 6)" in notes
    with pytest.raises(InputError, match='response "f" is not one of'):
        read(rows)


def test_psychopy_with_a_component_for_each_agent_or_each_block(read):
    by_agent = psychopy(
        "stimulus,trials.thisN,slider_a.response,slider_a.rt,mouseB.clicked_name",
        ",,,,",
        "c1-LL,0,Approaching,1.5,['avoiding']",
    )
    by_block = psychopy(
        "stimulus,agent,first.thisN,resp1.keys,resp2.keys", "c1-LL,a,0,0,", "c1-LL,b,,,1"
    )
    assert read(by_agent)[0] == read(by_block, BUTTONS)[0] == BOTH
    assert "empty" not in read(by_block, BUTTONS)[1]


def qualtrics(questions, *people, import_ids=True):
    about = {"StartDate": "Start Date", "Status": "Response Type", "IPAddress": "IP Address"}
    about |= {"Finished": "Finished", "ResponseId": "Response ID", **questions}
    ids = [[json.dumps({"ImportId": name}) for name in about]] * import_ids
    rows = [
        ["2024-03-01 09:00:00", status, "192.0.2.1", finished, f"R_{at}", *answers]
        for at, (status, finished, *answers) in enumerate(people, 1)
    ]
    return [list(about), list(about.values()), *ids, *rows]


QUESTIONS = {
    "Q1": "Do you consent?",
    "Q2_1": "Watch clip c1-LL-long.\nWhat is each agent trying to do? - Agent A",
    "Q2_2": "Watch clip c1-LL-long.\nWhat is each agent trying to do? - Agent B",
    "Q3_First Click": "Timing of clip c1-LL-long, agent a - First Click",
}


@pytest.mark.parametrize("saved_as", ["labels", "numbers", "workbook"])
def test_qualtrics(read, saved_as):
    if saved_as == "numbers":
        people = [(0, 1, 1, 1, 2, 3.5), (1, 1, 1, 1, 1, 2.2), (0, 0, 1, 3, -99, 0.7), (8, 1, 1, 1)]
    else:
        people = [
            ("IP Address", "True", "Yes", "Approaching", "Avoiding", 3.5),
            ("Survey Preview", "True", "Yes", "Approaching", "Approaching", 2.2),
            ("IP Address", "False", "Yes", "Can’t tell", "", 0.7),
            ("Spam", "True", "Yes", "Avoiding"),
        ]
    rows = qualtrics(QUESTIONS, *people, import_ids=saved_as != "workbook")
    codes = "1=approaching,2=avoiding,3=cant_tell" * (saved_as == "numbers")
    found, notes = read({"Sheet0": rows} if saved_as == "workbook" else rows, codes)
    assert found == [
        "R_1 c1-LL-long a approaching",
        "R_1 c1-LL-long b avoiding",
        "R_3 c1-LL-long a cant_tell",
    ]
    assert "2 rows marked as preview, test or spam" in notes
    assert "Left out 1 empty answer" in notes
    assert '"StartDate", "IPAddress", "Q1", "Q3_First Click"' in notes


@pytest.mark.parametrize(
    ("questions", "answers", "message"),
    [
        ({"Q1": "What is it doing?"}, ["Avoiding"], 'lacks "stimulus", "agent".* like "c1-LL_a"'),
        ({"c1-LL_a": ""}, ["4"], 'Row 4: response "4" is not one of'),
        ({"Q1": "Clip c1-LL, agent a", "Q2": "Clip c1-LL, agent b"}, [4, 5], 'response "4"'),
        ({"c1-LL_red": ""}, ["Avoiding"], 'agent "red" is a colour'),
        ({"c1-LL_a": "", "c1-LL_b": ""}, ["Avoiding", "?"], 'Row 4, column "c1-LL_b": response'),
        ({"Q1": "c1-LL agent a: aim", "Q2": "c1-LL agent a: ease"}, [0, 1], "both hold answers"),
    ],
)
def test_what_qualtrics_leaves_unclear_is_refused(read, questions, answers, message):
    with pytest.raises(InputError, match=message):
        read(qualtrics(questions, ("IP Address", "True", *answers)), BUTTONS)


def test_a_wide_table_s_other_columns_are_never_answers(read):
    header = ["Subject", "c1.LL_a", "c1.LL_a_confidence", "c1.LL_a_ease", "B c1-LL", "c9-LL_a"]
    found, notes = read([header, ["p1", 0, 2, 1, 1, "avoiding"]], BUTTONS)
    assert found == BOTH
    assert 'Ignored "c9-LL_a", though the values look like answers' in notes


def test_a_second_go_at_a_survey_is_no_second_showing(read):
    with pytest.raises(InputError, match=r'Row 3: participant "p1" .*see row 2\) elsewhere'):
        read([["subject", "c1-LL_a"], ["p1", "avoiding"], ["p1", "approaching"]])


def test_every_sheet_is_read_or_named(read):
    monday = [LONG, ["p1", "c1-LL", "a", "approaching"]]
    tuesday = [["Notes"], [], LONG[::-1], ["avoiding", "b", "c1-LL", "p1"]]
    found, notes = read({"Monday": monday, "Ages": [["subject", "age"]], "Tuesday": tuesday})
    assert found == BOTH
    assert '"Monday", "Tuesday"' in notes
    assert 'Ignored the other sheets: "Ages"' in notes
    with pytest.raises(InputError, match=r'Sheet "Copy", row 2: .*see sheet "Monday", row 2'):
        read({"Monday": monday, "Copy": monday})
    with pytest.raises(InputError, match='Sheet "Friday": The header lacks "participant"'):
        read({"Monday": monday, "Friday": [row[1:] for row in monday]})


def test_a_clean_file_brings_no_note(read):
    assert read([LONG, *(line.split() for line in BOTH)]) == (BOTH, "")


@pytest.mark.parametrize("text", ["0", "=avoiding", "0=maybe", "0=avoiding,0=approaching"])
def test_bad_codes_are_refused(read, text):
    with pytest.raises(InputError, match="answer codes"):
        read([LONG], text)


CELLS = list(itertools.product(["p1", "p2"], STIMULI, ["upright", "flipped"], "ab"))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.dictionaries(st.sampled_from(CELLS), st.sampled_from(RESPONSES), min_size=1))
def test_a_row_for_each_answer_trial_or_person_says_the_same(read, answers):
    expected = sorted(f"{p} {s} {a} {answer} {o}" for (p, s, o, a), answer in answers.items())
    names = ["participant", "stimulus", "orientation", "agent"]
    for keys in (4, 3, 1):
        rows = {}
        for cell, answer in answers.items():
            rows.setdefault(cell[:keys], {})["_".join(cell[keys:]) or "response"] = answer
        headings = sorted({heading for row in rows.values() for heading in row})
        table = [[*key, *(row.get(name, "") for name in headings)] for key, row in rows.items()]
        assert read([names[:keys] + headings, *table])[0] == expected
