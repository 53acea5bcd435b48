"""What every command has in common: its output's encoding, and how it refuses."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.servers import MANAGE, Installation, free_port
from models_engine.errors import InputError
from tests.people import SMALL_SET

FAULTY_SET = SMALL_SET | {"stimuli": [{"id": f"s{n}", "maze": "door", "b": []} for n in range(300)]}


@pytest.fixture(scope="module")
def original():
    with Installation() as installation:
        installation.run("migrate")
        installation.python("User.objects.create_user('ada')")
        yield installation


@pytest.fixture
def installation(original):
    with Installation() as copy:
        shutil.copytree(original.data, copy.data)
        yield copy


@pytest.fixture
def run_read_only(installation, require):
    """Runs a command while some paths cannot be written, even if the tests run as root."""
    unprivileged = []
    if os.geteuid() == 0:
        require(shutil.which("setpriv"), "setpriv, to make root obey permissions")
        unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]

    def run(paths, *arguments):
        for path in paths:
            path.chmod(0o500)
        try:
            command = [*unprivileged, *MANAGE, *map(str, arguments)]
            options = {"env": installation.env, "cwd": installation.folder, "timeout": 120}
            return subprocess.run(command, capture_output=True, text=True, **options)
        finally:
            for path in paths:
                path.chmod(0o700)

    return run


def only_message(done):
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    return message


def run_as_on_windows(installation, *arguments):
    """The bytes of `command > file` where the default encoding is Western European Windows's."""
    env = installation.env | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run([*MANAGE, *map(str, arguments)], env=env, capture_output=True)


def test_output_is_utf8_whatever_the_systems_encoding(installation):
    greek = SMALL_SET | {
        "stimuli": [one | {"id": f"ω {one['id']}"} for one in SMALL_SET["stimuli"]]
    }
    file = installation.folder / "set.json"
    file.write_text(json.dumps(greek))
    assert (
        "ω meet" in run_as_on_windows(installation, "predict", file, "--model=H1").stdout.decode()
    )
    assert "“ω”" in run_as_on_windows(installation, "analyze", "ω").stderr.decode()

    installation.run("simulate", "first-or-second-order", "--participants=6", "--seed=1")
    analyze = ["analyze", "first-or-second-order", "--source=simulated"]
    printed = run_as_on_windows(installation, *analyze).stdout.decode()
    assert printed == installation.run(*analyze)
    assert not printed.isascii()


@pytest.mark.parametrize(
    "command",
    [
        "migrate",
        "serve",
        "worker",
        "analyze social-goals",
        "export social-goals --table=participants",
        "simulate social-goals --participants=1",
        "backup backup.zip",
        "changepassword ada",
    ],
)
def test_a_read_only_data_folder_gets_one_message(installation, run_read_only, command):
    port = [f"--port={free_port()}"] * (command == "serve")
    done = run_read_only([installation.data], *command.split(), *port)
    assert f"cannot write to {installation.data}:" in only_message(done)


def test_a_read_only_database_is_backed_up_but_not_served(installation, run_read_only):
    file = installation.data / "chaselab.sqlite3"
    done = run_read_only([file], "serve", f"--port={free_port()}")
    assert f"cannot write to {file}:" in only_message(done)
    assert run_read_only([file], "backup", "backup.zip").returncode == 0


def test_a_damaged_database_gets_one_message(installation):
    file = installation.data / "chaselab.sqlite3"
    file.write_text("These are no tables. " * 100)
    for command in ["migrate", "analyze social-goals"]:
        message = only_message(installation.attempt(*command.split()))
        assert f"Cannot use {file}: file is not a database." in message


def test_a_database_that_needs_upgrading_is_named_as_such(installation):
    installation.run("migrate", "sessions", "zero")
    message = only_message(installation.attempt("analyze", "social-goals"))
    assert "Run `chaselab migrate` first" in message


@pytest.mark.parametrize(
    ("count", "heading", "last"),
    [(20, "20 problems", "Row 20."), (300, "At least 300 problems", "…and at least 280 more.")],
)
def test_a_refusal_lists_twenty_problems_and_counts_the_rest(count, heading, last):
    error = InputError(*(f"Row {n}." for n in range(1, count + 1)), source="f.csv")
    lines = str(error).splitlines()
    assert (lines[0], lines[-1]) == (f"f.csv: {heading}", f"  - {last}")
    assert len(lines) == 21 + (count > 20)
    assert len(error.problems) == count


def test_a_command_does_not_print_three_hundred_problems(installation):
    file = installation.folder / "set.json"
    file.write_text(json.dumps(FAULTY_SET))
    lines = installation.attempt("predict", file).stderr.splitlines()
    assert (len(lines), lines[-1]) == (22, "  - …and at least 280 more.")


def test_a_new_data_folder_is_made_when_the_signing_key_is_given():
    with Installation(CHASELAB_SECRET_KEY="a key that is kept elsewhere") as installation:
        installation.run("migrate")
        assert not (installation.data / "secret-key").exists()


def test_nothing_is_restored_into_a_read_only_folder(installation, run_read_only):
    backup = installation.folder / "backup.zip"
    installation.run("backup", backup)
    shutil.rmtree(installation.data)
    installation.data.mkdir()
    done = run_read_only([installation.data], "restore", backup)
    assert f"cannot write to {installation.data}:" in only_message(done)


def test_openblas_is_held_to_one_thread_before_numpy_loads():
    code = (
        "import os, sys; from experiment_app.__main__ import main; main(); "
        "print(os.environ['OPENBLAS_NUM_THREADS'], 'numpy' in sys.modules)"
    )
    env = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    said = subprocess.check_output([sys.executable, "-c", code, "--version"], env=env, text=True)
    assert said.splitlines()[-1] == "1 False"
