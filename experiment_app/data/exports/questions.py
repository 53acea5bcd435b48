"""The questions table: what was asked, and what its answers mean."""

from collections.abc import Iterator

from experiment_app.data.exports.columns import KIND, QUESTION
from experiment_app.data.exports.people import COLUMNS
from experiment_app.data.exports.roster import Roster
from experiment_app.downloads.tables import Column, OutputTable, Row
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Choice, Number, Question
from models_engine.questions.kinds import Rating

DESCRIPTION = [
    Column("about", "text", "clip, each_agent, one agent's role, or questionnaire."),
    Column("wording", "text", "The question as asked. {a} and {b} stand for the agents' names."),
    Column("wording_by_condition", "text", "Its other wording, in the conditions that have one."),
    Column("takes", "text", "The answers that it takes."),
    Column("labels", "text", "Its options with their scores, its scale's words, or its unit."),
    Column("required", "boolean", "False if it could be skipped."),
    Column("private", "boolean", "True if its answers enter the archive only on request."),
]


def questions(roster: Roster) -> OutputTable:
    """A row for each question of each version. A study that nobody has run gives its draft's."""
    protocols = {version.number: version.protocol for version in roster.versions}

    def rows() -> Iterator[Row]:
        for number, protocol in protocols.items() or [(None, roster.study.protocol)]:
            for id, question in protocol.all_questions.items():
                private = id in roster.private_questions
                yield id, number, question.kind, *_described(protocol, question), private

    columns = [QUESTION, COLUMNS["version"], KIND, *DESCRIPTION]
    return OutputTable("questions", columns, lambda: [list(rows())])


def _described(protocol: Protocol, question: Question) -> Row:
    about = question.about if question in protocol.questions else "questionnaire"
    others = ((each.id, each.wording.get(question.id)) for each in protocol.conditions)
    by_condition = " | ".join(f"{id}: {text}" for id, text in others if text)
    return (
        about,
        question.text,
        by_condition,
        question.allowed,
        _labels(question),
        question.required,
    )


def _labels(question: Question) -> str:
    if isinstance(question, Choice):
        return " | ".join(
            f"{each.id}: {each.label}" + ("" if each.score is None else f" ({each.score:g})")
            for each in question.options
        )
    if isinstance(question, Rating):
        return " | ".join(question.labels)
    return question.unit if isinstance(question, Number) else ""
