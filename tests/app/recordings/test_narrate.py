"""The `narrate`, `compare` and `tabulate` commands, run as users run them."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.mice import mice
from tests.tracks import as_csv, boris_csv, chase_csv, game_csv

MANAGE = Path(__file__).parents[3] / "manage.py"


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


def test_narrate_joins_files_of_one_animal_each(run, tmp_path):
    trajectory, _ = mice(0, chases=5)
    for name in trajectory.objects:
        (tmp_path / f"pair_{name}.csv").write_bytes(as_csv(trajectory, only=name))
    [entry] = json.loads(run("narrate pair_resident.csv pair_intruder.csv --join --json").stdout)
    assert entry["file"] == "pair_resident.csv + pair_intruder.csv"
    assert [(p["agent"], p["target"]) for p in entry["pursuits"]] == [("resident", "intruder")]


def test_tabulate_joins_trials_compares_groups_and_reads_boris(run, tmp_path):
    scored, groups = {}, {"control": [], "drug": []}
    for seed in range(10):
        group = "drug" if seed % 2 else "control"
        trajectory, bouts = mice(seed, chases=7 if seed % 2 else 1)
        scored[f"trial {seed}"] = [("", "Chasing", *bout) for bout in bouts]
        for at, name in enumerate(trajectory.objects):
            groups[group].append(f"trial{seed}_id{at}.csv")
            (tmp_path / groups[group][-1]).write_bytes(as_csv(trajectory, only=name))
    (tmp_path / "boris.csv").write_bytes(boris_csv(scored))
    given = " ".join(f"--group {name} {' '.join(files)}" for name, files in groups.items())
    done = run(f"tabulate {given} --join --distance 15 --speed 15 --boris boris.csv --json")
    result = json.loads(done.stdout)
    assert "Chase as you define it: more" in done.stderr
    assert len(result["rows"]) == 10 * 2 * len(result["behaviours"])
    assert (result["groups"]["reference"], result["agreement"][0]["scored_bouts"]) == (
        "control",
        40,
    )
    assert result["agreement"][0]["recall"] > 0.9


def test_tabulate_prints_csv(run):
    rows = list(
        csv.DictReader(run("tabulate chase.csv --distance 5 --speed 0.5").stdout.splitlines())
    )
    defined = [row for row in rows if row["behaviour"] == "defined_chase"]
    assert [(r["file"], r["agent"], round(float(r["seconds"])), r["bouts"]) for r in defined] == [
        ("chase.csv", "cat", 10, "1"),
        ("chase.csv", "mouse", 0, "0"),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("chase.csv --distance 5", "needs both --distance and --speed"),
        ("chase.csv --distance nan --speed 1", "distance must be above 0"),
        ("chase.csv --group a chase.csv", "chase.csv: It is given twice"),
        ("--group tag1.csv tag2.csv", "Give --group a name"),
        ("chase.csv --table groups", "at least two groups"),
        ("chase.csv --boris tag1.csv", "tag1.csv: This is not a BORIS export"),
    ],
)
def test_tabulate_refuses_with_one_message(run, line, cause):
    done = run(f"tabulate {line}")
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
