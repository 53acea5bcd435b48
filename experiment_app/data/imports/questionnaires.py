"""Merging a file's answers to questionnaires with those already stored."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from experiment_app.data.imports.ids import as_given
from experiment_app.data.imports.reconciling import WHAT_TO_DO
from experiment_app.models import PageAnswers
from experiment_app.protocol.schema import Protocol
from models_engine.judgment_files.places import Places
from models_engine.questions import Value
from models_engine.questions.kinds import Numeric
from models_engine.tables import ROW, quoted

Pages = dict[str, dict[str, Value]]
"""One person's answers, by questionnaire and question."""


@dataclass
class MergedPages:
    pages: dict[str, Pages] = field(default_factory=lambda: defaultdict(dict))  # by label
    changed: set[str] = field(default_factory=set)
    added: int = 0
    problems: list[str] = field(default_factory=list)


def merge_pages(
    rows: pl.DataFrame, stored_people: Collection[int], protocol: Protocol, places: Places
) -> MergedPages:
    """`rows` are those of `read_judgments` that have no stimulus, with a `label`."""
    merged = MergedPages()
    stored = PageAnswers.objects.filter(participant__in=stored_people)
    for label, page, answers in stored.values_list("participant__label", "page", "answers"):
        merged.pages[label][page] = answers
    page_of = {q.id: page.id for page in protocol.before + protocol.after for q in page.questions}
    for row, label, id, text in rows.select(ROW, "label", "question", "response").sort(ROW).rows():
        question, own = protocol.all_questions[id], merged.pages[label]
        value = question.check(float(text) if isinstance(question, Numeric) else text)
        earlier = next((answers[id] for answers in own.values() if id in answers), None)
        if earlier is None:
            own.setdefault(page_of[id], {})[id] = value
            merged.changed.add(label)
            merged.added += 1
        elif earlier != value:
            whose = f"this answer by {quoted(as_given(label))} to {id}"
            cause = f"{whose} contradicts the one imported earlier. {WHAT_TO_DO}"
            merged.problems.append(places.problem(row, cause))
    return merged
