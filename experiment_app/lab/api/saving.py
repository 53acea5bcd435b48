"""Saving stimuli from the lab's editors."""

from dataclasses import replace as with_changes
from typing import cast

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.text import capfirst
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.request import Request
from rest_framework.response import Response

from experiment_app.accounts.access import needs
from experiment_app.lab.api.drawings import (
    ByKind,
    DrawingParser,
    DrawingSerializer,
    EpisodeSerializer,
)
from experiment_app.lab.explaining import NAMES
from experiment_app.lab.sets import Outdated, add_stimuli, create_set, replace_stimulus
from experiment_app.models import LabSet, LabStimulus, Role
from models_engine.errors import InputError
from models_engine.stimuli import AnyStimulus, Episode, Stimulus
from models_engine.stimuli.base import Json
from models_engine.stimuli.reading import MAX_FACTORS
from models_engine.stimuli.values import NAME_RULE, as_name


class LabelsSerializer(serializers.Serializer[None]):
    id = serializers.CharField(allow_blank=True)
    factors = serializers.DictField(child=serializers.CharField(allow_blank=True), default=dict)


class NewSetSerializer(serializers.Serializer[None]):
    title = serializers.CharField(max_length=200, help_text="The new set's title.")


class RevisionSerializer(serializers.Serializer[None]):
    revision = serializers.IntegerField(help_text="The revision that this one replaces.")


class LabStimulusSerializer(DrawingSerializer, LabelsSerializer):
    maze = serializers.CharField(allow_blank=True, default="maze", help_text="The maze's name.")


class LabEpisodeSerializer(EpisodeSerializer, LabelsSerializer):
    pass


def _with(name: str, more: type[serializers.Serializer[None]]) -> ByKind:
    """Either kind of stimulus, and some more fields."""
    maze = type(f"{name}Maze", (LabStimulusSerializer, more), {})
    episode = type(f"{name}Episode", (LabEpisodeSerializer, more), {})
    return ByKind(f"{name}Stimulus", maze, episode)


ADDED = ByKind("AddedStimulus", LabStimulusSerializer, LabEpisodeSerializer)
FIRST, REVISED = _with("First", NewSetSerializer), _with("Revised", RevisionSerializer)


class SavedStimulusSerializer(serializers.ModelSerializer[LabStimulus]):
    id = serializers.CharField(source="name")
    page = serializers.CharField(source="get_absolute_url")
    url = serializers.SerializerMethodField(help_text="Where to save over it.")

    class Meta:
        model = LabStimulus
        fields = ["id", "revision", "page", "url"]

    def get_url(self, entry: LabStimulus) -> str:
        return reverse("lab-replace", args=[entry.lab_set.slug, entry.pk])


def _read(body: ByKind, request: Request) -> tuple[AnyStimulus, Json]:
    """What was drawn, checked by the rules of a stimulus file but refused in the editor's words."""
    drawn, values = body.read(request.data)
    stimulus = with_changes(drawn, id=values["id"], factors=values["factors"])
    problems = [capfirst(text) for text in _rule_problems(stimulus)]
    names = [("The stimulus id", stimulus.id)]
    if isinstance(stimulus, Stimulus):
        names.append(("The maze name", stimulus.maze.name))
    for factor, level in stimulus.factors.items():
        names += [("A factor’s name", factor), (f"The level of “{factor}”", level)]
    problems += [f"{what} must be {NAME_RULE}." for what, name in names if not as_name(name)]
    if len(stimulus.factors) > MAX_FACTORS:
        problems.append(f"A stimulus can have at most {MAX_FACTORS} factors.")
    if problems:
        raise InputError(*problems)
    return stimulus, values


def _rule_problems(drawn: Stimulus | Episode) -> list[str]:
    if isinstance(drawn, Stimulus):
        return drawn.path_problems(NAMES)
    if not drawn.steps:
        return ["an episode needs at least one move."]
    unit = "step" if drawn.world.turns == "together" else "turn"
    return [
        f"{fault.reason} ({f'{unit} {fault.step}' if fault.step else 'start'})."
        for fault in drawn.first_faults(NAMES)
    ]


@extend_schema(request=FIRST.schema, responses={201: SavedStimulusSerializer})
@api_view(["POST"])
@parser_classes([DrawingParser])
def start_set(request: Request) -> Response:
    """Start a set with its first stimulus."""
    stimulus, values = _read(FIRST, request)
    lab_set = create_set(values["title"], cast(User, request.user), [stimulus])
    return Response(SavedStimulusSerializer(lab_set.entries.get()).data, status=201)


@extend_schema(request=ADDED.schema, responses={201: SavedStimulusSerializer})
@api_view(["POST"])
@parser_classes([DrawingParser])
@needs(Role.EDITOR, model=LabSet)
def add(request: Request, lab_set: LabSet) -> Response:
    """Add a stimulus to a set. If its id is taken, it gets a number after it."""
    stimulus, _ = _read(ADDED, request)
    [entry] = add_stimuli(lab_set, [stimulus], cast(User, request.user))
    return Response(SavedStimulusSerializer(entry).data, status=201)


@extend_schema(
    request=REVISED.schema,
    responses={
        200: SavedStimulusSerializer,
        409: OpenApiResponse(description="It was changed or removed since that revision."),
    },
)
@api_view(["PUT"])
@parser_classes([DrawingParser])
@needs(Role.EDITOR, model=LabSet)
def replace(request: Request, lab_set: LabSet, number: int) -> Response:
    """Save over a stimulus."""
    stimulus, values = _read(REVISED, request)
    actor = cast(User, request.user)
    try:
        entry = replace_stimulus(lab_set, number, values["revision"], stimulus, actor)
    except Outdated as error:
        return Response({"detail": str(error)}, status=409)
    return Response(SavedStimulusSerializer(entry).data)
