"""The endpoint behind the lab's view of the models."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.request import Request
from rest_framework.response import Response

from experiment_app.lab import explaining
from experiment_app.web.parsing import BoundedJSONParser
from models_engine.planning import AGENTS, MODELS, PAPER_PARAMETERS, Maze, Parameters
from models_engine.planning.parameters import PLANNING_MODELS
from models_engine.stimuli.grids import as_path
from models_engine.stimuli.mazes import MAX_MAZE_SIDE, MAX_STEPS


class DrawingParser(BoundedJSONParser):
    limit = 32_768


def _path() -> serializers.ListField:
    index = serializers.IntegerField(min_value=0, max_value=MAX_MAZE_SIDE - 1)
    return serializers.ListField(
        child=serializers.ListField(child=index, min_length=2, max_length=2),
        max_length=MAX_STEPS + 1,
        help_text="[row, column] positions, the start included.",
    )


def _parameter(limit: float, default: float | None) -> serializers.FloatField:
    return serializers.FloatField(min_value=0, max_value=limit, default=default or 0)


class DrawingSerializer(serializers.Serializer[None]):
    rows = serializers.ListField(
        child=serializers.RegexField(r"\A[#.]+\Z", max_length=MAX_MAZE_SIDE),
        min_length=1,
        max_length=MAX_MAZE_SIDE,
    )
    a = _path()
    b = _path()

    def validate_rows(self, rows: list[str]) -> list[str]:
        if len(set(map(len, rows))) > 1:
            raise serializers.ValidationError("All rows must be the same length.")
        return rows


class QuestionSerializer(DrawingSerializer):
    alpha = _parameter(explaining.MAX_ALPHA, PAPER_PARAMETERS["L2"].alpha)
    heuristic_alpha = _parameter(explaining.MAX_ALPHA, PAPER_PARAMETERS["H2"].alpha)
    beta = _parameter(explaining.MAX_BETA, PAPER_PARAMETERS["L2"].beta)
    gamma = _parameter(explaining.MAX_GAMMA, PAPER_PARAMETERS["L2"].gamma)


class FaultSerializer(serializers.Serializer[None]):
    agent = serializers.CharField()
    step = serializers.IntegerField(help_text="0 is the start.")
    reason = serializers.CharField()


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
    obstacle = serializers.CharField(help_text="Why `models` is null, or empty.")
    steps = serializers.IntegerField(help_text="How many steps the models read.")
    models = serializers.DictField(child=ReasoningSerializer(), allow_null=True)


@extend_schema(
    request=QuestionSerializer,
    responses={
        200: DrawingExplanationSerializer,
        429: OpenApiResponse(description="The solver is busy. Ask again shortly."),
        503: OpenApiResponse(description="The solver's process ended. Ask again."),
    },
)
@api_view(["POST"])
@parser_classes([DrawingParser])
def explain(request: Request) -> Response:
    """A drawing's illegal steps, or each model's reasoning about it. Nothing is stored."""
    asked: dict[str, Any] = QuestionSerializer().run_validation(request.data)
    parameters = {
        model: Parameters(
            asked["alpha" if model in PLANNING_MODELS else "heuristic_alpha"],
            asked["beta"],
            asked["gamma"],
        )
        for model in MODELS
    }
    a, b = (as_path(asked[agent]) for agent in AGENTS)
    maze = Maze("maze", tuple(asked["rows"]))
    try:
        return Response(explaining.explain_drawing(maze, a, b, parameters))
    except explaining.Busy:
        return Response({"detail": "The solver is busy with another drawing."}, status=429)
    except explaining.Stopped:
        return Response({"detail": "The solver stopped, and is starting again."}, status=503)
