"""Storing judgments that were collected elsewhere: all of a file's rows, or none."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.accounts.teams import lock_team, log
from experiment_app.data.imports import pooling
from experiment_app.data.imports.designs import conditions_of, design_of
from experiment_app.data.imports.ids import as_given
from experiment_app.data.imports.people import (
    FINISHED,
    Identities,
    State,
    identify,
    states_in_file,
    stored_states,
    updated,
)
from experiment_app.data.imports.questionnaires import Pages, merge_pages
from experiment_app.data.imports.reconciling import reconcile
from experiment_app.data.imports.reports import link_earlier_reports
from experiment_app.data.imports.trials import (
    judgments_in_file,
    packed,
    stored_judgments,
    trials_of,
)
from experiment_app.models import Participant, RecruiterId, Source, Study, Version
from experiment_app.participation import staging
from experiment_app.participation.records import Record, insert_records
from experiment_app.protocol.schema import Protocol
from experiment_app.storage.transactions import short_transaction
from experiment_app.studies.lifecycle import freeze, lock
from experiment_app.studies.provenance import imported_origin
from models_engine.errors import InputError, naming
from models_engine.judgment_files import Design, JudgmentFile, read_judgments
from models_engine.judgment_files.places import Places, refuse
from models_engine.progress import Progress, silent
from models_engine.tables import listed
from models_engine.wording import counted

PEOPLE_PER_BATCH = 1000


@dataclass(frozen=True)
class _People:
    """By label: the file's people as they were found stored, and as they are to be."""

    simulated: bool
    identities: Identities
    known: dict[str, State]
    states: dict[str, State]


@dataclass
class _Changes:
    """Those who are new or changed, with all their answers, and how many of those are new."""

    labels: set[str] = field(default_factory=set)
    trials: list[pl.DataFrame] = field(default_factory=list)
    pages: dict[str, Pages] = field(default_factory=dict)
    added: int = 0


@dataclass(frozen=True)
class ImportReport:
    judgments: int
    page_answers: int
    participants: int
    simulated: bool
    unanalysed: int
    added: int
    updated: int
    notes: list[str]  # on all that was left out of the file, or assumed

    def summary(self) -> str:
        counts = {"judgment": self.judgments, "questionnaire answer": self.page_answers}
        held = " and ".join(counted(count, name) for name, count in counts.items() if count)
        found = f"The file holds {held} by {counted(self.participants, 'participant')}."
        stored = f"Added {counted(self.added, 'answer' if self.page_answers else 'judgment')}"
        if known := self.judgments + self.page_answers - self.added:
            stored += f"; {known:,} had been imported already"
        sentences = [found, f"{stored}."]
        if self.updated:
            sentences.append(f"Updated {counted(self.updated, 'participant')} imported earlier.")
        if self.unanalysed:
            sentences.append(f"It marks {self.unanalysed:,} as unfinished or excluded.")
        if self.simulated:
            sentences.append("It says that these data are simulated, so they are labelled as such.")
        return " ".join(sentences)


def import_judgments(
    study: Study,
    path: Path,
    actor: User | str,
    name: str = "",
    progress: Progress = silent,
    codes: str = "",
    at_upload: Collection[str] = (),
) -> ImportReport:
    """Add what the file says to the study's imported participants. `name` stands for the file.

    `codes` is for `read_judgments`, and `at_upload` for `identify`.
    """
    with naming(name or str(path)):
        design = design_of(study.protocol)
        file = read_judgments(path, design, name or path.name, codes)
        identities = identify(study, file, at_upload)
        return _import(study, design, file, identities, actor, name or path.name, progress)


def _import(
    study: Study,
    design: Design,
    file: JudgmentFile,
    identities: Identities,
    actor: User | str,
    name: str,
    progress: Progress,
) -> ImportReport:
    protocol, digest = study.protocol, study.stimuli_digest
    rows = file.rows.with_columns(label=pl.col("participant").replace_strict(identities.labels))
    pooling.check_stimulus_set(study, file)
    simulated = pooling.is_simulated(file)
    pooling.check_same_kind(study, simulated)
    in_file = states_in_file(rows, file.places)
    known = stored_states(study, in_file)
    pooling.check_same_stimuli(study, known)
    earlier = {label: person["condition"] for label, person in known.items()}
    conditions = conditions_of(rows, design, earlier, file.places)
    states = {
        label: updated(state, known.get(label)) | {"condition": conditions[label]}
        for label, state in in_file.items()
    }
    people = _People(simulated, identities, known, states)
    judgments, in_pages = judgments_in_file(rows, protocol), rows.filter(rows["stimulus"].is_null())
    changes = _changes(judgments, in_pages, people, protocol, design, file.places, progress)

    staging.discard_abandoned(study)
    if changes.labels:
        version = freeze(study)
        if version.stimuli_digest != digest:
            raise InputError("The study's stimuli changed meanwhile. Import the file again.")
        _store(version, changes, people, imported_origin(name, simulated), progress)
        log(study.team_id, actor, f"imported {changes.added:,} {'simulated ' * simulated}judgments")
        link_earlier_reports(study)
    return ImportReport(
        judgments=judgments.height,
        page_answers=in_pages.height,
        participants=len(in_file),
        added=changes.added,
        updated=len(known.keys() & changes.labels),
        unanalysed=sum(each["status"] != FINISHED or each["excluded"] for each in in_file.values()),
        simulated=simulated,
        notes=[*file.notes, *_notes(file, identities), *_notes_on_short_runs(judgments, people)],
    )


