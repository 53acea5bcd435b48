"""Read judgments that were collected elsewhere: every row, or an error that names the rows."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from models_engine.errors import InputError
from models_engine.tables import MAX_PROBLEMS, ROW, Table, key, listed, open_table, quoted

REQUIRED = ("participant", "stimulus", "agent", "response")
OPTIONAL = ("orientation", "position", "colour", "option_order", "score")
# What Chaselab's own export adds. The evidence is read only as a whole, because another program's
# `rt_ms` may belong to one judgment rather than to a trial.
FLAGS = ("simulated", "excluded", "late")
EVIDENCE = (
    "rt_ms",
    "replays",
    "shown_ms",
    "frames",
    "longest_gap_ms",
    "hidden_ms",
    "interruptions",
)
DETAILS = ("source", "status", "stimulus_set", *FLAGS, *EVIDENCE)
SCORES = {"approaching": 1.0, "avoiding": 0.0, "cant_tell": 0.5}
MAX_ID_LENGTH = 100

# Other names for a column, used only where the column's own name is absent.
_ALIASES = {
    "participant": ("participantid", "subject", "subjectid", "prolificpid", "pid"),
    "stimulus": ("stimulusid", "stim"),
    "response": ("answer", "judgment", "judgement"),
    "colour": ("color",),
}
# Each value's accepted spellings, as `key` writes them.
_SPELLINGS = {
    "agent": {"a": "a agenta", "b": "b agentb"},
    "response": {
        "approaching": "approaching approach approaches",
        "avoiding": "avoiding avoid avoids",
        "cant_tell": "canttell cannottell",
    },
    "orientation": {"upright": "upright", "flipped": "flipped"},
    "colour": {"red": "red", "green": "green"},
    "option_order": {
        "approach_first": "approachfirst approachingfirst",
        "avoid_first": "avoidfirst avoidingfirst",
    },
}
# Spreadsheets save these in the user's language.
_TRUE = ("true", "t", "1", "1.0", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar")
_FALSE = ("false", "f", "0", "0.0", "no", "n", "falsch", "faux", "falso", "onwaar")
_TYPES = {
    "score": pl.Float64,
    **dict.fromkeys(("position", *EVIDENCE), pl.Int32),
    **dict.fromkeys(FLAGS, pl.Boolean),
}
_ANSWER = ("participant", "stimulus", "agent")

Problem = tuple[int, str]


class _BadCell(Exception):
    """The end of a sentence that begins with the cell's column and text."""


def read_judgments(
    path: str | Path, stimulus_ids: Iterable[str], name: str | None = None, details: bool = False
) -> pl.DataFrame:
    """The columns `REQUIRED + OPTIONAL` with canonical values, sorted by all of them in turn.

    `score` always follows from `response`; other optional values are null where the file has none.
    Files with the same judgments give equal frames. `name` stands for the file in messages.
    `details` adds the columns `DETAILS`, and `ROW`: each row's number in the file.
    """
    wanted = REQUIRED + OPTIONAL + (DETAILS if details else ())
    try:
        table = open_table(Path(path), lambda row: all(_find(row, each) for each in REQUIRED))
        rows = _validated(table.read(_columns(table, wanted)), list(stimulus_ids), wanted)
        return rows if details else rows.drop(ROW)
    except InputError as error:
        error.source = name or str(path)
        raise


def _find(names: Iterable[str], column: str) -> list[int]:
    keys = [key(name) for name in names]
    for wanted in (key(column), *_ALIASES.get(column, ())):
        if wanted in keys:
            return [at for at, found in enumerate(keys) if found == wanted]
    return []


def _columns(table: Table, wanted: tuple[str, ...]) -> dict[str, int]:
    found = {column: _find(table.names, column) for column in wanted}
    if not all(map(found.get, EVIDENCE)):
        found |= {column: [] for column in EVIDENCE}
    if absent := [column for column in REQUIRED if not found[column]]:
        raise InputError(
            f"The header lacks {listed(absent)}. It has {listed(table.names)}, and needs "
            f"{', '.join(REQUIRED)}."
        )
    if repeated := [column for column, places in found.items() if len(places) > 1]:
        raise InputError(f"The header has {listed(repeated)} more than once. Keep one.")
    return {column: places[0] for column, places in found.items() if places}


