"""What jsPsych, PsychoPy and Qualtrics put into a file besides the answers."""

import json
import re
from collections.abc import Callable, Iterable
from enum import StrEnum

import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files.design import Design
from models_engine.judgment_files.sheets import Sheet
from models_engine.questions.kinds import Rating
from models_engine.tables import ROW, key, quoted

MAX_SURVEY_QUESTIONS = 1000
# The columns in which experimenters say what kind of screen a row is.
SCREEN_KINDS = ("trial_type", "task", "phase", "block", "trial_part", "test_part", "trial_name")
PRACTICE = ("practice", "practise", "training", "attention")
# Qualtrics' kinds of response that no participant gave, by their label or by their number.
NOT_GENUINE = re.compile(r"preview|test|spam|synthetic|^(1|2|8|9|12|17|40|256)$", re.IGNORECASE)
UNANSWERED = -99  # what Qualtrics offers to write for a question that was seen and skipped


class Tool(StrEnum):
    JSPSYCH = "jsPsych"
    PSYCHOPY = "PsychoPy"
    QUALTRICS = "Qualtrics"


def tool_of(header: Iterable[str]) -> Tool | None:
    """The program that saved a table, known by the columns that it always adds."""
    names = [name.lower() for name in header if len(name) < 100]
    keys = set(map(key, names))
    if "responseid" in keys and keys & {"startdate", "recordeddate", "finished", "progress"}:
        return Tool.QUALTRICS
    if "trialindex" in keys and keys & {"trialtype", "timeelapsed"}:
        return Tool.JSPSYCH
    loop_or_component = (".thisn", ".thisrepn", ".thistrialn", ".started", ".keys")
    if "psychopyversion" in keys or any(name.endswith(loop_or_component) for name in names):
        return Tool.PSYCHOPY
    return None


def tidy(sheet: Sheet, tool: Tool | None, design: Design) -> None:
    """Remove the rows that hold no one's real answers, and unpack those that hold several."""
    _drop_repeated_headers(sheet)
    if tool == Tool.QUALTRICS:
        _take_question_texts(sheet)
        _drop_previews(sheet)
        _empty_the_skipped(sheet, design)
    _drop_practice(sheet, set(map(key, design.block_names)))
    for column in sheet.named("response", "responses"):
        _unpack_surveys(sheet, column)


def holds_one_session(sheet: Sheet, tool: Tool | None) -> bool:
    """jsPsych and PsychoPy save a file for each session, though people later join them."""
    if tool == Tool.JSPSYCH:
        return sheet.cells[sheet.named("trial_index")[0]].drop_nulls().is_unique().all()
    dates = sheet.named("date", "expStart")
    return tool == Tool.PSYCHOPY and bool(dates) and len(sheet.values(dates[0])) == 1


def _drop_repeated_headers(sheet: Sheet) -> None:
    """Files that were joined end to end keep their headers, which must then be the same."""
    named = {column: name for column, name in sheet.names.items() if name}
    same = pl.all_horizontal(
        pl.col(column).is_in([name, f"\ufeff{name}"]) for column, name in named.items()
    ).fill_null(False)
    sheet.leave_out(same, "with the header again")


def _take_question_texts(sheet: Sheet) -> None:
    """Below its header, Qualtrics writes the questions' texts and, in a CSV, a row of JSON."""
    first, second = [*sheet.cells[sheet.named("ResponseId")[0]].head(2).fill_null(""), "", ""][:2]
    has_texts = key(first) == "responseid" or "ImportId" in second
    if has_texts or (second.startswith("R_") and not re.match("R_|{", first) and " " in first):
        texts = sheet.cells.drop(ROW).row(0, named=True)
        sheet.questions = {column: text for column, text in texts.items() if text}
        sheet.cells = sheet.cells.slice(1)
    if "ImportId" in first + second:
        sheet.cells = sheet.cells.slice(1)


def _empty_the_skipped(sheet: Sheet, design: Design) -> None:
    """Unless the mark is a rating that no one could skip, as on a slider from -100 to 100."""
    ratings = (each for each in design.all_questions.values() if isinstance(each, Rating))
    if not any(each.required and each.takes(UNANSWERED) for each in ratings):
        sheet.cells = sheet.cells.with_columns(pl.exclude(ROW).replace(str(UNANSWERED), None))


def _drop_previews(sheet: Sheet) -> None:
    """Qualtrics' Status is the kind of response, and says nothing of whether it was finished."""
    sheet.used.update(sheet.named("Status"))
    for column in sheet.named("Status", "DistributionChannel"):
        sheet.leave_out(sheet.where(column, NOT_GENUINE.search), "marked as preview, test or spam")


def _drop_practice(sheet: Sheet, own_blocks: set[str]) -> None:
    """Practice often uses the study's own stimuli, and would pass for a second showing.

    The answers of the study's own blocks count, whatever those are called.
    """
    tests: dict[str, Callable[[str], bool]] = dict.fromkeys(
        sheet.named(*SCREEN_KINDS),
        lambda cell: key(cell).startswith(PRACTICE) and key(cell) not in own_blocks,
    )
    for column in sheet.named("practice", "is_practice"):
        tests[column] = lambda cell: key(cell) in ("true", "yes", "1")
    for column, name in sheet.names.items():
        if re.fullmatch(r"\w*(prac|train)\w*\.thisN", name, re.IGNORECASE):  # a PsychoPy loop
            tests[column] = str.isdecimal
    for column, test in tests.items():
        what = f"of practice or checks, by the column {quoted(sheet.names[column])}"
        sheet.leave_out(sheet.where(column, test), what)


def _unpack_surveys(sheet: Sheet, column: str) -> None:
    """jsPsych's survey plugins put a page's answers into one cell, as a JSON object."""
    cells = sheet.cells[column].cast(pl.String)
    by_question: dict[str, dict[str, str | None]] = {}
    unpacked = []
    for cell in cells.filter(cells.str.starts_with("{")).unique(maintain_order=True):
        try:
            answers = json.loads(cell)
        except (ValueError, RecursionError):
            continue  # it stays in its column, where it is refused if it belongs to a trial
        unpacked.append(cell)
        for question, answer in answers.items():
            text = answer if isinstance(answer, str) else json.dumps(answer)
            by_question.setdefault(question, {})[cell] = text.strip() or None
        if len(by_question) > MAX_SURVEY_QUESTIONS:
            raise InputError(f"The surveys have more than {MAX_SURVEY_QUESTIONS:,} questions.")
    for question, answers in by_question.items():
        values = cells.replace_strict(answers, default=None, return_dtype=pl.String)
        sheet.add(f"{sheet.names[column]}.{question}", values)
    if unpacked:
        sheet.cells = sheet.cells.with_columns(cells.set(cells.is_in(unpacked), None))
