import os
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from experiment_app.exports.downloads import ARCHIVE, TABLES, WORKBOOK, Download
from experiment_app.management.base import ChaselabCommand, counter, find_study, progress_bar
from experiment_app.models import Source
from experiment_app.operations.predictions import paper_predictions
from experiment_app.operations.provenance import holds_simulated
from experiment_app.operations.results import Filters
from models_engine.errors import InputError


class Command(ChaselabCommand):
    help = "Print one of a study's tables as CSV, or write a workbook or a shareable archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--table", choices=TABLES)
        what.add_argument("--workbook", type=Path, metavar="FILE.xlsx", help="every table")
        what.add_argument("--archive", type=Path, metavar="FILE.zip", help="de-identified")
        parser.add_argument("--source", choices=Source.values, default=Source.LIVE.value)
        parser.add_argument("--protocol-version", type=int, metavar="N", help="only this version")
        parser.add_argument("--excluded", action="store_true", help="analyse these people too")
        parser.add_argument("--unfinished", action="store_true", help="analyse these people too")
        parser.add_argument(
            "--recruiter-ids", action="store_true", help="add them to the participants table"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, source = find_study(options["study"]), options["source"]
        name = options["table"] or (ARCHIVE if options[ARCHIVE] else WORKBOOK)
        filters = Filters(
            source, options["protocol_version"], options["excluded"], options["unfinished"]
        )
        download = Download(study, name, filters, options["recruiter_ids"])
        if download.needs_predictions:
            with progress_bar("Solving the mazes") as progress:
                paper_predictions(download.selection.protocol.stimulus_set, progress)
            for version in download.selection.versions_left_out:
                self.note(f"Version {version.number} has other stimuli, and is not analysed here.")
        chunks = with_progress(download.start("Command line"))
        if name in TABLES:
            self.print_all(chunks)
            if not study.participants.filter(source=source).exists():
                self.note(f"{study.slug} has no {source} participants. --source chooses others.")
        else:
            write_whole(options[name], chunks)
            kind = "simulated" if holds_simulated(study, source) else source
            self.stdout.write(f"Wrote {options[name]} ({kind} data).")

    def note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def print_all(self, chunks: Iterable[bytes]) -> None:
        """As bytes where possible, so that no console's encoding or line ending alters them."""
        binary = getattr(self.stdout, "buffer", None)
        for chunk in chunks:
            if binary:
                binary.write(chunk)
            else:
                self.stdout.write(chunk.decode(), ending="")
        self.stdout.flush()


def with_progress(chunks: Iterable[bytes]) -> Iterable[bytes]:
    with counter("Writing", unit="B") as bar:
        for chunk in chunks:
            bar.update(len(chunk))
            yield chunk


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """The file appears, or replaces an older one, only once it is complete."""
    if path.exists() and not path.is_file():
        raise InputError("This is a folder or a device. Name a file.", source=str(path))
    partial = path.parent / f".{path.name}.{os.getpid()}.partial"
    try:
        try:
            with partial.open("wb") as file:
                file.writelines(chunks)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"It cannot be written: {error.strerror}.", source=str(path)) from None
