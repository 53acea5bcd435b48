"""The endpoints behind the lab's editors: the rules, and the view of the models."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.request import Request
from rest_framework.response import Response

from experiment_app.lab import explaining
from experiment_app.lab.api.drawings import (
    ByKind,
    DrawingParser,
    DrawingSerializer,
    EpisodeSerializer,
    as_episode,
)
from experiment_app.lab.sliders import MAZE_SLIDERS, maze_settings
from models_engine.stimuli import Episode


def _slider(name: str) -> serializers.FloatField:
    slider = MAZE_SLIDERS[name]
    return serializers.FloatField(
        min_value=slider.low, max_value=slider.high, default=slider.default
    )


def _parameters(help_text: str) -> serializers.DictField:
    by_name = serializers.DictField(child=serializers.FloatField())
    return serializers.DictField(child=by_name, default=dict, help_text=help_text)


class QuestionSerializer(DrawingSerializer):
    alpha = _slider("alpha")
    heuristic_alpha = _slider("heuristic_alpha")
    beta = _slider("beta")
    gamma = _slider("gamma")
    parameters = _parameters("Of any models but L1, L2, H1 and H2: by model, then by name.")


class EpisodeQuestionSerializer(EpisodeSerializer):
    parameters = _parameters("By model, then by name. The others keep their defaults.")


class FaultSerializer(serializers.Serializer[None]):
    agent = serializers.CharField(required=False, help_text="In a maze, the subject of `reason`.")
    step = serializers.IntegerField(help_text="0 is the start. In an episode it counts frames.")
    reason = serializers.CharField()


class CurveSerializer(serializers.Serializer[None]):
    hypothesis = serializers.CharField()
    p = serializers.JSONField(
        help_text='By agent, or "" for the clip: the posterior at each time, or null for none.'
    )


class ReadingSerializer(serializers.Serializer[None]):
    model = serializers.CharField()
    curves = CurveSerializer(many=True)
    refusal = serializers.CharField(help_text="Why the model does not apply, or empty.")
    failure = serializers.CharField(help_text="What went wrong in running it, or empty.")


class ReasoningSerializer(serializers.Serializer[None]):
    p_approach = serializers.JSONField(help_text="[agent][time]")
    p_believes_approach = serializers.JSONField(help_text="[agent][time]; null except for L2.")
    moves = serializers.JSONField(help_text="[agent][time][goal][N, E, S, W, NE, SE, SW, NW]")
    shades = serializers.CharField(
        help_text="The value maps in base64, a byte for each [agent][time][goal][row][column]: "
        "1 at the map's lowest value, 255 at its highest, 0 where the agent cannot go."
    )
    value_ranges = serializers.JSONField(help_text="[agent][time][goal][lowest, highest]")
    routes = serializers.JSONField(
        help_text="[agent][time][goal][step]: the likeliest move and then uphill on the value "
        "map, as row × width + column."
    )


class DrawingExplanationSerializer(serializers.Serializer[None]):
    faults = FaultSerializer(many=True)
    obstacle = serializers.CharField(help_text="Why no model was run, or empty.")
    steps = serializers.IntegerField(help_text="How many steps the models read.")
    readings = ReadingSerializer(many=True)
    models = serializers.DictField(
        child=ReasoningSerializer(), allow_null=True, help_text="L1, L2, H1 and H2, if they apply."
    )


QUESTION = ByKind("DrawingQuestion", QuestionSerializer, EpisodeQuestionSerializer)


@extend_schema(
    request=QUESTION.schema,
    responses={
        200: DrawingExplanationSerializer,
        429: OpenApiResponse(description="The solver is busy. Ask again shortly."),
        503: OpenApiResponse(description="The solver's process ended. Ask again."),
    },
)
@api_view(["POST"])
@parser_classes([DrawingParser])
def explain(request: Request) -> Response:
    """A drawing's illegal steps, or what each model makes of it. Nothing is stored."""
    drawn, asked = QUESTION.read(request.data)
    try:
        if isinstance(drawn, Episode):
            return Response(explaining.explain_episode(drawn, asked["parameters"]))
        return Response(explaining.explain_maze(drawn, asked["parameters"] | maze_settings(asked)))
    except explaining.Busy:
        return Response({"detail": "The solver is busy with another drawing."}, status=429)
    except explaining.Stopped:
        return Response({"detail": "The solver stopped, and is starting again."}, status=503)


@extend_schema(request=EpisodeSerializer, responses={200: FaultSerializer(many=True)})
@api_view(["POST"])
@parser_classes([DrawingParser])
def check(request: Request) -> Response:
    """The rules that an episode's first illegal frame breaks. It never waits for the solver."""
    drawn = as_episode(EpisodeSerializer().run_validation(request.data))
    return Response(explaining.episode_faults(drawn))
