import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.planning import (
    BUILTIN_SETS,
    IllegalStep,
    Maze,
    StimulusSet,
    builtin_stimuli,
    illegal_steps,
    load_stimuli,
    parse_stimuli,
    read_stimuli,
)

DOOR = ["..#..", ".....", "..#.."]
ENTRY = {"id": "s1", "maze": "door", "a": [[1, 0], [1, 1]], "b": [[1, 4], [0, 4]]}


def door_set(rows=DOOR, **changes):
    return {"mazes": {"door": rows}, "stimuli": [ENTRY | changes]}


def problems(data):
    with pytest.raises(InputError) as caught:
        parse_stimuli(data)
    return caught.value.problems


@pytest.mark.parametrize("name", BUILTIN_SETS)
def test_a_set_and_its_flipped_copy_survive_a_round_trip(name):
    stimuli = builtin_stimuli(name)
    assert parse_stimuli(stimuli.to_dict()) == stimuli
    flipped = StimulusSet(tuple(stimulus.flipped() for stimulus in stimuli))
    assert parse_stimuli(flipped.to_dict()) == flipped
    assert tuple(stimulus.flipped() for stimulus in flipped) == stimuli.stimuli


@pytest.mark.parametrize("key", ["Factors", "factor", "FACTOR"])
def test_factors_under_another_spelling_are_kept(key):
    [stimulus] = parse_stimuli(door_set(**{key: {"gap": "left"}}))
    assert stimulus.factors == {"gap": "left"}


def test_flipping_turns_rows_and_leaves_columns():
    [stimulus] = parse_stimuli(door_set(["#....", ".....", "....."]))
    assert stimulus.flipped().maze.rows == (".....", ".....", "#....")
    assert stimulus.flipped().b == ((1, 4), (2, 4))


def test_different_mazes_with_one_name_are_kept_apart():
    both = (*parse_stimuli(door_set()), *parse_stimuli(door_set(["....."] * 3, id="s2")))
    again = parse_stimuli(StimulusSet(both).to_dict())
    assert [stimulus.maze.rows for stimulus in again] == [stimulus.maze.rows for stimulus in both]


def test_the_digest_follows_content_and_not_spelling():
    def digest(**changes):
        return parse_stimuli(door_set(**changes)).digest

    assert digest(factors={"x": 1, "y": "2"}) == digest(factors={"y": 2, "x": "1"})
    assert digest(a=[[1.0, 0.0], [1.0, 1.0]]) == digest() != digest(a=[[1, 0], [0, 0]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (door_set(a=[[0, 1], [0, 2]]), "agent a is inside the wall at [0, 2] (step 1)"),
        (door_set(a=[[1, 0], [1, 2]]), "jumps from [1, 0] to [1, 2]"),
        (door_set(a=[[0, 1], [1, 2]]), "cuts the corner"),
        (door_set(b=[[-1, 4], [0, 4]]), "outside the 3 × 5 maze"),
        (door_set(a=[[1, 0], [1, 1], [1, 2]]), "same length"),
        (door_set(a=[[1, 0]], b=[[1, 4]]), "at least one step"),
        (door_set(a=[[1, 0], [1, 1]] * 101), "above the limit of 200"),
        (door_set(a=[[1, 0], [1, 0.5]]), "whole numbers"),
        (door_set(["..#.."] * 3), "cannot reach each other"),
        (door_set(["..#..", "....", "..#.."]), "row 1 has 4 squares"),
        (door_set(["..X..", ".....", "..#.."]), "'X' at column 2"),
        (door_set(["." * 49] * 3), "above the limit of 48 × 48"),
        (door_set(maze="hall"), "'hall', is not a name"),
        (door_set(id="x" * 65), "1 to 64 characters"),
        (door_set(factors={"context": [1]}), "factor 'context'"),
        (door_set() | {"stimuli": [ENTRY, ENTRY]}, "2 stimuli have the id 's1'"),
        (door_set() | {"stimuli": []}, "1 to 2000 stimuli"),
    ],
)
def test_each_fault_is_named_once(data, message):
    [problem] = problems(data)
    assert message in problem


def test_all_faults_are_named_together():
    data = door_set(a=[[1, 0], [1, 2]], b=[[0, 3], [0, 2]])
    data["mazes"]["ragged"] = ["..", "."]
    data["stimuli"].append(ENTRY | {"id": "s2", "b": None})
    assert [problem.split(":")[0] for problem in problems(data)] == [
        "Maze 'ragged'",
        "Stimulus 's1'",
        "Stimulus 's1'",
        "Stimulus 's2'",
    ]


def test_illegal_steps_are_located():
    path = [(0, 1), (0, 2), (1, 3), (1, 4), (1, 4)]
    assert illegal_steps(Maze("door", tuple(DOOR)), path) == [
        IllegalStep(1, "is inside the wall at [0, 2]"),
        IllegalStep(4, "stands still at [1, 4], but agents must move at every step"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(tmp_path, encoding):
    path = tmp_path / "set.json"
    path.write_text(json.dumps(door_set(), indent=1), encoding, newline="\r\n")
    assert load_stimuli(path) == parse_stimuli(door_set())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n"mazes": }', "Line 2, column 10"),
        (b'{"mazes": {"m": [], "m": []}}', "'m' appears twice"),
        (b'{"caf\xe9": 1}', "UTF-8"),
        (b"[" * 100_000, "nested"),
    ],
    ids=["syntax", "repeated key", "encoding", "depth"],
)
def test_unreadable_content_names_the_file_and_the_cause(content, message):
    with pytest.raises(InputError, match=f"^set.json: .*{message}"):
        read_stimuli(content, "set.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.json: The file cannot be read"):
        load_stimuli(tmp_path / "absent.json")


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(".#s", max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["rows", "id", "maze", "a", "factors"]), any_json)
def test_any_value_is_refused_politely_or_survives_a_round_trip(key, value):
    stimuli = None
    with suppress(InputError):
        stimuli = parse_stimuli(door_set(**{key: value}))
    assert stimuli is None or parse_stimuli(stimuli.to_dict()) == stimuli
