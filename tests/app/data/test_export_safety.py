"""An export is one moment's data or an error, and it destroys no other file."""

import errno
import io
import os
import signal
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from experiment_app.data.exports.answer_rows import AnswerRows
from experiment_app.data.exports.downloads import Download
from experiment_app.participation.erasure import erase
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.reports import Filters
from tests.downloads import body, command
from tests.people import Visitor, at_once

PEOPLE = 120  # more than one batch


@pytest.fixture
def bring(study, tmp_path):
    def run(stimulus):
        rows = [f"p{n},{stimulus},a,avoiding" for n in range(PEOPLE)]
        (tmp_path / "in.csv").write_text("\n".join(["participant,stimulus,agent,response", *rows]))
        command("import_judgments", study.slug, tmp_path / "in.csv")

    solve_protocol(study.protocol)
    run("meet")
    return run


def content(name, file):
    if name == "workbook":
        return [list(sheet.values) for sheet in openpyxl.load_workbook(file)]
    return file.getvalue()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("name", ["responses", "participants", "workbook", "archive"])
def test_writes_during_an_export_neither_wait_nor_show(study, owner, bring, name):
    def export(progress):
        file = io.BytesIO()
        Download(study, name, Filters("imported")).write(file, owner, progress)
        return content(name, file)

    def write():
        bring("chase")
        erase(study.participants.get(label="p99"), owner)
        Visitor(study).finished()

    def write_once(done, total):
        if pending:
            at_once([pending.pop()])  # on another connection, and it would time out on a lock

    before, pending = export(lambda *_: None), [write]
    assert export(write_once) == before
    assert not pending
    assert export(lambda *_: None) != before


@pytest.mark.parametrize(
    "address", ["/studies/small/data/judgments.csv", "/api/v1/studies/small/tables/judgments.csv"]
)
def test_a_slow_reader_gets_everyone_whatever_is_imported_meanwhile(bring, owner_client, address):
    before = body(owner_client.get(f"{address}?source=imported"))
    response = owner_client.get(f"{address}?source=imported")
    bring("chase")
    assert body(response) == before
    assert before.count(b"\n") == 1 + PEOPLE


@pytest.fixture
def break_midway(monkeypatch):
    """Makes the judgments table call a function after its first rows."""

    def arm(fail):
        read = AnswerRows.__iter__

        def batches(rows):
            yield next(read(rows))
            fail()

        monkeypatch.setattr(AnswerRows, "__iter__", batches)

    return arm


def disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_failure_gives_an_error_and_no_part_of_a_file(
    study, bring, owner_client, tmp_path, break_midway
):
    folder = tmp_path / "out"
    folder.mkdir()
    command("export", "small", "--source=imported", "--archive", folder / "old.zip")
    old = (folder / "old.zip").read_bytes()
    break_midway(disk_full)

    for option, name in (("--archive", "old.zip"), ("--workbook", "new.xlsx")):
        with pytest.raises(CommandError, match=f"{name}: It cannot be written: No space"):
            command("export", "small", "--source=imported", option, folder / name)
    assert [path.read_bytes() for path in folder.iterdir()] == [old]
    printed = io.StringIO()
    with pytest.raises(CommandError, match="No space"):
        call_command("export", "small", "--source=imported", "--table=judgments", stdout=printed)
    assert printed.getvalue() == ""
    response = owner_client.get("/studies/small/data/judgments.csv?source=imported")
    assert response.status_code == 400
    assert "No space" in response.text
    assert study.team.log.filter(action__startswith="exported").count() == 1


def test_a_stopped_command_leaves_no_draft(bring, tmp_path, break_midway):
    break_midway(lambda: os.kill(os.getpid(), signal.SIGTERM))
    with pytest.raises((KeyboardInterrupt, SystemExit, CommandError)):
        command("export", "small", "--source=imported", "--archive", tmp_path / "a.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.django_db(transaction=True)
def test_a_command_replaces_only_a_file_of_its_own_kind(study, tmp_path):
    Visitor(study).finished()
    commands = {
        "backup": ["backup"],
        "archive": ["export", "small", "--archive"],
        "workbook": ["export", "small", "--workbook"],
    }
    for name, arguments in commands.items():
        command(*arguments, tmp_path / name)
    with closing(sqlite3.connect(tmp_path / "db.sqlite3")) as database:
        database.execute("CREATE TABLE answers (value)")
    (tmp_path / "db.sqlite3-wal").touch()
    (tmp_path / "link").symlink_to(tmp_path / "db.sqlite3")
    (tmp_path / "thesis").write_text("Chapter 1")
    openpyxl.Workbook().save(tmp_path / "mine.xlsx")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as photos:
        photos.writestr("a", "")

    for name, arguments in commands.items():
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        for path in {*before, tmp_path, tmp_path / "db.sqlite3-journal"} - {tmp_path / name}:
            with pytest.raises(CommandError, match="Name another file"):
                command(*arguments, path)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        assert "Wrote" in command(*arguments, tmp_path / name)
    with pytest.raises(CommandError, match=r"a\.zip: It cannot be written"):
        command("export", "small", "--archive", tmp_path / "absent/a.zip")
