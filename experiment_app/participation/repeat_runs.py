"""Several runs under one recruiter id.

A Prolific or Connect id is known to every study that its owner has joined, so a run that was
begun with it and left may be a stranger's. Such a run never gets another excluded.
"""

from collections.abc import Iterable

from django.utils import timezone

from experiment_app.models import Participant, RecruiterId
from experiment_app.studies.recruiters import is_service


def other_runs(people: Iterable[Participant]) -> dict[int, list[Participant]]:
    """For each of these people of one study who has a recruiter id, the other runs with that id."""
    own_ids = list(RecruiterId.objects.filter(participant__in=[person.pk for person in people]))
    if not own_ids:
        return {}
    same = RecruiterId.objects.filter(
        study=own_ids[0].study_id,
        recruiter__in={own.recruiter for own in own_ids},
        value__in={own.value for own in own_ids},
    )
    runs: dict[tuple[str, str], list[Participant]] = {}
    for each in same.select_related("participant"):
        runs.setdefault((each.recruiter, each.value), []).append(each.participant)
    return {
        own.participant_id: [
            run for run in runs.get((own.recruiter, own.value), []) if run.pk != own.participant_id
        ]
        for own in own_ids
    }


def earlier_failures(person: Participant, others: list[Participant]) -> list[Participant]:
    """Those runs that began before this one ended, and ended at the comprehension check."""
    ended = person.finished_at or timezone.now()
    failed = Participant.Status.FAILED_CHECK
    return [run for run in others if run.status == failed and run.consented_at <= ended]


def repeats_earlier_run(person: Participant) -> bool:
    """For someone who is finishing: whether their id has finished before, or failed the check.

    A failure through a link without a submission id does not count against a run that has one.
    """
    if not is_service(person.recruiter):  # only a service gives ids
        return False
    others = other_runs([person]).get(person.pk, [])
    return any(run.status == Participant.Status.FINISHED for run in others) or any(
        run.recruiter_id.session or not person.recruiter_id.session
        for run in earlier_failures(person, others)
    )
