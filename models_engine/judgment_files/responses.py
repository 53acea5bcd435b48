"""Reading an answer to any kind of question, as people and programs write it."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files.names import loosely
from models_engine.judgment_files.sheets import is_missing
from models_engine.judgment_files.values import BadCell, as_typed, unescaped
from models_engine.questions import Choice, Question, Scale, Text
from models_engine.tables import is_number, key, quoted
from models_engine.tables.numbers import NumberParser

OTHER_WORDS = {
    "approaching": ("approach", "approaches"),
    "avoiding": ("avoid", "avoids"),
    "cant_tell": ("cannot tell",),
}
"""By an option's id."""
WRITTEN_BY_PROGRAMS = ("NA", "NaN", "nan", "null", "<NA>", "#N/A")
"""For no value. Other spellings of that, such as "none", are what people type as free text."""
LONGEST_NAME = 1000
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def parse_codes(text: str, questions: Iterable[Question]) -> dict[str, dict[str, str]]:
    """As `0=approaching, 1=avoiding`: by question, the option that each button or key stands for.

    A code may be given again for another question's option.
    """
    choices = {each.id: Words(each) for each in questions if isinstance(each, Choice)}
    codes: dict[str, dict[str, str]] = {id: {} for id in choices}
    for entry in filter(str.strip, re.split("[,;]", text)):
        code, _, answer = entry.rpartition("=")
        options = {id: found for id, words in choices.items() if (found := words[answer.strip()])}
        is_new = (codes[id].setdefault(_code(code), each) == each for id, each in options.items())
        if not (_code(code) and options and all(is_new)):
            example = example_codes(words.question for words in choices.values())
            advice = f"Give each code once, as in {example}."
            raise InputError(
                f"The answer codes have {quoted(entry.strip())}. "
                + (advice if choices else "This study has no options for a code to stand for.")
            )
    return codes


def example_codes(questions: Iterable[Question]) -> str:
    options = next((each.codes for each in questions if isinstance(each, Choice)), {})
    return ", ".join(f"{code}={id}" for id, code in options.items() if code < 3)


def _code(cell: str) -> str:
    """PsychoPy writes a key as `f` or `['f']`, and spreadsheets write 1 as 1.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell.strip(" []'\"").casefold())


class Words:
    """The answers to a question that have names: a choice's options, a scale's labelled points."""

    def __init__(self, question: Question) -> None:
        self.question = question
        ids: list[tuple[str, str]] = []
        labels: list[tuple[str, str]] = []
        if isinstance(question, Choice):
            ids = [(id, id) for id in question.codes]
            labels = [(option.label, option.id) for option in question.options]
            labels += [(word, id) for id in question.codes for word in OTHER_WORDS.get(id, ())]
        elif isinstance(question, Scale):
            points = np.linspace(question.min, question.max, len(question.labels))
            labels = [(word, f"{n:.0f}") for word, n in zip(question.labels, points, strict=True)]
            labels = [(word, point) for word, point in labels if not is_number(word)]
        self._exact = _unambiguous(labels) | dict(ids)
        self._loose = _unambiguous((loosely(name), value) for name, value in ids + labels)
        self._letters = _unambiguous((_letters(name), value) for name, value in ids + labels)

    def __getitem__(self, cell: str) -> str | None:
        if len(cell) > LONGEST_NAME or not self._exact:
            return None
        found = self._exact.get(cell) or self._loose.get(loosely(cell))
        return found or self._loose.get(_code(cell)) or self._letters.get(_letters(cell))


def _letters(text: str) -> str:
    """Without punctuation. Empty where there are digits, since -1 is not 1, nor <18 just 18."""
    return "" if re.search(r"\d", text) else key(text.replace("ʼ", ""))


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings: dict[str, set[str]] = {}
    for name, value in pairs:
        meanings.setdefault(name, set()).add(value)
    return {name: values.pop() for name, values in meanings.items() if name and len(values) == 1}


class Responses:
    """Reads answers in words, as numbers, as free text, or as the researcher's codes."""

    def __init__(self, questions: Mapping[str, Question], codes: str) -> None:
        self._questions = questions
        self._words = {id: Words(question) for id, question in questions.items()}
        self._codes = parse_codes(codes, questions.values())
        self._numbers: dict[str, float | None] = {}
        self._is_workbook = False

    def is_word(self, question: str, cell: str) -> bool:
        return self._words[question][as_typed(cell)] is not None

    def accepts(self, question: str, cell: str) -> bool:
        try:
            return self.read(question, cell) is not None
        except BadCell:
            return False

    def is_blank(self, question: str, cell: str) -> bool:
        """Whether a cell is one of the ways to write that there is no answer."""
        if isinstance(self._questions[question], Text):
            return cell in WRITTEN_BY_PROGRAMS
        return is_missing(cell) and not self.is_word(question, cell)

    def learn_spelling(self, numbers: pl.Series, separator: str) -> None:
        """From a file's answers in numbers, settle whether its 1,250 is over a thousand."""
        self._is_workbook = not separator
        parser, cells = NumberParser(separator), numbers.drop_nulls().unique()
        parser.learn(cells.to_frame())
        values, unclear = parser.parse(cells)
        self._numbers = dict(zip(cells, values.scatter(unclear, None), strict=True))

    def read(self, id: str, cell: str | None, column: str = "response") -> str | None:
        """An option's id, a number or a text, as text. None if the question was skipped."""
        question = self._questions[id]
        is_text = isinstance(question, Text)
        if cell is None:
            if question.required and not is_text:  # a text may be all spaces
                raise BadCell(f"{column} is empty. Fill it in, or remove the row.")
            return None
        typed = as_typed(cell)
        value: object = self._codes.get(id, {}).get(_code(typed)) or self._words[id][typed]
        if is_text:
            value = cell if self._is_workbook else unescaped(cell)
        elif not isinstance(question, Choice):
            value = self._number(question, str(value or typed))
        if question.takes(value):
            return str(question.check(value))
        if not question.required and self.is_blank(id, cell):
            return None
        # The message may be stored where an erasure could not tell whose answer it quotes.
        shown = column if question.private or is_text else f"{column} {quoted(cell)}"
        raise BadCell(f"{shown} {self._cause(question, typed)}")

    def _number(self, question: Question, cell: str) -> float | None:
        if (settled := self._numbers.get(cell)) is not None:
            return settled
        readings = {cell.replace(",", ".").replace("−", "-")}
        if _MAY_BE_THOUSANDS.fullmatch(cell):
            readings.add(re.sub("[.,]", "", cell))
        numbers = (float(each) for each in readings if is_number(each) and each.count(".") < 2)
        fitting = list(filter(question.takes, numbers))
        return fitting[0] if len(fitting) == 1 else None

    def _cause(self, question: Question, cell: str) -> str:
        if isinstance(question, Choice):
            code = "0" if question.private else _code(cell)[:12]
            options = ", ".join(list(question.codes)[:12]) + "…" * (len(question.codes) > 12)
            return (
                f"is not one of {options}. If it stands for one of them, say so in the answer "
                f"codes (--codes), as in {quoted(f'{code}={question.options[0].id}')}."
            )
        if _MAY_BE_THOUSANDS.fullmatch(cell) and question.takes(float(re.sub("[.,]", "", cell))):
            return "has an unclear decimal mark. Use one mark, and no thousands separator."
        return f"is no answer to {question.id}, which takes {question.allowed}."
