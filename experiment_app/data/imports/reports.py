"""What the Data page keeps of each import, and how that follows an erasure."""

import re
from collections.abc import Container, Iterable
from contextlib import suppress

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from experiment_app.data.imports.ids import imported, loosely, stored_ids
from experiment_app.models import Job, Study
from experiment_app.participation.erasure import record_use
from models_engine.errors import InputError

KIND = "importing"
QUOTED_LENGTH = 40  # a message quotes no more of an id than this


def import_jobs(study: Study) -> QuerySet[Job]:
    """Newest first."""
    return Job.objects.filter(kind=KIND, team=study.team_id).order_by("-created_at")


def refused_imports(study: Study) -> QuerySet[Job]:
    return import_jobs(study).filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])


def dismiss_refusals(study: Study, shown: Container[str]) -> None:
    """Only the jobs that the page showed, so that a newer refusal is never lost unseen."""
    ids = [pk for pk in refused_imports(study).values_list("pk", flat=True) if str(pk) in shown]
    Job.objects.filter(pk__in=ids).delete()


def link_to_people_named(study: Study, reports: dict[Job, str]) -> None:
    """Link each job to those named in its report or file name, so that erasure deletes it."""
    labels: dict[tuple[str, ...], set[str]] = {}
    for given, label in stored_ids(study).items() if reports else ():
        labels.setdefault(loosely(given[:QUOTED_LENGTH]), set()).add(label)
    for job, report in reports.items():
        mentions = [*re.findall(r'"([^"\n]*?)…?"', report), *_parts(job.inputs["file"])]
        named = {label for text in mentions for label in labels.get(loosely(text), ())}
        if named:
            with suppress(InputError):  # the job was dismissed meanwhile
                people = imported(study).filter(label__in=named)
                record_use(job, list(people.values_list("pk", flat=True)))


def link_earlier_reports(study: Study) -> None:
    """A refusal often names people who are stored only later, from a corrected file."""
    ended = import_jobs(study).exclude(status=Job.Status.RUNNING)
    link_to_people_named(study, {job: " ".join([job.error, *(job.result or [])]) for job in ended})


def _parts(file_name: str) -> list[str]:
    """Every run of whole words, since PsychoPy names a file `ID_experiment_date.csv`."""
    words = list(re.finditer(r"[^\s_.-]+", file_name))
    spans = ((a.start(), b.end()) for at, a in enumerate(words) for b in words[at:])
    return [file_name[start:end][:QUOTED_LENGTH] for start, end in spans]


def fingerprints(study: Study, ids: Iterable[str]) -> list[str]:
    """Ids in a form that can be compared, and that a waiting job may keep after an erasure."""
    return [
        salted_hmac(f"import {study.pk}", repr(loosely(given)), algorithm="sha256").hexdigest()[:16]
        for given in ids
    ]
