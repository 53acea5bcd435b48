from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiment_app.data.imports.storing import import_judgments
from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from models_engine.errors import InputError
from models_engine.judgment_files.responses import parse_codes


class Command(ChaselabCommand):
    help = "Store answers that were collected elsewhere, as source `imported`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument(
            "files",
            type=Path,
            nargs="+",
            metavar="FILE",
            help="CSV or XLSX with participant, stimulus, question and value (and agent, at and "
            "condition where the study has them), or as jsPsych, PsychoPy or Qualtrics saved it",
        )
        parser.add_argument(
            "--codes",
            default="",
            help="what numbers or keys stand for, as in 0=approaching,1=avoiding,2=cant_tell",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, paths = find_study(options["study"]), options["files"]
        codes, refusals = options["codes"], []
        parse_codes(codes, study.protocol.all_questions.values())  # refused once, not for each file
        for path in paths:
            try:
                with progress_bar("Importing") as progress:
                    outcome = import_judgments(
                        study, path, "Command line", progress=progress, codes=codes
                    )
            except InputError as error:
                refusals.append(error)
                continue
            prefix = f"{path}: " if len(paths) > 1 else ""
            self.stdout.write("\n  ".join([prefix + outcome.summary(), *outcome.notes]))
        if len(refusals) > 1:
            firsts = [f"{error.source}: {error.problems[0]}" for error in refusals]
            raise InputError(*firsts, source=f"Nothing was stored from {len(refusals)} files")
        if refusals:
            raise refusals[0]
