"""What people are asked: the kinds of question, and their answers."""

from models_engine.questions.base import Ask, Expected, Value, asks
from models_engine.questions.cells import CellKey, Cells
from models_engine.questions.kinds import Choice, Number, Option, Question, Scale, Slider, Text

__all__ = [
    "Ask",
    "CellKey",
    "Cells",
    "Choice",
    "Expected",
    "Number",
    "Option",
    "Question",
    "Scale",
    "Slider",
    "Text",
    "Value",
    "asks",
]
