"""Analyse one recording. The results are stored with its analysis, not with the job."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError

from experiment_app.jobs.queue import Cancelled
from experiment_app.models import Analysis, Job
from experiment_app.recordings.narration import analyse
from models_engine.progress import Progress


def finish(job: Job, outputs: list[Any], progress: Progress) -> None:
    try:
        analyse(Analysis.objects.select_related("recording__collection").get(job=job), progress)
    except (ObjectDoesNotExist, IntegrityError):  # the recording was deleted or corrected
        raise Cancelled from None
