"""A clip of free movement, such as one cut from a recording."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from models_engine.stimuli.base import AGENT_IDS, AnyStimulus, Json
from models_engine.stimuli.values import is_number, shown

MAX_FPS = 120
MAX_FRAMES = 18_000

Point = tuple[float, float]
Track = tuple[Point | None, ...]

_PAIR = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}


@dataclass(frozen=True)
class TrackClip(AnyStimulus):
    """Each agent's (x, y) in each frame, or None while it is out of view. y points down."""

    kind = "tracks"
    properties = {
        "fps": {"type": "number", "minimum": 1, "maximum": MAX_FPS},
        "size": _PAIR | {"description": "The arena's width and height, from (0, 0) at top left."},
        "tracks": {
            "type": "object",
            "description": "For agents a, b and so on: [x, y] in each frame, or null if unseen.",
            "additionalProperties": {
                "type": "array",
                "items": {"anyOf": [_PAIR, {"type": "null"}]},
            },
        },
    }
    can_flip = True

    id: str
    fps: float
    size: Point
    tracks: tuple[Track, ...]
    """In the order of AGENT_IDS."""
    factors: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def agents(self) -> tuple[str, ...]:
        return AGENT_IDS[: len(self.tracks)]

    @property
    def length(self) -> float:
        return (len(self.tracks[0]) - 1) / self.fps

    def flipped(self) -> Self:
        height = self.size[1]
        tracks = tuple(
            tuple(point and (point[0], round(height - point[1], 9)) for point in track)
            for track in self.tracks
        )
        return replace(self, tracks=tracks)

    def scene(self, order: Sequence[str]) -> Json:
        tracks = dict(zip(self.agents, self.tracks, strict=True))
        paths = [tracks.get(agent, ()) for agent in order]
        return {"kind": self.kind, "background": self.size, "fps": self.fps, "paths": paths}

    def to_entry(self, shared: Json) -> Json:
        tracks = {
            agent: [point and list(point) for point in track]
            for agent, track in zip(self.agents, self.tracks, strict=True)
        }
        return {"fps": self.fps, "size": list(self.size), "tracks": tracks}

    @classmethod
    def from_entry(
        cls, name: str, factors: Mapping[str, str], entry: Json, shared: Any, problems: list[str]
    ) -> Self | None:
        fps, size, tracks = entry.get("fps"), entry.get("size"), entry.get("tracks")
        found = []
        if not is_number(fps, 1, MAX_FPS):
            found.append(f'"fps" is {shown(fps)}; it must be a number from 1 to {MAX_FPS}.')
        if not (_is_pair(size) and min(entry["size"]) > 0):
            found.append('"size" must be the arena’s [width, height].')
        if not (
            isinstance(tracks, dict)
            and tracks
            and set(tracks) == set(AGENT_IDS[: len(tracks)])
            and all(isinstance(track, list | tuple) for track in tracks.values())
        ):
            found.append(
                f'"tracks" must hold a list of positions for each of 1 to {len(AGENT_IDS)} agents, '
                "named a, b and so on."
            )
        problems += found or _track_problems(entry["tracks"], entry["size"])
        if problems:
            return None
        ordered = tuple(
            tuple(point and tuple(point) for point in track)
            for _, track in sorted(entry["tracks"].items())
        )
        return cls(name, entry["fps"], tuple(entry["size"]), ordered, factors)


def position_count(stimuli: Iterable[AnyStimulus]) -> int:
    """In those that are clips, counting each agent in each frame."""
    clips = (each for each in stimuli if isinstance(each, TrackClip))
    return sum(len(track) for clip in clips for track in clip.tracks)


def _is_pair(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(is_number, value))


def _track_problems(tracks: Mapping[str, Sequence[Any]], size: Sequence[float]) -> list[str]:
    lengths = {len(track) for track in tracks.values()}
    if len(lengths) > 1 or not 2 <= min(lengths) <= MAX_FRAMES:
        return [f"all tracks must have the same number of frames, from 2 to {MAX_FRAMES:,}."]

    def is_valid(point: Any) -> bool:
        return point is None or (
            _is_pair(point) and 0 <= point[0] <= size[0] and 0 <= point[1] <= size[1]
        )

    found = []
    for agent, track in tracks.items():
        frame = next((n for n, point in enumerate(track) if not is_valid(point)), None)
        if frame is not None:
            found.append(
                f"frame {frame} of track {agent} is {shown(track[frame])}; "
                "it must be [x, y] inside the arena, or null."
            )
        elif not any(track):
            found.append(f"agent {agent} is never in view.")
    return found
