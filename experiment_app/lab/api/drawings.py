"""Mazes and episodes as the editors send them: of the right shape, but perhaps illegal."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers

from experiment_app.web.parsing import BoundedJSONParser
from models_engine.errors import InputError
from models_engine.stimuli import Episode, Stimulus
from models_engine.stimuli.base import Json
from models_engine.stimuli.boxes import MAX_BOXES, MAX_STEPS_ALLOWED, as_frame, parse_world
from models_engine.stimuli.grids import Maze, as_path
from models_engine.stimuli.mazes import MAX_MAZE_SIDE, MAX_STEPS

MAX_FRAMES = 2 * (MAX_STEPS_ALLOWED + 1) + 1
"""With alternating turns, and one step too many, so that the engine can say why it is refused."""


class DrawingParser(BoundedJSONParser):
    limit = 32_768


def _square(low: int = 0, high: int = MAX_MAZE_SIDE - 1, **options: Any) -> serializers.ListField:
    index = serializers.IntegerField(min_value=low, max_value=high)
    return serializers.ListField(child=index, min_length=2, max_length=2, **options)


def _path() -> serializers.ListField:
    return serializers.ListField(
        child=_square(),
        max_length=MAX_STEPS + 1,
        help_text="[row, column] positions, the start included. For one agent, b is empty.",
    )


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


class FrameSerializer(serializers.Serializer[None]):
    """After its start is moved, a path may leave the grid on any side."""

    a = _square(-MAX_FRAMES, MAX_FRAMES)
    b = _square(-MAX_FRAMES, MAX_FRAMES)
    boxes = serializers.ListField(child=_square(-MAX_FRAMES, MAX_FRAMES), max_length=MAX_BOXES)
    held = _square(-MAX_FRAMES, MAX_FRAMES, allow_null=True, default=None)


class EpisodeSerializer(serializers.Serializer[None]):
    """As in a stimulus file."""

    kind = serializers.ChoiceField([Episode.kind])
    rows = serializers.IntegerField()
    columns = serializers.IntegerField()
    walls = serializers.JSONField(default=list, help_text="Pairs of neighbouring squares.")
    target = _square()
    steps_allowed = serializers.IntegerField()
    turns = serializers.CharField(help_text="together or alternating")
    frames = serializers.ListField(child=FrameSerializer(), min_length=1, max_length=MAX_FRAMES)


class ByKind:
    """One serializer for a maze, which need name no kind, and another for an episode."""

    def __init__(
        self, name: str, maze: type[DrawingSerializer], episode: type[EpisodeSerializer]
    ) -> None:
        self.schema = PolymorphicProxySerializer(
            name, [maze, episode], resource_type_field_name=None
        )
        self.maze, self.episode = maze, episode

    def read(self, data: Any) -> tuple[Stimulus | Episode, Json]:
        """The drawing, and all the checked values."""
        if isinstance(data, dict) and data.get("kind", Stimulus.kind) != Stimulus.kind:
            values = self.episode().run_validation(data)
            return as_episode(values), values
        values = self.maze().run_validation(data)
        maze = Maze(values.get("maze", "maze"), tuple(values["rows"]))
        return Stimulus("drawing", maze, as_path(values["a"]), as_path(values["b"])), values


def as_episode(values: Json) -> Episode:
    problems: list[str] = []
    if (world := parse_world(values, problems)) is None:
        raise InputError(*problems)
    return Episode("drawing", world, tuple(map(as_frame, values["frames"])))
