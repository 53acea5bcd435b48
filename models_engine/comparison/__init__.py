"""People against the models: describe, compare, fit and plan. See docs/statistics.md."""

from models_engine.comparison.cells import Cell, describe
from models_engine.comparison.judgments import COUNTERBALANCED, UNKNOWN, Judgments
from models_engine.comparison.reporting import Report, report
from models_engine.comparison.responses import RESPONSES, SCORES, ResponseModel, simulate_answers
from models_engine.planning import AGENTS

__all__ = [
    "AGENTS",
    "COUNTERBALANCED",
    "RESPONSES",
    "SCORES",
    "UNKNOWN",
    "Cell",
    "Judgments",
    "Report",
    "ResponseModel",
    "describe",
    "report",
    "simulate_answers",
]
