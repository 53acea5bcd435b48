"""The rules that a file's answers must meet, whatever its layout."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files import values
from models_engine.judgment_files.design import Design
from models_engine.judgment_files.layouts import IS_RECRUITER_ID, Answers
from models_engine.judgment_files.places import EXAMPLES, Places, empty_answer_notes, examples
from models_engine.judgment_files.repeats import CELL, TIMES_ASKED, repeats
from models_engine.judgment_files.sheets import is_missing
from models_engine.judgment_files.values import END, BadCell
from models_engine.judgment_files.vocabulary import (
    AGENT,
    AT,
    CONDITION,
    EVIDENCE,
    FLAGS,
    OF_THE_PERSON,
    PARTICIPANT,
    QUESTION,
    RESPONSE,
    SHOWN,
    STIMULUS,
    Vocabulary,
)
from models_engine.questions import Choice
from models_engine.questions.kinds import Numeric
from models_engine.tables import ROW, quoted

ANSWER = (PARTICIPANT, STIMULUS, QUESTION, AGENT, AT, RESPONSE)
LOWEST_LAST_POSITION = 56  # another program may count other screens too

_TYPES = {
    **dict.fromkeys((AT, "score"), pl.Float64),
    **dict.fromkeys(("position", CELL, TIMES_ASKED, *EVIDENCE), pl.Int32),
    **dict.fromkeys(FLAGS, pl.Boolean),
}
_PASSED = "passed"

Reader = Callable[[str], str | float | None]


def validated(answers: Answers, vocabulary: Vocabulary) -> tuple[pl.DataFrame, list[str]]:
    """The columns ANSWER + SHOWN with canonical values, sorted by all of them in turn; and notes.

    `stimulus` is null in a questionnaire, `agent` is "" for the whole clip, and `at` is null for
    the end. `response` is an option's id, a number or a text, always as text. OF_THE_PERSON,
    EVIDENCE, IS_RECRUITER_ID and ROW follow. Optional values are null where the file has none.
    """
    design, check = vocabulary.design, _Checker(answers.cells, answers.places)
    check.column(PARTICIPANT, values.participant, required=True)
    for column, reader in _key_readers(vocabulary).items():
        check.column(column, reader, is_key=True)
    _locate(check, design)
    _read_responses(check, answers, vocabulary)
    for column, reader in _other_readers(design).items():
        check.column(column, reader)
    _check_scores(check, design)

    rows = check.rows.filter(_PASSED)
    skipped = rows.filter(pl.col(RESPONSE).is_null())[ROW]
    # A table with a row for each trial may repeat someone's age in every one.
    is_new = pl.struct(PARTICIPANT, CELL, RESPONSE).is_first_distinct()
    rows = rows.drop_nulls(RESPONSE)
    if rows[STIMULUS].has_nulls():
        rows = rows.filter(pl.col(STIMULUS).is_not_null() | is_new)
    if problems := check.problems + repeats(rows, design, answers.places):
        raise InputError(*problems)
    if rows.is_empty():
        raise InputError("No row holds an answer.")
    kept = rows.select(*ANSWER, *SHOWN, *OF_THE_PERSON, *EVIDENCE, IS_RECRUITER_ID, ROW)
    notes = empty_answer_notes(answers.places.frame[ROW].gather(skipped))
    return kept.sort(ANSWER + SHOWN, nulls_last=True).cast({pl.Categorical: pl.String}), notes


class _Checker:
    """Replaces a file's cells by their values. Each distinct spelling is read once."""

    def __init__(self, cells: pl.DataFrame, places: Places) -> None:
        self.rows, self.places = cells.with_columns(pl.lit(True).alias(_PASSED)), places
        self.problems: list[str] = []

    def read(
        self,
        given: Sequence[str],
        read: Callable[..., Sequence[Any]],
        results: Sequence[str],
        is_key: bool = True,
    ) -> None:
        """A bad combination is named at its first row. If it `is_key`, its rows go no further."""
        rows = self.rows.filter(_PASSED) if len(given) > 1 else self.rows
        distinct = rows.group_by(given, maintain_order=True).agg(pl.col(ROW).first(), pl.len())
        problems: list[str] = []
        found, total = [], 0
        for *cells, row, count in distinct.iter_rows():
            try:
                found.append((*read(*cells), True))
            except BadCell as cause:
                found.append((*[None] * len(results), not is_key))
                total += count
                if len(problems) < EXAMPLES:
                    problems.append(self.places.problem(row, str(cause)))
        self.problems += examples(problems, total)
        schema = {f"new {name}": _TYPES.get(name, pl.Categorical) for name in results}
        new = pl.DataFrame(found, schema=schema | {"good": pl.Boolean}, orient="row")
        joined = self.rows.select(given).join(
            distinct.select(given).hstack(new),
            given,
            "left",
            nulls_equal=True,
            maintain_order="left",
        )
        self.rows = self.rows.with_columns(
            *(joined[f"new {name}"].alias(name) for name in results),
            (self.rows[_PASSED] & joined["good"].fill_null(False)).alias(_PASSED),
        )

    def column(self, name: str, read: Reader, required: bool = False, is_key: bool = False) -> None:
        """A column that the file lacks becomes nulls."""

        def read_cell(cell: str | None) -> list[Any]:
            if cell is None and required:
                raise BadCell(f"{name} is empty. Fill it in, or remove the row.")
            # "None" may well be the name of a condition, but never the source of the data.
            if cell is None or (is_missing(cell) and not (required or is_key)):
                return [None]
            try:
                return [read(values.as_typed(cell))]
            except BadCell as cause:
                if is_missing(cell):
                    return [END if name == AT else None]
                raise BadCell(f"{name} {quoted(cell)} {cause}") from None

        if name in self.rows.columns:
            self.read([name], read_cell, [name], required or is_key)
        else:
            self.rows = self.rows.with_columns(
                pl.lit(None, _TYPES.get(name, pl.Categorical)).alias(name)
            )


