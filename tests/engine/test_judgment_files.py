import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.comparison import RESPONSES
from models_engine.errors import InputError
from models_engine.judgment_files import read_judgments
from models_engine.judgment_files.vocabulary import SHOWN
from tests.designs import goal_design

HEADER = "participant,stimulus,agent,response,orientation,position,score\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("judgments") / "answers.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_judgments(path, goal_design("c3-RL", "-s2", "ab", "AB"), "answers.csv")
        return found.rows.select("participant", "stimulus", "agent", "response", *SHOWN)

    return read


def test_spellings_are_normalised_and_rows_sorted(read):
    found = read(
        "Study 1\n\nSubject;Stimulus;Agent;Response;Color;notes\n"
        "73928e05;C3-rl;B;Can’t tell;Red;x\n007;'-s2;A;Approaching;;\n'=p;AB;a;avoid;green;\n"
    )
    assert found.rows() == [
        ("007", "-s2", "a", "approaching", None, None, None, None),
        ("73928e05", "c3-RL", "b", "cant_tell", None, None, "red", None),
        ("=p", "AB", "a", "avoiding", None, None, "green", None),
    ]


@pytest.mark.parametrize("orientations", [("", ""), ("upright", "flipped")])
def test_a_stimulus_may_be_judged_once_in_each_orientation(read, orientations):
    assert read(HEADER + "".join(f"p,ab,a,avoiding,{way}\n" for way in orientations)).height == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("p,ab,red,avoiding", 'Row 2: agent "red" is a colour'),
        ("p,c9,a,avoiding", 'Row 2: stimulus "c9" is not in this study'),
        ("p,Ab,a,avoiding", "Row 2: .* Match the letter case"),
        ("p,ab,a,", "Row 2: response is empty"),
        ("p,ab,a,avoiding,,57", "Row 2: position .* 1 to 56"),
        ("p,ab,a,avoiding,,,1", "Row 2: score 1 contradicts"),
        ("7.39E+09,ab,a,avoiding", "Row 2: .* spreadsheet"),
        ("p,ab,a,avoiding\n" * 3, r"Row 4: .*see row 2\) twice"),
        ("p,ab,a,avoiding,flipped\n" * 2, "Row 3: .* in this orientation"),
    ],
)
def test_errors_name_the_row_and_the_cause(read, rows, message):
    with pytest.raises(InputError, match=f"^answers.csv: {message}"):
        read(HEADER + rows)


def test_a_missing_column_is_named(read):
    with pytest.raises(InputError, match='lacks "agent"'):
        read("participant,stimulus,response\np,ab,avoiding\n")


def test_problems_of_one_kind_are_a_few_examples_and_a_count(read):
    with pytest.raises(InputError) as raised:
        read(HEADER + "".join(f"p{n},s{n},c,avoiding\n" for n in range(300)))
    stimuli, [agent] = raised.value.problems[:3], raised.value.problems[3:]
    assert [problem[:6] for problem in stimuli] == ["Row 2:", "Row 3:", "Row 4:"]
    assert stimuli[-1].endswith("Likewise 297 more rows.")
    assert agent == 'Row 2: agent "c" is not one of a, b. Likewise 299 more rows.'


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 110), st.integers(0, 110), st.binary() | st.text().map(str.encode))
def test_any_bytes_give_judgments_or_an_input_error(read, place, length, piece):
    content = (HEADER + "p,ab,a,avoiding,upright,3,0\nq,AB,b,cant_tell,,,\n").encode()
    try:
        responses = set(read(content[:place] + piece + content[place + length :])["response"])
    except InputError as error:
        responses = None if error.problems else {None}
    assert responses is None or responses <= set(RESPONSES)
