"""The participants table and the payment list."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Count, Q, QuerySet

from experiment_app.downloads.tables import Column, OutputTable, Privacy, Row
from experiment_app.models import Check, Participant, Source, Study
from experiment_app.studies.counts import to_be_paid
from experiment_app.studies.provenance import is_simulated, stimulus_set_name
from experiment_app.studies.selection import select

Reader = Callable[[Any], Any]
BATCH = 100
OPTION_ORDERS = {None: None, True: "approach_first", False: "avoid_first"}
TEAM, IDENTIFYING = Privacy.TEAM, Privacy.IDENTIFYING


@dataclass(frozen=True)
class Roster:
    """Who a download covers, in order."""

    study: Study
    numbers: Sequence[int]
    aliases: dict[int, str] | None = None  # ids to show in place of the real ones

    def batches(self, people: QuerySet[Participant]) -> Iterator[list[Participant]]:
        """Those of `people` who are on the roster, a few at a time so that memory stays flat."""
        versions = {version.pk: version for version in self.study.versions.all()}
        for start in range(0, len(self.numbers), BATCH):
            numbers = self.numbers[start : start + BATCH]
            found = people.in_bulk(numbers)
            batch = [found[number] for number in numbers if number in found]
            for person in batch:
                person.version = versions[person.version_id]
                if self.aliases:
                    person.label = self.aliases[person.pk]
            yield batch


def roster_of(study: Study, source: str, version: int | None = None) -> Roster:
    people = study.participants.filter(source=source).order_by("pk")
    if version is not None:
        people = people.filter(version__in=select(study, source, version).versions)
    if source == Source.IMPORTED:  # by id, so that the order of the imports leaves no trace
        return Roster(study, [pk for _, pk in sorted(people.values_list("label", "pk"))])
    return Roster(study, list(people.values_list("pk", flat=True)))


def _timestamp(time: datetime | None) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ") if time else None


def _if_run_here(read: Reader) -> Reader:
    """Imported people were never allocated, timed or checked here."""
    return lambda person: None if person.cell is None else read(person)


def _recruited(field: str) -> Reader:
    return lambda person: getattr(getattr(person, "recruiter_id", None), field, None)


# Each column, and how to read it from a participant.
READERS: dict[Column, Reader] = {
    Column("participant", "text", "The participant's id. It starts with a letter."): (
        lambda p: p.label
    ),
    Column("source", "text", "live, pilot, simulated or imported."): lambda p: p.source,
    Column("simulated", "boolean", "True if a model gave these answers, and no person."): (
        is_simulated
    ),
    Column("version", "integer", "The version of the protocol that the participant ran."): (
        lambda p: p.version.number
    ),
    Column("stimulus_set", "text", "Names that version's stimuli. Never pool different sets."): (
        lambda p: stimulus_set_name(p.version.stimuli_digest)
    ),
    Column(
        "status",
        "text",
        "finished; active (began and has not finished); or failed_check (failed the comprehension "
        "check twice). Analyses use finished participants.",
    ): lambda p: p.status,
    Column("excluded", "boolean", "True if left out of analyses, by a rule or a researcher."): (
        lambda p: p.excluded
    ),
    Column("late", "boolean", "True if they carried on after their place had reopened."): (
        lambda p: p.late
    ),
    Column("broken_rules", "text", "The exclusion rules that the participant broke."): (
        lambda p: "; ".join(p.broken_rules)
    ),
    Column(
        "automation",
        "text",
        "Evidence that a program answered: webdriver (the browser said so) or too_fast (answers "
        "arrived faster than the clips play). Empty if there is none, or none was recorded.",
    ): lambda p: "; ".join(p.automation),
    Column("decision", "text", "A researcher's reason to exclude or include them.", TEAM): (
        lambda p: p.decision
    ),
    Column("colour_of_a", "text", "red or green: how agent a was shown to this person."): (
        _if_run_here(lambda p: "red" if p.version.protocol.groups[p.cell].a_is_red else "green")
    ),
    Column("option_order", "text", "approach_first or avoid_first: the order of the answers."): (
        _if_run_here(lambda p: OPTION_ORDERS[p.version.protocol.groups[p.cell].listed_order])
    ),
    Column("trials", "integer", "How many trials they answered."): lambda p: p.answered,
    Column("comprehension_tries", "integer", "Tries at the comprehension check."): (
        _if_run_here(lambda p: p.comprehension_tries)
    ),
    Column("attention_failures", "integer", "Attention checks that they failed."): (
        _if_run_here(lambda p: p.attention_failures)
    ),
    Column("duration_s", "integer", "Seconds from consent to the last answer.", TEAM): (
        _if_run_here(lambda p: None if p.seconds is None else round(p.seconds))
    ),
    Column("consented_at", "text", "When they agreed to the consent text (UTC).", TEAM): (
        _if_run_here(lambda p: _timestamp(p.consented_at))
    ),
    Column("finished_at", "text", "When their last answer was stored (UTC).", TEAM): (
        _if_run_here(lambda p: _timestamp(p.finished_at))
    ),
    Column("origin", "text", "The simulating model, or the imported file.", TEAM): (
        lambda p: p.origin
    ),
    Column("recruiter", "text", "The service that sent them.", IDENTIFYING): (
        _recruited("recruiter")
    ),
    Column("recruiter_id", "text", "Their id at that service.", IDENTIFYING): _recruited("value"),
    Column("recruiter_session", "text", "That service's id for this submission.", IDENTIFYING): (
        _recruited("session")
    ),
}
COMPLETION_CODE = Column("completion_code", "text", "The code shown at the end.", IDENTIFYING)
COLUMNS = {column.name: column for column in READERS}


def participants(
    roster: Roster, privacy: Privacy = TEAM, readers: dict[Column, Reader] = READERS
) -> OutputTable:
    people = Participant.objects.select_related("recruiter_id").annotate(
        comprehension_tries=Count("checks", filter=Q(checks__kind=Check.Kind.COMPREHENSION)),
        attention_failures=Count(
            "checks", filter=Q(checks__kind=Check.Kind.ATTENTION, checks__passed=False)
        ),
    )
    batches = partial(_rows, roster, people, list(readers.values()))
    return OutputTable("participants", list(readers), batches).up_to(privacy)


def payments(study: Study) -> OutputTable:
    """It does not say who is excluded, because that has no bearing on payment."""
    names = ("participant", "recruiter", "recruiter_id", "recruiter_session", "finished_at")
    columns = [COLUMNS[name] for name in (*names, "duration_s", "late")]
    readers = [*(READERS[c] for c in columns), lambda p: p.completion_code]
    people = to_be_paid(study)
    roster = Roster(study, list(people.values_list("pk", flat=True)))
    return OutputTable(
        "payments", [*columns, COMPLETION_CODE], partial(_rows, roster, people, readers)
    )


def _rows(
    roster: Roster, people: QuerySet[Participant], readers: list[Reader]
) -> Iterator[list[Row]]:
    for batch in roster.batches(people):
        yield [[read(person) for read in readers] for person in batch]
