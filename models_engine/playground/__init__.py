"""Narratives from trajectories: who chases and flees whom, what the game is, and its rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from models_engine.playground.analysis import METHODS, narrate
    from models_engine.playground.similarity.collection import Collection
    from models_engine.playground.similarity.scores import compare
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

_MODULES = {
    "CONTROLS": "simulation",
    "GAMES": "simulation",
    "METHODS": "analysis",
    "Collection": "similarity.collection",
    "Story": "story",
    "Trajectory": "trajectory",
    "compare": "similarity.scores",
    "narrate": "analysis",
    "simulate_game": "simulation",
}


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that reading a file does not load the inference."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
