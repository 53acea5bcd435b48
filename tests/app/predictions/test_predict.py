"""The `predict` command."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError

from models_engine.boxes import OBSERVERS as BOX_OBSERVERS
from models_engine.planning import load_stimuli, predict
from tests.people import SMALL_SET
from tests.results import command

ROOT = Path(__file__).parents[3]
DATA = ROOT / "tests/engine/planning/data"


def posteriors(text):
    header, *rows = csv.reader(text.splitlines())
    assert header == ["stimulus", "agent", "model", "alpha", "beta", "gamma", "p_approach"]
    return {tuple(row[:-1]): float(row[-1]) for row in rows}


def test_it_matches_the_papers_expected_values_with_no_database(tmp_path):
    stimuli = ROOT / "models_engine/stimuli/data/social-goals.json"
    done = subprocess.run(
        [sys.executable, ROOT / "manage.py", "predict", stimuli],
        env=os.environ | {"CHASELAB_DATA": str(tmp_path / "data")},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    expected = posteriors((DATA / "paper-expected.csv").read_text())
    assert posteriors(done.stdout) == pytest.approx(expected, abs=0.001)
    assert list(tmp_path.iterdir()) == []


def test_it_matches_the_expected_values_at_other_parameters():
    expected = posteriors((DATA / "small-expected.csv").read_text())
    found = {}
    for model, alpha, beta, gamma in {key[2:] for key in expected}:
        options = [f"--model={model.lower()}", f"--alpha={alpha}", f"--beta={beta}"]
        output = command("predict", DATA / "small.json", *options, f"--gamma={gamma or 0.5}")[0]
        found |= posteriors(output)
    assert found == pytest.approx(expected, abs=0.001)


def test_an_id_cannot_become_a_formula(tmp_path):
    path = tmp_path / "set.json"
    path.write_text(json.dumps(SMALL_SET).replace("meet", "=1+1"))
    assert command("predict", path, "--model=H1")[0].splitlines()[1].startswith("'=1+1,a,H1,1,1,,")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([DATA / "small.json", "--gamma=1"], "gamma is 1.0; it must be"),
        ([DATA / "small.json", "--beta=nan"], "beta is nan"),
        ([DATA / "small.json", "--parameter=gama=0.5"], "they have alpha, beta, gamma"),
        ([DATA / "small.json", "--model=L3"], "no model 'L3'"),
        ([DATA / "small.json", "--model=pursuit"], "No chosen model reads"),
        (["missing.json"], "missing.json: The file cannot be read"),
    ],
)
def test_bad_input_gives_one_message(arguments, message):
    with pytest.raises(CommandError, match=message):
        command("predict", *arguments)


def test_a_box_world_set_gives_each_models_chance_of_helping():
    path = ROOT / "models_engine/stimuli/data/helping-and-hindering.json"
    stimuli, rows = (
        load_stimuli(path),
        list(csv.DictReader(command("predict", path)[0].splitlines())),
    )
    assert list(rows[0]) == ["stimulus", "agent", "model", "p_help"]
    assert {row["agent"] for row in rows} == {"b"}
    expected = np.concatenate([predict(stimuli, model)[:, 1] for model in BOX_OBSERVERS])
    assert [float(row["p_help"]) for row in rows] == pytest.approx(expected, abs=1e-6)
    output = command("predict", path, "--model=box-cue", "--parameter=weight=2")[0]
    assert output.splitlines()[1].split(",")[2:4] == ["box-cue", "2"]


def test_what_is_not_read_is_named(tmp_path):
    path, (meet, chase) = tmp_path / "set.json", SMALL_SET["stimuli"]
    picture = {"id": "photo", "kind": "image", "file": "a.png", "sha256": "0" * 64}
    waiting = chase | {"a": [[0, 0], [0, 0]]}
    path.write_text(json.dumps(SMALL_SET | {"stimuli": [meet | {"note": 1}, picture, waiting]}))
    with pytest.raises(CommandError, match=r"set.json: Stimulus 'chase': agent a stands still"):
        command("predict", path)
    output, notes = command("predict", path, "--model=H1", "--skip-unreadable")
    assert {key[0] for key in posteriors(output)} == {"meet"}
    assert all(words in notes for words in ("note", "stands still", "reads 'photo'"))
