"""People against the models: describe, compare, fit and plan. See docs/statistics.md."""

from models_engine.comparison.judgments import AGENTS, COUNTERBALANCED, UNKNOWN, Judgments
from models_engine.comparison.responses import RESPONSES, SCORES, ResponseModel, simulate_answers

__all__ = [
    "AGENTS",
    "COUNTERBALANCED",
    "RESPONSES",
    "SCORES",
    "UNKNOWN",
    "Judgments",
    "ResponseModel",
    "simulate_answers",
]
