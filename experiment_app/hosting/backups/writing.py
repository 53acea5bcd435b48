"""Writing a backup while the site carries on."""

import hashlib
from contextlib import closing
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from pydantic_core import to_json

from experiment_app.hosting.backups.manifest import (
    MANIFEST,
    Contents,
    Manifest,
    member,
    open_backup,
)
from experiment_app.hosting.backups.tables import (
    columns,
    is_kept,
    read_batches,
    tables_after,
    unknown_among,
)
from experiment_app.storage.database import describe_database
from experiment_app.storage.output_files import FileKind, output_file
from experiment_app.storage.snapshot import snapshot
from models_engine import __version__
from models_engine.errors import InputError
from models_engine.progress import Progress, silent


def back_up(path: Path, progress: Progress = silent) -> Manifest:
    """Only its owner can read the file. It appears, or replaces an older one, once it is whole."""
    with output_file(path, FileKind("a backup", _is_backup), private=True) as file, snapshot():
        return _write(file, progress)


def _is_backup(path: Path) -> bool:
    try:
        with open_backup(path):
            return True
    except InputError:
        return False


def _write(file: IO[bytes], progress: Progress) -> Manifest:
    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    where = describe_database(connection.settings_dict)
    if not migrations:
        raise InputError(
            f"There is nothing to back up in {where}. "
            "Set CHASELAB_DATA or DATABASE_URL as you do for `chaselab serve`."
        )
    if unknown_among(migrations):
        raise InputError(f"A later version of Chaselab has used {where}. Back up with that one.")
    tables = {name: table for name, table in tables_after(migrations).items() if is_kept(table)}
    total = sum(table._base_manager.count() for table in tables.values())
    manifest = Manifest(
        format="chaselab-backup-1",
        version=__version__,
        created_at=timezone.now().isoformat(timespec="seconds"),
        migrations=migrations,
        tables={},
    )
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, table in tables.items():
            checksum, count, done = hashlib.sha256(), 0, manifest.rows
            entry = archive.open(member(name), "w", force_zip64=True)
            with entry, closing(read_batches(table)) as batches:
                for rows in batches:
                    lines = b"\n".join(map(to_json, rows)) + b"\n"
                    checksum.update(lines)
                    entry.write(lines)
                    count += len(rows)
                    progress(done + count, total)
            manifest.tables[name] = Contents(
                columns=list(columns(table)), rows=count, sha256=checksum.hexdigest()
            )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest
