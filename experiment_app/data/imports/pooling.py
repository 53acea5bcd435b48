"""Refusing a file whose answers must not be pooled with the study's."""

import polars as pl
from django.utils.text import capfirst

from experiment_app.data.imports.ids import as_given, imported
from experiment_app.data.imports.people import State
from experiment_app.models import Source, Study
from experiment_app.studies.provenance import has_simulated, stimulus_set_name
from models_engine.errors import InputError
from models_engine.judgment_files import JudgmentFile
from models_engine.judgment_files.places import refuse
from models_engine.tables import ROW, quoted

SIMULATED_SOURCE = "^(simulat|synthetic)"


def check_stimulus_set(study: Study, file: JudgmentFile) -> None:
    """A set that was relabelled has had several names."""
    present = stimulus_set_name(study.stimuli_digest)
    if not (named := set(file.rows["stimulus_set"].drop_nulls().unique()) - {present}):
        return
    versions = study.versions.filter(stimuli_digest=study.stimuli_digest)
    protocols = [study.protocol, *(version.protocol for version in versions)]
    own = {digest for each in protocols for digest in (each.stimulus_set.digest, each.pooling_key)}
    # The same stimuli may also have been shown with other questions or conditions.
    own -= set(study.versions.values_list("stimuli_digest", flat=True))
    named -= set(map(stimulus_set_name, own))
    if named:
        raise InputError(
            file.places.problem(
                min(file.rows.filter(pl.col("stimulus_set").is_in(named))[ROW]),
                f"stimulus_set is not {present}, so the answers are to other stimuli or questions "
                "than this study's. Import them into a study made from their own protocol or, if "
                "these are the same, remove that column.",
            )
        )


def is_simulated(file: JudgmentFile) -> bool:
    by_source = file.rows["source"].str.contains(SIMULATED_SOURCE).fill_null(False)
    made_up = file.rows["simulated"].fill_null(False) | by_source
    if made_up.any() and not made_up.all():
        one, other = (file.places[min(file.rows[ROW].filter(kind))] for kind in (made_up, ~made_up))
        raise InputError(
            f"{capfirst(one)} is marked as simulated and {other} is not. The two kinds are never "
            "pooled; remove one."
        )
    return made_up.any()


def check_same_kind(study: Study, simulated: bool) -> None:
    if imported(study).exists() and simulated != has_simulated(study, Source.IMPORTED):
        raise InputError(
            f"This file is {'' if simulated else 'not '}marked as simulated, unlike the data "
            "imported earlier. The two kinds are never pooled. Erase the earlier import on the "
            "Participants page, or import into a copy of the study."
        )


def check_same_stimuli(study: Study, known: dict[str, State]) -> None:
    others = study.versions.exclude(stimuli_digest=study.stimuli_digest)
    numbers = dict(others.values_list("pk", "number"))
    problems = [
        f"Participant {quoted(as_given(label))} was imported for version "
        f"{numbers[person['version']]}, which has other stimuli or questions. Give these answers a "
        "different id."
        for label, person in known.items()
        if person["version"] in numbers
    ]
    refuse(problems, "participant")
