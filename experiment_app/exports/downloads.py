"""The files on offer. The Data page, the API and `export` all take them from here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from experiment_app.exports import summaries
from experiment_app.exports.archive import archive_chunks
from experiment_app.exports.csv_files import csv_chunks
from experiment_app.exports.judgments import judgments
from experiment_app.exports.people import Roster, participants, roster_of
from experiment_app.exports.tables import Privacy, Table, codebook
from experiment_app.exports.workbooks import workbook_chunks
from experiment_app.models import Study
from experiment_app.operations.provenance import source_name
from experiment_app.operations.results import Filters, study_report
from experiment_app.operations.selection import Selection
from experiment_app.operations.teams import log
from models_engine.comparison import Report
from models_engine.errors import InputError

RAW_TABLES = ("judgments", "participants")
TABLES = (*RAW_TABLES, "summary", "models", "codebook")
WORKBOOK, ARCHIVE = "workbook", "archive"
EXTENSIONS = dict.fromkeys(TABLES, "csv") | {WORKBOOK: "xlsx", ARCHIVE: "zip"}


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
    def file_name(self) -> str:
        source = source_name(self.study, self.filters.source)
        private = "-with-recruiter-ids" if self.recruiter_ids else ""
        return f"{self.study.slug}-{source}-{self.name}{private}.{EXTENSIONS[self.name]}"

    def start(self, actor: User | str) -> Iterator[bytes]:
        """Log the download and return its bytes. Any refusal comes before the first of them."""
        if self.name == ARCHIVE:
            chunks = archive_chunks(self.selection)
        elif self.name == WORKBOOK:
            order = ("summary", "models", "participants", "judgments", "codebook")
            chunks = workbook_chunks([self._table(name) for name in order])
        else:
            chunks = csv_chunks(self._table(self.name))
        log(self.study.team_id, actor, f"exported {self.file_name}")
        return chunks

    @cached_property
    def _roster(self) -> Roster:
        return roster_of(self.study, self.filters.source, self.filters.version)

    @cached_property
    def _report(self) -> Report:
        return study_report(self.selection)

    def _table(self, name: str) -> Table:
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
