"""The two tables with a row for each answer: `responses`, and its narrower view `judgments`."""

from collections.abc import Callable, Container, Iterable
from functools import partial

from experiment_app.data.exports import people
from experiment_app.data.exports.answer_rows import EVIDENCE, AnswerRows, Field
from experiment_app.data.exports.columns import (
    AGENT,
    AT,
    CONDITION,
    KIND,
    QUESTION,
    STIMULUS,
    either,
    factor_columns,
    kind_of_answers,
    needless_columns,
    scoring,
)
from experiment_app.data.exports.roster import Roster
from experiment_app.downloads.tables import Column, OutputTable, renamed_apart
from experiment_app.predictions.study_models import predictions_for
from models_engine.questions import Choice, Question, Text

PARTICIPANT = people.COLUMNS["participant"]
BLOCK = Column(
    "block",
    "text",
    "The block of trials, or the questionnaire. Empty for an imported answer that fits several.",
)
VALUE = Column(
    "value",
    "text or number",
    "The answer as it was given: an option's id, a number or a text. The questions table has the "
    "wording, the options and the ranges. A skipped question has no row.",
)
NUMBER = Column(
    "number",
    "number",
    "The answer as a number: itself, or the chosen option's score. Empty for text, and for options "
    "without scores.",
)
ORIENTATION = Column("orientation", "text", "upright or flipped: how the stimulus was shown.")
POSITION = Column("position", "integer", "The trial's place in this person's order, from 1.")
COLOUR = Column("colour", "text", "How this agent was shown: red or green, for a and b.")
ABOUT_THE_PERSON = [
    people.COLUMNS[name]
    for name in ("source", "simulated", "version", "stimulus_set", "status", "excluded", "late")
]


def responses(roster: Roster, hidden: Container[str] = ()) -> OutputTable:
    """Every answer, except to the `hidden` questions."""
    predictions = {
        digest: {
            id: predictions_for(roster.study, cells)
            for id, cells in protocol.cells.items()
            if id not in hidden
        }
        for digest, protocol in roster.protocols.items()
    }
    models = list(
        {model: None for pool in predictions.values() for own in pool.values() for model in own}
    )
    factors = factor_columns(roster.protocols.values())
    first = [PARTICIPANT, CONDITION, BLOCK, STIMULUS, QUESTION, KIND, AGENT, AT, VALUE, NUMBER]
    shown = [POSITION, ORIENTATION, COLOUR, people.option_order_column(roster)]
    last = [*shown, *EVIDENCE, *ABOUT_THE_PERSON]
    columns = [*first, *factors.values(), *renamed_apart(map(_model_column, models)), *last]
    added = [*(("factor", name) for name in factors), *(("model", name) for name in models)]
    fields: list[Field] = [*(each.name for each in first), *added, *(each.name for each in last)]
    rows = partial(AnswerRows, roster, fields, lambda each: each.id not in hidden, predictions)
    return OutputTable("responses", columns, rows)


def _model_column(model: str) -> Column:
    meaning = (
        f"The prediction of the model {model}, on the scale of `number`. For options without "
        "scores, its probability of the chosen one. Empty where it makes none."
    )
    return Column(f"model_{model}", "number", meaning)


def judgments(roster: Roster, hidden: Container[str] = ()) -> OutputTable:
    """The answers about stimuli, without free text, and with only the columns that they need."""
    protocols = roster.protocols.values()
    questions = [cells.question for each in protocols for cells in each.cells.values()]
    response = Column("response", kind_of_answers(questions), _meanings(questions, _allowed))
    score = Column("score", "number", _meanings(questions, scoring))
    shown = [ORIENTATION, POSITION, COLOUR, people.option_order_column(roster)]
    columns = [PARTICIPANT, CONDITION, STIMULUS, QUESTION, AGENT, AT, response, *shown, score]
    needless = needless_columns(protocols)
    columns = [each for each in (*columns, *EVIDENCE, *ABOUT_THE_PERSON) if each not in needless]
    fields = ["value" if each is response else each.name for each in columns]

    def is_wanted(question: Question) -> bool:
        return question.id not in hidden and not isinstance(question, Text)

    rows = partial(AnswerRows, roster, fields, is_wanted, {}, with_questionnaires=False)
    return OutputTable("judgments", columns, rows)


def _meanings(questions: Iterable[Question], describe: Callable[[Question], str]) -> str:
    meanings = dict.fromkeys((question.id, describe(question)) for question in questions)
    return " ".join(f"{id}: {text}." if len(meanings) > 1 else f"{text}." for id, text in meanings)


def _allowed(question: Question) -> str:
    return either(question.codes) if isinstance(question, Choice) else question.allowed


def is_plain(roster: Roster) -> bool:
    """Whether one question is all that was asked, of everyone alike, so `judgments` has it all."""
    protocols = roster.all_protocols
    return needless_columns(protocols) == [CONDITION, QUESTION, AT] and all(
        len(each.all_questions) == len(each.cells) == len(each.blocks) == 1 for each in protocols
    )
