"""Models of how people read a stimulus: the interface that each implements, ours and yours."""

from models_engine.observers.base import CLIP, Observer, Parameter, Posterior

__all__ = ["CLIP", "Observer", "Parameter", "Posterior"]
