"""Backing up and restoring, between every pair of the databases at hand."""

import hashlib
import json
import stat
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.db.models import JSONField, Value

from experiment_app.hosting.backups.manifest import open_backup, verify
from experiment_app.hosting.backups.tables import read_batches
from experiment_app.hosting.backups.writing import back_up
from experiment_app.models import FileChunk, Job, Recording, RecordingCollection, Team
from experiment_app.results.jobs import simulate
from models_engine.errors import InputError
from tests.installations import IN_USE, new_installation
from tests.people import Visitor, at_once

FIRST_RELEASE = Path(__file__).parents[2] / "releases" / "0.1.0"
EVERY_EXPORT = """
from django.core.management import call_command
for table in ("judgments", "participants"):
    call_command("export", "small", table=table, excluded=True, unfinished=True)
"""
# Without the order of columns or the names of constraints, which depend on how they came about.
SCHEMA = r"""
import re
from django.db import connection
look, cursor = connection.introspection, connection.cursor()
for table in sorted(look.get_table_list(cursor)):
    print(table, sorted(map(str, look.get_table_description(cursor, table.name))))
    print(sorted(map(str, look.get_constraints(cursor, table.name).values())))
if connection.vendor == "sqlite":
    cursor.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
else:
    cursor.execute(
        "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' UNION ALL "
        "SELECT conrelid::regclass || pg_get_constraintdef(oid) FROM pg_constraint "
        "WHERE connamespace = 'public'::regnamespace UNION ALL "
        "SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal"
    )
unnamed = [re.sub(r"INDEX \S+", "INDEX", sql) for (sql,) in cursor.fetchall()]
print(*sorted(sorted(re.findall(r"[^\s(),]+", sql)) for sql in unnamed), sep="\n")
"""


@pytest.fixture
def backup(transactional_db, study, owner, tmp_path):
    """Of an installation with answers, uploads, a model, a running job and awkward values."""
    Visitor(study).finished()
    Visitor(study).finished(red="cant_tell")
    Visitor(study).enrolled().answer(1)
    simulate.start(study, owner, 0, "L2")
    moment = datetime(2026, 3, 1, 2, 3, 4, 567891, UTC)
    for result in (None, Value(None, JSONField()), [0.1, 2**53 + 1, "\\N\t\n“é”"]):
        Job.objects.create(kind="", inputs={}, status="done", result=result, created_at=moment)
    collection = RecordingCollection.objects.create(
        team=Team.objects.create(), slug="c", title="\\.\r\n"
    )
    recording = Recording.objects.create(collection=collection, name="")
    for number, data in enumerate([b"", bytes(range(256)) * 1000]):
        FileChunk.objects.create(recording=recording, number=number, data=data)
    study.outside_models.create(name="M", file_name="m.csv", rows=[["goal", 0.1]], scenes={})
    study.participants.first().pages.create(page="end", answers={"why": "a\tb\n“é”", "age": 30})
    video = study.media.create(sha256="0" * 64, content_type="video/mp4", size=256, seconds=0.1)
    video.chunks.create(number=0, data=bytes(range(256)))
    back_up(tmp_path / "backup")
    return tmp_path / "backup"


