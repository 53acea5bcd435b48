"""The one definition of who is counted as what, for every page that counts participants."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Case, CharField, Count, F, Q, QuerySet, Value, When
from django.utils import timezone

from experiment_app.models import Participant, Source, Study, Version

USABLE, EXCLUDED, ACTIVE, ABANDONED = "usable", "excluded", "active", "abandoned"


def is_active() -> Q:
    """Unfinished, and not yet timed out."""
    return Q(status=Participant.Status.ACTIVE, holds_until__gt=timezone.now())


def comparable(study: Study, source: str, stimuli_digest: str) -> QuerySet[Participant]:
    """The people who are balanced together: one source, on the same stimuli."""
    return Participant.objects.filter(
        study=study.pk, source=source, version__stimuli_digest=stimuli_digest
    )


def category() -> Case:
    """How someone is counted: USABLE, EXCLUDED, ACTIVE, ABANDONED or "failed_check".

    Exclusion comes first, because it reopens a place whether or not the person has finished.
    """
    return Case(
        When(excluded=True, then=Value(EXCLUDED)),
        When(status=Participant.Status.FINISHED, then=Value(USABLE)),
        When(is_active(), then=Value(ACTIVE)),
        When(status=Participant.Status.ACTIVE, then=Value(ABANDONED)),
        default=F("status"),
        output_field=CharField(),
    )


def counted(study: Study, source: str) -> QuerySet[Participant]:
    """The people behind a study's figures: those of one source who saw its present stimuli."""
    return comparable(study, source, study.stimuli_digest)


def usable(study: Study, source: str = Source.LIVE) -> QuerySet[Participant]:
    """Those who finished and are not excluded. The live ones count towards the target N."""
    return counted(study, source).alias(category=category()).filter(category=USABLE)


@dataclass
class VersionCounts:
    version: Version
    started: int  # live participants
    usable: int  # of those
    other_runs: dict[str, int]  # by source


def counts_by_version(study: Study) -> list[VersionCounts]:
    """Newest first."""
    people = study.participants.filter(source__in=Source.values).annotate(category=category())
    runs: defaultdict[int, Counter[str]] = defaultdict(Counter)
    usable_in: Counter[int] = Counter()
    groups = people.values_list("version", "source", "category").annotate(Count("pk"))
    for version, source, result, count in groups.order_by("source"):
        runs[version][source] += count
        if (source, result) == (Source.LIVE, USABLE):
            usable_in[version] = count
    return [
        VersionCounts(one, runs[one.pk].pop(Source.LIVE, 0), usable_in[one.pk], dict(runs[one.pk]))
        for one in study.versions.defer("protocol_json").order_by("-number")
    ]


def to_be_paid(study: Study) -> QuerySet[Participant]:
    """Every live finisher, whether or not they are excluded from the analysis."""
    finishers = study.participants.filter(source=Source.LIVE, status=Participant.Status.FINISHED)
    return finishers.select_related("recruiter_id").order_by("finished_at", "pk")
