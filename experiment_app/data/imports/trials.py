"""Between a file's judgments and stored trials.

A frame of judgments has the columns of JUDGMENT. `slot` is the place in `Protocol.slots`, and
`response` is as `read_judgments` gives it. `row` is an index into the file's `Places`, and null
for a stored judgment.
"""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import polars as pl
from django.db import connection
from django.utils.text import capfirst

from experiment_app.data.imports.ids import as_given
from experiment_app.participation.checking import TrialRow
from experiment_app.participation.slots import pack, unpack
from experiment_app.protocol.schema import Protocol
from models_engine.judgment_files.places import Places
from models_engine.judgment_files.vocabulary import EVIDENCE
from models_engine.tables import quoted

SHOWING = ("position", "flipped", "a_is_red", "listed_order", *EVIDENCE)
JUDGMENT = ("label", "stimulus", "slot", "row", "response", *SHOWING)
AS_IN_FILES = {"flipped": "orientation", "a_is_red": "colour", "listed_order": "option_order"}
CACHED_TRIALS = 4096
_APART = "\0"
"""Between the answers of one trial. No answer holds it."""


def judgments_in_file(rows: pl.DataFrame, protocol: Protocol) -> pl.DataFrame:
    """`rows` is what `read_judgments` gives, with a `label`. Questionnaires are left out."""
    about = {"stimulus": pl.String, "question": pl.String, "agent": pl.String, "at": pl.Float64}
    slots = pl.DataFrame(
        [
            (stimulus.id, *ask, index, slot)
            for index, stimulus in enumerate(protocol.stimulus_set)
            for slot, ask in enumerate(protocol.slots[index])
        ],
        schema=about | {"index": pl.Int32, "slot": pl.Int32},
        orient="row",
    )
    # Only the keys are joined, since a join copies every column that it is given.
    found = rows.select(*about).join(
        slots, list(about), "left", nulls_equal=True, maintain_order="left"
    )
    coded = rows.with_columns(
        stimulus=found["index"],
        slot=found["slot"],
        flipped=pl.col("orientation") == "flipped",
        a_is_red=(pl.col("colour") == "red") == (pl.col("agent") == "a"),
        listed_order=pl.col("option_order") == "listed",
    )
    return _typed(coded).drop_nulls("slot")


def stored_judgments(people: Sequence[int], protocol: Protocol) -> pl.DataFrame:
    trials = []
    if people:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT p.label, t.stimulus, t.numbers, COALESCE(CAST(t.texts AS text), '{}'), "
                f"{', '.join(f'CAST(t.{name} AS integer)' for name in SHOWING)} "
                "FROM experiment_app_trial t "
                "JOIN experiment_app_participant p ON p.id = t.participant_id "
                f"WHERE p.id IN ({','.join(['%s'] * len(people))}) ORDER BY t.id",
                people,
            )
            trials = cursor.fetchall()
    content = {"stimulus": pl.Int32, "numbers": pl.String, "texts": pl.String}
    schema = {"label": pl.String} | content | dict.fromkeys(SHOWING, pl.Int32)
    frame = pl.DataFrame(trials, schema=schema, orient="row")
    distinct = frame.select(*content).unique().with_row_index("content")
    answers = pl.DataFrame(
        [
            (number, protocol.slots[stimulus].index(ask), str(value))
            for number, stimulus, numbers, texts in distinct.iter_rows()
            for ask, value in unpack(protocol, stimulus, numbers, json.loads(texts)).items()
        ],
        schema={"content": pl.UInt32, "slot": pl.Int32, "response": pl.String},
        orient="row",
    )
    numbered = frame.join(distinct, list(content), maintain_order="left")
    return _typed(numbered.join(answers, "content", maintain_order="left").with_columns(row=None))


def _typed(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(JUDGMENT).with_columns(pl.exclude("label", "response").cast(pl.Int32))


def trials_of(judgments: pl.DataFrame, places: Places) -> tuple[pl.DataFrame, list[str]]:
    """Gather judgments into trials for `packed`, and name the rows that cannot be one trial."""
    shared = ["stimulus", *SHOWING[1:]]
    answers = pl.concat_str("slot", "response", separator=_APART).alias("answers")
    judgments = judgments.with_columns(answers)

    placed = judgments.filter(pl.col("position").is_not_null())
    by_position = placed.group_by("label", "position").agg(
        "answers",
        *(pl.col(name).max() for name in shared),
        *((pl.col(name).min() != pl.col(name).max()).alias(f"{name}?") for name in shared),
        (pl.len() > pl.col("slot").n_unique()).alias("slot?"),
        first=pl.col("row").min(),
        last=pl.col("row").max(),
    )
    clashes = by_position.filter(pl.any_horizontal(pl.col(r"^.*\?$"))).sort("last", "label")
    problems = [_clash(trial, places) for trial in clashes.iter_rows(named=True)]

    unplaced = judgments.filter(pl.col("position").is_null()).sort("slot", "response")
    # A row about the whole clip has no colour, and a slider's has no order of options.
    unplaced = unplaced.with_columns(map(_known_from_others, ("a_is_red", "listed_order")))
    numbered = unplaced.with_columns(repeat=pl.int_range(pl.len()).over("label", "slot", *shared))
    by_showing = numbered.group_by("label", "position", "repeat", *shared).agg("answers")

    joined = pl.col("answers").list.join(_APART)
    trials = pl.concat(
        each.select("label", "stimulus", joined, *SHOWING) for each in (by_position, by_showing)
    )
    order = ("label", "position", "stimulus", "answers", *SHOWING[1:])
    return trials.sort(order, nulls_last=True), problems


def _known_from_others(column: str) -> pl.Expr:
    """Fills the gaps from the rows of the same showing, where those that say anything agree."""
    own = pl.col(column)
    agreed = pl.when(own.min() == own.max()).then(own.max()).over("label", "stimulus", "flipped")
    return own.fill_null(agreed)


def _clash(trial: dict[str, Any], places: Places) -> str:
    first, last = trial["first"], trial["last"]
    rows = places.both(first, last) if first != last else f"{places[last]} and a stored row"
    column = next(name[:-1] for name, clash in trial.items() if name.endswith("?") and clash)
    cause = {
        "slot": "answer the same question twice",
        "a_is_red": "give both agents the same colour",
    }.get(column, f"differ in {AS_IN_FILES.get(column, column)}")
    return (
        f"{capfirst(rows)} are one trial of {quoted(as_given(trial['label']))} (position "
        f"{trial['position']}), but {cause}. Correct one of them."
    )


def packed(trials: pl.DataFrame, protocol: Protocol) -> Iterator[tuple[Any, ...]]:
    """The fields of a TrialRow, for each of `trials_of`'s."""

    @lru_cache(CACHED_TRIALS)
    def as_stored(stimulus: int, answers: str) -> tuple[str, str | None]:
        parts = answers.split(_APART)
        asks = (protocol.slots[stimulus][int(slot)] for slot in parts[::2])
        return pack(protocol, stimulus, dict(zip(asks, parts[1::2], strict=True)))

    typed = trials.with_columns(pl.col(*AS_IN_FILES).cast(pl.Boolean), saved_at=None)
    for row in typed.select("stimulus", "answers", *TrialRow._fields[3:]).iter_rows():
        yield row[0], *as_stored(*row[:2]), *row[2:]
