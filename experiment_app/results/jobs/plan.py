"""A power analysis of a study's stimuli, beside one of the original study's.

The module is named for the stored kind of job, which is named for the Plan tab.
"""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from experiment_app.predictions.cache import cache_key, cached
from experiment_app.protocol.schema import Protocol
from experiment_app.results.grids import cached_grid, grid_tasks, run_grid_task
from experiment_app.studies.built_in import ORIGINAL
from models_engine.comparison import METHOD, ResponseModel, power
from models_engine.planning import StimulusSet, builtin_stimuli, parse_stimuli
from models_engine.progress import Progress, silent


def power_analyses(study: Study) -> QuerySet[Job]:
    """The power analyses of the study's present stimuli, newest first."""
    digest = study.stimuli_digest
    jobs = Job.objects.filter(kind="plan", team=study.team_id, inputs__stimuli_digest=digest)
    return jobs.order_by("-created_at")


def start(
    study: Study, user: User, sizes: list[int], runs: int, seed: int, noise: float, lapse: float
) -> Job:
    """The running power analysis with these settings, or a new one."""
    stimuli = study.protocol.stimulus_set
    inputs = {
        "stimuli": stimuli.to_dict(),
        "stimuli_digest": study.stimuli_digest,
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
    running = power_analyses(study).filter(status=Job.Status.RUNNING, inputs=inputs).first()
    return running or start_job("plan", user, inputs, tasks, study.team_id)


def work(job: Job, task: dict[str, Any], progress: Progress) -> None:
    stimuli = _sets(job.inputs)[task["set"]]
    if "keys" in task:
        run_grid_task(stimuli, task["keys"], progress, gamma_only=True)
    else:
        _power_at(task["size"], stimuli, job, progress)


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    """Gather what the tasks cached. `original` is empty when those are the study's own stimuli."""
    by_set = {
        name: [_power_at(size, stimuli, job) for size in job.inputs["sizes"]]
        for name, stimuli in _sets(job.inputs).items()
    }
    return {"method": METHOD, "original": [], **by_set}


def _power_at(size: int, stimuli: StimulusSet, job: Job, progress: Progress = silent) -> Any:
    runs, seed, response = (job.inputs[name] for name in ("runs", "seed", "response"))

    def simulate() -> Any:
        grid = cached_grid(stimuli, gamma_only=True)
        result = power(stimuli, [size], runs, seed, ResponseModel(**response), grid, progress)
        return result.to_dict()["sizes"][0]

    return cached(cache_key("power", METHOD, stimuli.digest, size, runs, seed, response), simulate)


def _sets(inputs: dict[str, Any]) -> dict[str, StimulusSet]:
    sets = {"study": parse_stimuli(inputs["stimuli"])}
    if not Protocol.model_construct(stimuli=inputs["stimuli"]).is_reconstruction:
        sets["original"] = builtin_stimuli(ORIGINAL)
    return sets
