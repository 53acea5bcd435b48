"""The models that a study is compared with: the installed ones, and those from files."""

from experiment_app.models import Study
from experiment_app.predictions.cache import (
    Predictions,
    default_predictions,
    failures,
    predicting_models,
)
from experiment_app.predictions.outside import outside_predictions
from experiment_app.protocol.schema import Protocol
from models_engine.observers import load_problems
from models_engine.progress import Progress, silent
from models_engine.questions import Cells, Question


def predictions_for(study: Study, cells: Cells, progress: Progress = silent) -> Predictions:
    """Every model's. A model from a file keeps its name if one of that name is installed later."""
    return default_predictions(cells, progress) | outside_predictions(study, cells)


def solve_protocol(protocol: Protocol, progress: Progress = silent) -> None:
    """Store the installed models' predictions for every question."""
    for cells in protocol.cells.values():
        default_predictions(cells, progress)


def describe_models(study: Study, cells: Cells) -> dict[str, str]:
    """A sentence about each model that predicts some of the cells."""
    files = dict(study.outside_models.values_list("name", "file_name"))
    return {each.name: each.description for each in predicting_models(cells)} | {
        name: f"Predictions imported from the file {files[name]}."
        for name in outside_predictions(study, cells)
        if name in files
    }


def model_problems(cells: Cells) -> list[str]:
    """A sentence for each installed model that is left out because it failed to load or to run."""
    return [*load_problems().values(), *failures(cells)]


def main_question(study: Study, protocol: Protocol) -> Question:
    """The first trial question that a model predicts, or else the first that is not free text."""
    everything = list(protocol.cells.values())
    if len(everything) <= 1:
        return everything[0].question if everything else protocol.questions[0]
    predicted = (each for each in everything if describe_models(study, each))
    return next(predicted, everything[0]).question
