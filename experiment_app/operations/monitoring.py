"""How a study's collection is going, and who is to be paid."""

from dataclasses import dataclass, field
from datetime import timedelta
from statistics import median

from django.db.models import QuerySet

from experiment_app.counterbalance import CELLS
from experiment_app.models import Participant, Source, Study
from experiment_app.operations.enrolment import comparable

STAGES = 8
UNSTARTED_ALERT = 5


@dataclass
class Tally:
    """People by what became of them. `usable` and `excluded` have finished."""

    label: str
    target: int | None = None
    usable: int = 0
    excluded: int = 0
    active: int = 0
    abandoned: int = 0
    failed_check: int = 0


@dataclass
class Monitor:
    total: Tally
    cells: list[Tally]
    dropouts: dict[str, int]
    median_duration: timedelta | None = None
    on_other_stimuli: int = 0
    alerts: list[str] = field(default_factory=list)
    unstarted: int = 0


def monitor(study: Study, source: str) -> Monitor:
    """Counts for one source, on the study's present stimuli."""
    protocol = study.protocol
    target = protocol.procedure.target if source == Source.LIVE else None
    cells = [
        Tally(cell.label, len(range(number, target, len(CELLS))) if target else None)
        for number, cell in enumerate(CELLS)
    ]
    stages = _stage_names(protocol.trial_count)
    result = Monitor(Tally("All", target), cells, dict.fromkeys(stages, 0))
    people = comparable(study, source, protocol.stimulus_set.digest).only(
        "study", "cell", "status", "answered", "excluded", "holds_until", "consented_at",
        "finished_at",
    )  # fmt: skip
    durations = []
    for person in people:
        outcome = person.state
        if outcome == Participant.Status.FINISHED:
            outcome = "excluded" if person.excluded else "usable"
            durations.append(person.seconds or 0)
        elif outcome == "abandoned":
            result.dropouts[stages[person.answered]] += 1
        elif outcome == Participant.Status.ACTIVE and not person.answered:
            result.unstarted += 1
        for tally in [result.total] if person.cell is None else [result.total, cells[person.cell]]:
            setattr(tally, outcome, getattr(tally, outcome) + 1)
    result.on_other_stimuli = study.participants.filter(source=source).count() - len(people)
    if durations and source in (Source.LIVE, Source.PILOT):
        result.median_duration = timedelta(seconds=round(median(durations)))
        if too_fast := sum(seconds < protocol.playing_seconds for seconds in durations):
            result.alerts.append(
                f"{too_fast} finished in less time than the clips take to play, which a person "
                "cannot do. Excluding them reopens their places."
            )
    if target and result.unstarted >= min(UNSTARTED_ALERT, target):
        result.alerts.append(
            f"{result.unstarted} of {target} places are held by visitors who have answered "
            "nothing. That is normal just after a launch; if it lasts, a script may be enrolling."
        )
    return result


def _stage_names(trial_count: int) -> list[str]:
    """For each number of answers that a dropout can have given, the stage that they left in."""
    size = -(-trial_count // STAGES)
    names = ["Instructions"]
    for answered in range(1, trial_count):
        first = answered // size * size + 1
        last = min(first + size - 1, trial_count)
        names.append(f"Trial {first}" if first == last else f"Trials {first}–{last}")
    return names


def to_be_paid(study: Study) -> QuerySet[Participant]:
    """Every live finisher, whether or not they are excluded from the analysis."""
    finishers = study.participants.filter(source=Source.LIVE, status=Participant.Status.FINISHED)
    return finishers.select_related("recruiter_id").order_by("finished_at", "pk")
