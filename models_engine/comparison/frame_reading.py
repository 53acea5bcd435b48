"""Reading a pandas or Polars DataFrame of answers, such as the `judgments` or `responses` download.

A CSV reader guesses each column's type, and may have made 7 of the id "007". So every column is
read as text, and ids are matched loosely wherever that leaves no doubt.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import polars as pl
from pydantic import TypeAdapter, ValidationError

from models_engine.comparison.coding import ORDERS, factor_levels
from models_engine.errors import InputError
from models_engine.questions import Choice, Question, Text
from models_engine.questions.answers import COLUMNS
from models_engine.stimuli import AGENT_IDS, StimulusSet
from models_engine.tables.frames import as_text, columns_of
from models_engine.wording import listed

ROW = "row number"
ANSWER_COLUMNS = ("value", "response")
READ = {*COLUMNS, *ANSWER_COLUMNS, "status", "excluded", "source", "simulated", "stimulus_set"}
TRUTH = {"true": True, "1": True, "false": False, "0": False}
MISSING_TO_PANDAS = {"NA", "None", "NaN", "nan", "NULL", "null"}
"""Ids that `pandas.read_csv` takes for empty cells."""
MAX_NAMED = 8


def as_question(question: Question | Mapping[str, Any]) -> Question:
    """A question may be given as it stands in a protocol's JSON."""
    try:
        return TypeAdapter(Question).validate_python(question)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))} {each['msg']}" for each in error.errors())
        raise InputError(
            "question must be a Choice, Slider, Scale, Number or Text, or an entry of a "
            f"protocol's questions: {'; '.join(faults).strip()}"
        ) from None


def is_table(frame: Any) -> bool:
    """Whether it has `answers.COLUMNS` already, and so holds codes where a frame has ids."""
    return isinstance(frame, pl.DataFrame) and set(frame.columns) == set(COLUMNS)


def read_frame(
    frame: Any,
    stimuli: StimulusSet | None,
    question: Question,
    excluded: bool = False,
    unfinished: bool = False,
) -> tuple[pl.DataFrame, bool]:
    """One question's answers with `answers.COLUMNS`, and whether they are simulated.

    Participants keep their ids as text. `stimuli` is None for a questionnaire's question.
    """
    rows = _as_text(frame)
    answer = next((name for name in ANSWER_COLUMNS if name in rows), "response (or value)")
    needed = ["participant", answer]
    if stimuli is not None:
        needed += ["stimulus", *["agent"] * (question.about == "each_agent")]
        needed += ["at"] * bool(question.pauses)
    if lacking := [name for name in needed if name not in rows]:
        raise InputError(f"The frame needs a column named {listed(lacking, 'and one named')}.")
    rows = _of_question(rows, question)
    if "excluded" in rows and not excluded:
        rows = rows.filter(~_coded(rows, "excluded", TRUTH, "true or false").fill_null(False))
    if "status" in rows and not unfinished:
        rows = rows.filter(pl.col("status").str.to_lowercase().fill_null("finished") == "finished")
    _check_unmixed(rows)
    if isinstance(question, Choice) and (lost := MISSING_TO_PANDAS & set(question.codes)):
        advice = f"pandas reads the option {min(lost)} as empty: pass keep_default_na=False."
        _refuse(rows, rows[answer].is_null(), answer, advice)
    rows = rows.drop_nulls(answer)
    _refuse(rows, rows["participant"].is_null(), "participant", "Every answer needs one.")

    columns = {**_answers(rows, answer, question), **_shown(rows, question)}
    if stimuli is not None:
        columns |= _asked(rows, stimuli, question)
    table = rows.select(
        "participant",
        condition=pl.col("condition").fill_null("") if "condition" in rows else pl.lit(""),
        question=pl.lit(question.id),
        **({"agent": pl.lit("")} | columns),
    )
    schema = dict(COLUMNS) | {"participant": pl.String()}
    table = table.with_columns(**{name: pl.lit(None) for name in schema if name not in table})
    simulated = "simulated" in rows and _coded(rows, "simulated", TRUTH, "true or false").any()
    return table.select(*schema).cast(pl.Schema(schema)), bool(simulated)


def _as_text(frame: Any) -> pl.DataFrame:
    """The columns that are read, named in lower case, with null for an empty cell."""
    named = [(str(name).strip("\ufeff ").lower(), column) for name, column in columns_of(frame)]
    if twice := [n for n, count in Counter(n for n, _ in named).items() if count > 1 and n in READ]:
        raise InputError(f"The frame has two columns named {twice[0]}.")
    rows = pl.DataFrame({name: as_text(column) for name, column in named if name in READ})
    return rows.select(pl.all().str.strip_chars().replace("", None)).with_row_index(ROW)


