import shutil
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import IO, Any

from experiment_app.data.exports.downloads import ARCHIVE, FILE_KINDS, TABLES, WORKBOOK, Download
from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.management.filters import add_filter_arguments, filters_from
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.storage.output_files import output_file
from experiment_app.studies.provenance import has_simulated


class Command(ChaselabCommand):
    help = "Print one of a study's tables as CSV, or write a workbook or a shareable archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--table", choices=TABLES)
        what.add_argument("--workbook", type=Path, metavar="FILE.xlsx", help="every table")
        what.add_argument("--archive", type=Path, metavar="FILE.zip", help="de-identified")
        add_filter_arguments(parser)
        parser.add_argument(
            "--recruiter-ids", action="store_true", help="add them to the participants table"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, source = find_study(options["study"]), options["source"]
        name = options["table"] or (ARCHIVE if options[ARCHIVE] else WORKBOOK)
        download = Download(study, name, filters_from(options), options["recruiter_ids"])
        if name in TABLES:
            # Nothing is printed until all of it has been read, so a failure leaves no half table.
            with tempfile.TemporaryFile() as file:
                self.write(download, file)
                self.print_all(file)
            if not study.participants.filter(source=source).exists():
                self.note(f"{study.slug} has no {source} participants. --source chooses others.")
        else:
            with output_file(options[name], FILE_KINDS[name], download.recruiter_ids) as output:
                self.write(download, output)
            kind = "simulated" if has_simulated(study, source) else source
            self.stdout.write(f"Wrote {options[name]} ({kind} data).")

    def write(self, download: Download, file: IO[bytes]) -> None:
        if download.needs_predictions:
            with progress_bar("Solving the mazes") as progress:
                solve_protocol(download.selection.protocol, progress)
            for version in download.selection.versions_left_out:
                self.note(f"Version {version.number} has other stimuli, and is not analysed here.")
        with progress_bar("Writing") as progress:
            download.write(file, "Command line", progress)

    def note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def print_all(self, file: IO[bytes]) -> None:
        """As bytes where possible, so that no console's encoding or line ending alters them."""
        file.seek(0)
        if binary := getattr(self.stdout, "buffer", None):
            shutil.copyfileobj(file, binary)
        else:
            self.stdout.write(file.read().decode(), ending="")
        self.stdout.flush()