def members(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(path, table):
    return [json.loads(line) for line in members(path)[f"{table}.jsonl"].splitlines()]


def comparable(path):
    """PostgreSQL writes the text of JSON values in its own way."""

    def value(cell):
        is_json = isinstance(cell, str) and cell.startswith(("{", "["))
        return json.loads(cell) if is_json else cell

    tables = json.loads(members(path)["manifest.json"])["tables"]
    return {table: [list(map(value, row)) for row in rows(path, table)] for table in tables}


def rewrite(path, changes, honest=False):
    content = members(path) | changes
    if honest:
        manifest = json.loads(content["manifest.json"])
        for table, listed in manifest["tables"].items():
            lines = content[f"{table}.jsonl"]
            listed |= {"rows": lines.count(b"\n"), "sha256": hashlib.sha256(lines).hexdigest()}
        content["manifest.json"] = json.dumps(manifest)
    with ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def test_exports_and_rows_survive_a_move_to_sqlite_and_back(backup, tmp_path, capfd):
    exec(EVERY_EXPORT)
    exported, original = capfd.readouterr().out, comparable(backup)
    assert exported.count("cant_tell") >= 4
    for table in ("media", "media_studies", "mediachunk", "outsidemodel", "pageanswers"):
        assert len(original[f"experiment_app_{table}"]) == 1
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    for kind in dict.fromkeys(["sqlite", IN_USE]):
        with new_installation(kind) as installation:
            installation.run("restore", backup)
            installation.run("backup", backup)
            assert comparable(backup) == original
            assert installation.python(EVERY_EXPORT).splitlines() == exported.splitlines()
            assert installation.query("SELECT count(*) FROM django_q_ormq") == [(1,)]
            nulls = "SELECT count(*) FROM experiment_app_job WHERE result IS NULL"
            assert installation.query(nulls) == [(2,)]
            new_team = installation.python("print(Team.objects.create().pk)")
            assert int(new_team) > Team.objects.latest("pk").pk


def test_restore_is_all_or_nothing_and_overwrites_no_data(backup, tmp_path):
    broken = tmp_path / "broken"
    broken.write_bytes(backup.read_bytes())
    rewrite(broken, {"experiment_app_participant.jsonl": b""}, honest=True)
    slugs = "SELECT slug FROM experiment_app_study ORDER BY id"
    with new_installation() as installation:
        installation.run("migrate")
        built_in = installation.query(slugs)
        assert "refuses the backup" in installation.attempt("restore", broken).stderr
        assert installation.query(slugs) == built_in
        installation.run("restore", backup)
        assert installation.query(slugs) == [("small",)]
        again = installation.attempt("restore", backup)
        assert again.returncode == 1
        assert "overwrites nothing" in again.stderr


def test_a_restored_database_has_the_schema_of_a_migrated_one(tmp_path):
    """Restoring makes tables from the models, so it would miss what a migration makes in SQL."""
    with new_installation() as migrated:
        migrated.run("migrate")
        migrated.run("backup", tmp_path / "today")
        schema = migrated.python(SCHEMA).splitlines()
    for backup in (tmp_path / "today", FIRST_RELEASE / "backup.zip"):
        with new_installation() as restored:
            restored.run("restore", backup)
            assert restored.python(SCHEMA).splitlines() == schema


def test_a_backup_from_before_later_migrations_is_upgraded(tmp_path):
    with new_installation() as old, new_installation() as new:
        old.run("migrate", "experiment_app", "0001")
        old.python("Prediction.objects.create(key='kept', value=1)")
        old.run("backup", tmp_path / "old")
        assert "django_admin_log.jsonl" not in members(tmp_path / "old")
        new.run("restore", tmp_path / "old")
        assert new.query("SELECT key FROM experiment_app_prediction") == [("kept",)]
        assert new.query("SELECT count(*) FROM django_admin_log") == [(0,)]


def test_a_backup_is_of_one_moment_and_holds_up_no_answer(transactional_db, study, tmp_path):
    visitors = []

    def take_part_meanwhile(done, total):
        if len(visitors) < 2:
            visitors.extend(at_once([lambda: Visitor(study).finished()]))

    Visitor(study).enrolled().answer(1)
    back_up(tmp_path / "backup", take_part_meanwhile)
    assert len(visitors) == 2
    assert len(rows(tmp_path / "backup", "experiment_app_participant")) == 1
    assert len(rows(tmp_path / "backup", "experiment_app_trial")) == 1


def test_long_rows_are_backed_up_in_flat_memory(transactional_db, study):
    video = study.media.create(sha256="0" * 64, content_type="video/mp4", size=0, seconds=1)
    for number in range(40):
        video.chunks.create(number=number, data=bytes(2**20))
    tracemalloc.start()
    count = sum(map(len, read_batches(video.chunks.model)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 40
    assert peak < 20 * 2**20


def test_a_failed_backup_leaves_the_last_one(backup):
    before = backup.read_bytes()

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        back_up(backup, interrupt)
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.read_bytes() == before


def test_a_backup_replaces_no_other_file(tmp_path):
    (tmp_path / "thesis").write_text("Chapter 1")
    for path in (tmp_path, tmp_path / "thesis"):
        with pytest.raises(InputError, match="not a backup"):
            back_up(path)


def check(path):
    with open_backup(path) as (archive, manifest):
        verify(archive, manifest)


def test_damage_is_found(backup):
    whole, original = backup.read_bytes(), members(backup)
    for place in range(0, len(whole), len(whole) // 200):
        backup.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            check(backup)
        except InputError:
            continue
        assert members(backup) == original  # the byte was one that nothing reads
    backup.write_bytes(whole[:-30])
    with pytest.raises(InputError, match="not a whole backup"):
        check(backup)
    backup.write_bytes(whole)
    trials = original["experiment_app_trial.jsonl"]
    rewrite(backup, {"experiment_app_trial.jsonl": trials.replace(b"900", b"901")})
    with pytest.raises(InputError, match="table experiment_app_trial does not match"):
        check(backup)
