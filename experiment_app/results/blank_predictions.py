"""A file for a model's predictions, with every cell listed and its prediction left to fill in."""

from experiment_app.downloads.tables import Column, OutputTable, Row
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Cells, Choice, Question
from models_engine.questions.kinds import Numeric

COLUMNS = (
    Column("stimulus", "text", "The stimulus's id."),
    Column("question", "text", "The question's id."),
    Column("agent", "text", "The agent that is judged. Empty for the whole clip."),
    Column("at", "number", "The pause. Empty for the end."),
    Column("option", "text", "The option whose probability is given."),
    Column("prediction", "number", "To fill in."),
    Column("scale", "text", "What to give. It is not read back."),
)
OPTIONAL = ("agent", "at", "option")


def predictable(protocol: Protocol) -> list[Cells]:
    """The questions whose answers a model can be compared with."""
    everything = protocol.cells.values()
    return [
        each for each in everything if each.question.is_scored or isinstance(each.question, Choice)
    ]


def what_to_give(question: Question) -> str:
    if isinstance(question, Numeric):
        return "the mean answer, from {:g} to {:g}".format(*question.bounds)
    assert isinstance(question, Choice)
    top = max(question.options, key=lambda option: option.score or 0)
    return f"the probability of {top.id if question.is_scored else 'each option'}, from 0 to 1"


def blank_predictions(protocol: Protocol) -> OutputTable:
    """Without the columns that this study has no use for."""
    ids = [stimulus.id for stimulus in protocol.stimulus_set]
    rows: list[Row] = [
        (ids[stimulus], cells.question.id, agent, at, option, None, scale)
        for cells in predictable(protocol)
        for scale in [what_to_give(cells.question)]
        for stimulus, agent, at, option in cells.keys
    ]
    kept = [
        place
        for place, column in enumerate(COLUMNS)
        if column.name not in OPTIONAL or any(row[place] not in ("", None) for row in rows)
    ]
    trimmed = [[row[place] for place in kept] for row in rows]
    return OutputTable("predictions", [COLUMNS[place] for place in kept], lambda: [trimmed])
