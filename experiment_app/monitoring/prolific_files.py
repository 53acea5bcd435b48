"""Reading the file of submissions and demographics that Prolific lets researchers download."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from experiment_app.models import RecruiterId
from models_engine.errors import InputError, naming
from models_engine.tables import ROW, Table, key, listed, open_tables, quoted

Status = RecruiterId.Status

# Older files use the second of each pair of headings.
HEADINGS = {
    "session": ("submissionid", "sessionid"),
    "person": ("participantid",),
    "status": ("status",),
    "code": ("completioncode", "enteredcode"),
}
NOT_DEMOGRAPHICS = frozenset(
    {
        *("startedat", "completedat", "reviewedat", "archivedat", "timetaken"),
        *("starteddatetime", "completeddatetime", "reviewedatdatetime"),
        *("customstudytncsacceptedat", "url"),
    }
)
WITHHELD = ("consentrevoked", "dataexpired", "notapplicable")
MAX_ROWS = 50_000
MAX_COLUMNS = 100
MAX_CELL_LENGTH = 300


@dataclass(frozen=True)
class ProlificSubmission:
    session: str
    person: str
    status: Status
    code: str
    """Empty if they entered none."""
    demographics: dict[str, str]


def read_submissions(path: Path, source: str) -> list[ProlificSubmission]:
    with naming(source):
        tables = open_tables(path, lambda row: _columns(row).keys() == HEADINGS.keys())
        return _without_repeats([pair for table in tables for pair in _read(table)])


def _columns(header: Sequence[str]) -> dict[str, int]:
    return {
        name: index
        for name, headings in HEADINGS.items()
        for index, heading in enumerate(header)
        if key(heading) in headings
    }


def _read(table: Table) -> list[tuple[int, ProlificSubmission]]:
    if not table.recognised:
        raise InputError(
            "Prolific’s file has the columns Submission id, Participant id, Status and Completion "
            f"code. This one has {listed(table.names)}."
        )
    known = _columns(table.names)
    others = {
        f"column {index}": index
        for index, name in enumerate(table.names)
        if key(name) and key(name) not in NOT_DEMOGRAPHICS and index not in known.values()
    }
    frame = table.read(known | others)
    if frame.height > MAX_ROWS or len(others) > MAX_COLUMNS:
        raise InputError(f"The limit is {MAX_ROWS:,} rows and {MAX_COLUMNS} columns.")
    statuses = {key(status): status for status in Status}
    submissions, problems = [], []
    for row in frame.iter_rows(named=True):
        cells = {name: (row[name] or "").replace("\0", "") for name in (*known, *others)}
        if not (cells["session"] and cells["person"]):
            problems.append(f"Row {row[ROW]} lacks its Submission id or Participant id.")
        elif key(cells["status"]) not in statuses:
            problems.append(
                f"Row {row[ROW]}: the status {quoted(cells['status'])} is none of Prolific’s: "
                f"{', '.join(Status.values)}."
            )
        else:
            demographics = {
                table.names[index][:MAX_CELL_LENGTH]: cells[name][:MAX_CELL_LENGTH]
                for name, index in others.items()
                if cells[name] and key(cells[name]) not in WITHHELD
            }
            code = "" if key(cells["code"]) == "nocode" else cells["code"][:100]
            ids = cells["session"].lower(), cells["person"].lower()
            status = statuses[key(cells["status"])]
            submissions.append((row[ROW], ProlificSubmission(*ids, status, code, demographics)))
    if problems:
        raise InputError(*problems)
    return submissions


def _without_repeats(rows: list[tuple[int, ProlificSubmission]]) -> list[ProlificSubmission]:
    first: dict[str, ProlificSubmission] = {}
    if problems := [
        f"Row {number} contradicts an earlier row about the submission {quoted(each.session)}."
        for number, each in rows
        if first.setdefault(each.session, each) != each
    ]:
        raise InputError(*problems)
    return list(first.values())
