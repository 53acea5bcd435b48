"""Storing judgments that were collected elsewhere: all of a file's rows, or none."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils.text import capfirst

from experiment_app.accounts.teams import lock_team, log
from experiment_app.data.imports.ids import as_given, imported
from experiment_app.data.imports.people import (
    FINISHED,
    Identities,
    State,
    identify,
    states_in_file,
    stored_states,
    updated,
)
from experiment_app.data.imports.reports import link_earlier_reports
from experiment_app.data.imports.rows import (
    AS_IN_FILES,
    TRIAL,
    judgments_in_file,
    judgments_in_trials,
    reconcile,
    refuse,
    trials_of,
)
from experiment_app.models import Participant, Source, Study, Version
from experiment_app.participation import staging
from experiment_app.studies.lifecycle import freeze, lock
from experiment_app.studies.provenance import has_simulated, imported_origin, stimulus_set_name
from models_engine.errors import InputError
from models_engine.judgment_files import JudgmentFile, read_judgments
from models_engine.judgment_files.places import Places
from models_engine.progress import Progress, silent
from models_engine.tables import ROW, counted, listed, quoted

PEOPLE_PER_BATCH = 1000
SIMULATED_SOURCE = "^(simulat|synthetic)"


@dataclass(frozen=True)
class _Changes:
    """By label: the file's people as they were found stored, and as they are to be."""

    simulated: bool
    identities: Identities
    known: dict[str, State]
    states: dict[str, State]


@dataclass(frozen=True)
class ImportReport:
    judgments: int
    participants: int
    simulated: bool
    unanalysed: int
    added: int
    updated: int
    notes: list[str]  # on all that was left out of the file, or assumed

    def summary(self) -> str:
        found = (
            f"The file holds {counted(self.judgments, 'judgment')} by "
            f"{counted(self.participants, 'participant')}."
        )
        stored = f"Added {counted(self.added, 'judgment')}"
        if known := self.judgments - self.added:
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
    codes: Mapping[str, str] | None = None,
    at_upload: Collection[str] = (),
) -> ImportReport:
    """Add what the file says to the study's imported participants. `name` stands for the file.

    `codes` is for `read_judgments`, and `at_upload` for `identify`.
    """
    try:
        ids = [stimulus.id for stimulus in study.protocol.stimulus_set]
        file = read_judgments(path, ids, name or path.name, codes)
        identities = identify(study, file, at_upload)
        return _import(study, file, identities, actor, name or path.name, progress)
    except InputError as error:
        error.source = name or str(path)
        raise


def _import(
    study: Study,
    file: JudgmentFile,
    identities: Identities,
    actor: User | str,
    name: str,
    progress: Progress,
) -> ImportReport:
    digest, ids = study.stimuli_digest, [stimulus.id for stimulus in study.protocol.stimulus_set]
    rows = file.rows.with_columns(label=pl.col("participant").replace_strict(identities.labels))
    _check_stimulus_set(study, file)
    simulated = _is_simulated(file)
    _check_same_kind(study, simulated)
    in_file = states_in_file(rows, file.places)
    known = stored_states(study, in_file)
    _check_same_stimuli(study, known)
    states = {label: updated(in_file[label], known.get(label)) for label in in_file}
    changes = _Changes(simulated, identities, known, states)
    judgments = judgments_in_file(rows, ids)
    trials, added = _trials_to_store(judgments, changes, file.places, progress)

    staging.discard_abandoned(study)
    if trials.height:
        version = freeze(study)
        if version.stimuli_digest != digest:
            raise InputError("The study's stimuli changed meanwhile. Import the file again.")
        _store(version, trials, changes, imported_origin(name, simulated), progress)
        log(study.team_id, actor, f"imported {added:,} {'simulated ' * simulated}judgments")
        link_earlier_reports(study)
    return ImportReport(
        judgments=judgments.height,
        participants=len(in_file),
        added=added,
        updated=len(known.keys() & set(trials["label"].unique())),
        unanalysed=sum(each["status"] != FINISHED or each["excluded"] for each in in_file.values()),
        simulated=simulated,
        notes=[*file.notes, *_notes(file, identities), *_note_on_short_runs(judgments, changes)],
    )


def _notes(file: JudgmentFile, identities: Identities) -> list[str]:
    notes = []
    sources = file.rows["source"].drop_nulls().unique().sort()
    others = sources.filter(~sources.is_in(Source.values) & ~sources.str.contains(SIMULATED_SOURCE))
    if len(others):
        notes.append(f'Ignored the column "source", which says {listed(others.to_list(), 3)}.')
    if count := len(identities.recruiter_ids):
        notes.append(
            f"Gave random ids to {counted(count, 'participant')}, whose recruiter ids only "
            "editors can see."
        )
    return notes


def _note_on_short_runs(judgments: pl.DataFrame, changes: _Changes) -> list[str]:
    """A session that was cut short looks like any other, unless the file marks it."""
    counts = dict(judgments.group_by("label").len().iter_rows())
    most = max(counts.values())
    short = [
        as_given(label)
        for label, state in changes.states.items()
        if 2 * counts[label] < most
        and label not in changes.known
        and (state["status"], state["excluded"]) == (FINISHED, False)
    ]
    if not short:
        return []
    return [
        f"Counted as finished, though they gave under half of the {most:,} judgments that others "
        f"did: {listed(short, 5)}. If they dropped out, exclude them on the Participants page."
    ]


