"""Observers that infer helping and hindering in the box world. See docs/box-world.md."""

from models_engine.boxes.observers import GOALS, OBSERVERS

__all__ = ["GOALS", "OBSERVERS"]
