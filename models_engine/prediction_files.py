"""Reading a model's predictions from a CSV, XLSX or DataFrame. See docs/own-models.md."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from models_engine.errors import MAX_PROBLEMS, InputError, naming
from models_engine.judgment_files.names import Names
from models_engine.questions import CellKey, Cells, Choice
from models_engine.questions.kinds import Numeric
from models_engine.tables import ROW, Table, is_number, key, listed, open_tables, quoted
from models_engine.tables.grid import RawGrid
from models_engine.wording import counted

HEADINGS = {
    "stimulus": ("stimulus", "stimulusid", "stim", "clip"),
    "prediction": ("prediction", "predictions", "probability"),
    "question": ("question", "questionid"),
    "agent": ("agent",),
    "at": ("at",),
    "option": ("option",),
}
NO_VALUE = ("", "na", "nan", "none", "null", "end")
"""How files spell an empty `agent`, `at` or `option`."""
MAX_ROWS = 1_000_000
SUM_TOLERANCE = 0.02


class PredictedCell(NamedTuple):
    question: str
    stimulus: str
    agent: str
    at: float | None
    option: str
    prediction: float
    """From 0 to 1."""


@dataclass(frozen=True)
class PredictionFile:
    rows: list[PredictedCell]
    notes: list[str]

    def summary(self) -> str:
        questions = dict.fromkeys(row.question for row in self.rows)
        return f"{counted(len(self.rows), 'prediction')} for {', '.join(questions)}"


def read_predictions(
    path: Path | RawGrid, questions: Sequence[Cells], source: str = "", partial: bool = False
) -> PredictionFile:
    """A prediction is on its question's own scale or, for a choice, a probability.

    Every cell of each question that the file names needs one, unless `partial`.
    """
    with naming(source or str(path)):
        return _read(path, {each.question.id: each for each in questions}, partial)


def _read(path: Path | RawGrid, questions: Mapping[str, Cells], partial: bool) -> PredictionFile:
    tables = open_tables(path, lambda row: {"stimulus", "prediction"} <= _columns(row).keys())
    finder, problems = _CellFinder(questions), []
    given: dict[str, dict[CellKey, float]] = defaultdict(dict)
    for table in tables:
        for row in _rows(table):
            try:
                cells, cell = finder.find(row)
                if row["prediction"] is not None:
                    value = _checked(cells, row["prediction"])
                    if given[cells.question.id].setdefault(cell, value) != value:
                        raise InputError(f"{_name(cells, cell)} has another prediction above.")
            except InputError as error:
                sheet = f"Sheet {quoted(table.sheet)}, row" if len(tables) > 1 else "Row"
                problems.append(f"{sheet} {row[ROW]}: {error}")
            if len(problems) > 10 * MAX_PROBLEMS:
                break
    if problems or not given:
        raise InputError(*problems or ["The file holds no prediction."])
    rows, gaps = [], []
    for id, values in given.items():
        cells = questions[id]
        scores = _scores(cells, values)
        missing = (cell for cell in cells.keys if cell not in scores)
        gaps += [f"There is no prediction for {_name(cells, cell)}." for cell in missing]
        ids = [stimulus.id for stimulus in cells.stimuli]
        rows += [PredictedCell(id, ids[c.stimulus], *c[1:], p) for c, p in scores.items()]
    if gaps and not partial:
        advice = "Add the missing rows, or import the file as a partial model."
        raise InputError(f"{gaps[0]} {advice}", *gaps[1:])
    notes = list(InputError(*gaps).shown)
    if unread := tables[0].other_sheets:
        notes.append(f"These sheets were not read: {listed(unread)}.")
    return PredictionFile(rows, notes)


def _columns(header: Sequence[str]) -> dict[str, list[int]]:
    """Where each known column is, under the most usual of its headings that the header has."""
    keys = [key(name) for name in header]
    return {
        name: [index for index, each in enumerate(keys) if each == heading]
        for name, headings in HEADINGS.items()
        for heading in reversed(headings)
        if heading in keys
    }


def _rows(table: Table) -> Iterable[dict[str, Any]]:
    if not table.recognised:
        raise InputError(
            f"The file needs the columns stimulus and prediction; it has {listed(table.names)}."
        )
    columns = _columns(table.names)
    if doubled := [name for name, places in columns.items() if len(places) > 1]:
        raise InputError(f"Two columns are named {doubled[0]}; keep one.")
    texts = {name: places[0] for name, places in columns.items()}
    frame = table.read(texts, numbers={"prediction": texts.pop("prediction")})
    if frame.height > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows.")
    return frame.iter_rows(named=True)


class _CellFinder:
    """Says which cell a row is about. What can have only one value may be left out."""

    def __init__(self, questions: Mapping[str, Cells]) -> None:
        if not questions:
            raise InputError("This study asks only for free text, which no model can predict.")
        self.questions = questions
        self.stimuli = next(iter(questions.values())).stimuli.index
        self.asked: dict[tuple[str, int], list[CellKey]] = defaultdict(list)
        for id, cells in questions.items():
            for cell in cells.keys:
                self.asked[id, cell.stimulus].append(cell)

    def find(self, row: Mapping[str, Any]) -> tuple[Cells, CellKey]:
        cells = self.questions[_one_of("question", row.get("question"), self.questions)]
        question = cells.question
        index = self.stimuli[_one_of("stimulus", row["stimulus"] or "", self.stimuli)]
        if not (asked := self.asked.get((question.id, index))):
            raise InputError(f"{question.id} is not asked about {quoted(row['stimulus'])}.")
        agent = _one_of("agent", _value(row, "agent"), {cell.agent: 0 for cell in asked})
        at = _time(_value(row, "at"), list(dict.fromkeys(cell.at for cell in asked)))
        option = _value(row, "option")
        if not isinstance(question, Choice):
            option = ""
        elif option or not (question.is_scored or len(question.options) == 2):
            option = _one_of("option", option, question.codes)
        return cells, CellKey(index, agent, at, option or "")


def _value(row: Mapping[str, Any], name: str) -> str | None:
    text: str | None = row.get(name)
    return None if text is None or (name != "option" and key(text) in NO_VALUE) else text


def _one_of(what: str, text: str | None, known: Mapping[str, object]) -> str:
    if text in known:
        return str(text)
    alike = list(known) if text is None else _names(tuple(known)).matching(text)
    if len(alike) == 1:
        return alike[0]
    if list(known) == [""]:
        raise InputError(f"the question is about the whole clip; leave the {what} empty.")
    choices = listed(list(known), most=6)
    if text is None:
        raise InputError(f"it needs the {what}: one of {choices}.")
    raise InputError(f"the study has no {what} {quoted(text)} here; it has {choices}.")


@lru_cache(maxsize=16)
def _names(ids: tuple[str, ...]) -> Names:
    return Names("ids", ids)


def _time(text: str | None, times: list[float | None]) -> float | None:
    if text is None and (None in times or len(times) == 1):
        return times[-1]
    written = text.replace(",", ".") if text and is_number(text) else ""
    if written and written.count(".") < 2 and float(written) in times:
        return float(written)
    known = ", ".join("empty for the end" if at is None else f"{at:g}" for at in times)
    raise InputError(f"at is {quoted(text or '')}, but must be one of: {known}.")


def _checked(cells: Cells, value: float) -> float:
    question = cells.question
    if isinstance(question, Choice):
        low, high = 0.0, 1.0
    elif isinstance(question, Numeric) and question.is_scored:
        low, high = question.bounds
    else:
        raise InputError(f"{question.id} needs a min and a max before a model can predict it.")
    if not low <= value <= high:
        raise InputError(f"the prediction is {value:g}, but must be from {low:g} to {high:g}.")
    return value


def _scores(cells: Cells, values: Mapping[CellKey, float]) -> dict[CellKey, float]:
    """From 0 to 1, by the question's own cells."""
    question = cells.question
    if isinstance(question, Choice):
        return _choice_scores(cells, question, values)
    scores, numbers = question.scores(list(values.values())), np.array(list(values.values()))
    if len(values) > 2 and np.ptp(scores) <= 0.02 and 0 <= numbers.min() < numbers.max() <= 1:
        raise InputError(
            f"Every prediction for {question.id} is from 0 to 1, as a probability would be. Give "
            f"them on the question's own scale: it takes {question.allowed}."
        )
    return dict(zip(values, scores.tolist(), strict=True))


