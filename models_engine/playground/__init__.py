"""Narratives from trajectories: who chases and flees whom, what the game is, and its rules."""

from models_engine.playground.analysis import METHODS, narrate
from models_engine.playground.collection import Collection
from models_engine.playground.similarity import compare
from models_engine.playground.simulation import CONTROLS, GAMES, simulate_game
from models_engine.playground.story import Story
from models_engine.playground.trajectory import Trajectory

__all__ = [
    "CONTROLS",
    "GAMES",
    "METHODS",
    "Collection",
    "Story",
    "Trajectory",
    "compare",
    "narrate",
    "simulate_game",
]
