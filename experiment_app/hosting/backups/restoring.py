"""Loading a backup into an installation that holds no data."""

import json
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from experiment_app.hosting.backups.manifest import Manifest, member, open_backup, verify
from experiment_app.hosting.backups.tables import (
    Migration,
    Row,
    TableModel,
    columns,
    is_kept,
    tables_after,
    unknown_among,
    write_batch,
)
from experiment_app.jobs.queue import requeue_running_jobs
from experiment_app.models import LogEntry, Prediction, Study, Team, UsedSlug, Version
from experiment_app.storage.database import describe_database, schema_lock
from experiment_app.studies.built_in import BUILT_IN
from models_engine.errors import InputError
from models_engine.progress import Progress, silent

BATCH_BYTES = 2**18
# What a new installation fills by itself. A row in any other table is somebody's data.
SELF_FILLED = {
    *(model._meta.db_table for model in (LogEntry, Prediction, Study, Team, UsedSlug, Version)),
    "auth_permission",
    "django_content_type",
    "axes_accessattempt",
}


def restore(path: Path, progress: Progress = silent) -> Manifest:
    """Build the tables that the backup had, fill them, and upgrade them: all in one transaction."""
    with open_backup(path) as (archive, manifest):
        if unknown_among(manifest.migrations):
            problem = f"A later Chaselab ({manifest.version}) made this backup. Upgrade first."
            raise InputError(problem, source=str(path))
        verify(archive, manifest)
        # SQLite lets a transaction change tables only if its checks were turned off beforehand.
        with (
            schema_lock(connection.settings_dict),
            connection.constraint_checks_disabled(),
            transaction.atomic(),
        ):
            _drop_unused_tables()
            tables = _create_tables(manifest.migrations)
            try:
                _load(archive, manifest, tables, progress)
            except (DataError, IntegrityError, ValueError) as error:
                problem = f"This database refuses the backup: {str(error).splitlines()[0]}."
                raise InputError(problem, source=str(path)) from None
            _upgrade()
            requeue_running_jobs()
    return manifest


def _drop_unused_tables() -> None:
    applied = MigrationRecorder(connection).applied_migrations()
    if not applied:
        return
    tables = tables_after(applied)
    names = [*map(connection.ops.quote_name, tables), "django_migrations"]
    on_postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        if on_postgresql:
            cursor.execute(f"LOCK TABLE {', '.join(names)}")  # no one may arrive after the check
        if unknown_among(applied) or any(_holds_data(table) for table in tables.values()):
            raise InputError(
                f"There are data in {describe_database(connection.settings_dict)}, and restore "
                "overwrites nothing. Point CHASELAB_DATA at a new folder, or DATABASE_URL at a "
                "new database."
            )
        for name in names:
            cursor.execute(f"DROP TABLE {name}{' CASCADE' if on_postgresql else ''}")


def _holds_data(table: TableModel) -> bool:
    rows, name = table._base_manager, table._meta.db_table
    if name == Study._meta.db_table:
        return rows.exclude(slug__in=BUILT_IN, title__in=BUILT_IN.values()).exists()
    if name == LogEntry._meta.db_table:  # which shows whether a built-in study was touched
        return rows.exclude(actor__in=["Chaselab", "Command line"]).exists()
    return is_kept(table) and name not in SELF_FILLED and rows.exists()


def _create_tables(migrations: list[Migration]) -> dict[str, TableModel]:
    """As those migrations leave them, in a fraction of the time that running them would take."""
    tables, recorder = tables_after(migrations), MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        for table in tables.values():
            if not table._meta.auto_created:  # such a table comes with its many-to-many field
                editor.create_model(table)
    for app, name in migrations:
        recorder.record_applied(app, name)
    return tables


def _upgrade() -> None:
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    emit_post_migrate_signal(0, False, connection.alias, apps=apps)


def _load(
    archive: ZipFile, manifest: Manifest, tables: dict[str, TableModel], progress: Progress
) -> None:
    kept = {name: table for name, table in tables.items() if is_kept(table)}
    listed = {name: set(contents.columns) for name, contents in manifest.tables.items()}
    if listed != {name: set(columns(table)) for name, table in kept.items()}:
        raise ValueError("its tables are not those of its migrations")
    done, total = 0, manifest.rows
    for name, table in kept.items():
        for rows in _batches(archive, name):
            write_batch(table, manifest.tables[name].columns, rows)
            done += len(rows)
            progress(done, total)
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(kept.values())):
            cursor.execute(statement)


def _batches(archive: ZipFile, table: str) -> Iterator[list[Row]]:
    with BufferedReader(archive.open(member(table))) as file:  # type: ignore[type-var]
        while lines := file.readlines(BATCH_BYTES):
            yield json.loads(b"[%b]" % b",".join(lines))
