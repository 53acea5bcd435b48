"""From the columns that hold answers to a row for each answer."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from models_engine.judgment_files.answer_columns import AnswerColumn
from models_engine.judgment_files.places import COLUMN, empty_answer_notes
from models_engine.judgment_files.sheets import Sheet
from models_engine.judgment_files.tools import SCREEN_KINDS
from models_engine.judgment_files.vocabulary import (
    AGENT,
    AT,
    OF_THE_PERSON,
    PARTICIPANT,
    QUESTION,
    RESPONSE,
    STIMULUS,
    Vocabulary,
)
from models_engine.tables import ROW

SESSION = "session"
_ONE_SESSION = pl.lit(0, pl.UInt32)


def take_questionnaire(
    sheet: Sheet,
    roles: Mapping[str, str],
    questions: Mapping[str, str],
    chosen: Sequence[AnswerColumn],
    vocabulary: Vocabulary,
) -> list[pl.DataFrame]:
    """The answers in the columns of `questions`. Rows that hold nothing else leave the sheet."""
    personal = {
        role: pl.col(roles[role]) for role in (PARTICIPANT, *OF_THE_PERSON) if role in roles
    }
    parts, has_any = [], pl.lit(False)
    for column, question in questions.items():
        given = _answered(sheet, column, question, vocabulary)
        has_any |= given
        columns = personal | {QUESTION: pl.lit(question), RESPONSE: pl.col(column)}
        place = {COLUMN: pl.lit(sheet.names[column]), SESSION: _ONE_SESSION}
        part = sheet.cells.filter(given).select(ROW, **columns, **place)
        parts.append(part.unique(list(columns), keep="first", maintain_order=True))
    has_more = [pl.col(each.column).is_not_null() for each in chosen]
    if STIMULUS in roles:
        has_more.append(sheet.where(roles[STIMULUS], vocabulary.is_stimulus))
    sheet.cells = sheet.cells.filter(pl.any_horizontal(~has_any, *has_more))
    return parts


def _answered(sheet: Sheet, column: str, question: str | None, vocabulary: Vocabulary) -> pl.Expr:
    return sheet.where(column, lambda cell: not vocabulary.is_blank(cell, question))


def leave_out_other_screens(
    sheet: Sheet, roles: Mapping[str, str], chosen: Sequence[AnswerColumn], vocabulary: Vocabulary
) -> None:
    """Instructions, fixation crosses and other surveys have rows too.

    A trial has three signs: one of the study's stimuli, its agent or question, and an answer. A row
    with two of them is kept, so that a mistyped trial is refused and not lost. A button's number
    counts only beside an agent or question, because the instructions' button has a number too.
    """

    def in_any_answer(test: Callable[[str], bool]) -> pl.Expr:
        return pl.any_horizontal(sheet.where(each.column, test) for each in chosen)

    answer, in_words = in_any_answer(vocabulary.accepts), in_any_answer(vocabulary.is_answer)
    stimulus = answer  # if the headings name the stimuli, or there is only one
    if STIMULUS in roles:
        stimulus = sheet.where(roles[STIMULUS], vocabulary.is_stimulus)
    kinds = sheet.named(*SCREEN_KINDS)
    if keys := [sheet.filled(roles[name]) for name in (AGENT, QUESTION) if name in roles]:
        trial = (pl.any_horizontal(keys) & (stimulus | answer)) | (stimulus & in_words)
    else:
        # With no column for the agent or question, a number is enough on a trial's kind of screen.
        alike = [(stimulus & answer).any().over(column) for column in kinds]
        trial = stimulus | in_words | pl.all_horizontal(vocabulary.takes_numbers, answer, *alike)
    if sheet.cells.select((trial & answer).any()).item():
        # The screen that plays a clip, or asks something else, often shares its trial's data.
        for column in kinds:
            trial &= answer.any().over(column)
    if QUESTION in roles:
        trial |= sheet.where(roles[QUESTION], vocabulary.is_in_questionnaire)
    if sheet.cells.select(trial.any()).item():
        sheet.leave_out(~trial, "without a trial")


def unpivot(
    sheet: Sheet,
    roles: Mapping[str, str],
    chosen: Sequence[AnswerColumn],
    from_a_program: bool,
    vocabulary: Vocabulary,
) -> list[pl.DataFrame]:
    """A frame for each column. In a hand-made list a blank may be a mistake, so there it stays."""
    parts = []
    # Columns about the same thing stand in for each other, as in two blocks of trials.
    blanks: dict[frozenset[tuple[str, str]], pl.Expr] = {}
    for each in chosen:
        given = pl.lit(True)
        if from_a_program or each.about:
            given = _answered(sheet, each.column, each.about.get(QUESTION), vocabulary)
        topic = frozenset(each.about.items())
        blanks[topic] = blanks.get(topic, pl.lit(True)) & ~given
        columns = {role: pl.col(column) for role, column in roles.items()}
        if AT in roles or each.about:  # where a pause could be named, none is the end
            columns[AT] = columns.get(AT, pl.lit(None, pl.String)).fill_null("end")
        columns |= {role: pl.lit(value) for role, value in each.about.items()}
        columns |= {
            RESPONSE: pl.col(each.column),
            COLUMN: pl.lit(sheet.names[each.column] if len(chosen) > 1 else None, pl.String),
            SESSION: pl.col(ROW) if STIMULUS in each.about else _ONE_SESSION,
        }
        parts.append(sheet.cells.filter(given).select(ROW, **columns))
    unanswered = [sheet.cells.select(pl.col(ROW).filter(blank))[ROW] for blank in blanks.values()]
    if unanswered:
        sheet.notes += empty_answer_notes(pl.concat(unanswered))
    return parts
