"""Saving stimuli from the lab's editor."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.text import capfirst
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.request import Request
from rest_framework.response import Response

from experiment_app.accounts.access import needs
from experiment_app.lab.api.explaining import DrawingParser, DrawingSerializer
from experiment_app.lab.sets import Outdated, add_stimuli, create_set, replace_stimulus
from experiment_app.models import LabSet, LabStimulus, Role
from models_engine.errors import InputError
from models_engine.planning import AGENTS, Maze, Stimulus
from models_engine.stimuli.grids import as_path
from models_engine.stimuli.reading import MAX_FACTORS
from models_engine.stimuli.values import NAME_RULE, as_name


class LabStimulusSerializer(DrawingSerializer):
    id = serializers.CharField(allow_blank=True)
    maze = serializers.CharField(allow_blank=True, default="maze", help_text="The maze's name.")
    factors = serializers.DictField(child=serializers.CharField(allow_blank=True), default=dict)


class FirstStimulusSerializer(LabStimulusSerializer):
    title = serializers.CharField(max_length=200, help_text="The new set's title.")


class RevisedStimulusSerializer(LabStimulusSerializer):
    revision = serializers.IntegerField(help_text="The revision that this one replaces.")


class SavedStimulusSerializer(serializers.ModelSerializer[LabStimulus]):
    id = serializers.CharField(source="name")
    page = serializers.CharField(source="get_absolute_url")
    url = serializers.SerializerMethodField(help_text="Where to save over it.")

    class Meta:
        model = LabStimulus
        fields = ["id", "revision", "page", "url"]

    def get_url(self, entry: LabStimulus) -> str:
        return reverse("lab-replace", args=[entry.lab_set.slug, entry.pk])


def _stimulus(values: dict[str, Any]) -> Stimulus:
    """What was drawn, checked by the rules of a stimulus file but refused in the editor's words."""
    a, b = (as_path(values[agent]) for agent in AGENTS)
    maze = Maze(values["maze"], tuple(values["rows"]))
    stimulus = Stimulus(values["id"], maze, a, b, values["factors"])
    problems = [capfirst(text) for text in stimulus.path_problems(("Red", "Green"))]
    names = [("The stimulus id", stimulus.id), ("The maze name", maze.name)]
    for factor, level in stimulus.factors.items():
        names += [("A factor’s name", factor), (f"The level of “{factor}”", level)]
    problems += [f"{what} must be {NAME_RULE}." for what, name in names if not as_name(name)]
    if len(stimulus.factors) > MAX_FACTORS:
        problems.append(f"A stimulus can have at most {MAX_FACTORS} factors.")
    if problems:
        raise InputError(*problems)
    return stimulus


@extend_schema(request=FirstStimulusSerializer, responses={201: SavedStimulusSerializer})
@api_view(["POST"])
@parser_classes([DrawingParser])
def start_set(request: Request) -> Response:
    """Start a set with its first stimulus."""
    values = FirstStimulusSerializer().run_validation(request.data)
    lab_set = create_set(values["title"], cast(User, request.user), [_stimulus(values)])
    return Response(SavedStimulusSerializer(lab_set.entries.get()).data, status=201)


@extend_schema(request=LabStimulusSerializer, responses={201: SavedStimulusSerializer})
@api_view(["POST"])
@parser_classes([DrawingParser])
@needs(Role.EDITOR, model=LabSet)
def add(request: Request, lab_set: LabSet) -> Response:
    """Add a stimulus to a set. If its id is taken, it gets a number after it."""
    stimulus = _stimulus(LabStimulusSerializer().run_validation(request.data))
    [entry] = add_stimuli(lab_set, [stimulus], cast(User, request.user))
    return Response(SavedStimulusSerializer(entry).data, status=201)


@extend_schema(
    request=RevisedStimulusSerializer,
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
    values = RevisedStimulusSerializer().run_validation(request.data)
    actor = cast(User, request.user)
    try:
        entry = replace_stimulus(lab_set, number, values["revision"], _stimulus(values), actor)
    except Outdated as error:
        return Response({"detail": str(error)}, status=409)
    return Response(SavedStimulusSerializer(entry).data)
