"""How a study's collection is going, finding a participant, and who is to be paid."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import median

from django.db.models import Q, QuerySet

from experiment_app.models import Participant, Source, Study
from experiment_app.participation.automation import CLOCK_TOLERANCE_SECONDS
from experiment_app.participation.erasure import plain_receipt
from experiment_app.protocol.counterbalance import CONDITIONS
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.counts import (
    ABANDONED,
    ACTIVE,
    EXCLUDED,
    USABLE,
    counted,
    outcome,
)
from experiment_app.studies.recruiters import RECRUITERS

STAGES = 8
AFTER_THE_TRIALS = "After the last trial"  # an imported file can call anyone unfinished
UNSTARTED_ALERT = 5
TIMED_SOURCES = (Source.LIVE, Source.PILOT)


@dataclass
class HeadCount:
    """People by their `counts.outcome`."""

    label: str
    target: int | None = None
    usable: int = 0
    excluded: int = 0
    active: int = 0
    abandoned: int = 0
    failed_check: int = 0


@dataclass
class Overview:
    total: HeadCount
    cells: list[HeadCount]
    dropouts: dict[str, int]
    median_duration: timedelta | None = None  # of usable people
    on_other_stimuli: int = 0
    unstarted: int = 0  # active people who have answered nothing
    many_unstarted: bool = False  # enough to keep newcomers out
    suspects: list[Participant] = field(default_factory=list)  # see `_needs_review`


def monitor(study: Study, source: str) -> Overview:
    """Counts for one source, on the study's present stimuli."""
    protocol = study.protocol
    target = protocol.procedure.target if source == Source.LIVE else None
    cells = [
        HeadCount(cell.label, len(range(number, target, len(CONDITIONS))) if target else None)
        for number, cell in enumerate(CONDITIONS)
    ]
    stages = _stage_names(protocol.trial_count)
    result = Overview(HeadCount("All", target), cells, dict.fromkeys(stages.values(), 0))
    people = counted(study, source).only(
        "study", "version", "label", "cell", "answered", "automation", "decision", "consented_at",
        "finished_at",
    ).annotate(outcome=outcome()).order_by("pk")  # fmt: skip
    versions = study.versions.in_bulk()
    durations = []
    for person in people:
        for tally in [result.total] if person.cell is None else [result.total, cells[person.cell]]:
            setattr(tally, person.outcome, getattr(tally, person.outcome) + 1)
        if person.outcome == ABANDONED:
            stage = stages.get(person.answered, AFTER_THE_TRIALS)
            result.dropouts[stage] = result.dropouts.get(stage, 0) + 1
        elif person.outcome == ACTIVE and not person.answered:
            result.unstarted += 1
        if source in TIMED_SOURCES and person.outcome != EXCLUDED:
            if person.outcome == USABLE:
                durations.append(person.seconds or 0)
            if _needs_review(person, versions[person.version_id].protocol):
                result.suspects.append(person)
    result.on_other_stimuli = study.participants.filter(source=source).count() - len(people)
    # A held place turns away no one whom a recruiting service sends; see `enrolment.admit`.
    if target and not RECRUITERS[study.recruiter].id_parameter:
        result.many_unstarted = result.unstarted >= min(UNSTARTED_ALERT, target)
    if durations:
        result.median_duration = timedelta(seconds=round(median(durations)))
    return result


def _needs_review(person: Participant, protocol: Protocol) -> bool:
    """Whether someone shows a sign of automation on which no rule or researcher has acted.

    The rule waits for the last trial, and a version may lack it. To spare the overview from
    reading every trial, only the whole run's time is compared with the clips'.
    """
    least = protocol.playing_seconds - CLOCK_TOLERANCE_SECONDS
    too_fast = person.seconds is not None and person.seconds < least
    return not person.decision and (bool(person.automation) or too_fast)


def _stage_names(trial_count: int) -> dict[int, str]:
    """For each number of answers short of all, the stage that a dropout left in."""
    size = -(-trial_count // STAGES)
    names = {0: "Instructions"}
    for answered in range(1, trial_count):
        first = answered // size * size + 1
        last = min(first + size - 1, trial_count)
        names[answered] = f"Trial {first}" if first == last else f"Trials {first}–{last}"
    return names


def find_participants(study: Study, typed: str, by_identity: bool) -> QuerySet[Participant]:
    """People of any source with this whole id or completion code, in any letter case.

    `by_identity` adds recruiter ids, their session ids and receipts.
    """
    whole = f"^{re.escape(typed)}$"  # SQLite's `iexact` folds only ASCII letters
    match = Q(label__iregex=whole) | Q(completion_code__iregex=whole)
    if by_identity:
        match |= Q(recruiter_id__value__iregex=whole) | Q(recruiter_id__session__iregex=whole)
        match |= Q(receipt=plain_receipt(typed))
    return study.participants.filter(match, source__in=Source.values)
