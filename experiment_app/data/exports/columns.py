"""The columns that several tables share, and how questions are described in them."""

from collections.abc import Iterable

from experiment_app.downloads.tables import Column, Kind, renamed_apart
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Choice, Question, Text
from models_engine.questions.kinds import Numeric
from models_engine.wording import listed

CONDITION = Column("condition", "text", "The participant's between-subject condition.")
STIMULUS = Column("stimulus", "text", "The stimulus id.")
QUESTION = Column("question", "text", "The question's id.")
KIND = Column("kind", "text", "The kind of question: choice, slider, scale, number or text.")
AGENT = Column(
    "agent",
    "text",
    "The judged agent's role (a, b, …), whatever colour it had. Empty for the whole clip.",
)
AT = Column("at", "number", "The step or second at which the clip paused to ask. Empty at its end.")


def either(words: Iterable[str]) -> str:
    names = list(words)
    return listed(names, "or") if names else ""


def kind_of_answers(questions: Iterable[Question]) -> Kind:
    are_texts = {isinstance(question, Choice | Text) for question in questions}
    return "text or number" if len(are_texts) > 1 else "number" if False in are_texts else "text"


def on_own_scale(question: Question, score: float) -> float:
    """A prediction from 0 to 1, as the answers are given. A choice's stays as it is."""
    if not isinstance(question, Numeric):
        return score
    low, high = question.bounds
    return low + (high - low) * score


def scoring(question: Question) -> str:
    if not question.is_scored:
        return "empty, because its answers have no score"
    if isinstance(question, Choice):
        return ", ".join(f"{option.score:g} for {option.id}" for option in question.options)
    assert isinstance(question, Numeric)
    return "from 0 for {:g} to 1 for {:g}".format(*question.bounds)


def factor_columns(protocols: Iterable[Protocol]) -> dict[str, Column]:
    """By the factor's name."""
    names = list(
        {
            name: None
            for each in protocols
            for stimulus in each.stimulus_set
            for name in stimulus.factors
        }
    )
    columns = (Column(f"factor_{name}", "text", f"The stimulus's {name}.") for name in names)
    return dict(zip(names, renamed_apart(columns), strict=True))


def needless_columns(protocols: Iterable[Protocol]) -> list[Column]:
    """Those that would hold one value throughout, in a table of the answers that have cells."""
    protocols = list(protocols)
    questions = [cells.question for each in protocols for cells in each.cells.values()]
    varies = {
        CONDITION: any(each.conditions for each in protocols),
        QUESTION: len({question.id for question in questions}) > 1,
        AT: any(question.pauses for question in questions),
    }
    return [column for column, needed in varies.items() if not needed]
