"""From a file as it was saved to a row of text for each answer, whatever the answers mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files.answer_columns import (
    USUAL,
    AnswerColumn,
    candidates,
    choose,
    questionnaire_columns,
)
from models_engine.judgment_files.places import COLUMN, SHEET, Places
from models_engine.judgment_files.sheets import Sheet
from models_engine.judgment_files.tools import Tool, holds_one_session, tidy, tool_of
from models_engine.judgment_files.unpivoting import (
    SESSION,
    leave_out_other_screens,
    take_questionnaire,
    unpivot,
)
from models_engine.judgment_files.vocabulary import (
    AT,
    EVIDENCE,
    PARTICIPANT,
    QUESTION,
    RESPONSE,
    STIMULUS,
    Vocabulary,
)
from models_engine.tables import ROW, Table, key, listed, open_tables, quoted

RECRUITER_IDS = ("prolific_pid", "prolific_id", "worker_id", "recruiter_id")
PARTICIPANT_IDS = (
    *(PARTICIPANT, "participant_id", "subject", "subject_id"),
    *RECRUITER_IDS,
    *("pid", "response_id", "run_id"),
)
IS_RECRUITER_ID = "is_recruiter_id"
VALUE = "value"


@dataclass(frozen=True)
class Answers:
    """`cells` has PARTICIPANT, RESPONSE and those of the vocabulary's columns that the file has.

    Its ROW is an index into `places`. IS_RECRUITER_ID tells whether the id came from a recruiter's
    column. Answers differ in SESSION if they stand on different sheets or, in a table with a row
    for each person, on different rows. `heading` is what messages call the answers' column.
    """

    cells: pl.DataFrame
    places: Places
    notes: list[str]
    separator: str
    heading: str


def read_answers(path: Path, name: str, vocabulary: Vocabulary) -> Answers:
    """`name` is the file's name as its owner knows it."""
    tables = open_tables(path, partial(_is_header, vocabulary))
    tables, others = _sheets_with_answers(tables)
    parts, notes = [], []
    for table in tables:
        sheet_name = table.sheet if len(tables) > 1 else None
        where = f"Sheet {quoted(sheet_name)}: " if sheet_name else ""
        try:
            cells, left_out = _read_table(table, sheet_name or PurePath(name).stem, vocabulary)
        except InputError as error:
            raise InputError(*(where + problem for problem in error.problems)) from None
        parts.append(cells.with_columns(pl.lit(sheet_name, pl.Categorical).alias(SHEET)))
        notes += [where + note for note in left_out]
    if len(tables) > 1:
        notes.insert(0, f"Read the sheets {listed([table.sheet for table in tables])}.")
    if others:
        notes.append(f"Ignored the other sheets: {listed(others)}.")
    cells = pl.concat(parts, how="diagonal")
    places = Places(cells.select(SHEET, ROW, COLUMN))
    session = pl.struct(SHEET, SESSION).rle_id()
    cells = cells.with_columns(session.alias(SESSION)).drop(SHEET, ROW, COLUMN)
    heading = VALUE if VALUE in map(key, tables[0].names) else RESPONSE
    return Answers(cells.with_row_index(ROW), places, notes, tables[0].grid.separator, heading)


def _sheets_with_answers(tables: list[Table]) -> tuple[list[Table], list[str]]:
    """Those to read, and the others' names. Chaselab's own workbook restates answers elsewhere."""
    others = list(tables[0].other_sheets)
    raw = [table for table in tables if table.sheet.startswith(("responses", "judgments"))]
    if not (raw and "codebook" in (*others, *(table.sheet for table in tables))):
        return tables, others
    names = {table.sheet for table in raw}
    return raw, [*others, *(table.sheet for table in tables if table.sheet not in names)]


def _is_header(vocabulary: Vocabulary, row: list[str]) -> bool:
    tool, keys = tool_of(row), set(map(key, row))
    if tool == Tool.QUALTRICS or (tool and keys & set(USUAL) and STIMULUS in keys):
        return True  # what the answers are about may stand in the rows below
    has_ids = not keys.isdisjoint(map(key, PARTICIPANT_IDS))
    lacking = frozenset(
        column
        for column, others in vocabulary.columns.items()
        if keys.isdisjoint(map(key, (column, *others)))
    )
    if keys & set(USUAL) and len(lacking & {STIMULUS, *vocabulary.keys}) + (not has_ids) <= 1:
        return True  # a sheet of answers that lacks one column is refused, not passed over
    headings = {str(index): [name] for index, name in enumerate(row)}
    return bool(tool or has_ids) and bool(
        candidates(headings, lacking, vocabulary, tool)
        or questionnaire_columns(headings, QUESTION not in lacking, vocabulary)
    )


