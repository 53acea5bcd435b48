"""Loading a backup into an installation that holds no data."""

import json
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.apps import apps
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from experiment_app.hosting.backups.manifest import Manifest, member, open_backup, verify
from experiment_app.hosting.backups.tables import (
    TableModel,
    columns,
    is_kept,
    tables_after,
    unknown_among,
    write_rows,
)
from experiment_app.jobs.queue import requeue_running_jobs
from experiment_app.models import LogEntry, Prediction, Study, Team, UsedSlug, Version
from experiment_app.storage.database import describe_database, schema_lock
from experiment_app.studies.built_in import BUILT_IN
from models_engine.errors import InputError
from models_engine.progress import Progress, silent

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
            _migrate(set(manifest.migrations))
            try:
                _load(archive, manifest, progress)
            except (DataError, IntegrityError, ValueError) as error:
                problem = f"This database refuses the backup: {str(error).splitlines()[0]}."
                raise InputError(problem, source=str(path)) from None
            _migrate(None)
            emit_post_migrate_signal(0, False, connection.alias, apps=apps)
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


def _migrate(wanted: set[tuple[str, str]] | None) -> None:
    """Apply those migrations, or all."""
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    if wanted is not None:
        plan = [step for step in plan if (step[0].app_label, step[0].name) in wanted]
    executor.migrate(None, plan)


def _load(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    tables = tables_after(manifest.migrations)
    kept = {name: table for name, table in tables.items() if is_kept(table)}
    listed = {name: set(contents.columns) for name, contents in manifest.tables.items()}
    if listed != {name: set(columns(table)) for name, table in kept.items()}:
        raise ValueError("its tables are not those of its migrations")
    done, total = 0, manifest.rows

    def rows(name: str) -> Iterator[list[Any]]:
        nonlocal done
        with BufferedReader(archive.open(member(name))) as lines:  # type: ignore[type-var]
            for line in lines:
                done += 1
                progress(done, total)
                yield json.loads(line)

    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # a migration that adds a key leaves it immediate
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for name in kept:  # a migration may have added rows that the backup has too
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
        for name, table in kept.items():
            write_rows(table, manifest.tables[name].columns, rows(name))
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(kept.values())):
            cursor.execute(statement)
