"""Search for stimuli on which two models disagree."""

import json
import secrets
from typing import Any

import numpy as np
from django.contrib.auth.models import User

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job
from experiment_app.predictions.galleries import gallery_predictions
from models_engine.planning import StimulusSet, design, read_stimuli
from models_engine.progress import Progress


def start(user: User, first: str, second: str, count: int, anchors: int, seed: int | None) -> Job:
    inputs = {"first": first, "second": second, "count": count, "anchors": anchors}
    return start_job(
        "design", user, inputs | {"seed": secrets.randbelow(10**6) if seed is None else seed}
    )


def finish(job: Job, outputs: list[Any], progress: Progress) -> str:
    """The set's JSON, as text so that its factors keep their order."""
    asked = job.inputs
    rng = np.random.default_rng(asked["seed"])
    found = design(asked["first"], asked["second"], asked["count"], rng, progress, asked["anchors"])
    gallery_predictions(found)
    return json.dumps(found.to_dict())


def stimuli_found(job: Job) -> StimulusSet:
    return read_stimuli(str(job.result))
