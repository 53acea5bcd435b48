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
from experiment_app.data.exports.archive import is_archive, write_archive
from experiment_app.data.exports.people import payments
from experiment_app.data.exports.roster import Roster
from experiment_app.data.exports.study_tables import RAW_TABLES, SHEETS, TABLES, StudyTables
from experiment_app.data.prose.preregistration import preregistration
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.tables import OutputTable, Privacy, RowCounter
from experiment_app.downloads.workbooks import sheet_names, write_workbook
from experiment_app.models import Study
from experiment_app.predictions.cache import has_predictions
from experiment_app.protocol.schema import Protocol
from experiment_app.results.reports import Filters
from experiment_app.storage.output_files import FileKind
from experiment_app.storage.snapshot import snapshot
from experiment_app.studies.provenance import source_name
from experiment_app.studies.selection import Selection
from models_engine.errors import InputError
from models_engine.progress import Progress, silent

WORKBOOK, ARCHIVE, PREREGISTRATION = "workbook", "archive", "preregistration"
EXTENSIONS = dict.fromkeys(TABLES, "csv") | {
    WORKBOOK: "xlsx",
    ARCHIVE: "zip",
    PREREGISTRATION: "md",
}


def _is_exported_workbook(path: Path) -> bool:
    tables = {re.sub(r" \d+$", "", name) for name in sheet_names(path)}
    return "codebook" in tables and tables <= {*SHEETS, "codebook"}


FILE_KINDS = {
    WORKBOOK: FileKind("a workbook from `chaselab export`", _is_exported_workbook),
    ARCHIVE: FileKind("an archive from `chaselab export`", is_archive),
    # A draft is there to be edited, so a new one never replaces it.
    PREREGISTRATION: FileKind("empty", lambda path: False),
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
    private: bool = False
    """Whether an archive holds free text and demographics. Every other file does."""

    def __post_init__(self) -> None:
        filters = self.filters
        if self.recruiter_ids and self.name not in ("participants", WORKBOOK):
            raise InputError("Recruiter ids go only into the participants table or the workbook.")
        if self.name == ARCHIVE and (filters.excluded or filters.unfinished):
            raise InputError("An archive's analysis leaves out excluded and unfinished people.")
        if self.name == ARCHIVE and (filters.question or filters.condition):
            raise InputError("An archive covers every question and condition.")

    @cached_property
    def selection(self) -> Selection:
        return self.filters.select(self.study)

    @cached_property
    def tables(self) -> StudyTables:
        versions = None if self.filters.version is None else self.selection.versions
        roster = Roster(self.study, self.filters.source, versions)
        privacy = Privacy.IDENTIFYING if self.recruiter_ids else Privacy.TEAM
        return StudyTables(self.selection, roster, privacy, self.filters.question)

    @property
    def has_results(self) -> bool:
        return self.name not in (*RAW_TABLES, PREREGISTRATION)

    def unsolved(self) -> list[Protocol]:
        """The protocols on whose stimuli the models must be run before the file can be written."""
        needed = [self.selection.protocol] if self.has_results else []
        if self.name in ("responses", "codebook", WORKBOOK):
            needed += self.tables.roster.protocols.values()
        if self.name == PREREGISTRATION:
            needed = [self.study.protocol]
        return [each for each in needed if not has_predictions(*each.cells.values())]

    @property
    def file_name(self) -> str:
        parts = [self.study.slug, source_name(self.study, self.filters.source), self.name]
        if self.name == PREREGISTRATION:
            del parts[1]
        parts += ["with-recruiter-ids"] * self.recruiter_ids
        parts += ["with-private-answers"] * (self.private and self.name == ARCHIVE)
        return f"{'-'.join(parts)}.{EXTENSIONS[self.name]}"

    @cached_property
    def row_count(self) -> int:
        """Roughly, for progress and for judging how long the file will take."""
        people, slots = self.tables.roster.people, self.selection.protocol.slots
        if self.name == "participants":
            return people.count()
        trials: int = people.aggregate(n=Sum("answered"))["n"] or 0
        each = 1 + len(self.tables.roster.questionnaire)
        return people.count() * each + trials * sum(map(len, slots)) // len(slots)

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
                    write_archive(now.selection, file, counter, self.private)
                elif self.name == PREREGISTRATION:
                    file.write(preregistration(now.study).encode())
                else:
                    file.writelines(csv_chunks(counter.counting(now.tables.table(self.name))))
                file_name = now.file_name
        log(self.study.team_id, actor, f"exported {file_name}")
        return file_name

    @contextmanager
    def sheets(self, progress: Progress = silent) -> Iterator[Sheets]:
        """A workbook takes far longer to write than to read, so the snapshot ends first."""
        with tempfile.TemporaryFile() as spool:
            with self._in_snapshot() as now:
                counter = RowCounter(now.row_count, progress)
                names = now.tables.sheets
                tables = [*map(now.tables.table, names), now.tables.codebook(names)]
                copies = [counter.counting(table).copied_to(spool) for table in tables]
                sheets = Sheets(now.file_name, copies, counter.done, now.tables.roster.numbers)
            yield sheets

    @contextmanager
    def _in_snapshot(self) -> Iterator["Download"]:
        """The same download inside a snapshot, remembering nothing that was read before it."""
        with snapshot():
            study = Study.objects.filter(pk=self.study.pk).first()
            if study is None:
                raise InputError("The study was deleted meanwhile.")
            now = replace(self, study=study)
            if now.unsolved():
                raise InputError("The study's stimuli changed meanwhile. Export it again.")
            yield now


def write_payments(study: Study, file: IO[bytes], actor: User) -> str:
    """Write the payment list, enter it in the study's log, and return its name."""
    with snapshot():
        file.writelines(csv_chunks(payments(study)))
    log(study.team_id, actor, "exported the payment list, with recruiter ids")
    return f"{study.slug}-payments.csv"
