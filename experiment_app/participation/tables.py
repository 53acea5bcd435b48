"""Reading people's answers from the database into the engine's table, `answers.COLUMNS`.

Fetching a row for each trial would be most of a large study's results page. So the database joins
each participant's trials into one text, which Polars splits. See docs/performance.md.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery, TextField
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

from experiment_app.models import PageAnswers, Participant, Trial
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Choice, Text
from models_engine.questions.answers import COLUMNS

PACKED = ("flipped", "a_is_red", "listed_order")
"""A trial's code is its stimulus's index, followed by two bits for each of these columns."""
UNKNOWN = 2
"""The two bits of a column that is null."""


class Joined(Func):
    """A subquery's trials as one text: the list of their codes, ";", and that of their numbers."""

    arg_joiner = ") || ';' || GROUP_CONCAT("
    template = "GROUP_CONCAT(%(expressions)s)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(
            compiler,
            connection,
            arg_joiner=")::text, ',') || ';' || STRING_AGG((",
            template="STRING_AGG((%(expressions)s)::text, ',')",
        )


def answers_table(participants: QuerySet[Participant], protocol: Protocol) -> pl.DataFrame:
    """Every answer of these people to the protocol's questions. Their ids are their primary keys.

    Their versions must share the protocol's `pooling_key`.
    """
    return pl.concat(
        [
            trial_numbers(participants, protocol)[1],
            _trial_texts(participants, protocol),
            _page_answers(participants, protocol),
        ]
    )


def trial_numbers(
    participants: QuerySet[Participant], protocol: Protocol, columns: Sequence[str] = ()
) -> tuple[list[tuple[Any, ...]], pl.DataFrame]:
    """Each person's `columns`, and the trials' answers other than free text.

    Both come from one query, so they agree even while answers are arriving.
    """
    code: Combinable = Cast(F("stimulus"), IntegerField())
    for column in PACKED:
        code = code * 4 + Coalesce(Cast(column, IntegerField()), UNKNOWN)
    trials = Trial.objects.filter(participant=OuterRef("pk")).values(joined=Joined(code, "numbers"))
    rows = list(
        participants.order_by("pk").values_list(*columns, "pk", "condition", Subquery(trials))
    )
    people = pl.DataFrame(
        [row[-3:] for row in rows if row[-1]],
        schema={"participant": pl.Int64, "condition": COLUMNS["condition"], "joined": pl.String},
        orient="row",
    )
    return [row[:-3] for row in rows], _split(people, protocol)


def _split(people: pl.DataFrame, protocol: Protocol) -> pl.DataFrame:
    if people.is_empty():
        return COLUMNS.to_frame()
    halves = people["joined"].str.split_exact(";", 1).struct.unnest()
    codes, numbers = (half.str.split(",") for half in halves)
    code = codes.explode().cast(pl.Int32).to_numpy()
    # Every trial has an entry for each slot of its stimulus, which is empty if there is no number.
    stimulus, first_slots = code >> 2 * len(PACKED), _first_slots(protocol)
    widths = np.diff(first_slots)[stimulus]
    value = numbers.explode().cast(pl.Float64, strict=False)
    slot = (first_slots[stimulus + 1] - widths.cumsum()).repeat(widths) + np.arange(len(value))
    person = np.arange(len(people), dtype=np.uint32).repeat(numbers.list.len().to_numpy())
    packed = [(code >> 2 * place & 3).astype(np.int8) for place in reversed(range(len(PACKED)))]
    answers = people.drop("joined")[person].with_columns(value=value, text=None)
    table = _described(answers, protocol, slot, [each.repeat(widths) for each in packed])
    return table.drop_nulls("value") if value.has_nulls() else table


def _first_slots(protocol: Protocol) -> NDArray[np.int64]:
    """Where each stimulus's slots start among those of all stimuli, and where the last ends."""
    return np.cumsum([0, *map(len, protocol.slots)])


def _described(
    answers: pl.DataFrame, protocol: Protocol, slot: NDArray[Any], packed: Sequence[NDArray[Any]]
) -> pl.DataFrame:
    """Add what each answer is about, and how its trial was shown. `slot` counts all stimuli's."""
    slots = pl.DataFrame(
        [(*ask, index) for index, asks in enumerate(protocol.slots) for ask in asks],
        schema={name: COLUMNS[name] for name in ("question", "agent", "at", "stimulus")},
        orient="row",
    )
    flipped, a_is_red, listed = (pl.Series(each).replace(UNKNOWN, None) for each in packed)
    agent = pl.col("agent")
    return (
        answers.hstack(slots[slot])
        .with_columns(
            orientation=flipped,
            colour=pl.when(agent == "a").then(1 - a_is_red).when(agent == "b").then(a_is_red),
            option_order=1 - listed,
        )
        .select(COLUMNS.names())
        .cast(COLUMNS)
    )


def _trial_texts(participants: QuerySet[Participant], protocol: Protocol) -> pl.DataFrame:
    if not any(isinstance(question, Text) for question in protocol.questions):
        return COLUMNS.to_frame()
    trials = Trial.objects.filter(participant__in=participants, texts__isnull=False).order_by("pk")
    shown = [Coalesce(Cast(column, IntegerField()), UNKNOWN) for column in PACKED]
    rows = trials.values_list("texts", "participant", "participant__condition", "stimulus", *shown)
    table = pl.DataFrame(
        [(text, int(slot), *rest) for texts, *rest in rows for slot, text in texts.items()],
        schema=["text", "slot", "participant", "condition", "stimulus", *PACKED],
        orient="row",
    )
    if table.is_empty():
        return COLUMNS.to_frame()
    answers = table.select("participant", "condition", "text", value=None)
    stimulus, slot, *packed = (table[name].to_numpy() for name in ("stimulus", "slot", *PACKED))
    return _described(answers, protocol, _first_slots(protocol)[stimulus] + slot, packed)


def _page_answers(participants: QuerySet[Participant], protocol: Protocol) -> pl.DataFrame:
    """Questionnaires may differ between versions: only answers that fit this one's are given."""
    if not (protocol.before or protocol.after):
        return COLUMNS.to_frame()
    pages = PageAnswers.objects.filter(participant__in=participants).order_by("pk")
    rows = []
    for person, condition, answers in pages.values_list(
        "participant", "participant__condition", "answers"
    ):
        for id, answer in answers.items():
            question = protocol.all_questions.get(id)
            if question is None or question in protocol.questions or not question.takes(answer):
                continue
            row = {"participant": person, "condition": condition, "question": id, "agent": ""}
            if isinstance(question, Text):
                rows.append(row | {"text": answer})
            elif isinstance(question, Choice):
                rows.append(row | {"value": question.codes[answer]})
            else:
                rows.append(row | {"value": answer})
    return pl.DataFrame(rows, schema=COLUMNS)
