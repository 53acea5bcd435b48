"""Fit the models' parameters to a study's answers to one question."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Study
from experiment_app.participation.erasure import record_use
from experiment_app.predictions.outside import outside_predictions
from experiment_app.predictions.study_models import describe_models
from experiment_app.results.grids import cached_grid, grid_tasks, model_digests, run_grid_task
from experiment_app.results.loading import load_sample_and_judgments
from experiment_app.results.reports import SEED, Filters
from experiment_app.results.stored_fits import data_digest, fit_jobs, question_cells
from experiment_app.studies.selection import Selection
from models_engine.comparison import GOAL_QUESTION, METHOD, Grid, fit
from models_engine.errors import InputError
from models_engine.progress import Progress
from models_engine.questions import Cells


def start(study: Study, filters: Filters, user: User) -> Job:
    """The running fit under these filters, or a new one."""
    selection = filters.select(study)
    cells = question_cells(study, selection.protocol, filters.question)
    if not selection.participants.exists():
        raise InputError("There are no answers to fit.")
    if not describe_models(study, cells):
        raise InputError(f"No model predicts {cells.question.id}, so there is nothing to fit.")
    inputs = _inputs(selection, cells, filters)
    running = fit_jobs(selection, cells).filter(status=Job.Status.RUNNING, inputs=inputs).first()
    return running or start_job("fit", user, inputs, grid_tasks(cells), study.team_id)


def run_here(study: Study, filters: Filters, progress: Progress) -> None:
    """Fit and store the result with no worker."""
    selection = filters.select(study)
    cells = question_cells(study, selection.protocol, filters.question)
    if selection.participants.exists():
        cached_grid(cells, progress)
    inputs = _inputs(selection, cells, filters)
    job = Job.objects.create(kind="fit", team_id=study.team_id, inputs=inputs)
    running = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING)
    try:
        if not running.update(status=Job.Status.DONE, result=finish(job, [], progress)):
            raise InputError("The fit was cancelled, or a participant was erased. Run it again.")
    finally:
        running.delete()


def work(job: Job, keys: list[str], progress: Progress) -> None:
    run_grid_task(_subject(job)[1], keys, progress)


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    selection, cells = _subject(job)
    sample, judgments = load_sample_and_judgments(selection, cells)
    record_use(job, [pk for pk, _, _ in sample])
    grid = cached_grid(cells, progress) if sample else Grid(cells, {})
    outside = outside_predictions(selection.study, cells)
    result = fit(grid, judgments, job.inputs["seed"], progress, fixed=outside).to_dict()
    labels = {pk: label for pk, label, _ in sample}
    for person in result["by_participant"]:
        person["participant"] = labels[person["participant"]]
    return {
        **result,
        "method": METHOD,
        "judgments": len(judgments.value),
        "versions": [version.number for version in selection.versions],
        "stimuli_digest": cells.stimuli.digest,
        "data_digest": data_digest(sample),
        "model_digests": model_digests(cells, outside),
        "included": list(labels.values()),
    }


def _inputs(selection: Selection, cells: Cells, filters: Filters) -> dict[str, Any]:
    return {
        "filters": asdict(filters),
        "question": cells.question.id,
        "stimuli_digest": selection.stimuli_digest,
        "seed": SEED,
    }


def _subject(job: Job) -> tuple[Selection, Cells]:
    study = Study.objects.get(team=job.team_id)
    selection = Filters(**job.inputs["filters"]).select(study)
    if selection.stimuli_digest != job.inputs["stimuli_digest"]:
        raise InputError("The study’s stimuli changed during the fit. Start it again.")
    question = job.inputs.get("question", GOAL_QUESTION.id)
    return selection, question_cells(study, selection.protocol, question)
