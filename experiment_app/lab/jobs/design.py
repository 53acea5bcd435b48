"""Search for stimuli on which two models disagree, or one model's predictions are graded."""

import json
import secrets
import shlex
from typing import Any

import numpy as np
from django.contrib.auth.models import User

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job
from experiment_app.predictions.galleries import gallery_predictions
from models_engine.planning import StimulusSet, design, graded_design, read_stimuli
from models_engine.progress import Progress


def start(user: User, first: str, second: str, count: int, anchors: int, seed: int | None) -> Job:
    return _start(user, seed, first=first, second=second, count=count, anchors=anchors)


def start_graded(user: User, model: str, count: int, anchors: int, seed: int | None) -> Job:
    return _start(user, seed, graded=model, count=count, anchors=anchors)


def _start(user: User, seed: int | None, **inputs: object) -> Job:
    inputs["seed"] = secrets.randbelow(10**6) if seed is None else seed
    return start_job("design", user, inputs)


def finish(job: Job, outputs: list[Any], progress: Progress) -> str:
    """The set's JSON, as text so that its factors keep their order."""
    asked = job.inputs
    rng = np.random.default_rng(asked["seed"])
    options = asked["count"], rng, progress, asked["anchors"]
    if "graded" in asked:
        found = graded_design(asked["graded"], *options)
    else:
        found = design(asked["first"], asked["second"], *options)
    gallery_predictions(found)
    return json.dumps(found.to_dict())


def stimuli_found(job: Job) -> StimulusSet:
    return read_stimuli(str(job.result))


def aim(job: Job) -> str:
    wording = "{graded}, graded" if "graded" in job.inputs else "{first} against {second}"
    return wording.format(**job.inputs)


def command(job: Job) -> str:
    """The command that finds the same set."""
    asked = job.inputs
    if "graded" in asked:
        words = ["--graded", asked["graded"]]
    else:
        words = ["--separate", asked["first"], asked["second"]]
    for option in ("count", "anchors", "seed"):
        words += [f"--{option}", str(asked[option])]
    return shlex.join(["chaselab", "design", *words])
