from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiment_app.hosting.backups.writing import back_up
from experiment_app.management.base import ChaselabCommand, progress_bar


class Command(ChaselabCommand):
    help = "Write everything stored to one file. Participants can carry on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an older backup of this name is replaced")

    def handle(self, *args: Any, **options: Any) -> None:
        with progress_bar("Backing up") as progress:
            manifest = back_up(options["file"], progress)
        self.stdout.write(
            f"Wrote {options['file']} ({manifest.rows:,} rows). "
            "It holds recruiter ids and password hashes, so keep it private."
        )
