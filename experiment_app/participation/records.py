"""Storing many people at once, each with all that they gave: imported and simulated ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from experiment_app.models import Check, PageAnswers, Participant, RecruiterId, Trial
from experiment_app.participation.checking import TrialRow
from experiment_app.storage.bulk import insert_columns


@dataclass(frozen=True)
class Record:
    """Nothing in it is saved yet."""

    person: Participant
    trials: Sequence[tuple[Any, ...]]
    """Each has the fields of a TrialRow."""
    pages: Mapping[str, Mapping[str, object]]
    """The answers to each questionnaire."""
    checks: Sequence[Check] = ()
    recruiter_id: RecruiterId | None = None


def insert_records(records: Sequence[Record]) -> None:
    """The caller holds the transaction."""
    Participant.objects.bulk_create(each.person for each in records)
    for record in records:
        for row in filter(None, (*record.checks, record.recruiter_id)):
            row.participant = record.person
    Check.objects.bulk_create(check for each in records for check in each.checks)
    RecruiterId.objects.bulk_create(each.recruiter_id for each in records if each.recruiter_id)
    PageAnswers.objects.bulk_create(
        PageAnswers(participant=each.person, page=page, answers=answers)
        for each in records
        for page, answers in each.pages.items()
    )
    if trials := list(chain.from_iterable(each.trials for each in records)):
        owners = list(chain.from_iterable([each.person.pk] * len(each.trials) for each in records))
        columns = dict(zip(TrialRow._fields, zip(*trials, strict=True), strict=True))
        insert_columns(Trial, {"participant_id": owners, **columns})
