"""Read the bouts that people scored in BORIS.

BORIS has two exports. "Aggregated events" has a row for each bout. "Tabular events" has a row for
each START, STOP and POINT; up to version 7 it names the observation in a preamble.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple

from models_engine.errors import InputError, naming

if TYPE_CHECKING:
    from models_engine.tables import Table

MAX_BORIS_BYTES = 20 * 2**20
MAX_ROWS = 400_000
MAX_TEXT_LENGTH = 200
NO_SUBJECT = "no focal subject"
# What each column means → its names in BORIS's versions, as `tables.key` spells them.
COLUMNS = {
    "observation": ("observationid",),
    "media": ("mediafilename", "mediafilepath", "mediafile"),
    "subject": ("subject",),
    "behaviour": ("behavior", "behaviour"),
    "status": ("status", "behaviortype", "behaviourtype"),
    "start": ("starts", "start"),
    "stop": ("stops", "stop"),
    "time": ("time", "times"),
}
Row = dict[str, Any]


class ScoredBout(NamedTuple):
    """Seconds count from the video's start. A point event ends as it starts."""

    subject: str
    behaviour: str
    start: float
    end: float


@dataclass(frozen=True)
class Observation:
    """What was scored on one video. `media` is that video's file name, if the export gives it."""

    name: str
    media: str
    bouts: tuple[ScoredBout, ...]


def read_boris(path: str | Path, name: str | None = None) -> list[Observation]:
    """Every observation in an export, or `InputError`. `name` stands for the file in messages."""
    path = Path(path)
    with naming(name or str(path)):
        if path.is_file() and path.stat().st_size > MAX_BORIS_BYTES:
            raise InputError(f"The file is larger than the limit of {MAX_BORIS_BYTES >> 20} MB.")
        return list(_observations(path, Path(name or path).stem))


def check_distinct(observations: Sequence[Observation]) -> None:
    """Refuse observations from several files if two have one id, as one would hide the other."""
    for name, count in Counter(seen.name for seen in observations).items():
        if count > 1:
            raise InputError(f"The observation “{name}” is in {count} of the files. Keep one.")


def _observations(path: Path, file_stem: str) -> Iterator[Observation]:
    from models_engine.tables import listed, open_tables  # loads polars, which is slow to import

    rows_of: dict[str, list[Row]] = defaultdict(list)
    for table in open_tables(path, lambda row: bool(_columns(row))):
        if not table.recognised:
            raise InputError(
                "This is not a BORIS export. It needs the columns Behavior, Start (s) and Stop (s),"
                f" or Behavior, Time and Status; it has {listed(table.names)}. In BORIS, choose "
                "Observations, Export events, then Aggregated events."
            )
        name = _from_preamble(table, "observationid") or file_stem
        rows = _rows(table)
        if not rows and _from_preamble(table, "observationid"):
            rows_of.setdefault(name, [])  # someone watched it, and saw nothing to score
        for row in rows:
            # A spreadsheet's user may leave a repeated id out.
            name = row.get("observation") or name
            rows_of[name].append(row)
    if not rows_of:
        raise InputError("The file has a header but no events. Export it again.")
    for name, rows in rows_of.items():
        bouts = sorted(_bouts(rows), key=lambda bout: (bout.start, bout.end, bout))
        media = next((row["media"] for row in rows if row.get("media") not in (None, "", "NA")), "")
        video = PureWindowsPath(media).name  # which splits at either kind of slash
        yield Observation(name[:MAX_TEXT_LENGTH], video[:MAX_TEXT_LENGTH], tuple(bouts))


def _columns(header: Sequence[str]) -> dict[str, int]:
    """Where each known column is, or nothing if this is not the header of either export."""
    from models_engine.tables import key

    # A lab's own variables, which may be called "Time" or "Status", come before BORIS's columns.
    places = {key(name): index for index, name in enumerate(header)}
    found = {
        meaning: next(places[name] for name in names if name in places)
        for meaning, names in COLUMNS.items()
        if any(name in places for name in names)
    }
    if {"behaviour", "start", "stop"} <= found.keys():
        return {meaning: index for meaning, index in found.items() if meaning != "time"}
    if {"behaviour", "time", "status"} <= found.keys():
        found["status"] = max(places.get(name, -1) for name in COLUMNS["status"])
        return {key: index for key, index in found.items() if key not in ("start", "stop")}
    return {}


