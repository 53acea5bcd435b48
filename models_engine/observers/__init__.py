"""Models of how people read a stimulus: the interface that each implements, ours and yours."""

from models_engine.observers.base import CLIP, Observer, ObserverError, Posterior
from models_engine.observers.fingerprints import fingerprint
from models_engine.observers.parameters import Parameter
from models_engine.observers.predicting import (
    cells_digest,
    has_observers,
    observers_for,
    predict_cells,
    readable_stimuli,
    stimulus_groups,
)
from models_engine.observers.registry import (
    defaults,
    family,
    installed,
    load_problems,
    name_problem,
    observer,
)

__all__ = [
    "CLIP",
    "Observer",
    "ObserverError",
    "Parameter",
    "Posterior",
    "cells_digest",
    "defaults",
    "family",
    "fingerprint",
    "has_observers",
    "installed",
    "load_problems",
    "name_problem",
    "observer",
    "observers_for",
    "predict_cells",
    "readable_stimuli",
    "stimulus_groups",
]
