"""The Python programs in the docs of release 0.1.0 run unchanged.

`0.1.0-programs` holds them verbatim, named for their page. They are text files so that no formatter
touches them.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.stocked import wait_for_jobs
from models_engine import planning
from models_engine.comparison import Grid, Judgments, grid_pieces
from models_engine.planning import parse_stimuli
from models_engine.playground import GAMES, simulate_game
from tests.installations import new_installation
from tests.people import SMALL_SET

PROGRAMS = Path(__file__).parent / "0.1.0-programs"
PASSWORD = "a long test password"
ACCOUNT = f"""
from experiment_app.accounts.tokens import issue_token
from experiment_app.models import Role

user = User.objects.create_superuser("researcher", password="{PASSWORD}")
team = Study.objects.get(slug="social-goals").team
Membership.objects.get_or_create(team=team, user=user, role=Role.OWNER)
print(issue_token(user, "Notebook"))
"""


def run(name, **given):
    """The program's variables. `given` are those that a fragment takes from the text around it."""
    return runpy.run_path(str(PROGRAMS / f"{name}.txt"), given)


@pytest.fixture
def tracker_files(tmp_path, monkeypatch):
    """A simulated game of Tag that counts frames, under both names that the programs open."""
    game, _ = simulate_game("tag", np.random.default_rng(0), duration=40, rate=30, players=3)
    rows = [
        f"{frame},{name},{x:.3f},{y:.3f}"
        for frame, places in enumerate(game.positions)
        for name, (x, y) in zip(game.objects, places, strict=True)
    ]
    for name in ("mice.csv", "odd.csv"):
        (tmp_path / name).write_text("\n".join(["frame,id,x,y", *rows]))
    monkeypatch.chdir(tmp_path)


def test_predicting_and_explaining():
    assert run("models-1")["clip"].id == "c3-RL"


def test_narrating_simulated_games(capsys):
    assert len(run("narratives-1")["stories"]) == 24
    summary, table = capsys.readouterr().out.splitlines()
    assert summary.endswith(".")
    assert all(f"'label': '{game}'" in table for game in GAMES)


def test_reading_a_tracker_file(tracker_files):
    made = run("tracker-files-1")
    assert (list(made["game"].objects), made["game"].rate) == (["A", "B", "C"], pytest.approx(30))
    assert made["reading"].needs == "fps"


def test_reporting_fitting_and_power(capsys, monkeypatch):
    """On the built-in set whose mazes are small, which takes a fifth of the time."""
    quick = planning.builtin_stimuli("first-or-second-order")
    monkeypatch.setattr(planning, "builtin_stimuli", {"social-goals": quick}.get)
    run("statistics-1")
    at_paper_parameters, fitted, told_apart = capsys.readouterr().out.splitlines()
    assert "L2" in at_paper_parameters
    assert "L2" in fitted
    assert "'L1-L2': " in told_apart


def test_judgments_from_arrays():
    arrays = {"participant": [7, 7], "stimulus": [0, 1], "agent": [0, 1], "response": [2, 0]}
    made = []

    class Recorded(Judgments):
        """The fragment throws its result away."""

        @classmethod
        def from_arrays(cls, *arguments, **options):
            made.append(Judgments.from_arrays(*arguments, **options))

    run("statistics-2", Judgments=Recorded, stimuli=parse_stimuli(SMALL_SET), **arrays)
    assert made[0].response.tolist() == [2, 0]


def test_solving_a_grid_in_pieces():
    made = run("statistics-3", stimuli=parse_stimuli(SMALL_SET), grid_pieces=grid_pieces, Grid=Grid)
    assert isinstance(made["grid"], Grid)
    assert {len(key) for key in made["results"]} == {32}


def test_the_programs_that_call_a_server(tracker_files):
    with new_installation() as site:
        server = site.serve("--processes=1")
        token = site.python(ACCOUNT)
        site.run("simulate", "social-goals", "--participants=3")
        wait_for_jobs(site)
        # The programs name port 8000, which may be taken, so the server acts as their proxy.
        env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        env |= {"http_proxy": f"http://127.0.0.1:{server.port}", "CHASELAB_TOKEN": token}

        def output_of(name, typed=""):
            done = subprocess.run(
                [sys.executable, PROGRAMS / f"{name}.txt"],
                input=typed,
                env=env,
                capture_output=True,
                text=True,
                timeout=300,
                start_new_session=True,  # with no terminal, getpass reads standard input
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        means = output_of("data-1").splitlines()
        assert means[0].split() == ["mean", "sem"]
        assert len(means) == 2 + 28 * 2
        told = output_of("recordings-1", f"researcher\n{PASSWORD}\n").removeprefix("Account: ")
        assert told.strip() in site.run("narrate", "mice.csv", "--fps=30")
        assert "chase" in told