def _validated(
    cells: pl.DataFrame, stimulus_ids: list[str], wanted: tuple[str, ...]
) -> pl.DataFrame:
    parsers: dict[str, Callable[[str], str | float]] = {
        **{column: partial(_choice, column) for column in _SPELLINGS},
        "participant": _participant,
        "stimulus": _stimulus_parser(stimulus_ids),
        "position": partial(_position, max(56, 2 * len(stimulus_ids))),
        "score": _score,
        **dict.fromkeys(("source", "status", "stimulus_set"), str.lower),
        **dict.fromkeys(FLAGS, _flag),
        **dict.fromkeys(EVIDENCE, _count),
    }
    rows = cells.select(ROW)
    problems: list[Problem] = []
    for column in wanted:
        values = pl.repeat(None, cells.height, dtype=_TYPES.get(column, pl.String), eager=True)
        if column in cells.columns:
            values = _parsed(cells.select(ROW, column), column, parsers[column], problems)
        rows = rows.with_columns(values.alias(column))

    expected = pl.col("response").replace_strict(SCORES, default=None, return_dtype=pl.Float64)
    for row in _first(rows.filter(pl.col("score") != expected)):
        cause = f"score {row['score']:g} contradicts the response {row['response']}"
        problems.append((row[ROW], f"{cause}, which scores {SCORES[row['response']]:g}."))
    complete = rows.select(ROW, *_ANSWER, "orientation").drop_nulls(_ANSWER)
    problems += _repeats(complete) + _ids_that_differ_in_case(complete)
    if problems:
        shown = [f"Row {row}: {text}" for row, text in sorted(problems)[:MAX_PROBLEMS]]
        more = ["Later rows have problems too."] * (len(problems) > MAX_PROBLEMS)
        raise InputError(*shown, *more)
    return rows.with_columns(score=expected).sort(REQUIRED + OPTIONAL, nulls_last=True)


def _first(rows: pl.DataFrame) -> list[dict[str, Any]]:
    return rows.head(MAX_PROBLEMS + 1).to_dicts()


def _parsed(
    cells: pl.DataFrame, column: str, parse: Callable[[str], str | float], problems: list[Problem]
) -> pl.Series:
    """Parse each distinct spelling once; cells that fail become null and add to `problems`."""
    values, causes = {}, {}
    for cell in cells[column].drop_nulls().unique():
        if column not in REQUIRED and key(cell) in ("", "na", "nan", "null", "none"):
            continue
        try:
            values[cell] = parse(_as_typed(cell))
        except _BadCell as cause:
            causes[cell] = f"{column} {quoted(cell)} {cause}"
    bad = pl.col(column).is_in(list(causes)).fill_null(column in REQUIRED)
    for row in _first(cells.filter(bad | (pl.col(column).is_null() & (column in REQUIRED)))):
        empty = f"{column} is empty. Fill it in, or remove the row."
        problems.append((row[ROW], causes.get(row[column], empty)))
    kind = _TYPES.get(column, pl.String)
    new = pl.Series(list(values.values()), dtype=kind)
    old = pl.Series(list(values), dtype=pl.String)
    return cells[column].replace_strict(old, new, default=None, return_dtype=kind)


