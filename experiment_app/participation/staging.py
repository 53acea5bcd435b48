"""Storing many imported people all or none, without making anyone's save wait.

They are written in short transactions under a made-up source, which no page or download asks for.
One last transaction renames that source.
"""

import secrets
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from experiment_app.models import Job, LogEntry, Participant, RecruiterId, Source, Study
from experiment_app.storage.transactions import short_transaction

TRIALS_PER_TRANSACTION = 4000
TRIALS_PER_PERSON = 50
"""Storing a person takes as long as storing this many trials."""
ABANDONED_AFTER = timedelta(hours=1)


def hidden_source() -> str:
    return f"~{secrets.token_hex(4)}"


def staged(study: Study) -> QuerySet[Participant]:
    return study.participants.exclude(source__in=Source.values)


def reveal(study: Study, hidden: str, retired: str) -> None:
    """Give the people in `hidden` their source, and move those whom they replace to `retired`."""
    copies = study.participants.filter(source=hidden)
    replaced = study.participants.filter(source=Source.IMPORTED, label__in=copies.values("label"))
    if replaced.update(source=retired):
        # What pointed at a person must point at their copy, or a later erasure would miss it.
        label = Participant.objects.filter(pk=OuterRef(OuterRef("participant"))).values("label")
        copy = Subquery(copies.filter(label=Subquery(label)).values("pk"))
        originals = study.participants.filter(source=retired)
        for links in (Job.participants.through.objects, LogEntry.objects, RecruiterId.objects):
            links.filter(participant__in=originals).update(participant=copy)
    copies.update(source=Source.IMPORTED)


def discard(people: QuerySet[Participant]) -> None:
    for batch in in_batches(list(people.only("answered"))):
        with short_transaction():
            Participant.objects.filter(pk__in=[person.pk for person in batch]).delete()


def discard_abandoned(study: Study) -> None:
    """Clear up after imports whose process was killed."""
    discard(staged(study).filter(consented_at__lt=timezone.now() - ABANDONED_AFTER))


def in_batches(people: list[Participant]) -> Iterator[list[Participant]]:
    most = max((person.answered for person in people), default=0)
    size = max(1, TRIALS_PER_TRANSACTION // (most + TRIALS_PER_PERSON))
    return (people[start : start + size] for start in range(0, len(people), size))
