"""Plug-in models for the lab's tests, installed for this process and for the lab's solver."""

import os
from contextlib import contextmanager

from experiment_app.lab.explaining import solver
from tests.plug_ins import CUE, add_package, restarted_with

OTHERS = """
import numpy as np
from models_engine.observers import Observer, Parameter

class Steady(Observer):
    name = "steady"
    description = "Believes what it is told, and prints it."
    hypotheses = ("hinder", "help")
    parameters = {"p": Parameter(0.25, 0, 1, "the chance of helping")}

    def posterior(self, stimulus, parameters):
        print(parameters)
        return {"b": np.tile([1 - parameters["p"], parameters["p"]], (stimulus.steps + 1, 1))}

class Broken(Observer):
    name = "broken"
    hypotheses = ("approach", "help")

    def posterior(self, stimulus, parameters):
        raise RuntimeError("<b>no weights</b>")
"""


@contextmanager
def plug_ins_installed(folder, monkeypatch):
    """`closing`, which reads mazes; `steady` and `broken`, for any kind; one that cannot load."""
    add_package(folder, "closing_cue", CUE)
    for target in ("Steady", "Broken", "Missing"):
        add_package(folder, f"lab_{target.lower()}", OTHERS, target)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setattr(solver, "child", None)
    try:
        with restarted_with(folder):
            yield
    finally:
        if solver.child:
            solver.child.communicate()
