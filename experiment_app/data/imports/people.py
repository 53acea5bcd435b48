"""Who is in a file of judgments, and what it says of each person as a whole."""

from collections.abc import Collection, Container
from dataclasses import dataclass
from typing import Any

import polars as pl

from experiment_app.data.imports.ids import as_given, imported, label_for, loosely, stored_ids
from experiment_app.data.imports.reports import fingerprints
from experiment_app.models import Participant, Study
from experiment_app.models.participants import new_label
from models_engine.errors import InputError
from models_engine.judgment_files import JudgmentFile
from models_engine.judgment_files.layouts import IS_RECRUITER_ID
from models_engine.judgment_files.places import Places, refuse
from models_engine.tables import ROW, quoted

MAX_PARTICIPANTS = 100_000
EXCLUDED_BY_FILE = "marked as excluded in the imported file"
ACTIVE, FINISHED = Participant.Status.ACTIVE.value, Participant.Status.FINISHED.value
IN_FILES = ("status", "excluded", "late")

State = dict[str, Any]
"""Fields of a Participant: IN_FILES and, for one who is or will be stored, how they came about."""


@dataclass(frozen=True)
class Identities:
    labels: dict[str, str]  # by the id in the file
    recruiter_ids: dict[str, str]  # by label, for new people whose id is a recruiter's
    stored: dict[str, str]  # `stored_ids`, when the labels were given out

    def are_current(self, study: Study) -> bool:
        """False if another import has since added someone who is, or may be, in this file."""
        arrivals = {loosely(given) for given in stored_ids(study).keys() - self.stored.keys()}
        return not arrivals or arrivals.isdisjoint(map(loosely, self.labels))


def identify(study: Study, file: JudgmentFile, at_upload: Collection[str] = ()) -> Identities:
    """Give each id its label, or refuse the file where one person could be counted as two.

    A recruiter's id identifies someone, so it is kept apart as for live participants, and they get
    a random label. `at_upload` has the `fingerprints` of those stored when the file was queued.
    """
    people = file.rows.group_by("participant").agg(pl.col(ROW).min(), pl.col(IS_RECRUITER_ID).any())
    if people.height > MAX_PARTICIPANTS:
        raise InputError(f"The file has more than {MAX_PARTICIPANTS:,} participants. Split it.")
    found = Identities({}, {}, stored_ids(study))
    earlier = {loosely(given): (given, "imported earlier") for given in found.stored}
    spelled: dict[str, str] = {}
    problems = []
    for given, row, is_recruiter_id in people.sort(ROW).iter_rows():
        label, cause = found.stored.get(given), ""
        if label is None:
            label = new_label() if is_recruiter_id else label_for(given)
            if is_recruiter_id:
                found.recruiter_ids[label] = given
            other, where = earlier.setdefault(loosely(given), (given, f"in {file.places[row]}"))
            if other != given:
                cause = (
                    f"may be {quoted(as_given(other))}, {where}. Spell them alike if they are one "
                    "person; otherwise rename one by more than its letter case, zeros or spaces."
                )
        if (other := spelled.setdefault(label, given)) != given:
            cause = f"is the same person as {quoted(other)}. Use one of the two ids."
        if cause:
            problems.append(file.places.problem(row, f"participant {quoted(given)} {cause}"))
        found.labels[given] = label
    refuse(problems, "participant")
    if at_upload and set(at_upload) & set(fingerprints(study, found.labels.keys() - found.stored)):
        raise InputError(
            "Someone in this file was erased while it waited, and importing it would bring them "
            "back. Remove their rows or, if they are meant to return, import it again."
        )
    return found


def states_in_file(rows: pl.DataFrame, places: Places) -> dict[str, State]:
    """By label. People count as finished unless the file says otherwise."""
    refuse(_left_unmarked(rows, places), "participant")
    status = pl.col("status").replace("excluded", FINISHED).fill_null(FINISHED)
    stopped = pl.col("finished").eq_missing(False) & (status == FINISHED)
    rows = rows.select(
        "label",
        ROW,
        status=pl.when(stopped).then(pl.lit(ACTIVE)).otherwise(status),
        excluded=pl.col("excluded").fill_null(False)
        | pl.col("included").eq_missing(False)
        | pl.col("status").eq_missing("excluded"),
        late=pl.col("late").fill_null(False),
    )
    states: dict[str, State] = {}
    problems = []
    for person in rows.group_by("label", *IN_FILES).agg(pl.col(ROW).min()).sort(ROW).to_dicts():
        first = states.setdefault(person["label"], person)
        problems += [
            places.problem(
                person[ROW],
                f"{column} differs from {places[first[ROW]]}, though it describes participant "
                f"{quoted(as_given(person['label']))} as a whole. Make their rows agree.",
            )
            for column in IN_FILES
            if person[column] != first[column]
        ]
    refuse(problems, "participant")
    return states


def _left_unmarked(rows: pl.DataFrame, places: Places) -> list[str]:
    """Where only those who count are ticked, an empty cell means no, which is not our default."""
    ticks = {
        "included": pl.col("included"),
        "finished": pl.col("finished"),
        "status": pl.col("status") == FINISHED,
    }
    problems = []
    for column, is_ticked in ticks.items():
        if rows.select(is_ticked.any()).item():
            people = rows.group_by("participant").agg(pl.col(ROW).min(), pl.col(column).count())
            problems += [
                places.problem(
                    row,
                    f"{column} is empty for participant {quoted(given)}, but filled in for "
                    "others. Fill it in for everyone, so that it is clear who counts.",
                )
                for given, row, _ in people.filter(pl.col(column) == 0).sort(ROW).iter_rows()
            ]
    return problems


def stored_states(study: Study, labels: Container[str]) -> dict[str, State]:
    fields = ("pk", "label", "version", "condition", "decision", "broken_rules", *IN_FILES)
    people = imported(study).values(*fields)
    return {person["label"]: person for person in people if person["label"] in labels}


def updated(in_file: State, earlier: State | None) -> State:
    """A file can finish or exclude someone, but undoes neither, nor a researcher's decision."""
    earlier = earlier or {"status": ACTIVE, "late": False, "decision": "", "broken_rules": []}
    rules = earlier["broken_rules"] or [EXCLUDED_BY_FILE] * in_file["excluded"]
    return {
        "status": in_file["status"] if earlier["status"] == ACTIVE else earlier["status"],
        "excluded": earlier["excluded"] if earlier["decision"] else bool(rules),
        "late": earlier["late"] or in_file["late"],
        "decision": earlier["decision"],
        "broken_rules": rules,
    }
