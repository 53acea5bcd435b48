from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiment_app.management.base import ChaselabCommand, find_study
from experiment_app.predictions.outside import import_predictions


class Command(ChaselabCommand):
    help = "Add a model that is a file of predictions, or replace the one of that name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument(
            "file",
            type=Path,
            help="CSV or XLSX with stimulus and prediction, and with question, agent, at and "
            "option where they are needed",
        )
        parser.add_argument("--name", required=True, help="what figures and tables call the model")
        parser.add_argument(
            "--partial",
            action="store_true",
            help="accept a file with missing rows; models are then compared on the rest",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, name = find_study(options["study"]), options["name"]
        found = import_predictions(
            study, options["file"], name, "Command line", partial=options["partial"]
        )
        self.stdout.write(f"{name}: stored {found.summary()}.")
        for note in found.notes:
            self.stderr.write(note)