def _choice_scores(
    cells: Cells, question: Choice, values: Mapping[CellKey, float]
) -> dict[CellKey, float]:
    """A row that names no option is of the option with the highest score, or else the first."""
    lead = max(question.options, key=lambda option: option.score or 0).id
    by_ask: dict[CellKey, dict[str, float]] = defaultdict(dict)
    for cell, p in values.items():
        by_ask[cell._replace(option="")][cell.option or lead] = p
    scores: dict[CellKey, float] = {}
    for ask, chances in by_ask.items():
        rest = [id for id in question.codes if id not in chances]
        if len(rest) == 1:
            chances[rest.pop()] = max(0, 1 - sum(chances.values()))
        total = sum(chances.values())
        if total > 1 + SUM_TOLERANCE or (not rest and total < 1 - SUM_TOLERANCE):
            place = _name(cells, ask)
            raise InputError(f"The probabilities for {place} add up to {total:g}, not to 1.")
        if not question.is_scored:
            scores |= {ask._replace(option=id): p for id, p in chances.items()}
        elif not rest:
            expected = sum(chances[each.id] * (each.score or 0) for each in question.options)
            scores[ask] = expected / total
        elif lead in chances:
            scores[ask] = chances[lead]
    return scores


def _name(cells: Cells, cell: CellKey) -> str:
    parts = {
        "stimulus": quoted(cells.stimuli.stimuli[cell.stimulus].id),
        "question": cells.question.id,
        "agent": cell.agent,
        "at": "" if cell.at is None else f"{cell.at:g}",
        "option": cell.option,
    }
    return ", ".join(f"{name} {value}" for name, value in parts.items() if value)
