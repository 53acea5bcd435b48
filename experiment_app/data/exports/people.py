"""The participants table and the payment list."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Count, Q, QuerySet

from experiment_app.data.exports.columns import CONDITION, either, kind_of_answers
from experiment_app.data.exports.roster import Roster
from experiment_app.downloads.tables import Column, OutputTable, Privacy, Row, renamed_apart
from experiment_app.models import Check, Participant, RecruiterId, Source, Study
from experiment_app.protocol.counterbalance import CounterbalanceGroup
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.counts import to_be_paid
from experiment_app.studies.provenance import is_simulated, stimulus_set_name
from models_engine.comparison.coding import order_names
from models_engine.questions import Choice, Value

Reader = Callable[[Any], Any]
PUBLIC, PRIVATE, TEAM, IDENTIFYING = Privacy


def _timestamp(time: datetime | None) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ") if time else None


def _if_run_here(read: Reader) -> Reader:
    """Imported people were never allocated, timed or checked here."""
    return lambda person: None if person.cell is None else read(person)


def _recruited(field: str) -> Reader:
    return lambda person: getattr(getattr(person, "recruiter_id", None), field, None)


def _group(person: Any) -> CounterbalanceGroup:
    group: CounterbalanceGroup = person.version.protocol.groups[person.cell]
    return group


def _colour_of_a(person: Any) -> str | None:
    """Agents in a video look as they do."""
    stimuli = person.version.protocol.stimulus_set
    is_drawn = any(stimulus.agents and not stimulus.agent_names for stimulus in stimuli)
    return ("red" if _group(person).a_is_red else "green") if is_drawn else None


def _choices(protocol: Protocol) -> list[Choice]:
    return [question for question in protocol.questions if isinstance(question, Choice)]


def _option_order(person: Any) -> str | None:
    choices = _choices(person.version.protocol)
    return order_names(choices[0])[not _group(person).listed_order] if choices else None


OPTION_ORDER = Column("option_order", "text", "Empty: the study has no options to order.")
FIRST_BLOCK = Column("first_block", "text", "The block that this person began with.")
SUBSET = Column("subset", "integer", "Which of the balanced subsets of the stimuli they saw.")

# Each column, and how to read it from a participant.
READERS: dict[Column, Reader] = {
    Column("participant", "text", "The participant's id. It starts with a letter."): (
        lambda p: p.label
    ),
    CONDITION: lambda p: p.condition,
    Column("source", "text", "live, pilot, simulated or imported."): lambda p: p.source,
    Column("simulated", "boolean", "True if these answers were simulated: no person gave them."): (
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
        _if_run_here(_colour_of_a)
    ),
    OPTION_ORDER: _if_run_here(_option_order),
    FIRST_BLOCK: _if_run_here(lambda p: p.version.protocol.blocks[_group(p).first_block].id),
    SUBSET: _if_run_here(lambda p: _group(p).subset + 1),
    Column("trials", "integer", "How many trials they answered."): lambda p: p.answered,
    Column("comprehension_tries", "integer", "Tries at the comprehension check."): (
        _if_run_here(lambda p: p.comprehension_tries)
    ),
    Column(
        "attention_failures", "integer", "Attention checks and catch trials that they failed."
    ): (_if_run_here(lambda p: p.attention_failures)),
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
COLUMNS = {column.name: column for column in READERS}
PROLIFIC_STATUS = Column(
    "prolific_status", "text", "Their submission's status in Prolific's uploaded file.", PRIVATE
)
PAYMENT_READERS: dict[Column, Reader] = {
    Column("completion_code", "text", "The code shown at the end."): lambda p: p.completion_code,
    PROLIFIC_STATUS: _recruited("status"),
    Column("bonus", "number", "The bonuses recorded as paid."): _recruited("bonus"),
}


def option_order_column(roster: Roster) -> Column:
    choices = (choice for each in roster.protocols.values() for choice in _choices(each))
    names = dict.fromkeys(name for choice in choices for name in order_names(choice))
    meaning = f"{either(names)}: the order of the answers."
    return replace(OPTION_ORDER, meaning=meaning) if names else OPTION_ORDER


def participants(
    roster: Roster, privacy: Privacy = TEAM, more: Mapping[Column, Reader] | None = None
) -> OutputTable:
    groups = [group for protocol in roster.protocols.values() for group in protocol.groups]
    applies = {
        CONDITION: roster.has_conditions,
        FIRST_BLOCK: any(group.first_block for group in groups),
        SUBSET: any(group.subset for group in groups),
    }
    readers = {
        option_order_column(roster) if column is OPTION_ORDER else column: read
        for column, read in READERS.items()
        if applies.get(column, True)
    }
    readers |= more or {}
    named_by_users = _questionnaire_readers(roster) | _prolific_readers(roster)
    readers |= zip(renamed_apart(named_by_users, readers), named_by_users.values(), strict=True)
    readers = {column: read for column, read in readers.items() if column.privacy <= privacy}
    people = Participant.objects.select_related("recruiter_id").annotate(
        comprehension_tries=Count("checks", filter=Q(checks__kind=Check.Kind.COMPREHENSION)),
        attention_failures=Count(
            "checks", filter=Q(checks__kind=Check.Kind.ATTENTION, checks__passed=False)
        ),
    )
    if roster.questionnaire:
        people = people.prefetch_related("pages")
    return OutputTable("participants", list(readers), partial(_rows, roster, people, readers))


def _questionnaire_readers(roster: Roster) -> dict[Column, Reader]:
    def answer(id: str, person: Participant) -> Value:
        return next((page.answers[id] for page in person.pages.all() if id in page.answers), None)

    readers: dict[Column, Reader] = {}
    for id, question in roster.questionnaire.items():
        as_asked = (protocol.all_questions.get(id, question) for protocol in roster.all_protocols)
        privacy = PRIVATE if id in roster.private_questions else PUBLIC
        meaning = f"Their answer to “{question.text}”: {question.allowed}."
        column = Column(f"answer_{id}", kind_of_answers(as_asked), meaning, privacy)
        readers[column] = partial(answer, id)
    return readers


def _prolific_readers(roster: Roster) -> dict[Column, Reader]:
    """Only once a researcher has uploaded Prolific's file."""

    def detail(heading: str, person: Participant) -> str | None:
        return (_recruited("demographics")(person) or {}).get(heading)

    joined = RecruiterId.objects.filter(participant__in=roster.people).exclude(status="")
    if not joined.exists():
        return {}
    readers = {PROLIFIC_STATUS: _recruited("status")}
    details = joined.values_list("demographics", flat=True).iterator()
    for heading in sorted({heading for each in details for heading in each}):
        name = "prolific_" + "_".join(heading.lower().split())
        meaning = f"“{heading}” in Prolific's uploaded file."
        readers[Column(name, "text", meaning, PRIVATE)] = partial(detail, heading)
    return readers


def payments(study: Study) -> OutputTable:
    """It does not say who is excluded, because that has no bearing on payment."""
    names = ("participant", "recruiter", "recruiter_id", "recruiter_session", "finished_at")
    columns = [COLUMNS[name] for name in (*names, "duration_s", "late")]
    readers = {column: READERS[column] for column in columns} | PAYMENT_READERS
    people = to_be_paid(study)
    roster = Roster(study, Source.LIVE, aliases=dict(people.values_list("pk", "label")))
    return OutputTable("payments", list(readers), partial(_rows, roster, people, readers))


def _rows(
    roster: Roster, people: QuerySet[Participant], readers: Mapping[Column, Reader]
) -> Iterator[list[Row]]:
    for batch in roster.batches(people):
        yield [[read(person) for read in readers.values()] for person in batch]
