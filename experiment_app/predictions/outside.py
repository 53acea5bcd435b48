"""Models that are only a file of predictions, such as a language model's. Nothing in it is run."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from experiment_app.accounts.teams import lock_team, log
from experiment_app.models import OutsideModel, Study
from experiment_app.predictions.cache import Predictions
from models_engine.errors import InputError
from models_engine.observers import installed, name_problem
from models_engine.questions import CellKey, Cells
from models_engine.stimuli import StimulusSet

if TYPE_CHECKING:
    from models_engine.prediction_files import PredictionFile

MAX_MODELS = 30


def import_predictions(
    study: Study,
    path: Path,
    name: str,
    actor: User | str,
    file_name: str = "",
    partial: bool = False,
) -> "PredictionFile":
    """Add a model, or replace the one of that name. A file with any fault stores nothing."""
    from models_engine.prediction_files import read_predictions  # Loads Polars.

    name, protocol = " ".join(name.split()), study.protocol
    _check_name(name)
    file_name = (file_name or path.name)[:255]
    found = read_predictions(path, list(protocol.cells.values()), file_name, partial)
    scenes = _scene_checksums(protocol.stimulus_set)
    with transaction.atomic():
        lock_team(study.team_id)
        others = study.outside_models.exclude(name=name)
        if alike := others.filter(name__iexact=name).first():
            raise InputError(f"There is a model named {alike.name}; use that name to replace it.")
        if others.count() >= MAX_MODELS:
            raise InputError(f"A study can have {MAX_MODELS} models from files; remove one first.")
        stored = {
            "file_name": file_name,
            "rows": found.rows,
            "scenes": {row.stimulus: scenes[row.stimulus] for row in found.rows},
            "imported_at": timezone.now(),
        }
        _, is_new = OutsideModel.objects.update_or_create(study=study, name=name, defaults=stored)
        log(study.team_id, actor, f"{'added' if is_new else 'replaced'} the predictions of {name}")
    return found


def _check_name(name: str) -> None:
    if problem := name_problem(name):
        raise InputError(problem)
    if name.casefold() in map(str.casefold, installed()):
        raise InputError(f"An installed model is named {name}; choose another name.")


@transaction.atomic
def remove_model(study: Study, name: str, actor: User) -> None:
    """Safe to repeat."""
    if study.outside_models.filter(name=name).delete()[0]:
        log(study.team_id, actor, f"removed the predictions of {name}")


def outside_predictions(study: Study, cells: Cells) -> Predictions:
    """Those of each file that has some. A stimulus that has changed since the import has none."""
    predictions = {}
    for model in study.outside_models.order_by("pk"):
        now, values = _scene_checksums(cells.stimuli), np.full(len(cells), np.nan)
        for question, stimulus, agent, at, option, prediction in model.rows:
            if question == cells.question.id and now.get(stimulus) == model.scenes[stimulus]:
                key = CellKey(cells.stimuli.index[stimulus], agent, at, option)
                if key in cells.index:
                    values[cells.index[key]] = prediction
        if not np.isnan(values).all():
            predictions[model.name] = values
    return predictions


@lru_cache(maxsize=8)
def _scene_checksums(stimuli: StimulusSet) -> dict[str, str]:
    return {
        each.id: hashlib.sha256(json.dumps(each.appearance).encode()).hexdigest()[:16]
        for each in stimuli
    }
