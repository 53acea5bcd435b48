from argparse import ArgumentParser
from typing import Any

from experiment_app.exports.csv_files import csv_chunks
from experiment_app.exports.judgments import judgments
from experiment_app.exports.people import participants, roster_of
from experiment_app.management.base import ChaselabCommand, find_study
from experiment_app.models import Source
from experiment_app.operations.teams import log


class Command(ChaselabCommand):
    help = "Print one of a study's tables as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--table", choices=["judgments", "participants"], required=True)
        parser.add_argument("--source", choices=Source.values, default=Source.LIVE.value)

    def handle(self, *args: Any, **options: Any) -> None:
        study, name, source = find_study(options["study"]), options["table"], options["source"]
        roster = roster_of(study, source)
        log(study.team_id, "Command line", f"exported the {source} {name}")
        for chunk in csv_chunks(judgments(roster) if name == "judgments" else participants(roster)):
            self.stdout.write(chunk.decode(), ending="")
