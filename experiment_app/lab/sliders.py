"""The parameters that a researcher can change while drawing."""

from collections.abc import Mapping
from dataclasses import asdict

from experiment_app.lab.explaining import Settings
from experiment_app.lab.readings import models_for
from models_engine.observers import Parameter
from models_engine.planning.parameters import MODELS, PAPER_PARAMETERS, PLANNING_MODELS
from models_engine.stimuli import Stimulus
from models_engine.stimuli.base import Json

MAX_ALPHA, MAX_BETA, MAX_GAMMA = 3, 5, 0.97
_PLANNER, _HEURISTIC = PAPER_PARAMETERS["L2"], PAPER_PARAMETERS["H2"]
MAZE_SLIDERS = {
    "alpha": Parameter(_PLANNER.alpha, 0, MAX_ALPHA, "how much distance matters", "α of L1 and L2"),
    "heuristic_alpha": Parameter(
        _HEURISTIC.alpha, 0, MAX_ALPHA, "the same, for these", "α of H1 and H2"
    ),
    "beta": Parameter(_PLANNER.beta, 0, MAX_BETA, "how surely the best move is taken", "β"),
    "gamma": Parameter(_PLANNER.gamma or 0, 0, MAX_GAMMA, "how far ahead L1 and L2 look", "γ"),
}
"""L1, L2, H1 and H2 share these, so that the four stay comparable."""


def maze_settings(values: Mapping[str, float]) -> Settings:
    """The four models' parameters, from a value for each of MAZE_SLIDERS."""
    planner = {name: values[name] for name in ("alpha", "beta", "gamma")}
    heuristic = {"alpha": values["heuristic_alpha"], "beta": values["beta"]}
    return {model: planner if model in PLANNING_MODELS else heuristic for model in MODELS}


def slider_groups(kind: str) -> list[Json]:
    """As static/js/lab/parameters.js draws them. The shared group has no `model`."""
    shared = [_group("", "L1, L2, H1 and H2", MAZE_SLIDERS)] if kind == Stimulus.kind else []
    return shared + [
        _group(model.name, model.name, model.parameters)
        for model in models_for(kind)
        if model.parameters and model.name not in MODELS
    ]


def _group(model: str, title: str, parameters: Mapping[str, Parameter]) -> Json:
    sliders = [{"name": name, **asdict(each)} for name, each in parameters.items()]
    for slider in sliders:  # a model may give NumPy's numbers, which JSON does not know
        slider |= {key: float(slider[key]) for key in ("default", "low", "high")}
        slider["values"] = [float(value) for value in slider["values"]]
    return {"model": model, "title": title, "sliders": sliders}
