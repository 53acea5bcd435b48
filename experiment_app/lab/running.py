"""Handing a copy of a set to a study."""

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.accounts.teams import log
from experiment_app.lab.sets import take_copy
from experiment_app.models import LabSet, Study
from experiment_app.protocol.loading import changed
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.built_in import ORIGINAL
from experiment_app.studies.lifecycle import create_study, lock
from experiment_app.studies.stimuli import set_stimuli, with_stimuli
from experiment_app.studies.templates import BLANK, template
from models_engine.stimuli import Episode, Stimulus, StimulusSet

HELPING = "helping-and-hindering"


def template_for(stimuli: StimulusSet) -> str:
    """The template whose instructions and question suit every one of the stimuli."""
    if all(isinstance(each, Stimulus) and each.b for each in stimuli):
        return ORIGINAL
    return HELPING if all(isinstance(each, Episode) for each in stimuli) else BLANK


def use_in_new_study(lab_set: LabSet, title: str, actor: User) -> tuple[Study, list[str]]:
    """The draft, and a sentence for each thing that is left to do."""
    stimuli = take_copy(lab_set)
    name = template_for(stimuli)
    start = template(name)
    content = with_stimuli(start.model_dump(), stimuli.stimuli, start.extra_set.stimuli)
    study = create_study(title, changed(start, **content | {"title": "", "description": ""}), actor)
    log(lab_set.team_id, actor, "copied the set into a new study")
    to_do = ["Write its question and instructions before you open it."] if name == BLANK else []
    return study, to_do


@transaction.atomic
def use_in_study(lab_set: LabSet, study: Study, actor: User) -> list[str]:
    """Replace the stimuli of its trials. Returns a sentence for each thing to look into."""
    lock(study)
    before, stimuli = study.protocol, take_copy(lab_set)
    set_stimuli(study, stimuli.stimuli, before.extra_set.stimuli, actor)
    log(lab_set.team_id, actor, "copied the set into a study")
    return _mismatches(before, study.protocol)


def _mismatches(before: Protocol, after: Protocol) -> list[str]:
    notes, stimuli = [], after.stimulus_set
    shown = after.stimuli_in_trials()
    if unused := [each.id for index, each in enumerate(stimuli) if index not in shown]:
        more = f" and {len(unused) - 1:,} more" if unused[1:] else ""
        notes.append(
            f"No question, condition or block applies to “{unused[0]}”{more}, so no trial shows it."
        )
    if _kinds_and_sizes(stimuli) - _kinds_and_sizes(before.stimulus_set):
        notes.append(
            "The study had other kinds of stimuli. Check that its instructions, questions, example "
            "and practice trials suit these."
        )
    if lost := len(before.catch_trials) - len(after.catch_trials):
        notes.append(f"Catch trials that were removed with their stimuli: {lost}.")
    return notes


def _kinds_and_sizes(stimuli: StimulusSet) -> set[tuple[str, int]]:
    return {(each.kind, len(each.agents)) for each in stimuli}
