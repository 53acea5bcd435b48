"""Model predictions, computed once for each content and parameters."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiment_app.models import Prediction
from models_engine import __version__
from models_engine.planning import MODELS, PAPER_PARAMETERS, StimulusSet, predict
from models_engine.progress import Progress, silent

MAZES_PER_PART = 6


def cache_key(*inputs: object) -> str:
    return hashlib.sha256(json.dumps([__version__, *inputs], sort_keys=True).encode()).hexdigest()


def cached(key: str, compute: Callable[[], Any]) -> Any:
    """The stored JSON value, or a newly computed one. It must not depend on anyone's answers."""
    if stored := Prediction.objects.filter(key=key).first():
        return stored.value
    value = compute()
    Prediction.objects.bulk_create([Prediction(key=key, value=value)], ignore_conflicts=True)
    return value


def paper_predictions(
    stimuli: StimulusSet, progress: Progress = silent
) -> dict[str, NDArray[np.float64]]:
    """Each model's P(approach), shaped (stimuli, agents), at the paper's parameters."""

    def assemble() -> dict[str, list[list[float]]]:
        parts = split_for_solving(stimuli)
        if len(parts) == 1:
            return {model: predict(stimuli, model).tolist() for model in MODELS}
        rows: dict[str, tuple[dict[str, NDArray[np.float64]], int]] = {}
        for done, part in enumerate(parts):
            progress(done, len(parts))
            predicted = paper_predictions(part)
            rows |= {stimulus.id: (predicted, n) for n, stimulus in enumerate(part.stimuli)}
        ordered = [rows[stimulus.id] for stimulus in stimuli.stimuli]
        return {model: [part[model][n].tolist() for part, n in ordered] for model in MODELS}

    values = cached(_paper_key(stimuli), assemble)
    return {model: np.array(values[model]) for model in MODELS}


def has_paper_predictions(stimuli: StimulusSet) -> bool:
    return Prediction.objects.filter(key=_paper_key(stimuli)).exists()


def split_for_solving(stimuli: StimulusSet) -> list[StimulusSet]:
    """Parts of a few mazes each: small enough for one background task."""
    mazes = list(dict.fromkeys(stimulus.maze.rows for stimulus in stimuli.stimuli))
    groups = [mazes[n : n + MAZES_PER_PART] for n in range(0, len(mazes), MAZES_PER_PART)]
    return [
        StimulusSet(tuple(stimulus for stimulus in stimuli.stimuli if stimulus.maze.rows in group))
        for group in groups
    ]


def _paper_key(stimuli: StimulusSet) -> str:
    parameters = {model: asdict(PAPER_PARAMETERS[model]) for model in MODELS}
    return cache_key("posterior", stimuli.digest, parameters)
