"""The files on offer. The Data page, the API and `export` all take them from here.

Each file is read inside one database snapshot, so it shows one moment's data.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

from django.contrib.auth.models import User
from django.db.models import Sum

from experiment_app.accounts.teams import log
from experiment_app.data.exports import summaries
from experiment_app.data.exports.archive import is_archive, write_archive
from experiment_app.data.exports.judgments import judgments
from experiment_app.data.exports.people import Roster, participants, payments, roster_of
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.tables import OutputTable, Privacy, RowCounter, codebook
from experiment_app.downloads.workbooks import sheet_names, write_workbook
from experiment_app.models import Study
from experiment_app.predictions.cache import has_predictions
from experiment_app.results.reports import Filters, study_report
from experiment_app.storage.output_files import FileKind
from experiment_app.storage.snapshot import snapshot
from experiment_app.studies.provenance import source_name
from experiment_app.studies.selection import Selection
from models_engine.comparison import Report
from models_engine.errors import InputError
from models_engine.progress import Progress, silent

RAW_TABLES = ("judgments", "participants")
TABLES = (*RAW_TABLES, "summary", "models", "codebook")
SHEETS = ("summary", "models", "participants", "judgments", "codebook")
WORKBOOK, ARCHIVE = "workbook", "archive"
EXTENSIONS = dict.fromkeys(TABLES, "csv") | {WORKBOOK: "xlsx", ARCHIVE: "zip"}


def _is_exported_workbook(path: Path) -> bool:
    tables = {re.sub(r" \d+$", "", name) for name in sheet_names(path)}
    return "codebook" in tables and tables <= set(SHEETS)


FILE_KINDS = {
    WORKBOOK: FileKind("a workbook from `chaselab export`", _is_exported_workbook),
    ARCHIVE: FileKind("an archive from `chaselab export`", is_archive),
}


@dataclass(frozen=True)
class Sheets:
    """A workbook's tables, copied out of the database, and whose data they hold."""

    file_name: str
    tables: list[OutputTable]
    row_count: int
    participant_ids: list[int]

    def write(self, file: IO[bytes], progress: Progress) -> None:
        counter = RowCounter(self.row_count, progress)
        write_workbook([counter.counting(table) for table in self.tables], file)


@dataclass(frozen=True)
class Download:
    """Raw tables hold excluded and unfinished people too, whatever the filters say."""

    study: Study
    name: str
    filters: Filters
    recruiter_ids: bool = False

    def __post_init__(self) -> None:
        if self.recruiter_ids and self.name not in ("participants", WORKBOOK):
            raise InputError("Recruiter ids go only into the participants table or the workbook.")
        if self.name == ARCHIVE and (self.filters.excluded or self.filters.unfinished):
            raise InputError("An archive's analysis leaves out excluded and unfinished people.")

    @cached_property
    def selection(self) -> Selection:
        return self.filters.select(self.study)

    @property
    def needs_predictions(self) -> bool:
        return self.name not in RAW_TABLES

    @property
    def lacks_predictions(self) -> bool:
        """If so, the mazes must be solved before the file can be written."""
        return self.needs_predictions and not has_predictions(
            *self.selection.protocol.cells.values()
        )

    @property
    def file_name(self) -> str:
        source = source_name(self.study, self.filters.source)
        private = "-with-recruiter-ids" if self.recruiter_ids else ""
        return f"{self.study.slug}-{source}-{self.name}{private}.{EXTENSIONS[self.name]}"

    @cached_property
    def row_count(self) -> int:
        """Roughly, for progress and for judging how long the file will take."""
        people = self.study.participants.filter(source=self.filters.source)
        if self.filters.version is not None:
            people = people.filter(version__number=self.filters.version)
        trials = 0 if self.name == "participants" else people.aggregate(n=Sum("answered"))["n"]
        return people.count() + 2 * (trials or 0)

    def write(self, file: IO[bytes], actor: User | str, progress: Progress = silent) -> str:
        """Write the file, enter it in the study's log, and return its name."""
        if self.name == WORKBOOK:
            # Reading is a small part of the work, so it reports no advance.
            with self.sheets(lambda done, total: progress(0, total)) as sheets:
                sheets.write(file, progress)
            file_name = sheets.file_name
        else:
            with self._in_snapshot() as now:
                counter = RowCounter(now.row_count, progress)
                if self.name == ARCHIVE:
                    write_archive(now.selection, file, counter)
                else:
                    file.writelines(csv_chunks(counter.counting(now._table(self.name))))
                file_name = now.file_name
        log(self.study.team_id, actor, f"exported {file_name}")
        return file_name

    @contextmanager
    def sheets(self, progress: Progress = silent) -> Iterator[Sheets]:
        """A workbook takes far longer to write than to read, so the snapshot ends first."""
        with tempfile.TemporaryFile() as spool:
            with self._in_snapshot() as now:
                counter = RowCounter(now.row_count, progress)
                tables = [counter.counting(now._table(name)).copied_to(spool) for name in SHEETS]
                sheets = Sheets(now.file_name, tables, counter.done, list(now._roster.numbers))
            yield sheets

    @contextmanager
    def _in_snapshot(self) -> Iterator["Download"]:
        """The same download inside a snapshot, remembering nothing that was read before it."""
        with snapshot():
            study = Study.objects.filter(pk=self.study.pk).first()
            if study is None:
                raise InputError("The study was deleted meanwhile.")
            now = replace(self, study=study)
            if now.lacks_predictions:
                raise InputError("The study's stimuli changed meanwhile. Export it again.")
            yield now

    @cached_property
    def _roster(self) -> Roster:
        return roster_of(self.study, self.filters.source, self.filters.version)

    @cached_property
    def _report(self) -> Report:
        return study_report(self.selection)

    def _table(self, name: str) -> OutputTable:
        match name:
            case "judgments":
                return judgments(self._roster)
            case "participants":
                privacy = Privacy.IDENTIFYING if self.recruiter_ids else Privacy.TEAM
                return participants(self._roster, privacy)
            case "summary":
                return summaries.summary(self.selection, self._report)
            case "models":
                return summaries.models(self.selection, self._report)
        return codebook(self._table(other) for other in TABLES if other != "codebook")


def write_payments(study: Study, file: IO[bytes], actor: User) -> str:
    """Write the payment list, enter it in the study's log, and return its name."""
    with snapshot():
        file.writelines(csv_chunks(payments(study)))
    log(study.team_id, actor, "exported the payment list, with recruiter ids")
    return f"{study.slug}-payments.csv"
