"""The `narrate` and `compare` commands, run as users run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tracks import chase_csv, game_csv

MANAGE = Path(__file__).parents[2] / "manage.py"


@pytest.fixture
def run(tmp_path):
    files = {
        "chase.csv": chase_csv(),
        "frames.csv": chase_csv("fox", "hen", time="frame"),
        "tag1.csv": game_csv("tag", 1),
        "tag2.csv": game_csv("tag", 2),
        "catch.csv": game_csv("catch"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    def command(line):
        environment = {**os.environ, "CHASELAB_DATA": "data", "DJANGO_SETTINGS_MODULE": ""}
        words = [sys.executable, MANAGE, *line.split()]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert not (tmp_path / "data").exists()
        return done

    return command


def test_narrate_keeps_the_order_of_files(run):
    entries = json.loads(run("narrate frames.csv chase.csv --fps 20 --json").stdout)
    told = [(entry["file"], entry["duration"], entry["ball"]) for entry in entries]
    assert told == [("frames.csv", 5, None), ("chase.csv", 10, None)]
    approaches = [r for r in entries[0]["relations"] if r["relation"] == "approach"]
    assert {(r["agent"], r["target"]) for r in approaches} == {("fox", "hen")}
    assert {"objects", "role_changes", "rules", "narrative"} < set(entries[0])


def test_narrate_as_text(run):
    lines = run("narrate chase.csv --method paper").stdout.splitlines()
    assert lines[0] == "chase.csv (2 objects, 0:10.0, paper method)"
    assert any(line.startswith("   0:00.0 – ") for line in lines)


def test_a_refusal_names_the_file_and_the_option(run):
    done = run("narrate chase.csv frames.csv --json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
    message = done.stderr.splitlines()[-1]
    assert "frames.csv: The file counts frames" in message
    assert message.endswith("Use --fps N.")


def test_compare(run):
    result = json.loads(run("compare tag1.csv catch.csv tag2.csv --json").stdout)
    assert result["files"] == ["tag1.csv", "catch.csv", "tag2.csv"]
    itself, catch, tag = result["similarity"][0]
    assert itself == 1 >= tag > catch
    assert "Alike: tag1.csv, tag2.csv\n" in run("compare tag1.csv catch.csv tag2.csv").stdout
