from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.operations.importing import import_judgments


class Command(ChaselabCommand):
    help = "Store judgments that were collected elsewhere, as source `imported`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument(
            "file", type=Path, help="CSV or XLSX with participant, stimulus, agent and response"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        with progress_bar("Importing") as progress:
            outcome = import_judgments(study, options["file"], "Command line", progress=progress)
        self.stdout.write(" ".join(outcome.sentences()))
