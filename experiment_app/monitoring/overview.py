"""How a study's data collection is going."""

from dataclasses import dataclass, field
from datetime import timedelta
from statistics import median

from experiment_app.models import Participant, Source, Study
from experiment_app.participation.automation import CLOCK_TOLERANCE_SECONDS
from experiment_app.protocol.plans import playing_seconds
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.counts import (
    ABANDONED,
    ACTIVE,
    EXCLUDED,
    USABLE,
    category,
    counted,
)
from experiment_app.studies.recruiters import is_service

STAGES = 8
MOST_GROUP_ROWS = 16
AFTER_THE_TRIALS = "After the last trial"
UNSTARTED_ALERT = 5
TIMED_SOURCES = (Source.LIVE, Source.PILOT)
FIELDS_READ = (
    *("study", "version", "label", "cell", "answered"),
    *("automation", "decision", "consented_at", "finished_at"),
)


@dataclass
class HeadCount:
    """People by their `counts.category`."""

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
    groups: list[HeadCount]
    dropouts: dict[str, int]
    groups_a_row: int = 1
    median_duration: timedelta | None = None  # of usable people
    on_other_stimuli: int = 0
    unstarted: int = 0  # active people who have answered nothing
    many_unstarted: bool = False  # enough to keep newcomers out
    suspects: list[Participant] = field(default_factory=list)  # see `_needs_review`


def monitor(study: Study, source: str) -> Overview:
    """Counts for one source, on the study's present stimuli."""
    protocol = study.protocol
    target = protocol.procedure.target if source == Source.LIVE else None
    by_group = _head_counts(protocol, target)
    groups = list({count.label: count for count in by_group}.values())
    stages = _stage_names(protocol.trial_count)
    result = Overview(HeadCount("All", target), groups, dict.fromkeys(stages.values(), 0))
    result.groups_a_row = len(by_group) // len(groups)
    people = counted(study, source).only(*FIELDS_READ).annotate(category=category()).order_by("pk")
    versions = study.versions.in_bulk()
    durations = []
    for person in people:
        own_group = [] if person.cell is None else [by_group[person.cell]]
        for count in [result.total, *own_group]:
            setattr(count, person.category, getattr(count, person.category) + 1)
        if person.category == ABANDONED:
            stage = stages.get(person.answered, AFTER_THE_TRIALS)
            result.dropouts[stage] = result.dropouts.get(stage, 0) + 1
        elif person.category == ACTIVE and not person.answered:
            result.unstarted += 1
        if source in TIMED_SOURCES and person.category != EXCLUDED:
            if person.category == USABLE:
                durations.append(person.seconds or 0)
            if _needs_review(person, versions[person.version_id].protocol):
                result.suspects.append(person)
    result.on_other_stimuli = study.participants.filter(source=source).count() - len(people)
    # Occupied places turn away no one whom a recruitment service sends; see `enrolment.admit`.
    if target and not is_service(study.recruiter):
        result.many_unstarted = result.unstarted >= min(UNSTARTED_ALERT, target)
    if durations:
        result.median_duration = timedelta(seconds=round(median(durations)))
    return result


def _head_counts(protocol: Protocol, target: int | None) -> list[HeadCount]:
    """The count for each group. If there are too many to list, a condition's groups share one."""
    groups = protocol.groups
    itemised = protocol.is_counterbalanced and len(groups) <= MOST_GROUP_ROWS
    labels = [group.label if itemised else group.condition or "Everyone" for group in groups]
    counts = {label: HeadCount(label) for label in labels}
    for number, label in enumerate(labels if target else []):
        share = len(range(number, target or 0, len(groups)))
        counts[label].target = (counts[label].target or 0) + share
    return [counts[label] for label in labels]


def _needs_review(person: Participant, protocol: Protocol) -> bool:
    """Whether someone shows a sign of automation on which no rule or researcher has acted.

    The rule waits for the last trial, and a version may lack it. To spare the overview from
    reading every trial, only the whole run's time is compared with the clips'.
    """
    too_fast = False
    if person.seconds is not None and person.cell is not None:
        too_fast = person.seconds < playing_seconds(protocol, person.cell) - CLOCK_TOLERANCE_SECONDS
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
