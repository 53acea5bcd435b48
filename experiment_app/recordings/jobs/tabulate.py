"""Make a collection's table of behaviours. A piece measures one recording that is not measured yet.

The result lists the recordings, with what `summarise` says of them. Their rows stay in chunks.
"""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from django.db import IntegrityError

from experiment_app.jobs.queue import Cancelled
from experiment_app.models import Analysis, Job, Scoring
from experiment_app.recordings.analyses import current_analyses
from experiment_app.recordings.behaviours import (
    measure_again,
    measure_first_seconds,
    measures_of,
)
from experiment_app.recordings.scoring import observation_of
from models_engine.errors import InputError
from models_engine.playground.behaviours import Measures
from models_engine.playground.behaviours.report import Entry, summarise
from models_engine.progress import Progress


def work(job: Job, key: int, progress: Progress) -> None:
    measure_again(current_analyses([key])[key], job.inputs["chase"], progress)


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    inputs = job.inputs
    keys = [key for key, *_ in inputs["analyses"]]
    analyses = current_analyses(keys)
    scorings = Scoring.objects.filter(pk__in=[key for key, *_ in inputs["scorings"]])
    scored = {scoring.recording_id: scoring for scoring in scorings}
    entries, listed, left_out, steps = [], [], [], count()

    def cut(analysis: Analysis, seconds: float) -> Measures:
        progress(next(steps), 2 * len(keys))
        try:
            return measure_first_seconds(analysis, inputs["chase"], seconds)
        except IntegrityError:  # the recording was deleted, and this job with it
            raise Cancelled from None

    for key, group, _ in inputs["analyses"]:
        progress(next(steps), 2 * len(keys))
        recording = analyses[key].recording
        about = {"id": recording.pk, "file": recording.name}
        try:
            measures = measures_of(analyses[key], inputs["chase"])
        except InputError as error:
            left_out.append(about | {"problem": str(error)})
            continue
        measures = replace(measures, cut=partial(cut, analyses[key]))
        scoring = scored.get(recording.pk)
        if scoring and scoring.start is not None:
            measures = replace(measures, start=scoring.start)
        observation = observation_of(scoring) if scoring else None
        entries.append(Entry(recording.name, measures, group, observation, recording.simulated))
        listed.append(about | entries[-1].about() | {"analysis": key})
    summary = summarise(entries, inputs["reference"] or None)
    return {"chase": inputs["chase"], "recordings": listed, "left_out": left_out, **summary}
