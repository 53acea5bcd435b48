"""A power analysis of one question of a study, beside one of the original study's if they compare.

The module is named for the stored kind of job.
"""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from pydantic import TypeAdapter

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from experiment_app.predictions.cache import Predictions, cache_key, cached, predicting_models
from experiment_app.predictions.outside import outside_predictions
from experiment_app.protocol.plans import plan
from experiment_app.protocol.schema import UNPOOLED_BY_WORDING, Protocol
from experiment_app.results.grids import cached_grid, grid_tasks, model_digests, run_grid_task
from experiment_app.results.stored_fits import about, question_cells
from experiment_app.studies.built_in import ORIGINAL
from models_engine.comparison import GOAL_QUESTION, METHOD, ResponseModel, as_cells, power
from models_engine.comparison.pieces import with_nulls
from models_engine.errors import InputError
from models_engine.observers import cells_digest
from models_engine.planning import MODELS
from models_engine.progress import Progress, silent
from models_engine.questions import Cells, Question
from models_engine.stimuli import builtin_stimuli, parse_stimuli

BOTH_WAYS_UP = 2
"""How often the original study shows each stimulus, as did every study of release 0.1.0."""


@dataclass(frozen=True)
class Design:
    """What is simulated. `showings` is as `power` takes it."""

    cells: Cells
    showings: int | list[list[int]] = BOTH_WAYS_UP
    outside: Predictions = field(default_factory=dict)


def power_analyses(study: Study, question: str = "") -> QuerySet[Job]:
    """Those of one question under the study's present design and models, newest first."""
    cells = question_cells(study, study.protocol, question)
    models = model_digests(cells, outside_predictions(study, cells))
    current = Q(inputs__design_digest=_design_digest(study.protocol, models))
    # Jobs stored by version 0.1.0 have no such digest. They always compared the four maze models.
    if tuple(models) == MODELS:
        current |= ~Q(inputs__has_key="design_digest")
    jobs = Job.objects.filter(about(cells), current, kind="plan", team=study.team_id)
    return jobs.filter(inputs__stimuli_digest=study.stimuli_digest).order_by("-created_at")


def any_analysis(study: Study, question: str) -> bool:
    """Whether one was ever finished for this question, under any design and models."""
    asked = about(question_cells(study, study.protocol, question))
    return Job.objects.filter(asked, kind="plan", team=study.team_id, status="done").exists()


def start(
    study: Study,
    user: User,
    sizes: list[int],
    runs: int,
    seed: int,
    noise: float,
    lapse: float,
    question: str = "",
) -> Job:
    """The running power analysis with these settings, or a new one."""
    cells = question_cells(study, study.protocol, question)
    outside = outside_predictions(study, cells)
    if not (models := model_digests(cells, outside)):
        raise InputError(f"No model predicts {cells.question.id}, and a power analysis needs one.")
    inputs = {
        "stimuli": cells.stimuli.to_dict(),
        "stimuli_digest": study.stimuli_digest,
        "question": cells.question.id,
        "asked": cells.question.model_dump(mode="json"),
        "showings": _showings(study.protocol, cells),
        "outside": [[name, with_nulls(values)] for name, values in outside.items()],
        "design_digest": _design_digest(study.protocol, models),
        "sizes": sizes,
        "runs": runs,
        "seed": seed,
        "response": asdict(ResponseModel(noise=noise, lapse=lapse)),
    }
    designs = _designs(inputs)
    tasks: list[dict[str, Any]] = [
        {"set": name, "keys": keys}
        for name, design in designs.items()
        for keys in grid_tasks(design.cells, for_power=True)
    ]
    tasks += [{"set": name, "size": size} for name in designs for size in sizes]
    running = power_analyses(study, question).filter(status=Job.Status.RUNNING, inputs=inputs)
    return running.first() or start_job("plan", user, inputs, tasks, study.team_id)


def work(job: Job, task: dict[str, Any], progress: Progress) -> None:
    design = _designs(job.inputs)[task["set"]]
    if "keys" in task:
        run_grid_task(design.cells, task["keys"], progress, for_power=True)
    else:
        _power_at(task["size"], design, job, progress)


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    """Gather what the tasks cached. `original` is empty unless the study is compared with it."""
    by_design = {
        name: [_power_at(size, design, job) for size in job.inputs["sizes"]]
        for name, design in _designs(job.inputs).items()
    }
    return {"method": METHOD, "original": [], **by_design}


def _power_at(size: int, design: Design, job: Job, progress: Progress = silent) -> Any:
    runs, seed, response = (job.inputs[name] for name in ("runs", "seed", "response"))
    cells, showings = design.cells, design.showings

    def simulate() -> Any:
        grid = cached_grid(cells, for_power=True).having(fixed=design.outside)
        people = ResponseModel(**response)
        result = power(cells, [size], runs, seed, people, grid, progress, showings=showings)
        return result.to_dict()["sizes"][0]

    asked = cells_digest(cells), cells.question.model_dump(exclude=UNPOOLED_BY_WORDING), showings
    models = list(model_digests(cells, design.outside).items())
    return cached(cache_key("power", METHOD, asked, models, size, runs, seed, response), simulate)


def _designs(inputs: dict[str, Any]) -> dict[str, Design]:
    """A job of release 0.1.0 holds only its stimuli."""
    question: Question = TypeAdapter(Question).validate_python(inputs.get("asked", GOAL_QUESTION))
    cells = Cells(parse_stimuli(inputs["stimuli"]), question)
    outside = {name: np.array(values, dtype=float) for name, values in inputs.get("outside", [])}
    designs = {"study": Design(cells, inputs.get("showings", BOTH_WAYS_UP), outside)}
    original = as_cells(builtin_stimuli(ORIGINAL))
    has_its_models = set(MODELS) <= {model.name for model in predicting_models(cells)}
    if has_its_models and not Protocol.model_construct(stimuli=inputs["stimuli"]).is_reconstruction:
        designs["original"] = Design(original)
    return designs


def _showings(protocol: Protocol, cells: Cells) -> list[list[int]]:
    """For each condition and subset, how often the question is asked about each stimulus."""
    numbers = {(group.subset, group.condition): n for n, group in enumerate(protocol.groups)}
    rows = []
    for _, number in sorted(numbers.items()):
        trials = plan(protocol, number, seed=0).trials
        shown = [t.stimulus for t in trials if any(a.question == cells.question.id for a in t.asks)]
        rows.append(np.bincount(np.array(shown, dtype=int), minlength=len(cells.stimuli)).tolist())
    return rows


def _design_digest(protocol: Protocol, models: dict[str, str]) -> str:
    """What a power analysis rests on besides the study's `stimuli_digest`."""
    seen = [block.each_sees for block in protocol.blocks]
    return cache_key(models, seen, protocol.counterbalance.flip)
