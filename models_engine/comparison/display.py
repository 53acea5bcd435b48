"""Moved to `models_engine.display`."""

from models_engine.display import Displayed

__all__ = ["Displayed"]
