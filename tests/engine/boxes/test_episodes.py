import json
from itertools import product

import pytest
from hypothesis import given, settings

from models_engine.errors import InputError
from models_engine.stimuli import StimulusSet, parse_stimuli
from models_engine.stimuli.boxes_rules import Frame
from tests.engine.boxes.drawing import drawn, episodes, transposed

ROOM = ["a...*", ".bX..", "....X"]
seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def entry(episode, **changes):
    return StimulusSet((episode,)).to_dict()["stimuli"][0] | changes


def parsed(one):
    [episode] = parse_stimuli({"world": "boxes", "stimuli": [one]})
    return episode


def refusal(one):
    with pytest.raises(InputError) as caught:
        parsed(one)
    return str(caught.value)


def with_last_frame(episode, **changes):
    data = entry(episode)
    data["frames"][-1] |= changes
    return data


@seeded
@given(episodes())
def test_any_legal_episode_survives_a_round_trip(episode):
    for each in (episode, episode.flipped(), transposed(episode)):
        assert parsed(json.loads(json.dumps(entry(each)))) == each
    assert episode.flipped().flipped() == transposed(transposed(episode)) == episode


@pytest.mark.parametrize("turns", ["together", "alternating"])
@pytest.mark.parametrize("b", ["", "e"])
def test_the_next_frames_are_exactly_those_that_pass_the_checks(turns, b):
    episode = drawn(["*a..", ".bX."], ".", b, [((0, 2), (1, 2))], turns)
    squares = list(product(range(2), range(4)))
    for _ in range(2):
        anything = [
            Frame(a, b, (box,), held)
            for a, b, box in product(squares, repeat=3)
            for held in (None, box)
        ]
        legal = [frame for frame in anything if not episode.extended(frame).problems()]
        assert sorted(episode.next_frames(), key=repr) == sorted(legal, key=repr)
        episode = episode.extended(episode.frames[-1])


def test_nothing_follows_the_deadline():
    assert drawn(ROOM, "E", "", steps_allowed=2).next_frames()
    assert drawn(ROOM, "EE", "", steps_allowed=2).next_frames() == []


@pytest.mark.parametrize(
    "data",
    [
        with_last_frame(drawn(ROOM, "..", "eE"), held=None),
        with_last_frame(drawn(ROOM, "..", "e."), b=[2, 1], held=None),
        with_last_frame(drawn(["a...*", "b.X.."], ".", "E"), held=[1, 2]),
        entry(drawn(["a...*", "b.X.."], ".", "E")) | {"walls": [[[0, 1], [0, 0]]] * 2},
        entry(drawn(ROOM, "ES", "")),
        entry(drawn(["a.*Xb"], "..", "wW")),
        entry(drawn(["aXb.*"], ".E", "wE")),
        entry(drawn(["*.aXb"], ".W", "wW")),
        entry(drawn(["a*.b"], "E.", "WE")),
    ],
    ids=[
        "push and let go",
        "let go and walk off",
        "take hold on arriving",
        "a wall twice, and backwards",
        "agents share a square",
        "a box on the target",
        "a follows a box",
        "a box follows a",
        "b carries on after a arrives",
    ],
)
def test_unusual_but_legal_episodes_load(data):
    assert parsed(data).steps == len(data["frames"]) - 1


