"""Storing judgments that were collected elsewhere: all of a file's rows, or none."""

import hashlib
import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet

from experiment_app.models import Participant, Source, Study, Version
from experiment_app.operations import import_rows, staging
from experiment_app.operations.import_rows import TRIAL, refuse
from experiment_app.operations.provenance import holds_simulated, imported_origin, stimulus_set_name
from experiment_app.operations.studies import freeze, lock
from experiment_app.operations.teams import log
from models_engine.errors import InputError
from models_engine.judgment_files import read_judgments
from models_engine.progress import Progress, silent
from models_engine.tables import MAX_PROBLEMS, quoted

MAX_PARTICIPANTS = 100_000
PEOPLE_A_STEP = 1000
EXCLUDED_BY_FILE = "marked as excluded in the imported file"
READ_AS_VALUES = {"na", "nan", "null", "none", "true", "false", "inf", "infinity", "n/a"}
ACTIVE, FINISHED = Participant.Status.ACTIVE.value, Participant.Status.FINISHED.value
STANDING = ("status", "excluded", "late")

Standing = dict[str, Any]


@dataclass(frozen=True)
class _Plan:
    """By label: the file's people as they were found stored, and as they are to be."""

    simulated: bool
    known: dict[str, Standing]
    standings: dict[str, Standing]


@dataclass(frozen=True)
class Outcome:
    judgments: int
    participants: int
    simulated: bool
    unanalysed: int
    added: int
    updated: int

    def sentences(self) -> list[str]:
        def counted(count: int, thing: str) -> str:
            return f"{count:,} {thing}{'' if count == 1 else 's'}"

        found = (
            f"The file holds {counted(self.judgments, 'judgment')} by "
            f"{counted(self.participants, 'participant')}."
        )
        stored = f"Added {counted(self.added, 'judgment')}"
        if known := self.judgments - self.added:
            stored += f"; {known:,} had been imported already"
        said = [found, f"{stored}."]
        if self.updated:
            said.append(f"Updated {counted(self.updated, 'participant')} imported earlier.")
        if self.unanalysed:
            said.append(f"It marks {self.unanalysed:,} as unfinished or excluded.")
        if self.simulated:
            said.append("It says that these data are simulated, so they are labelled as such.")
        return said


def label_for(given: str) -> str:
    """An id that spreadsheets, pandas and R all keep as text.

    The hash keeps a changed id apart from anyone's own: `007` never becomes the `id_007` of
    another row or file. A changed id is left alone when it comes back in an export.
    """
    if re.match("[A-Za-z]", given) and given.lower() not in READ_AS_VALUES:
        return given
    return f"id_{given}_{hashlib.sha256(given.encode()).hexdigest()[:4]}"


def import_judgments(
    study: Study, path: Path, actor: User | str, name: str = "", progress: Progress = silent
) -> Outcome:
    """Add what the file says to the study's imported participants. `name` stands for the file."""
    try:
        return _import(study, path, actor, name or path.name, progress)
    except InputError as error:
        error.source = name or str(path)
        raise


def _import(study: Study, path: Path, actor: User | str, name: str, progress: Progress) -> Outcome:
    stimuli = study.protocol.stimulus_set
    ids = [stimulus.id for stimulus in stimuli]
    rows = _labelled(read_judgments(path, ids, details=True))
    simulated = _check_provenance(study, rows)
    said = _standings(rows)
    known = _known(study, said)
    _check_same_stimuli(study, known)
    plan = _Plan(
        simulated, known, {label: _updated(said[label], known.get(label)) for label in said}
    )
    judgments = import_rows.judgments_in_file(rows, ids)
    del rows
    trials, added = _trials_to_store(judgments, plan, progress)

    staging.discard_abandoned(study)
    if trials.height:
        version = freeze(study)
        if version.stimuli_digest != stimuli.digest:
            raise InputError("The study's stimuli changed meanwhile. Import the file again.")
        _store(version, trials, plan, imported_origin(name, simulated), progress)
        log(study.team_id, actor, f"imported {added:,} {'simulated ' * simulated}judgments")
    return Outcome(
        judgments=judgments.height,
        participants=len(said),
        added=added,
        updated=len(known.keys() & set(trials["label"].unique())),
        unanalysed=sum(each["status"] != FINISHED or each["excluded"] for each in said.values()),
        simulated=simulated,
    )


def _trials_to_store(
    judgments: pl.DataFrame, plan: _Plan, progress: Progress
) -> tuple[pl.DataFrame, int]:
    """Every trial of each person who is new or changed, and how many judgments are new."""
    labels, parts, problems, added = sorted(plan.standings), [], [], 0
    for start in range(0, len(labels), PEOPLE_A_STEP):
        progress(start, 4 * len(labels))
        some = labels[start : start + PEOPLE_A_STEP]
        known = {label: plan.known[label] for label in some if label in plan.known}
        stored = _stored_judgments([person["pk"] for person in known.values()])
        given = judgments.filter(pl.col("label").is_in(some))
        merged, changed, contradictions = import_rows.reconcile(given, stored)
        added += merged.height - stored.height
        changed |= {
            label for label in known if plan.standings[label].items() - known[label].items()
        }
        trials, clashes = import_rows.trials_of(merged.filter(pl.col("label").is_in(list(changed))))
        parts.append(trials)
        problems += contradictions + clashes
        if len(problems) > MAX_PROBLEMS:
            break
    refuse(problems)
    return pl.concat(parts), added


