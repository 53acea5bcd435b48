from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from experiment_app.hosting.backups.restoring import restore
from experiment_app.management.base import ChaselabCommand, progress_bar
from experiment_app.storage.database import describe_database


class Command(ChaselabCommand):
    help = "Set up an empty data folder or database from a backup. It never overwrites data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="made by `chaselab backup`")

    def handle(self, *args: Any, **options: Any) -> None:
        with progress_bar("Restoring") as progress:
            manifest = restore(options["file"], progress)
        self.stdout.write(
            f"Restored the backup of {manifest.created_at} ({manifest.rows:,} rows) "
            f"to {describe_database(connection.settings_dict)}."
        )
