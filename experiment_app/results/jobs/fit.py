"""Fit the models' parameters to a study's answers."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from experiment_app.participation.erasure import record_use
from experiment_app.results.grids import cached_grid, grid_tasks, run_grid_task
from experiment_app.results.loading import load_sample_and_judgments
from experiment_app.results.reports import SEED, Filters
from experiment_app.results.stored_fits import data_digest, fit_jobs
from experiment_app.studies.selection import Selection
from models_engine.comparison import METHOD, Grid, fit
from models_engine.errors import InputError
from models_engine.progress import Progress


def start(study: Study, filters: Filters, user: User) -> Job:
    """The running fit under these filters, or a new one."""
    selection = filters.select(study)
    if not selection.participants.exists():
        raise InputError("There are no answers to fit.")
    inputs = _inputs(selection, filters)
    running = fit_jobs(selection).filter(status=Job.Status.RUNNING, inputs=inputs).first()
    tasks = grid_tasks(selection.protocol.stimulus_set)
    return running or start_job("fit", user, inputs, tasks, study.team_id)


def run_here(study: Study, filters: Filters, progress: Progress) -> None:
    """Fit and store the result with no worker."""
    selection = filters.select(study)
    if selection.participants.exists():
        cached_grid(selection.protocol.stimulus_set, progress)
    job = Job.objects.create(kind="fit", team_id=study.team_id, inputs=_inputs(selection, filters))
    running = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING)
    try:
        if not running.update(status=Job.Status.DONE, result=finish(job, [], progress)):
            raise InputError("The fit was cancelled, or a participant was erased. Run it again.")
    finally:
        running.delete()


def work(job: Job, keys: list[str], progress: Progress) -> None:
    run_grid_task(_selection(job).protocol.stimulus_set, keys, progress)


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    selection = _selection(job)
    stimuli = selection.protocol.stimulus_set
    sample, judgments = load_sample_and_judgments(selection)
    record_use(job, [pk for pk, _, _ in sample])
    grid = cached_grid(stimuli, progress) if sample else Grid(stimuli, {})
    result = fit(grid, judgments, job.inputs["seed"]).to_dict()
    labels = {pk: label for pk, label, _ in sample}
    for person in result["by_participant"]:
        person["participant"] = labels[person["participant"]]
    return {
        **result,
        "method": METHOD,
        "judgments": len(judgments.response),
        "versions": [version.number for version in selection.versions],
        "stimuli_digest": stimuli.digest,
        "data_digest": data_digest(sample),
        "included": list(labels.values()),
    }


def _inputs(selection: Selection, filters: Filters) -> dict[str, Any]:
    return {"filters": asdict(filters), "stimuli_digest": selection.stimuli_digest, "seed": SEED}


def _selection(job: Job) -> Selection:
    selection = Filters(**job.inputs["filters"]).select(Study.objects.get(team=job.team_id))
    if selection.stimuli_digest != job.inputs["stimuli_digest"]:
        raise InputError("The study’s stimuli changed during the fit. Start it again.")
    return selection