def _of_question(rows: pl.DataFrame, question: Question) -> pl.DataFrame:
    if "question" not in rows or rows.is_empty():
        return rows
    ids = rows["question"].drop_nulls().unique(maintain_order=True).to_list()
    own = [question.id] if question.id in ids else [i for i in ids if _key(i) == _key(question.id)]
    if not own:
        raise InputError(
            f"The frame has no answers to {question.id}; its questions are {_some(ids)}. "
            "Pass the one that you want as `question`, as it stands in the study's protocol."
        )
    return rows.filter(pl.col("question").is_in(own))


def _check_unmixed(rows: pl.DataFrame) -> None:
    for name in ("source", "stimulus_set"):
        if name in rows and len(values := rows[name].drop_nulls().unique().sort()) > 1:
            raise InputError(
                f"The frame mixes answers whose {name} is {_some(values)}. Keep the rows of one."
            )
    if "condition" in rows:
        moved = rows.select(pl.col("condition").n_unique().over("participant") > 1).to_series()
        _refuse(rows, moved, "participant", "They have more than one condition.")


def _answers(rows: pl.DataFrame, name: str, question: Question) -> dict[str, pl.Series]:
    if isinstance(question, Text):
        return {"text": rows[name]}
    allowed = f"{question.allowed}, for the question {question.id}"
    if isinstance(question, Choice):
        return {"value": _coded(rows, name, question.codes, allowed)}
    value = rows[name].cast(pl.Float64, strict=False)
    valid = value.is_between(*question.bounds) & ((value % 1 == 0) | (not question.whole_numbers))
    _refuse(rows, ~valid.fill_null(False), name, f"It must be {allowed}.")
    return {"value": value}


def _asked(rows: pl.DataFrame, stimuli: StimulusSet, question: Question) -> dict[str, Any]:
    known = f"the id of a stimulus in the set ({_some(stimuli.index)})"
    _refuse(rows, rows["stimulus"].is_null(), "stimulus", f"It must be {known}.")
    columns: dict[str, Any] = {"stimulus": _coded(rows, "stimulus", stimuli.index, known)}
    only = question.about if question.about in AGENT_IDS else ""
    columns["agent"] = pl.lit(only)
    if "agent" in rows:
        roles = {agent: agent for agent in AGENT_IDS}
        columns["agent"] = _coded(rows, "agent", roles, "a role such as a or b").fill_null(only)
    if "at" in rows:
        columns["at"] = rows["at"].cast(pl.Float64, strict=False)
        unread = columns["at"].is_null() & rows["at"].is_not_null()
        _refuse(rows, unread, "at", "It must be the time of a pause, or empty for the end.")
    return columns


def _shown(rows: pl.DataFrame, question: Question) -> dict[str, pl.Series]:
    """The counterbalanced factors. Agents after the second have colours that never swap."""
    columns = {}
    for name, levels in factor_levels(question).items():
        if name in rows:
            spellings = (levels, ORDERS) if name == "option_order" else (levels,)
            codes = {level: code for pair in spellings for code, level in enumerate(pair)}
            columns[name] = _coded(rows, name, codes, listed(levels, "or"), name != "colour")
    return columns


def _coded(
    rows: pl.DataFrame, name: str, codes: Mapping[str, Any], allowed: str, strict: bool = True
) -> pl.Series:
    """The code of each entry of a column, or null for an empty one."""
    keys = Counter(map(_key, codes))
    loose = {_key(text): code for text, code in codes.items() if keys[_key(text)] == 1}
    given = rows[name].drop_nulls().unique().to_list()
    found = {text: codes.get(text, loose.get(_key(text))) for text in given}
    kind = pl.Series(list(codes.values())[:1]).dtype
    column = rows[name].replace_strict(found, default=None, return_dtype=kind).cast(kind)
    if strict:
        _refuse(rows, column.is_null() & rows[name].is_not_null(), name, f"It must be {allowed}.")
    return column


def _key(text: str) -> object:
    """Downloads put an apostrophe before text that a spreadsheet would take for a formula."""
    with suppress(ValueError):
        return repr(float(text))
    return text.removeprefix("'").casefold()


def _refuse(rows: pl.DataFrame, wrong: pl.Series, name: str, advice: str) -> None:
    if count := int(wrong.sum()):
        place, text = rows.filter(wrong).select(ROW, name).row(0)
        shown = "empty" if text is None else repr(text[:40])
        others = f" This concerns {count:,} rows." if count > 1 else ""
        raise InputError(f"In row {place:,} (from 0), {name} is {shown}. {advice}{others}")


def _some(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join([*names[:MAX_NAMED], *["…"] * (len(names) > MAX_NAMED)])