def _from_preamble(table: "Table", label: str) -> str:
    from models_engine.tables import key

    filled = ([cell for cell in row if cell] for row in table.above[:-1])
    return next((_tidied(row[1]) for row in filled if len(row) > 1 and key(row[0]) == label), "")


def _rows(table: "Table") -> list[Row]:
    if not table.sample:
        return []
    columns = _columns(table.names)
    times = [name for name in columns if name in ("start", "stop", "time")]
    numbers: dict[str, int] = {name: columns.pop(name) for name in times}
    modifiers = [at for at, name in enumerate(table.names) if name.lower().startswith("modifier")]
    cells = table.read(columns | {f"modifier {at}": at for at in modifiers}, numbers)
    if cells.height > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it.")
    rows = cells.to_dicts()
    for name in columns:
        spellings: dict[str, str] = {}
        for row in rows:
            text = _tidied(row[name] or "")
            # BORIS tells observations apart by case. Elsewhere, another case is a slip.
            row[name] = (
                text if name == "observation" else spellings.setdefault(text.casefold(), text)
            )
    return rows


def _tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _bouts(rows: list[Row]) -> Iterator[ScoredBout]:
    if rows and "time" in rows[0]:
        yield from _paired(rows)
        return
    for row in rows:
        start = _seconds(row, "start")
        is_point = row.get("status", "").upper() == "POINT"
        end = start if is_point else _seconds(row, "stop")
        if end < start:
            raise InputError(f"Row {row['row']}: it stops at {end:g} s, before it starts.")
        yield ScoredBout(*_who_and_what(row), start, end)


def _paired(rows: list[Row]) -> Iterator[ScoredBout]:
    """Join each START to the STOP of the same subject, behaviour and modifiers."""
    started: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    # In order of time, as the rows may have been sorted otherwise in a spreadsheet.
    for row in sorted(rows, key=lambda row: (_seconds(row, "time"), _status(row) != "START")):
        scored, status = _who_and_what(row), _status(row)
        modifiers = (value for name, value in row.items() if name.startswith("modifier "))
        waiting = started[(*scored, *modifiers)]
        if status == "POINT":
            yield ScoredBout(*scored, row["time"], row["time"])
        elif status == "START":
            waiting.append(row)
        elif not waiting:
            raise _unpaired(row, "START")
        # Two may be open only for an instant, when one bout starts just as another stops.
        elif len(waiting) > 1 and waiting[1]["time"] < row["time"]:
            raise _unpaired(waiting[0], "STOP")
        else:
            yield ScoredBout(*scored, waiting.pop(0)["time"], row["time"])
    if left := [row for waiting in started.values() for row in waiting]:
        raise _unpaired(min(left, key=lambda row: row["row"]), "STOP")


def _unpaired(row: Row, lacking: str) -> InputError:
    return InputError(
        f"Row {row['row']}: the {_status(row)} of “{_who_and_what(row)[1]}” at {row['time']:g} s "
        f"has no {lacking}. In BORIS, choose Observations, Fix unpaired events."
    )


def _status(row: Row) -> str:
    status: str = row["status"].upper()
    if status not in ("START", "STOP", "POINT"):
        raise InputError(f"Row {row['row']}: the status must be START, STOP or POINT.")
    return status


def _who_and_what(row: Row) -> tuple[str, str]:
    if not row["behaviour"]:
        raise InputError(f"Row {row['row']}: the behaviour is missing.")
    subject = row.get("subject", "")
    subject = "" if subject.lower() == NO_SUBJECT else subject
    return subject[:MAX_TEXT_LENGTH], row["behaviour"][:MAX_TEXT_LENGTH]


def _seconds(row: Row, column: str) -> float:
    value = row[column]
    if value is None or not abs(value) < 1e12:
        what = "time" if column == "time" else f"{column} time"
        raise InputError(f"Row {row['row']}: the {what} is missing. Give it in seconds.")
    return float(value)
