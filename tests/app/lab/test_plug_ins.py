"""Installed models in the lab's editors."""

import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from experiment_app.lab import readings
from experiment_app.models.lab import content_of
from models_engine.observers import CLIP, Observer, observer
from models_engine.stimuli import builtin_stimuli
from tests.lab_models import plug_ins_installed

MAZE = builtin_stimuli("first-or-second-order").stimuli[0]
EPISODE = builtin_stimuli("helping-and-hindering").stimuli[0]


def test_installed_models_get_curves_or_show_their_faults(owner_client, tmp_path, monkeypatch):
    def read(stimulus, **parameters):
        body = content_of(stimulus) | {"parameters": parameters}
        reply = owner_client.post("/api/lab/explain", body, "application/json").json()
        return {each["model"]: each for each in reply["readings"]}

    with plug_ins_installed(tmp_path, monkeypatch):
        maze, episode = read(MAZE, closing={"weight": 0.3}), read(EPISODE, steady={"p": 0.9})
        expected = observer("closing").posterior(MAZE, {"weight": 0.3, "memory": 0.8})["a"][:, 0]
        groups = owner_client.get("/lab/draw/").context["start"]["parameters"]
    assert np.allclose(maze["closing"]["curves"][0]["p"]["a"], expected, atol=1e-4)
    assert episode["steady"]["curves"] == [
        {"hypothesis": "help", "p": {"b": [0.9] * len(EPISODE.frames)}}
    ]
    assert "closing" not in episode
    assert [group["model"] for group in groups] == ["", "closing", "steady"]
    for found, built_in in [(maze, "L2"), (episode, "depth-2")]:
        assert found[built_in]["curves"]
        assert "RuntimeError: <b>no weights</b>" in found["broken"]["failure"]
        assert "is left out" in found["lab_missing"]["failure"]


class Ending(Observer):
    """Judges the whole clip, at its end alone."""

    name, hypotheses = "ending", ("top", "middle", "bottom")

    def posterior(self, stimulus, parameters):
        return {CLIP: np.array([[stimulus.steps / 100, 0.5 - stimulus.steps / 100, 0.5]])}


def reading_of(model, monkeypatch):
    monkeypatch.setattr(readings, "installed", lambda: {model.name: model})
    [reading] = readings.readings(replace(EPISODE, frames=EPISODE.frames[:4]), {})
    return reading


def test_a_model_of_the_end_alone_has_a_curve_if_it_can_cut_the_clip(monkeypatch):
    model = Ending()
    curves = reading_of(model, monkeypatch)["curves"]
    assert [each["hypothesis"] for each in curves] == list(model.hypotheses)
    assert curves[0]["p"] == {CLIP: [None, None, None, 0.03]}
    model.until = lambda episode, at: replace(episode, frames=episode.frames[: at + 1])
    assert reading_of(model, monkeypatch)["curves"][0]["p"] == {CLIP: [None, 0.01, 0.02, 0.03]}


@pytest.mark.parametrize(
    ("act", "cause"), [(lambda: time.sleep(60), "took over 1 s"), (sys.exit, "SystemExit")]
)
def test_a_model_can_neither_hold_up_nor_end_the_solver(monkeypatch, act, cause):
    monkeypatch.setattr(readings, "PLUG_IN_SECONDS", 1)
    model = Ending()
    model.posterior = lambda *_: act()
    assert cause in reading_of(model, monkeypatch)["failure"]
