"""Adding, replacing, labelling and removing a study's stimuli."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.models import Media, Study
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import worded_for_images
from experiment_app.studies.files.recorded import require_few_positions
from experiment_app.studies.lifecycle import edit_protocol, lock
from experiment_app.studies.parts import drop_dangling_references, free_id
from experiment_app.studies.templates import PLACEHOLDER
from models_engine.errors import InputError
from models_engine.stimuli import Image, MediaFile, StimulusSet, TrackClip
from models_engine.stimuli.base import Json
from models_engine.stimuli.tracks import position_count
from models_engine.stimuli.values import MAX_NAME_LENGTH

Stimuli = Sequence[Any]
"""Of any kinds. Each kind is a dataclass, which `AnyStimulus` cannot tell mypy."""
Factors = Mapping[str, Mapping[str, str]]
"""New levels by stimulus, then by factor. An empty level takes the factor off."""


def with_stimuli(content: Json, own: Stimuli, extra: Stimuli) -> Json:
    """A protocol's content with these stimuli in its trials, and these kept apart."""
    if not own:
        raise InputError("A study needs a stimulus in its trials. Add another first.")
    require_few_positions(position_count([*own, *extra]))
    content["stimuli"] = StimulusSet(tuple(own)).to_dict()
    content["extra_stimuli"] = StimulusSet(tuple(extra)).to_dict() if extra else None
    drop_dangling_references(content)
    return content


def added(protocol: Protocol, new: Stimuli, replacing: bool = False) -> tuple[list[Any], list[str]]:
    """The trials' stimuli with new ones, and a sentence for each id that had to be numbered."""
    own = [] if replacing else [each for each in protocol.stimulus_set if each != PLACEHOLDER]
    ids, notes = {each.id for each in own}, []
    reserved = {each.id for each in new} | ids
    media = (each for each in (*own, *protocol.extra_set) if isinstance(each, MediaFile))
    files = {each.file: each.sha256 for each in media}
    for stimulus in new:
        if stimulus.id in ids:
            id = free_id(stimulus.id, reserved | ids, MAX_NAME_LENGTH, "-")
            notes.append(f"The id “{stimulus.id}” was taken, so the new stimulus is “{id}”.")
            stimulus = replace(stimulus, id=id)
        if isinstance(stimulus, MediaFile):
            stimulus = _with_own_file_name(stimulus, files)
        ids.add(stimulus.id)
        own.append(stimulus)
    return own, notes


def _with_own_file_name(stimulus: MediaFile, files: dict[str, str]) -> MediaFile:
    """A download holds each file under its name, so different files cannot share one."""
    if files.setdefault(stimulus.file, stimulus.sha256) == stimulus.sha256:
        return stimulus
    path = PurePosixPath(stimulus.file)
    return replace(stimulus, file=f"{path.stem[:200]}-{stimulus.sha256[:8]}{path.suffix[:10]}")


def relabelled(stimuli: Stimuli, factors: Factors) -> list[Any]:
    def levels(stimulus: Any) -> dict[str, str]:
        merged = {**stimulus.factors, **factors.get(stimulus.id, {})}
        return {factor: level for factor, level in merged.items() if level}

    return [replace(each, factors=levels(each)) for each in stimuli]


def set_stimuli(
    study: Study, own: Stimuli, extra: Stimuli, actor: User, media: Iterable[Media] = ()
) -> None:
    """For a locked study. Whatever rests on a stimulus that goes, such as a catch trial, goes."""
    content = with_stimuli(study.protocol.model_dump(), own, extra)
    if PLACEHOLDER in study.protocol.stimulus_set and all(isinstance(s, Image) for s in own):
        content["texts"] = worded_for_images(content["texts"])
    edit_protocol(study, actor, media, **content)


@transaction.atomic
def add_clip(study: Study, clip: TrackClip, actor: User) -> None:
    """Safe to repeat."""
    lock(study)
    protocol = study.protocol
    if clip not in protocol.stimulus_set:
        set_stimuli(study, added(protocol, [clip])[0], protocol.extra_set.stimuli, actor)