def _read_table(table: Table, title: str, vocabulary: Vocabulary) -> tuple[pl.DataFrame, list[str]]:
    sheet, tool = Sheet.of(table), tool_of(table.names)
    tidy(sheet, tool, vocabulary.design)
    roles = _roles(sheet, vocabulary)
    if PARTICIPANT not in roles and holds_one_session(sheet, tool):
        roles[PARTICIPANT] = sheet.add(PARTICIPANT, pl.lit(title))
        sheet.notes.append("No column names the participant, so the file's name is their id.")
    personal = questionnaire_columns(_headings(sheet, roles), QUESTION in roles, vocabulary)
    sheet.used.update(personal)
    found = _candidates(sheet, roles, vocabulary, tool)
    if tool == Tool.JSPSYCH and STIMULUS in roles:
        # Surveys leave jsPsych's own `stimulus` empty, and their questions may name it instead.
        others = {role: column for role, column in roles.items() if role != STIMULUS}
        by_heading = _candidates(sheet, others, vocabulary, tool)
        if any(STIMULUS in each.about for each in by_heading):
            roles, found = others, by_heading
    sheet.used.update(roles.values())
    has_answers = bool(found or (personal and STIMULUS not in roles))
    if PARTICIPANT not in roles or not has_answers:
        raise _lacking_columns(sheet, roles, has_answers, vocabulary)
    chosen = choose(sheet, found, roles, vocabulary)
    sheet.used.update(each.column for each in chosen)
    _note_ignored_columns(sheet, vocabulary)

    sheet.leave_out(pl.all_horizontal(pl.col(sheet.used).is_null()), "without a trial")
    parts = take_questionnaire(sheet, roles, personal, chosen, vocabulary)
    if chosen and tool in (Tool.JSPSYCH, Tool.PSYCHOPY):
        leave_out_other_screens(sheet, roles, chosen, vocabulary)
    parts += unpivot(sheet, roles, chosen, bool(tool), vocabulary)
    parts = [part.cast({pl.String: pl.Categorical}) for part in parts]
    cells = pl.concat(parts, how="diagonal").sort(ROW, maintain_order=True)
    if cells.is_empty():
        raise InputError(" ".join(["No row holds an answer.", *sheet.notes]))
    recruited = roles[PARTICIPANT] in sheet.named(*RECRUITER_IDS)
    return cells.with_columns(pl.lit(recruited).alias(IS_RECRUITER_ID)), sheet.notes


def _headings(sheet: Sheet, roles: Mapping[str, str]) -> dict[str, Sequence[str]]:
    """The name and the wording of each column that has no part yet."""
    return {
        column: [name, sheet.questions.get(column, "")]
        for column, name in sheet.names.items()
        if column not in sheet.used and column not in roles.values()
    }


def _candidates(
    sheet: Sheet, roles: Mapping[str, str], vocabulary: Vocabulary, tool: Tool | None
) -> list[AnswerColumn]:
    lacking = frozenset(vocabulary.columns) - set(roles)
    return candidates(_headings(sheet, roles), lacking, vocabulary, tool)


def _roles(sheet: Sheet, vocabulary: Vocabulary) -> dict[str, str]:
    """The column for each role but the response: under its best name that has fitting values."""
    names = {role: (role, *others) for role, others in vocabulary.columns.items()}
    roles = {}
    for role, wanted in (names | {PARTICIPANT: PARTICIPANT_IDS}).items():
        columns = [column for column in sheet.named(*wanted) if column not in sheet.used]
        if role == PARTICIPANT:
            columns = [column for column in columns if sheet.values(column)]
        elif role == STIMULUS:  # jsPsych's own `stimulus` may be the screen's HTML
            fitting = [c for c in columns if any(map(vocabulary.is_stimulus, sheet.values(c)))]
            columns = fitting or columns
        elif role in (QUESTION, AT) and vocabulary.is_one_choice and not sheet.named(VALUE):
            # The options show which question this is, so such a column may be another program's.
            is_ours = vocabulary.questions.matching
            columns = [
                c for c in columns if role == QUESTION and any(map(is_ours, sheet.values(c)))
            ]
        if columns:
            if len(sheet.named(sheet.names[columns[0]])) > 1:
                raise InputError(f"The header has {quoted(role)} more than once. Keep one.")
            roles[role] = columns[0]
    if not all(role in roles for role in EVIDENCE):
        roles = {role: column for role, column in roles.items() if role not in EVIDENCE}
    return roles


def _lacking_columns(
    sheet: Sheet, roles: Mapping[str, str], has_answers: bool, vocabulary: Vocabulary
) -> InputError:
    needed = (PARTICIPANT, *vocabulary.keys, RESPONSE)
    present = {*roles, *[RESPONSE] * bool(sheet.named(*USUAL))}
    absent = [PARTICIPANT] if has_answers else [role for role in needed if role not in present]
    if absent == [PARTICIPANT] and sheet.named(*PARTICIPANT_IDS):
        return InputError("The participant column is empty. Fill it in.")
    return InputError(
        f"The header lacks {listed(absent)}. It has {listed(list(sheet.names.values()))}, and "
        f"needs {', '.join(needed)} (or {VALUE}). With a row for each person, head each answer's "
        f"column like {quoted(vocabulary.example_heading)}."
    )


def _note_ignored_columns(sheet: Sheet, vocabulary: Vocabulary) -> None:
    """Those that look like answers are named apart, since their loss would matter most."""
    ignored = [c for c in sheet.names if c not in sheet.used and sheet.cells[c].count()]
    firsts = {column: sheet.cells[column].drop_nulls()[0] for column in ignored}
    if answers := [column for column in ignored if vocabulary.is_answer(firsts[column])]:
        sheet.notes.append(
            f"Ignored {sheet.headings(answers)}, though the values look like answers: a heading "
            f'must be "{RESPONSE}", or like {quoted(vocabulary.example_heading)}.'
        )
    if others := [column for column in ignored if column not in answers]:
        sheet.notes.append(f"Ignored the column{'s' * (len(others) > 1)} {sheet.headings(others)}.")
