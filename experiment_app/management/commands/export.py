import shutil
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import IO, Any

from experiment_app.data.exports.downloads import (
    ARCHIVE,
    FILE_KINDS,
    PREREGISTRATION,
    Download,
)
from experiment_app.data.exports.study_tables import TABLES
from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.management.filters import (
    add_filter_arguments,
    add_question_arguments,
    filters_from,
)
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.storage.output_files import output_file
from experiment_app.studies.provenance import has_simulated

PRINTED = Path("-")


class Command(ChaselabCommand):
    help = "Print a study's table as CSV, or write a workbook, an archive or a preregistration."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--table", choices=TABLES)
        what.add_argument("--workbook", type=Path, metavar="FILE.xlsx", help="every table")
        what.add_argument("--archive", type=Path, metavar="FILE.zip", help="de-identified")
        what.add_argument(
            "--preregistration",
            type=Path,
            nargs="?",
            const=PRINTED,
            metavar="FILE.md",
            help="a draft, which is printed if no file is named",
        )
        add_filter_arguments(parser)
        add_question_arguments(parser)
        parser.add_argument(
            "--private", action="store_true", help="add free text and demographics to the archive"
        )
        parser.add_argument(
            "--recruiter-ids", action="store_true", help="add them to the participants table"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, source = find_study(options["study"]), options["source"]
        name = options["table"] or next(each for each in FILE_KINDS if options[each])
        download = Download(
            study, name, filters_from(options), options["recruiter_ids"], options["private"]
        )
        if name in TABLES or (name == PREREGISTRATION and options[name] == PRINTED):
            # Nothing is printed until all of it has been read, so a failure leaves no half table.
            with tempfile.TemporaryFile() as file:
                self.write(download, file)
                self.print_all(file)
            if name in TABLES and not study.participants.filter(source=source).exists():
                self.note(f"{study.slug} has no {source} participants. --source chooses others.")
            return
        is_private = download.recruiter_ids or download.private
        with output_file(options[name], FILE_KINDS[name], is_private) as output:
            self.write(download, output)
        kind = "simulated" if has_simulated(study, source) else source
        self.stdout.write(f"Wrote {options[name]}{f' ({kind} data)' * download.has_results}.")
        tables = download.tables
        if name == ARCHIVE and not download.private and tables.roster.private_questions:
            withheld = ", ".join(sorted(tables.roster.private_questions))
            self.note(f"It leaves out the private answers to {withheld}. --private adds them.")
        if download.has_results and len(tables.analysis.fits) < len(tables.analysis.stored_fits):
            self.note("It leaves out a stored fit of other data or models. Fit them again for it.")

    def write(self, download: Download, file: IO[bytes]) -> None:
        for protocol in download.unsolved():
            with progress_bar("Running the models") as progress:
                solve_protocol(protocol, progress)
        for version in download.selection.versions_left_out if download.has_results else ():
            self.note(
                f"Version {version.number} has other stimuli or questions, so is not analysed."
            )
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
