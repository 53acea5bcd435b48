"""Reading a pandas or Polars DataFrame of answers, such as the `judgments` or `responses` download.

A CSV reader guesses each column's type, and may have made 7 of the id "007". So every column is
read as text, and ids are matched loosely wherever that leaves no doubt.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl
from pydantic import TypeAdapter, ValidationError

from models_engine.comparison.coding import ORDERS, factor_levels
from models_engine.errors import InputError
from models_engine.judgment_files import values
from models_engine.judgment_files.layouts import PARTICIPANT_IDS
from models_engine.judgment_files.responses import Words
from models_engine.judgment_files.sheets import is_missing
from models_engine.questions import Choice, Question, Text
from models_engine.questions.answers import COLUMNS
from models_engine.stimuli import AGENT_IDS, StimulusSet
from models_engine.tables import key
from models_engine.tables.frames import LOST_BY_PANDAS, as_text, columns_of
from models_engine.wording import listed

ROW = "row number"
ANSWER_COLUMNS = ("value", "response")
STATES = ("status", "finished", "excluded", "included", "withdrawn")
READ = {*COLUMNS, *ANSWER_COLUMNS, *STATES, "source", "simulated", "stimulus_set"}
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
    return isinstance(frame, pl.DataFrame) and {*frame.columns} - {"simulated"} == {*COLUMNS}


def read_frame(
    frame: Any,
    stimuli: StimulusSet | None,
    question: Question,
    excluded: bool = False,
    unfinished: bool = False,
) -> pl.DataFrame:
    """One question's answers, with `answers.COLUMNS` and `simulated`.

    Participants keep their ids as text. `stimuli` is None for a questionnaire's question.
    """
    rows = _as_text(frame)
    answer = next((name for name in ANSWER_COLUMNS if name in rows), "response (or value)")
    needed = ["participant", answer]
    if stimuli is not None:
        needed += ["stimulus", *["agent"] * (question.about == "each_agent")]
        needed += ["at"] * bool(question.pauses)
    if lacking := [name for name in needed if name not in rows]:
        columns_named = "columns named" if lacking[1:] else "a column named"
        raise InputError(f"The frame needs {columns_named} {listed(lacking)}.")
    rows = _of_wanted_people(_of_question(rows, question, answer), excluded, unfinished)
    if isinstance(question, Choice) and (lost := MISSING_TO_PANDAS & set(question.codes)):
        advice = f"pandas reads the option {min(lost)} as empty: pass keep_default_na=False."
        _refuse(rows, rows[answer].is_null(), answer, advice)
    rows = rows.drop_nulls(answer)
    _require(rows, "participant")
    rows = rows.with_columns(_parsed(rows, "participant", values.participant, ""))
    if "condition" in rows and rows["condition"].count():
        _require(rows, "condition")
        rows = rows.with_columns(_in_one_spelling(rows["condition"]))
    _check_unmixed(rows)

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
    simulated = _parsed(rows, "simulated", values.flag, False).any()
    return table.select(*schema).cast(pl.Schema(schema)).with_columns(simulated=simulated)


def _as_text(frame: Any) -> pl.DataFrame:
    """The columns that are read, under our names for them, with null for an empty cell."""
    given = [(key(str(name)), column) for name, column in columns_of(frame)]
    ids = [key(name) for name in PARTICIPANT_IDS if key(name) in dict(given)]
    ours = {key(name): name for name in READ} | dict.fromkeys(ids[:1], "participant")
    named = [(ours[name], column) for name, column in given if name in ours]
    if twice := [name for name, count in Counter(n for n, _ in named).items() if count > 1]:
        raise InputError(f"The frame has two columns named {twice[0]}.")
    rows = pl.DataFrame({name: as_text(column) for name, column in named})
    return rows.select(pl.all().str.strip_chars().replace("", None)).with_row_index(ROW)


def _of_question(rows: pl.DataFrame, question: Question, answer: str) -> pl.DataFrame:
    if "question" not in rows or rows.is_empty():
        return rows
    _require(rows.drop_nulls(answer), "question")
    ids = rows["question"].drop_nulls().unique(maintain_order=True).to_list()
    own = [id for id in ids if id.casefold() == question.id.casefold()]
    own = own or [id for id in ids if _key(id) == _key(question.id)]
    if not own:
        raise InputError(
            f"The frame has no answers to {question.id}; its questions are {_some(ids)}. "
            "Pass the one that you want as `question`, as it stands in the study's protocol."
        )
    return rows.filter(pl.col("question").is_in(own))


def _of_wanted_people(rows: pl.DataFrame, excluded: bool, unfinished: bool) -> pl.DataFrame:
    """As in an imported file, people have finished and are included unless it says otherwise."""
    _parsed(rows, "withdrawn", values.not_withdrawn, False)
    status = _parsed(rows, "status", partial(values.choice, "status"), "finished")
    is_finished = _parsed(rows, "finished", values.flag, True)
    is_finished &= status.is_in(["finished", "excluded"])
    is_included = _parsed(rows, "included", values.flag, True) & (status != "excluded")
    is_included &= ~_parsed(rows, "excluded", values.flag, False)
    return rows.filter((is_finished | unfinished) & (is_included | excluded))


def _in_one_spelling(column: pl.Series) -> pl.Series:
    """Entries that differ only in letter case are all spelled as the first of them is."""
    texts, first = column.drop_nulls().unique(maintain_order=True), dict[str, str]()
    return column.replace({text: first.setdefault(text.casefold(), text) for text in texts})


def _check_unmixed(rows: pl.DataFrame) -> None:
    for name in (name for name in ("source", "stimulus_set") if name in rows):
        if len(kinds := _in_one_spelling(rows[name]).drop_nulls().unique().sort()) > 1:
            raise InputError(
                f"The frame mixes answers whose {name} is {_some(kinds)}. Keep the rows of one."
            )
    if "condition" in rows:
        moved = rows.select(pl.col("condition").n_unique().over("participant") > 1).to_series()
        _refuse(rows, moved, "participant", "They have more than one condition.")


def _answers(rows: pl.DataFrame, name: str, question: Question) -> dict[str, pl.Series]:
    if isinstance(question, Text):
        return {"text": rows[name]}
    allowed = f"{question.allowed}, for the question {question.id}"
    if isinstance(question, Choice):
        words = Words(question)
        options = _parsed(rows, name, lambda cell: words[cell] or cell, "")
        return {"value": _coded(rows.with_columns(options), name, question.codes, allowed)}
    value = rows[name].cast(pl.Float64, strict=False)
    valid = value.is_between(*question.bounds) & ((value % 1 == 0) | (not question.whole_numbers))
    _refuse(rows, ~valid.fill_null(False), name, f"It must be {allowed}.")
    return {"value": value}


def _asked(rows: pl.DataFrame, stimuli: StimulusSet, question: Question) -> dict[str, Any]:
    known = f"the id of a stimulus in the set ({_some(stimuli.index)})"
    _require(rows, "stimulus")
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


def _parsed(rows: pl.DataFrame, name: str, read: Callable[[str], Any], empty: Any) -> pl.Series:
    """A column read as a file's cells are, with `empty` where it has no value or is absent."""
    kind, found = pl.Series([empty]).dtype, {}
    if name not in rows:
        return pl.repeat(empty, len(rows), dtype=kind, eager=True)
    for text in rows[name].drop_nulls().unique(maintain_order=True):
        try:
            found[text] = read(text)
        except values.BadCell as why:
            if empty == "" or not is_missing(text):
                _refuse(rows, rows[name].eq_missing(text), name, f"That {why}")
    return rows[name].replace_strict(found, default=empty, return_dtype=kind).cast(kind)


def _key(text: str) -> object:
    """Downloads put an apostrophe before text that a spreadsheet would take for a formula."""
    with suppress(ValueError):
        return repr(float(text))
    return text.removeprefix("'").casefold()


def _require(rows: pl.DataFrame, name: str) -> None:
    _refuse(rows, rows[name].is_null(), name, f"Every answer needs one. {LOST_BY_PANDAS}")


def _refuse(rows: pl.DataFrame, wrong: pl.Series, name: str, advice: str) -> None:
    if count := int(wrong.sum()):
        place, text = rows.filter(wrong).select(ROW, name).row(0)
        shown = "empty" if text is None else repr(text[:40])
        others = f" This concerns {count:,} rows." if count > 1 else ""
        raise InputError(f"In row {place:,} (from 0), {name} is {shown}. {advice}{others}")


def _some(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join([*names[:MAX_NAMED], *["…"] * (len(names) > MAX_NAMED)])
