"""A power analysis of a study's stimuli, beside one of the original study's."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from experiment_app.jobs.grid_tasks import grid_tasks, run_grid_task
from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from experiment_app.operations.grids import cached_grid
from experiment_app.operations.predictions import cache_key, cached
from experiment_app.operations.studies import ORIGINAL, is_reconstruction
from models_engine.comparison import ResponseModel, power
from models_engine.planning import StimulusSet, builtin_stimuli, parse_stimuli
from models_engine.progress import Progress


def plans(study: Study) -> QuerySet[Job]:
    """The plans for the study's present stimuli, newest first."""
    digest = study.protocol.stimulus_set.digest
    jobs = Job.objects.filter(kind="plan", team=study.team_id, inputs__stimuli_digest=digest)
    return jobs.order_by("-created_at")


def start(
    study: Study, user: User, sizes: list[int], runs: int, seed: int, noise: float, lapse: float
) -> Job:
    """The running plan with these settings, or a new one."""
    stimuli = study.protocol.stimulus_set
    inputs = {
        "stimuli": stimuli.to_dict(),
        "stimuli_digest": stimuli.digest,
        "sizes": sizes,
        "runs": runs,
        "seed": seed,
        "response": asdict(ResponseModel(noise=noise, lapse=lapse)),
    }
    sets = _sets(inputs)
    tasks: list[dict[str, Any]] = [
        {"set": name, "keys": keys}
        for name, each in sets.items()
        for keys in grid_tasks(each, gamma_only=True)
    ]
    tasks += [{"set": name, "size": size} for name in sets for size in sizes]
    running = plans(study).filter(status=Job.Status.RUNNING, inputs=inputs).first()
    return running or start_job("plan", user, inputs, tasks, study.team_id)


def work(job: Job, task: dict[str, Any], progress: Progress) -> dict[str, Any] | None:
    stimuli = _sets(job.inputs)[task["set"]]
    if "keys" in task:
        run_grid_task(stimuli, task["keys"], progress, gamma_only=True)
        return None
    size, runs, seed, response = task["size"], *map(job.inputs.get, ("runs", "seed", "response"))

    def simulate() -> Any:
        grid = cached_grid(stimuli, gamma_only=True)
        result = power(stimuli, [size], runs, seed, ResponseModel(**response), grid, progress)
        return result.to_dict()["sizes"][0]

    key = cache_key("power", stimuli.digest, size, runs, seed, response)
    return {"set": task["set"], "shares": cached(key, simulate)}


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    """`original` is empty when the study has the original stimuli itself."""
    return {
        name: [output["shares"] for output in outputs if output and output["set"] == name]
        for name in ("study", "original")
    }


def _sets(inputs: dict[str, Any]) -> dict[str, StimulusSet]:
    sets = {"study": parse_stimuli(inputs["stimuli"])}
    if not is_reconstruction(inputs["stimuli_digest"]):
        sets["original"] = builtin_stimuli(ORIGINAL)
    return sets