def _notes(file: JudgmentFile, identities: Identities) -> list[str]:
    notes = []
    sources = file.rows["source"].drop_nulls().unique().sort()
    is_read = sources.is_in(Source.values) | sources.str.contains(pooling.SIMULATED_SOURCE)
    others = sources.filter(~is_read)
    if len(others):
        notes.append(f'Ignored the column "source", which says {listed(others.to_list(), 3)}.')
    if count := len(identities.recruiter_ids):
        notes.append(
            f"Gave random ids to {counted(count, 'participant')}, whose recruiter ids only "
            "editors can see."
        )
    return notes


def _notes_on_short_runs(judgments: pl.DataFrame, people: _People) -> list[str]:
    """A session that was cut short looks like any other, unless the file marks it."""
    counts = dict(judgments.group_by("label").len().iter_rows())
    most: dict[str, int] = {}
    for label, state in people.states.items():
        most[state["condition"]] = max(most.get(state["condition"], 0), counts.get(label, 0))
    usable = {
        label: most[state["condition"]]
        for label, state in people.states.items()
        if label not in people.known and (state["status"], state["excluded"]) == (FINISHED, False)
    }
    notes = []
    if short := [label for label in usable if 0 < 2 * counts.get(label, 0) < usable[label]]:
        notes.append(
            f"Counted as finished, though they gave under half of the {usable[short[0]]:,} "
            f"judgments that others did: {listed([*map(as_given, short)], 5)}. If they dropped "
            "out, exclude them on the Participants page."
        )
    if absent := [as_given(label) for label in usable if label not in counts]:
        notes.append(
            f"These have answered no trial, and are analysed only once they have: "
            f"{listed(absent, 5)}."
        )
    return notes


def _changes(
    judgments: pl.DataFrame,
    in_pages: pl.DataFrame,
    people: _People,
    protocol: Protocol,
    design: Design,
    places: Places,
    progress: Progress,
) -> _Changes:
    labels, changes, problems = sorted(people.states), _Changes(), []
    for start in range(0, len(labels), PEOPLE_PER_BATCH):
        progress(start, 4 * len(labels))
        some = labels[start : start + PEOPLE_PER_BATCH]
        known = {label: people.known[label] for label in some if label in people.known}
        theirs, numbers = pl.col("label").is_in(some), [each["pk"] for each in known.values()]
        stored = stored_judgments(numbers, protocol)
        merged, changed, contradictions = reconcile(
            judgments.filter(theirs), stored, design, places
        )
        pages = merge_pages(in_pages.filter(theirs), numbers, protocol, places)
        changed |= pages.changed
        changed |= {label for label in known if known[label] | people.states[label] != known[label]}
        trials, clashes = trials_of(merged.filter(pl.col("label").is_in(list(changed))), places)
        changes.labels |= changed
        changes.trials.append(trials)
        changes.pages |= {label: own for label, own in pages.pages.items() if label in changed}
        changes.added += merged.height - stored.height + pages.added
        problems += contradictions + clashes + pages.problems
    refuse(problems)
    return changes


def _store(
    version: Version, changes: _Changes, people: _People, origin: str, progress: Progress
) -> None:
    """Someone who was imported earlier is replaced by a copy that has all their answers."""
    study, hidden, retired = version.study, staging.hidden_source(), staging.hidden_source()
    trials = pl.concat(changes.trials)
    answered = dict(trials.group_by("label", maintain_order=True).len().iter_rows())
    answered |= dict.fromkeys(sorted(changes.labels - answered.keys()), 0)
    copies = [
        Participant(
            study=study,
            version=version,
            source=hidden,
            label=label,
            origin=origin,
            answered=count,
            **people.states[label],
        )
        for label, count in answered.items()
    ]
    rows, done = packed(trials, version.protocol), 0

    def record(person: Participant) -> Record:
        value = people.identities.recruiter_ids.get(person.label)
        id = RecruiterId(study=study, recruiter=Source.IMPORTED, value=value) if value else None
        own = list(islice(rows, person.answered))
        return Record(person, own, changes.pages.get(person.label, {}), recruiter_id=id)

    try:
        for batch in staging.in_batches(copies):
            records = [record(person) for person in batch]
            with short_transaction():
                insert_records(records)
            done += len(batch)
            progress(len(copies) + 3 * done, 4 * len(copies))
        with transaction.atomic():
            lock(study)
            lock_team(study.team_id)  # so that no erasure, or job's record of use, comes between
            pooling.check_same_kind(study, people.simulated)
            if (
                stored_states(study, people.states) != people.known
                or study.participants.filter(source=hidden).count() != len(copies)
                or not people.identities.are_current(study)
            ):
                raise InputError("The imported data changed meanwhile. Import the file again.")
            staging.reveal(study, hidden, retired)
    finally:
        staging.discard(study.participants.filter(source__in=[hidden, retired]))