def _trials_to_store(
    judgments: pl.DataFrame, changes: _Changes, places: Places, progress: Progress
) -> tuple[pl.DataFrame, int]:
    """Every trial of each person who is new or changed, and how many judgments are new."""
    labels, parts, problems, added = sorted(changes.states), [], [], 0
    for start in range(0, len(labels), PEOPLE_PER_BATCH):
        progress(start, 4 * len(labels))
        some = labels[start : start + PEOPLE_PER_BATCH]
        known = {label: changes.known[label] for label in some if label in changes.known}
        stored = _stored_judgments([person["pk"] for person in known.values()])
        given = judgments.filter(pl.col("label").is_in(some))
        merged, changed, contradictions = reconcile(given, stored, places)
        added += merged.height - stored.height
        changed |= {
            label for label in known if known[label] | changes.states[label] != known[label]
        }
        of_changed = merged.filter(pl.col("label").is_in(list(changed)))
        trials, clashes = trials_of(of_changed, places)
        parts.append(trials)
        problems += contradictions + clashes
    refuse(problems)
    return pl.concat(parts), added


def _check_stimulus_set(study: Study, file: JudgmentFile) -> None:
    """A set that was relabelled has had several names."""
    present = stimulus_set_name(study.stimuli_digest)
    if not (named := set(file.rows["stimulus_set"].drop_nulls().unique()) - {present}):
        return
    versions = study.versions.filter(stimuli_digest=study.stimuli_digest)
    protocols = [study.protocol, *(version.protocol for version in versions)]
    named -= {stimulus_set_name(protocol.stimulus_set.digest) for protocol in protocols}
    if named:
        raise InputError(
            file.places.problem(
                min(file.rows.filter(pl.col("stimulus_set").is_in(named))[ROW]),
                f"stimulus_set is not {present}, so the answers are to other stimuli than this "
                "study's. Import them into a study made from their own protocol or, if the clips "
                "are the same, remove that column.",
            )
        )


def _is_simulated(file: JudgmentFile) -> bool:
    by_source = file.rows["source"].str.contains(SIMULATED_SOURCE).fill_null(False)
    made_up = file.rows["simulated"].fill_null(False) | by_source
    if made_up.any() and not made_up.all():
        one, other = (file.places[min(file.rows[ROW].filter(kind))] for kind in (made_up, ~made_up))
        raise InputError(
            f"{capfirst(one)} is marked as simulated and {other} is not. The two kinds are never "
            "pooled; remove one."
        )
    return made_up.any()


def _check_same_kind(study: Study, simulated: bool) -> None:
    if imported(study).exists() and simulated != has_simulated(study, Source.IMPORTED):
        raise InputError(
            f"This file is {'' if simulated else 'not '}marked as simulated, unlike the data "
            "imported earlier. The two kinds are never pooled. Erase the earlier import on the "
            "Participants page, or import into a copy of the study."
        )


def _check_same_stimuli(study: Study, known: dict[str, State]) -> None:
    others = study.versions.exclude(stimuli_digest=study.stimuli_digest)
    numbers = dict(others.values_list("pk", "number"))
    problems = [
        f"Participant {quoted(as_given(label))} was imported for version "
        f"{numbers[person['version']]}, which has other stimuli. Give these answers a different id."
        for label, person in known.items()
        if person["version"] in numbers
    ]
    refuse(problems, "participant")


def _stored_judgments(people: list[int]) -> pl.DataFrame:
    trials = []
    if people:
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT p.label, {', '.join(f'CAST(t.{name} AS integer)' for name in TRIAL)} "
                "FROM experiment_app_trial t "
                "JOIN experiment_app_participant p ON p.id = t.participant_id "
                f"WHERE p.id IN ({','.join(['%s'] * len(people))}) ORDER BY t.id",
                people,
            )
            trials = cursor.fetchall()
    return judgments_in_trials(trials)


def _store(
    version: Version, trials: pl.DataFrame, changes: _Changes, origin: str, progress: Progress
) -> None:
    """Someone who was imported earlier is replaced by a copy that has all their answers."""
    study, hidden, retired = version.study, staging.hidden_source(), staging.hidden_source()
    people = [
        Participant(
            study=study,
            version=version,
            source=hidden,
            label=label,
            origin=origin,
            answered=answered,
            **changes.states[label],
        )
        for label, answered in trials.group_by("label", maintain_order=True).len().iter_rows()
    ]
    values = trials.select(TRIAL).with_columns(pl.col(*AS_IN_FILES).cast(pl.Boolean))
    try:
        done = 0
        for batch in staging.in_batches(people):
            count = sum(person.answered for person in batch)
            rows = values.slice(done, count).rows()
            staging.insert(batch, TRIAL, rows, changes.identities.recruiter_ids)
            done += count
            progress(values.height + 3 * done, 4 * values.height)
        with transaction.atomic():
            lock(study)
            lock_team(study.team_id)  # so that no erasure, or job's record of use, comes between
            _check_same_kind(study, changes.simulated)
            if (
                stored_states(study, changes.states) != changes.known
                or study.participants.filter(source=hidden).count() != len(people)
                or not changes.identities.are_current(study)
            ):
                raise InputError("The imported data changed meanwhile. Import the file again.")
            staging.reveal(study, hidden, retired)
    finally:
        staging.discard(study.participants.filter(source__in=[hidden, retired]))