def _as_typed(cell: str) -> str:
    """Undo the apostrophe that keeps a spreadsheet from running text as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", unicodedata.normalize("NFC", cell))


def _choice(column: str, cell: str) -> str:
    word = key(cell.replace("ʼ", ""))
    for value, spellings in _SPELLINGS[column].items():
        if word in spellings.split():
            return value
    if column == "agent" and re.search("red|green", word):
        raise _BadCell(
            "is a colour. Colours are counterbalanced, so they do not say which agent was judged. "
            'Give its role, a or b, and put the colour in a "colour" column.'
        )
    raise _BadCell(f"is not one of {', '.join(_SPELLINGS[column])}.")


def _participant(cell: str) -> str:
    if len(cell) > MAX_ID_LENGTH:
        raise _BadCell(f"is longer than {MAX_ID_LENGTH} characters.")
    if re.search(r"[\x00-\x1f\x7f]", cell):
        raise _BadCell("holds a line break or another control character. Remove it.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)", cell):
        raise _BadCell("is what a spreadsheet made of an id. Restore it, with the column as text.")
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _stimulus_parser(stimulus_ids: list[str]) -> Callable[[str], str]:
    def loose(text: str) -> str:
        text = unicodedata.normalize("NFKC", text).casefold()
        return re.sub(r"^(\d+)\.0$", r"\1", re.sub("[‐-―−]", "-", text))

    alike: dict[str, list[str]] = {}
    for stimulus in stimulus_ids:
        alike.setdefault(loose(stimulus), []).append(stimulus)

    def parse(cell: str) -> str:
        found = alike.get(loose(cell), [])
        if cell in found:
            return cell
        if len(found) == 1:
            return found[0]
        if found:
            raise _BadCell(f"could be any of {listed(found)}. Match the letter case.")
        raise _BadCell(f"is not in this study, whose stimuli are {listed(stimulus_ids, 4)}.")

    return parse


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise _BadCell("is not a number.") from None


def _position(last: int, cell: str) -> int:
    number = _number(cell)
    if not (number.is_integer() and 1 <= number <= last):
        raise _BadCell(f"is not a whole number from 1 to {last}.")
    return int(number)


def _score(cell: str) -> float:
    if (number := _number(cell)) not in SCORES.values():
        raise _BadCell("is not 1, 0 or 0.5.")
    return number


def _flag(cell: str) -> bool:
    if cell.lower() not in _TRUE + _FALSE:
        raise _BadCell("is neither true nor false.")
    return cell.lower() in _TRUE


def _count(cell: str) -> int:
    """Only whole numbers belong here, so a mark before three digits separates thousands."""
    found = re.fullmatch(r"([0-9]{1,10}|[1-9][0-9]{0,2}([.,'’\s][0-9]{3}){1,3})([.,]00?)?", cell)
    if not found or (count := int(re.sub(r"\D", "", found[1]))) >= 2**31:
        raise _BadCell("is not a whole number from 0 up.")
    return count


def _repeats(rows: pl.DataFrame) -> list[Problem]:
    """Each stimulus is seen upright and flipped, so a person judges each agent twice at most."""
    oriented = pl.col("orientation").is_not_null()
    same_orientation = oriented & ~pl.struct(*_ANSWER, "orientation").is_first_distinct()
    again = rows.filter(~pl.struct(*_ANSWER).is_first_distinct())
    third = again.filter(~pl.struct(*_ANSWER).is_first_distinct())
    problems = {}
    for found, rule in (
        (third, "twice. There can be one row for each of the two orientations"),
        (rows.filter(same_orientation), "in this orientation. Keep one row"),
    ):
        for row in _first(found):
            earlier = rows.filter(**{column: row[column] for column in _ANSWER})[ROW][0]
            problems[row[ROW]] = (
                f"participant {quoted(row['participant'])} has already judged agent "
                f"{row['agent']} of {quoted(row['stimulus'])} (see row {earlier}) {rule}."
            )
    return list(problems.items())


def _ids_that_differ_in_case(rows: pl.DataFrame) -> list[Problem]:
    people = rows.unique("participant", keep="first", maintain_order=True).with_columns(
        other=pl.col("participant").first().over(pl.col("participant").str.to_lowercase())
    )
    return [
        (
            row[ROW],
            f"participant {quoted(row['participant'])} differs from {quoted(row['other'])} only "
            "in letter case. Spell them alike if they are one person; otherwise rename one.",
        )
        for row in _first(people.filter(pl.col("participant") != pl.col("other")))
    ]