def _key_readers(vocabulary: Vocabulary) -> Mapping[str, Reader]:
    return {
        CONDITION: vocabulary.conditions,
        STIMULUS: vocabulary.stimuli,
        QUESTION: vocabulary.questions,
        AGENT: partial(values.agent, vocabulary.agents),
        AT: values.pause,
    }


def _other_readers(design: Design) -> Mapping[str, Reader]:
    last = max(LOWEST_LAST_POSITION, 2 * len(design.slots), design.most_trials)
    firsts = [each.options[0].id for each in design.questions if isinstance(each, Choice)]
    return {
        "orientation": partial(values.choice, "orientation"),
        "position": partial(values.position, last),
        "colour": partial(values.choice, "colour"),
        "option_order": partial(values.option_order, "approaching" in firsts),
        **dict.fromkeys(("source", "stimulus_set"), str.lower),
        "status": partial(values.choice, "status"),
        **dict.fromkeys(FLAGS, values.flag),
        "withdrawn": values.not_withdrawn,
        **dict.fromkeys(EVIDENCE, values.count),
    }


def _locate(check: _Checker, design: Design) -> None:
    """Complete what each answer is about, and number those things as CELL."""
    numbers: dict[object, int] = {}

    def locate(*given: Any) -> list[Any]:
        stimulus, ask = found = design.locate(*given)
        number = numbers.setdefault(found, len(numbers))
        return [stimulus, *ask, number, design.times_asked((stimulus, ask.question))]

    about = [STIMULUS, QUESTION, AGENT, AT]
    check.read([CONDITION, *about], locate, [*about, CELL, TIMES_ASKED])
    if "colour" in check.rows.columns:  # only these two ever swap their colours
        colour = pl.when(pl.col(AGENT).is_in(["a", "b"])).then("colour")
        check.rows = check.rows.with_columns(colour)


def _read_responses(check: _Checker, answers: Answers, vocabulary: Vocabulary) -> None:
    responses, questions = vocabulary.responses, vocabulary.design.all_questions
    numeric = [id for id, question in questions.items() if isinstance(question, Numeric)]
    in_numbers = check.rows.select(pl.col(RESPONSE).filter(pl.col(QUESTION).is_in(numeric)))
    responses.learn_spelling(in_numbers.to_series().cast(pl.String), answers.separator)

    def read(question: str, cell: str | None) -> list[str | None]:
        return [responses.read(question, cell, answers.heading)]

    check.read([QUESTION, RESPONSE], read, [RESPONSE])


def _check_scores(check: _Checker, design: Design) -> None:
    """A chosen option's score says the same again, so it must agree."""

    def compare(id: str, response: str | None, cell: str | None) -> list[Any]:
        question = design.all_questions[id]
        if isinstance(question, Choice) and response and cell and not is_missing(cell):
            expected = question.options[question.codes[response]].score
            if expected is not None and not values.is_about(cell, expected):
                raise BadCell(
                    f"score {cell[:12]} contradicts the response {response}, which scores "
                    f"{expected:g}."
                )
        return []

    if "score" in check.rows.columns:
        check.read([QUESTION, RESPONSE, "score"], compare, [], is_key=False)