ALTERNATING = {"turns": "alternating"}
ILLEGAL = {
    "a is at [-1, 0], outside the 3 × 5 grid": entry(drawn(ROOM, "N", "")),
    "a jumps from [0, 0] to [1, 1]": with_last_frame(drawn(ROOM, ".", "S"), a=[1, 1]),
    "a goes through the wall": entry(drawn(ROOM, "E", "", [((0, 0), (0, 1))])),
    "b goes through the wall": entry(drawn(ROOM, ".", "S", [((1, 1), (2, 1))])),
    "a and a box are both at [1, 2] (frame 3)": entry(drawn(ROOM, "EES", "")),
    "b and a box are both at [1, 2]": entry(drawn(ROOM, ".", "E")),
    "two boxes are at [0, 3]": entry(drawn(["abXX*"], "..", "eE")),
    "a box is at [0, 4], outside": entry(drawn(["a*bX"], "..", "eE")),
    "where there is no box": entry(drawn(ROOM, ".", "s")),
    "which is not next to it": with_last_frame(drawn(ROOM, ".", ""), held=[2, 4]),
    "holds the box at [1, 2] through a wall": entry(drawn(ROOM, ".", "e", [((1, 1), (1, 2))])),
    "the box goes through the wall": with_last_frame(
        drawn(ROOM, "..", "eE", [((1, 2), (1, 3))]), held=None
    ),
    "sideways": entry(drawn(ROOM, "..", "eS")),
    "did not hold it": with_last_frame(drawn(ROOM, ".", "E"), boxes=[[1, 3], [2, 4]]),
    "not how b moves": with_last_frame(drawn(ROOM, "..", "e-"), boxes=[[1, 3], [2, 4]]),
    "number of boxes changes from 2 to 1": with_last_frame(drawn(ROOM, ".", ""), boxes=[[1, 2]]),
    "pass through each other": entry(drawn(["*aXb"], ".E", "wW")),
    "a leaves the target": entry(drawn(["a*.b"], "EW", "")),
    "a starts on the target": entry(drawn(ROOM, "E", ""), target=[0, 0]),
    "b acts in a’s turn": entry(drawn(ROOM, "E", "S"), **ALTERNATING),
    "a moves in b’s turn": entry(drawn(ROOM, "EE", ""), **ALTERNATING),
    "two things in one turn": with_last_frame(drawn(ROOM, "..", "eE", **ALTERNATING), held=None),
    "each cost a turn (frame 4)": with_last_frame(
        drawn(["a.bX", "*..X"], "..", "e.", **ALTERNATING), b=[1, 2], held=[1, 3]
    ),
    '"steps_allowed" is 1, which gives at most 2': entry(drawn(ROOM, "EE", ""), steps_allowed=1),
    '"rows" is 17, above the limit of 16': entry(drawn(ROOM, "E", ""), rows=17),
    "is 41, above the limit of 40": entry(drawn(ROOM, "E", ""), steps_allowed=41),
    "9 boxes, above the limit of 8": entry(drawn(["a.b*", "XXXX", "XXXX", "X..."], "E", "")),
    "the target, [3, 0], is outside": entry(drawn(ROOM, "E", ""), target=[3, 0]),
    "two neighbouring squares": entry(drawn(ROOM, "E", ""), walls=[[[0, 0], [1, 1]]]),
    "no key 'hold'": with_last_frame(drawn(ROOM, "E", ""), hold=[1, 2]),
}


@pytest.mark.parametrize("reason", ILLEGAL)
def test_an_illegal_episode_is_refused_with_the_reason(reason):
    message = refusal(ILLEGAL[reason])
    assert "Stimulus 'e'" in message
    assert reason in message


JUNK = [None, True, "x", -1, 2.5, float("nan"), float("inf"), [[]], [1, "2"], [[1, 2, 3]], {"a": 1}]


@pytest.mark.parametrize("key", ["rows", "columns", "walls", "target", "turns", "frames"])
def test_a_value_of_the_wrong_shape_is_refused(key):
    for junk in JUNK:
        assert key.rstrip("s") in refusal(entry(drawn(ROOM, "E", ""), **{key: junk}))


@pytest.mark.parametrize("key", ["a", "b", "boxes", "held"])
def test_a_frame_of_the_wrong_shape_is_refused(key):
    for junk in JUNK[1:]:
        message = refusal(with_last_frame(drawn(ROOM, "E", ""), **{key: junk}))
        assert f'"{key}" is' in message
        assert "(frame 1)" in message


def test_the_scene_follows_each_box_however_the_file_orders_them():
    data = entry(drawn(ROOM, "EE", "eE", turns="alternating", steps_allowed=3))
    data["frames"][-1]["boxes"].reverse()
    assert json.loads(json.dumps(parsed(data).scene(["b", "a"]))) == {
        "kind": "boxes",
        "background": {"rows": 3, "columns": 5, "walls": [], "target": [0, 4], "steps_allowed": 3},
        "paths": [[[1, 1]] * 4 + [[1, 2]], [[0, 0], [0, 1], [0, 1], [0, 2], [0, 2]]],
        "boxes": [[[1, 2], [2, 4]]] * 4 + [[[1, 3], [2, 4]]],
        "held": [None, None, 0, 0, 0],
        "seeker": 1,
        "mover": 0,
        "steps_left": [3, 2, 2, 1, 1],
    }