def _imported(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(source=Source.IMPORTED)


def _known(study: Study, labels: Container[str]) -> dict[str, Standing]:
    people = _imported(study).values("pk", "label", "version", "decision", *STANDING)
    return {person["label"]: person for person in people if person["label"] in labels}


def _labelled(rows: pl.DataFrame) -> pl.DataFrame:
    given = rows["participant"].unique().sort().to_list()
    if len(given) > MAX_PARTICIPANTS:
        raise InputError(f"The file has more than {MAX_PARTICIPANTS:,} participants. Split it.")
    labels = {each: label_for(each) for each in given}
    refuse(
        [
            f"{quoted(each)} is exported as {quoted(label)}, and the file has both. Keep one."
            for each, label in labels.items()
            if label != each and label in labels
        ]
    )
    return rows.with_columns(label=pl.col("participant").replace_strict(labels))


def _check_provenance(study: Study, rows: pl.DataFrame) -> bool:
    """Whether the file's answers are simulated."""
    present = stimulus_set_name(study.protocol.stimulus_set.digest)
    if (other := rows.filter(pl.col("stimulus_set") != present)["row"].min()) is not None:
        raise InputError(
            f"Row {other!s}: stimulus_set is not {present}, so the answers are to other stimuli "
            "than this study's. Import them into a study made from their own protocol or, if the "
            "clips are the same, remove that column."
        )
    made_up = rows["simulated"].fill_null(False) | rows["source"].eq_missing("simulated")
    simulated = made_up.any()
    if simulated and not made_up.all():
        raise InputError(
            f"Row {rows.filter(made_up)['row'].min()!s} is marked as simulated and row "
            f"{rows.filter(~made_up)['row'].min()!s} is not. The two kinds are never pooled; "
            "remove one."
        )
    _check_same_kind(study, simulated)
    return simulated


def _check_same_kind(study: Study, simulated: bool) -> None:
    if _imported(study).exists() and simulated != holds_simulated(study, Source.IMPORTED):
        raise InputError(
            f"This file is {'' if simulated else 'not '}marked as simulated, unlike the data "
            "imported earlier. The two kinds are never pooled. Erase the earlier import on the "
            "Participants page, or import into a copy of the study."
        )


def _check_same_stimuli(study: Study, known: dict[str, Standing]) -> None:
    others = study.versions.exclude(stimuli_digest=study.protocol.stimulus_set.digest)
    numbers = dict(others.values_list("pk", "number"))
    refuse(
        [
            f"Participant {quoted(label)} was imported for version {numbers[person['version']]}, "
            "which has other stimuli. Give these answers a different id."
            for label, person in known.items()
            if person["version"] in numbers
        ]
    )


def _standings(rows: pl.DataFrame) -> dict[str, Standing]:
    """Each person's STANDING. People count as finished unless the file says otherwise."""
    unfinished = [status for status in Participant.Status.values if status != FINISHED]
    rows = rows.select(
        "label",
        "row",
        pl.col("excluded", "late").fill_null(False),
        status=pl.when(pl.col("status").is_in(unfinished))
        .then("status")
        .otherwise(pl.lit(FINISHED)),
    )
    people = rows.group_by("label", *STANDING).agg(pl.col("row").min()).sort("row")
    standings: dict[str, Standing] = {}
    problems = []
    for person in people.iter_rows(named=True):
        first = standings.setdefault(person["label"], person)
        problems += [
            f"Row {person['row']}: {column} differs from row {first['row']}, though it describes "
            f"participant {quoted(person['label'])} as a whole. Make their rows agree."
            for column in STANDING
            if person[column] != first[column]
        ]
    refuse(problems)
    return standings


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
    return import_rows.judgments_in_trials(trials)


def _updated(said: Standing, earlier: Standing | None) -> Standing:
    """A file can finish or exclude someone, but undoes neither, nor a researcher's decision."""
    if earlier is None:
        return {column: said[column] for column in STANDING} | {"decision": ""}
    return {
        "status": said["status"] if earlier["status"] == ACTIVE else earlier["status"],
        "excluded": earlier["excluded"] or (said["excluded"] and not earlier["decision"]),
        "late": earlier["late"] or said["late"],
        "decision": earlier["decision"],
    }


def _store(
    version: Version, trials: pl.DataFrame, plan: _Plan, origin: str, progress: Progress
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
            broken_rules=[EXCLUDED_BY_FILE] if plan.standings[label]["excluded"] else [],
            **plan.standings[label],
        )
        for label, answered in trials.group_by("label", maintain_order=True).len().iter_rows()
    ]
    values = trials.select(TRIAL).with_columns(pl.col(*import_rows.AS_IN_FILES).cast(pl.Boolean))
    waiting = study.participants.filter(source=hidden)
    try:
        done = 0
        for batch in staging.in_batches(people):
            count = sum(person.answered for person in batch)
            staging.insert(batch, TRIAL, values.slice(done, count).rows())
            done += count
            progress(values.height + 3 * done, 4 * values.height)
        with transaction.atomic():
            lock(study)
            _check_same_kind(study, plan.simulated)
            if _known(study, plan.standings) != plan.known or waiting.count() != len(people):
                raise InputError("The imported data changed meanwhile. Import the file again.")
            _imported(study).filter(label__in=waiting.values("label")).update(source=retired)
            waiting.update(source=Source.IMPORTED)
    finally:
        staging.discard(study.participants.filter(source__in=[hidden, retired]))
