"""Model predictions, computed once for each content, question and version of the models."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiment_app.models import Prediction
from models_engine import __version__
from models_engine.comparison.pieces import with_nulls
from models_engine.observers import (
    Observer,
    ObserverError,
    cells_digest,
    fingerprint,
    has_observers,
    installed,
    observers_for,
    predict_cells,
    stimulus_groups,
)
from models_engine.progress import Progress, silent
from models_engine.questions import Cells
from models_engine.stimuli import StimulusSet

BACKGROUNDS_PER_BATCH = 8
STIMULI_PER_BATCH = 200

Predictions = dict[str, NDArray[np.float64]]
"""By model: from 0 to 1 for each of `Cells.keys`, and NaN where it makes none."""


def cache_key(*inputs: object) -> str:
    """It begins with the version, so that what other versions stored can be found and deleted."""
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
    return f"{__version__}:{digest[:40]}"


def delete_outdated() -> None:
    Prediction.objects.exclude(key__startswith=f"{__version__}:").delete()


def cached(key: str, compute: Callable[[], Any]) -> Any:
    """The stored JSON value, or a newly computed one. It must not depend on anyone's answers."""
    if stored := Prediction.objects.filter(key=key).first():
        return stored.value
    value = compute()
    Prediction.objects.bulk_create([Prediction(key=key, value=value)], ignore_conflicts=True)
    return value


def default_predictions(cells: Cells, progress: Progress = silent) -> Predictions:
    """Those of each installed model that predicts some of the cells, at its default parameters.

    This solves whatever is not stored, so a web process asks `has_predictions` first.
    """
    stored = _stored(cells, progress)
    return {name: np.array(values, dtype=float) for name, values in stored["predictions"]}


def failures(cells: Cells) -> list[str]:
    """A sentence for each model that is left out because its code failed.

    A failure is stored like a result, so the model runs again once its code or version changes.
    """
    return list(_stored(cells, silent)["failures"])


def has_predictions(*all_cells: Cells) -> bool:
    """Whether `default_predictions` has nothing to solve."""
    return all(
        Prediction.objects.filter(key=_key(cells)).exists() or not has_observers(cells)
        for cells in all_cells
    )


def predicting_models(cells: Cells) -> list[Observer]:
    """As `observers_for`, but from the stored predictions if there are any, and so at once."""
    stored = Prediction.objects.filter(key=_key(cells)).values_list("value__models", flat=True)
    if names := stored.first():
        return [model for name, model in installed().items() if name in names]
    return observers_for(cells)


@dataclass(frozen=True)
class Part:
    """Some stimuli that some models solve in a few seconds."""

    cells: Cells
    models: list[Observer]

    def solve(self) -> list[dict[str, Any]]:
        """For each model, its `values` or its `failure`."""
        return [self._solve(model) for model in self.models]

    def _solve(self, model: Observer) -> dict[str, Any]:
        def compute() -> dict[str, Any]:
            try:
                return {"values": with_nulls(predict_cells(model, self.cells))}
            except ObserverError as error:
                return {"failure": str(error)}

        return dict(cached(cache_key(fingerprint(model), cells_digest(self.cells)), compute))


def batches(stimuli: StimulusSet) -> list[StimulusSet]:
    """A background task's share each. No model is asked, so a web process can count them.

    Stimuli in one maze share the work of solving it, and so stay together.
    """
    by_background = defaultdict(list)
    for stimulus in stimuli:
        by_background[json.dumps(stimulus.appearance["background"])].append(stimulus)
    groups, found = list(by_background.values()), []
    for first in range(0, len(groups), BACKGROUNDS_PER_BATCH):
        own = [each for group in groups[first : first + BACKGROUNDS_PER_BATCH] for each in group]
        found += [own[n : n + STIMULI_PER_BATCH] for n in range(0, len(own), STIMULI_PER_BATCH)]
    return [StimulusSet(tuple(batch)) for batch in found]


def parts(cells: Cells) -> list[Part]:
    """Models that group the stimuli alike share a part, since L2 builds on L1's solution."""
    by_group, stimuli = defaultdict(list), cells.stimuli.stimuli
    for model in observers_for(cells):
        for group in stimulus_groups(model, cells):
            by_group[group].append(model)
    return [
        Part(Cells(StimulusSet(tuple(stimuli[index] for index in group)), cells.question), models)
        for group, models in by_group.items()
    ]


def _stored(cells: Cells, progress: Progress) -> dict[str, Any]:
    if stored := Prediction.objects.filter(key=(key := _key(cells))).first():
        return dict(stored.value)
    if not has_observers(cells):  # nothing to store, and the caller may be unable to write
        return {"predictions": [], "failures": []}
    return dict(cached(key, lambda: _assemble(cells, progress)))


def _assemble(cells: Cells, progress: Progress) -> dict[str, Any]:
    whole = {model.name: np.full(len(cells), np.nan) for model in observers_for(cells)}
    work = [part for each in batches(cells.stimuli) for part in parts(Cells(each, cells.question))]
    failed = {}
    for done, part in enumerate(work):
        progress(done, len(work))
        indices = [cells.stimuli.index[stimulus.id] for stimulus in part.cells.stimuli]
        keys = (key._replace(stimulus=indices[key.stimulus]) for key in part.cells.keys)
        places = [cells.index[key] for key in keys]
        for model, result in zip(part.models, part.solve(), strict=True):
            if "failure" in result:
                failed[model.name] = result["failure"]
            else:
                whole[model.name][places] = np.array(result["values"], dtype=float)
    # A list of pairs, because PostgreSQL reorders an object's keys.
    predictions = [
        (name, with_nulls(values))
        for name, values in whole.items()
        if name not in failed and not np.isnan(values).all()
    ]
    return {"models": list(whole), "predictions": predictions, "failures": list(failed.values())}


def _key(cells: Cells) -> str:
    return cache_key(models_key(), cells_digest(cells))


def models_key() -> str:
    """Two processes agree on it only if they have loaded the same code for every model."""
    return cache_key([fingerprint(model) for model in installed().values()])
