"""People against the models: summaries, fits and power analysis. See docs/statistics.md."""

from models_engine.comparison.cells import MIN_PARTICIPANTS, Cell, describe
from models_engine.comparison.fitting import Fit, fit, fit_stimuli
from models_engine.comparison.grid import Grid, solve_grid
from models_engine.comparison.judgments import COUNTERBALANCED, UNKNOWN, Judgments, as_cells
from models_engine.comparison.pieces import Piece, grid_pieces
from models_engine.comparison.prediction_frames import predictions_from_frame, predictions_to_frame
from models_engine.comparison.recovery import Power, power
from models_engine.comparison.reporting import Report, report
from models_engine.comparison.responses import (
    GOAL_QUESTION,
    RESPONSES,
    SCORES,
    ResponseModel,
    simulate_answers,
)
from models_engine.comparison.simulation import simulate_judgments, simulate_table
from models_engine.comparison.summaries import Summary
from models_engine.comparison.summarising import summarise, summarise_all
from models_engine.comparison.verdicts import METHOD
from models_engine.planning import AGENTS

__all__ = [
    "AGENTS",
    "COUNTERBALANCED",
    "GOAL_QUESTION",
    "METHOD",
    "MIN_PARTICIPANTS",
    "RESPONSES",
    "SCORES",
    "UNKNOWN",
    "Cell",
    "Fit",
    "Grid",
    "Judgments",
    "Piece",
    "Power",
    "Report",
    "ResponseModel",
    "Summary",
    "as_cells",
    "describe",
    "fit",
    "fit_stimuli",
    "grid_pieces",
    "power",
    "predictions_from_frame",
    "predictions_to_frame",
    "report",
    "simulate_answers",
    "simulate_judgments",
    "simulate_table",
    "solve_grid",
    "summarise",
    "summarise_all",
]
