"""Inverse planning: which social goal best explains each agent's path through a maze."""

from models_engine.planning.cache import clear_cache
from models_engine.planning.clips import MAX_ANCHORS, MAX_DESIGN_COUNT
from models_engine.planning.graded import graded_design
from models_engine.planning.inference import Explanation, explain
from models_engine.planning.parameters import GOALS, MODELS, PAPER_PARAMETERS, Parameters
from models_engine.planning.predicting import log_odds, predict
from models_engine.planning.search import design
from models_engine.stimuli import (
    BUILTIN_SETS,
    Stimulus,
    StimulusSet,
    builtin_stimuli,
    load_stimuli,
    parse_stimuli,
    read_stimuli,
)
from models_engine.stimuli.grids import MOVES, IllegalStep, Maze, Position, illegal_steps
from models_engine.stimuli.mazes import AGENTS

__all__ = [
    "AGENTS",
    "BUILTIN_SETS",
    "GOALS",
    "MAX_ANCHORS",
    "MAX_DESIGN_COUNT",
    "MODELS",
    "MOVES",
    "PAPER_PARAMETERS",
    "Explanation",
    "IllegalStep",
    "Maze",
    "Parameters",
    "Position",
    "Stimulus",
    "StimulusSet",
    "builtin_stimuli",
    "clear_cache",
    "design",
    "explain",
    "graded_design",
    "illegal_steps",
    "load_stimuli",
    "log_odds",
    "parse_stimuli",
    "predict",
    "read_stimuli",
]
