"""A sketch of a whole clip, small enough to label an axis: its walls, and each agent's path."""

from base64 import b64encode
from cmath import rect, tau
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from urllib.parse import quote

from models_engine.figures.canvas import AGENT_MARKERS, INK, MUTED
from models_engine.stimuli import AnyStimulus, Episode, Stimulus, TrackClip
from models_engine.stimuli.grids import WALL, Position
from models_engine.stimuli.mazes import MAX_MAZE_SIDE

Point = tuple[float, float]
"""x and y, with y pointing down."""

MAX_POINTS = 40
"""A longer path is thinned to about this many."""
ARENA_SIDE = 100
MARGIN_SQUARES = 2
BOX, TARGET = "#b98a4e", "#f2c230"
POLYGONS = {
    "diamond": ([1.25] * 4, 0),
    "square": ([1.25] * 4, 1 / 8),
    "triangle-up": ([1.25] * 3, 0),
    "star": ([1.3, 0.6] * 5, 0),
}
"""Each corner's distance from the centre in radii, and the first one's turns from the top."""


@dataclass(frozen=True)
class Thumbnail:
    svg: str
    aspect: float
    """Its width over its height."""

    @property
    def address(self) -> str:
        return "data:image/svg+xml," + quote(self.svg, safe=" '=/:,")


def thumbnail(stimulus: AnyStimulus, cropped: bool = True) -> Thumbnail | None:
    """None for a video or an image, whose file the engine does not have."""
    if isinstance(stimulus, Stimulus) and not cropped:
        return _maze(stimulus, margin=MAX_MAZE_SIDE)
    sketch = SKETCHES.get(stimulus.kind)
    return sketch(stimulus) if sketch else None


def photograph(jpeg: bytes, width: int, height: int) -> Thumbnail:
    """A small picture of this many pixels, framed as the sketches are."""
    address = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    return _framed([f"<image href='{address}' width='{width}' height='{height}'/>"], width, height)


def _maze(stimulus: Stimulus, margin: int = MARGIN_SQUARES) -> Thumbnail:
    """Cropped to the walls and paths, since a large maze is mostly empty floor."""
    maze = stimulus.maze
    walls = [
        (row, column)
        for row, marks in enumerate(maze.rows)
        for column, mark in enumerate(marks)
        if mark == WALL
    ]
    rows, columns = zip(*walls, *stimulus.a, *stimulus.b, strict=True)
    top, left = (max(min(each) - margin, 0) for each in (rows, columns))
    width = min(max(columns) + 1 + margin, maze.width) - left
    height = min(max(rows) + 1 + margin, maze.height) - top
    paths = {agent: _centres(path) for agent, path in stimulus.paths.items()}
    shapes = [_squares(walls, INK), *_agents(paths, max(0.4, max(width, height) / 34))]
    return _framed(shapes, width, height, left, top)


def _episode(episode: Episode) -> Thumbnail:
    """Boxes are pale where they began, and solid where they ended."""
    world, frames = episode.world, episode.frames
    walls = "".join(
        f"M{max(one[1], other[1])} {max(one[0], other[0])}{'v' if one[0] == other[0] else 'h'}1"
        for one, other in sorted(world.walls)
    )
    paths = {"a": _centres(each.a for each in frames), "b": _centres(each.b for each in frames)}
    shapes = [
        _squares([world.target], TARGET),
        _squares(frames[0].boxes, f"{BOX}55"),
        _squares(frames[-1].boxes, BOX),
        f"<path d='{walls}' stroke='{INK}' stroke-width='.16' stroke-linecap='square'/>",
        *_agents(paths, 0.3),
    ]
    return _framed(shapes, world.columns, world.rows)


def _tracks(clip: TrackClip) -> Thumbnail:
    scale, paths = ARENA_SIDE / max(clip.size), {}
    for agent, track in zip(clip.agents, clip.tracks, strict=True):
        seen = [point for point in track if point]
        kept = [*seen[:: ceil(len(seen) / MAX_POINTS)], seen[-1]]
        paths[agent] = [(round(x * scale, 1), round(y * scale, 1)) for x, y in kept]
    return _framed(_agents(paths, ARENA_SIDE / 25), clip.size[0] * scale, clip.size[1] * scale)


def _centres(path: Iterable[Position]) -> list[Point]:
    return [(column + 0.5, row + 0.5) for row, column in path]


def _squares(squares: Iterable[Position], colour: str) -> str:
    outline = "".join(f"M{column} {row}h1v1h-1z" for row, column in squares)
    return f"<path d='{outline}' fill='{colour}'/>"


def _agents(paths: dict[str, list[Point]], radius: float) -> list[str]:
    """Each path as a line, which ends in its agent's mark."""
    lines, marks = [], []
    for agent, path in paths.items():
        colour, (x, y) = AGENT_MARKERS[agent]["color"], path[-1]
        points = " ".join(f"{x:g},{y:g}" for x, y in path)
        lines.append(
            f"<polyline points='{points}' fill='none' stroke='{colour}' "
            f"stroke-width='{radius / 2:.2f}' stroke-linejoin='round'/>"
        )
        marks.append(_mark(AGENT_MARKERS[agent]["symbol"], colour, x, y, radius))
    return lines + marks


def _mark(symbol: str, colour: str, x: float, y: float, radius: float) -> str:
    circle = f"<circle cx='{x:g}' cy='{y:g}' r='{radius:.2f}'"
    if symbol == "circle":
        return f"{circle} fill='{colour}'/>"
    if symbol == "circle-open":
        return f"{circle} fill='none' stroke='{colour}' stroke-width='{radius / 2:.2f}'/>"
    reaches, turn = POLYGONS[symbol]
    corners = (
        rect(reach * radius, tau * (turn - 0.25 + n / len(reaches))) + complex(x, y)
        for n, reach in enumerate(reaches)
    )
    points = " ".join(f"{corner.real:.2f},{corner.imag:.2f}" for corner in corners)
    return f"<polygon points='{points}' fill='{colour}'/>"


def _framed(
    shapes: Sequence[str], width: float, height: float, left: float = 0, top: float = 0
) -> Thumbnail:
    floor = (
        f"<rect x='{left}' y='{top}' width='{width:g}' height='{height:g}' fill='#fafaf8' "
        f"stroke='{MUTED}' stroke-width='{max(width, height) / 70:.2f}'/>"
    )
    box = f"{left} {top} {width:g} {height:g}"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{box}'>{floor}{''.join(shapes)}</svg>"
    return Thumbnail(svg, width / height)


SKETCHES: dict[str, Callable[..., Thumbnail]] = {
    Stimulus.kind: _maze,
    Episode.kind: _episode,
    TrackClip.kind: _tracks,
}
