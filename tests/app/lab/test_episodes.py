"""Drawing box-world episodes: the rules, the models' view, and saving."""

import numpy as np
import pytest

from experiment_app.lab.explaining import solver
from experiment_app.models import LabSet
from experiment_app.models.lab import content_of
from models_engine.boxes import OBSERVERS
from models_engine.observers import defaults
from models_engine.stimuli import builtin_stimuli, read_stimuli

EPISODE = builtin_stimuli("helping-and-hindering").stimuli[0]
START = {"a": [0, 0], "b": [1, 1], "boxes": [[1, 2]], "held": None}
HOLDING = START | {"held": [1, 2]}
ROOM = {
    "kind": "boxes",
    "rows": 3,
    "columns": 4,
    "walls": [[[0, 0], [0, 1]]],
    "target": [2, 3],
    "steps_allowed": 3,
    "turns": "together",
    "frames": [START, HOLDING],
}


@pytest.fixture
def post(owner_client):
    return lambda name, body: owner_client.post(f"/api/lab/{name}", body, "application/json")


def test_each_model_gives_its_posterior_after_each_step_at_the_chosen_parameters(post):
    chosen = {"depth-1": {"beta": 1.0}, "box-cue": {"weight": 0.2}}
    reply = post("explain", content_of(EPISODE) | {"parameters": chosen}).json()
    assert reply["steps"] == EPISODE.steps
    for model, reading in zip(OBSERVERS, reply["readings"], strict=True):
        expected = model.posterior(EPISODE, defaults(model) | chosen.get(model.name, {}))["b"]
        [curve] = reading["curves"]
        assert (reading["model"], curve["hypothesis"]) == (model.name, "help")
        assert np.allclose(curve["p"]["b"], expected[:, 0], atol=1e-4)


def test_a_bad_parameter_stops_only_its_own_model(post):
    first, *others = post("explain", ROOM | {"parameters": {"depth-1": {"beta": -1}}}).data[
        "readings"
    ]
    assert "beta is -1" in first["failure"]
    assert all(each["curves"] for each in others)


def test_a_room_too_large_to_plan_in_still_gets_the_cue(post):
    start = START | {"b": [8, 8], "boxes": [[7, 8], [9, 8], [8, 7], [8, 9], [7, 7], [9, 9]]}
    large = {"rows": 16, "columns": 16, "steps_allowed": 40, "frames": [start, start]}
    *planners, cue = post("explain", ROOM | large).json()["readings"]
    assert ["use fewer boxes" in each["refusal"] for each in planners] == [True, True]
    assert cue["curves"]


@pytest.mark.parametrize(
    ("change", "step", "reason"),
    [
        ({"frames": [START, START | {"a": [0, 1]}]}, 1, "Red goes through the wall"),
        ({"frames": [START, START | {"a": [-1, 0]}]}, 1, "Red is at [-1, 0], outside"),
        ({"frames": [START | {"b": [1, 2]}] * 2}, 0, "Green and a box are both at [1, 2]"),
        ({"target": [0, 0]}, 0, "Red starts on the target"),
        ({"frames": [START] * 5}, 4, "deadline was step 3"),
        ({"turns": "alternating"}, 1, "Green acts in Red’s turn"),
        (
            {"frames": [HOLDING, START | {"b": [2, 1], "boxes": [[2, 2]]}]},
            1,
            "Green drags the box at [1, 2] sideways",
        ),
    ],
)
def test_an_illegal_episode_is_located_unexplained_and_unsaved(post, change, step, reason):
    with solver.turn:  # none of this waits for the solver
        [fault] = post("check", ROOM | change).json()
        explained = post("explain", ROOM | change).json()
    assert (fault["step"], reason in fault["reason"]) == (step, True)
    assert (explained["faults"], explained["readings"]) == ([fault], [])
    refusal = post("sets", ROOM | change | {"id": "mine", "title": "T"})
    assert reason in refusal.json()["detail"]
    assert not LabSet.objects.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "tracks"},
        {"rows": 17},
        {"turns": "never"},
        {"walls": [[[0, 0], [2, 2]]]},
        {"walls": "none"},
        {"frames": []},
        {"frames": [START] * 100},
        {"frames": [START | {"boxes": [[2, 2]] * 9}]},
        {"frames": [START | {"held": 1}]},
    ],
)
def test_what_is_no_episode_is_refused(post, change):
    for name in ("check", "explain", "sets"):
        assert post(name, ROOM | change | {"id": "x", "title": "T"}).status_code == 400


def test_a_room_without_moves_is_legal_but_not_yet_a_stimulus(post):
    empty = ROOM | {"frames": [START], "id": "x", "title": "T"}
    assert post("check", empty).json() == []
    assert "a move" in post("explain", empty).json()["obstacle"]
    assert "at least one move" in post("sets", empty).json()["detail"]


def test_a_saved_episode_is_reopened_revised_and_exported(owner_client, post):
    labels = {"id": "mine", "factors": {"zeta": "1", "box": "held"}}
    saved = post("sets", ROOM | labels | {"title": "New"}).json()
    assert owner_client.get(saved["page"]).context["start"]["stimulus"] == ROOM | labels
    revised = content_of(EPISODE) | {"id": EPISODE.id, "revision": 1}
    for status in (200, 409):
        assert owner_client.put(saved["url"], revised, "application/json").status_code == status
    assert list(read_stimuli(owner_client.get("/lab/sets/new/stimuli.json").content)) == [EPISODE]


def test_the_api_schema_offers_both_kinds_of_drawing(owner_client):
    schemas = owner_client.get("/api/v1/schema?format=json").json()["components"]["schemas"]
    for name in ("DrawingQuestion", "FirstStimulus", "AddedStimulus", "RevisedStimulus"):
        maze, episode = (schemas[each["$ref"].split("/")[-1]] for each in schemas[name]["oneOf"])
        assert ("a" in maze["properties"], "frames" in episode["properties"]) == (True, True)
