"""Which columns hold the answers.

A table has a row for each answer, for each trial, or for each person. All three are one case here:
whatever an answer is about stands either in another column of its row, or in its own heading.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files.names import words_of
from models_engine.judgment_files.sheets import Sheet
from models_engine.judgment_files.tools import Tool
from models_engine.judgment_files.vocabulary import PARTICIPANT, QUESTION, STIMULUS, Vocabulary
from models_engine.tables import key

# The usual headings, best first. The last three are those of jsPsych 6.
USUAL = (
    *("response", "answer", "judgment", "judgement", "value"),
    *("responses", "buttonpressed", "keypress"),
)
# Words that mark other headings as a response, as in PsychoPy's `key_resp.keys`,
RESPONSE_WORDS = {*USUAL, "resp", "choice", "rating", "keys", "clicked"}
# and words that mark them as something else, such as the right answer or a response time.
OTHER_WORDS = {
    *("correct", "corr", "expected", "true", "truth", "model", "predicted", "prediction"),
    *("rt", "time", "timing", "duration", "started", "stopped", "confidence", "confident", "sure"),
    *("factor", "id", "type", "set", "order", "do"),  # DO is Qualtrics' display order
}
# What Chaselab's `responses` table says beside each answer, which a question could be named too.
RESTATED = ("block", "kind", "number", "version")
QUESTION_NUMBER = re.compile(r"q?\d+")


@dataclass(frozen=True)
class AnswerColumn:
    column: str
    about: Mapping[str, str]  # what its heading says of every answer in it
    other_words: frozenset[str]  # the rest of the heading, which may mean another question
    rank: int  # among columns about the same thing, the lowest is the likeliest


def candidates(
    headings: Mapping[str, Iterable[str]],
    lacking: frozenset[str],
    vocabulary: Vocabulary,
    tool: Tool | None,
) -> list[AnswerColumn]:
    """The columns that could hold answers, by their headings. `lacking` have no own column."""
    found = []
    for column, texts in headings.items():
        about: dict[str, str] = {}
        words: list[str] = []
        name, *wording = texts
        for text in (name, *wording):
            if not about or _lacks_keys(about, lacking, vocabulary):
                more, rest = vocabulary.read_heading(text, lacking - set(about))
                about, words = about | more, words + rest
        if _lacks_keys(about, lacking, vocabulary):
            continue
        other = {w for w in words if w not in RESPONSE_WORDS and not QUESTION_NUMBER.fullmatch(w)}
        # A question's wording is prose, in which "do" and "time" are innocent.
        disqualifying = (
            OTHER_WORDS & set(words_of(name)) & other if len(words_of(name)) < 8 else None
        )
        is_response = key(name) in USUAL or RESPONSE_WORDS & set(words)
        if not disqualifying and (is_response or STIMULUS in about or (about and not other)):
            rank = bool(other) if about else _rank(name, tool)
            found.append(AnswerColumn(column, about, frozenset(other), rank))
    return found


def _lacks_keys(about: Mapping[str, str], lacking: frozenset[str], vocabulary: Vocabulary) -> bool:
    return any(name not in about for name in vocabulary.missing_keys(lacking))


def questionnaire_columns(
    headings: Mapping[str, Iterable[str]], names_questions: bool, vocabulary: Vocabulary
) -> dict[str, str]:
    """The columns that are headed by a questionnaire's question, with that question."""
    found = {}
    for column, (name, *wording) in headings.items():
        questions = filter(None, map(vocabulary.questionnaire_question, (name, *wording)))
        is_ours = key(name) in USUAL or (names_questions and name in RESTATED)
        if not is_ours and (question := next(questions, None)):
            found[column] = question
    return found


def _rank(name: str, tool: Tool | None) -> int:
    if tool in (Tool.JSPSYCH, Tool.PSYCHOPY) and key(name) == "answer":
        return len(USUAL) + 1  # in a list of conditions, this is often the right answer
    return USUAL.index(key(name)) if key(name) in USUAL else len(USUAL)


def choose(
    sheet: Sheet, found: list[AnswerColumn], roles: Mapping[str, str], vocabulary: Vocabulary
) -> list[AnswerColumn]:
    """Of the candidates, those to read. If none holds an answer, the likeliest is refused later."""
    if any(QUESTION in each.about for each in found):  # so `s1_ease` is some other question
        found = [each for each in found if QUESTION in each.about or not each.other_words]
    alike: dict[frozenset[tuple[str, str]], list[AnswerColumn]] = {}
    for each in sorted(found, key=lambda each: each.rank):
        alike.setdefault(frozenset(each.about.items()), []).append(each)
    chosen = []
    for group in alike.values():
        best = _best(sheet, group, roles, vocabulary)
        _refuse_rivals(sheet, best)
        # A heading that says exactly what it is about holds answers, whatever stands below it.
        sure = [each for each in group if STIMULUS in each.about and not each.other_words]
        chosen += [*sure, *(each for each in best if each not in sure)]
        if not best and not sure and STIMULUS not in group[0].about:
            chosen.append(max(group, key=lambda each: _trial_count(sheet, each, roles, vocabulary)))
    return sorted(chosen or found[:1], key=lambda each: int(each.column))


def _best(
    sheet: Sheet, group: list[AnswerColumn], roles: Mapping[str, str], vocabulary: Vocabulary
) -> list[AnswerColumn]:
    """The best-ranked columns that hold answers, unless a better-ranked column contradicts them."""
    accepts = partial(vocabulary.accepts, question=group[0].about.get(QUESTION))
    holding = [each for each in group if any(map(accepts, sheet.values(each.column)))]
    best = [each for each in holding if each.rank == holding[0].rank]
    better = [each for each in group if best and each.rank < best[0].rank]
    translated = all(_translates(sheet, words, codes, roles) for words in best for codes in better)
    return best if translated else []


def _translates(
    sheet: Sheet, words: AnswerColumn, codes: AnswerColumn, roles: Mapping[str, str]
) -> bool:
    """Whether each of a person's codes, such as a button's number, always has the same word."""
    person = [roles[PARTICIPANT]] if PARTICIPANT in roles else []
    both = sheet.cells.filter(sheet.filled(words.column) & sheet.filled(codes.column))
    pairs = both.select(*person, codes.column, words.column).unique()
    return pairs.drop(words.column).is_unique().all()


def _trial_count(
    sheet: Sheet, each: AnswerColumn, roles: Mapping[str, str], vocabulary: Vocabulary
) -> tuple[bool, int, int]:
    on_trials = sheet.filled(each.column)
    if STIMULUS in roles:
        on_trials &= sheet.where(roles[STIMULUS], vocabulary.is_stimulus)
    count = int(sheet.cells.select(on_trials.sum()).item())
    return count > 0, -each.rank, count


def _refuse_rivals(sheet: Sheet, columns: list[AnswerColumn]) -> None:
    """Two answers in a row about one thing are two showings only if their headings agree."""
    for one, other in combinations(columns, 2):
        if STIMULUS in one.about and one.other_words == other.other_words:
            continue
        both = sheet.filled(one.column) & sheet.filled(other.column)
        if sheet.cells.select(pl.any_horizontal(both).any()).item():
            raise InputError(
                f"The columns {sheet.headings([one.column, other.column])} both hold answers, and "
                "nothing tells them apart. Keep one, or say in each heading what it is about."
            )
