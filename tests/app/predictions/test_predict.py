"""The `predict` command."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError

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
        (["missing.json"], "missing.json: The file cannot be read"),
    ],
)
def test_bad_input_gives_one_message(arguments, message):
    with pytest.raises(CommandError, match=message):
        command("predict", *arguments)
