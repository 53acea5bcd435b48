"""A recording and its story, cut down to what a browser draws. Nothing here infers anything."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.figures.stories import COLOURS
from models_engine.playground import Story, Trajectory
from models_engine.playground.inference.relations import RELATION_NAMES
from models_engine.playground.readers import y_points_down

GRID = 4000  # positions are whole numbers up to this, along the longer side
MISSING = -1
FASTEST_RATE = 15
MOST_SAMPLES = 100_000
MOST_POINTS = 3_000_000
WINDOW_POINTS = 20_000
PICTURE_POINTS = 15_000
TIMELINE_BINS = 1000
TIMELINE_ROWS = 24
# The timeline's letters. Stored timelines use them, and static/js/recordings/drawing.js draws them.
MARKS = {
    "nothing": ".", "approach": "a", "avoid": "v", "chase": "c", "follow": "f", "rest": "r",
    "absent": "x",
}  # fmt: skip


class Playback:
    """Thinned positions on a grid. y is drawn downwards for pixels and upwards otherwise."""

    def __init__(self, trajectory: Trajectory, format: str | None) -> None:
        self.trajectory = trajectory
        count, present = trajectory.times.size, trajectory.present
        stride = max(count / MOST_SAMPLES, present.sum() / MOST_POINTS, 1)
        if count > 2000:
            stride = max(stride, trajectory.rate / FASTEST_RATE - 0.01)
        kept = np.unique(np.append(np.arange(0, count, math.ceil(stride)), count - 1))
        self.times, self.present = trajectory.times[kept], present[kept]
        seen = trajectory.positions[kept][self.present].astype(np.float64)
        if not y_points_down(trajectory, format):
            seen[:, 1] *= -1
        self.grid = np.full((*self.present.shape, 2), MISSING, np.int16)
        self.size = [GRID, GRID]
        if len(seen):
            self.grid[self.present], self.size = _on_grid(seen)

    @cached_property
    def _starts(self) -> range:
        """The first sample of each window."""
        samples = max(WINDOW_POINTS // max(self.trajectory.most_present, 1), 100)
        return range(0, max(self.times.size - 1, 1), samples)

    def picture(self) -> bytes:
        """Every track as SVG, broken where its object was away. It holds no text."""
        stride = math.ceil(max(self.present.sum(), 1) / PICTURE_POINTS)
        paths = []
        for index in range(self.present.shape[1]):
            seen = np.flatnonzero(self.present[:, index])
            away = np.diff(self.times[seen]) > self._longest_step
            path = ""
            for stretch in np.split(seen, np.flatnonzero(away) + 1) if seen.size else ():
                points = self.grid[np.append(stretch[::stride], stretch[-1]), index]
                path += "M" + " ".join(map(str, points.ravel().tolist()))
            paths.append(f'<path stroke="{COLOURS[index % len(COLOURS)]}" d="{path}"/>')
        width, height = (side + 100 for side in self.size)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-50 -50 {width} {height}" '
            'fill="none" stroke-linecap="round" stroke-linejoin="round" stroke-opacity=".6">'
            "<style>path{vector-effect:non-scaling-stroke}</style>"
            f"{''.join(paths)}</svg>"
        ).encode()

    def player(self, story: Story) -> dict[str, Any]:
        """`Player` in static/js/recordings/types.js."""
        return {
            "duration": self.trajectory.duration,
            "rate": self.trajectory.rate,
            "longestStep": self._longest_step,
            "size": self.size,
            "starts": self.times[list(self._starts)].round(4).tolist(),
            "ball": story.ball,
            "spells": [[spell.holder, spell.start, spell.end] for spell in story.role_spells],
            "timeline": _timeline(story),
        }

    def windows(self, story: Story) -> Iterator[dict[str, Any]]:
        """`Stretch` in static/js/recordings/types.js. Each ends on the next one's first sample."""
        relations = [
            (r.agent, r.target, r.sign, r.start, r.end, r.confidence) for r in story.relations
        ]
        bouts: dict[str, Sequence[Any]] = {"relations": relations, "pursuits": _pursuits(story)}
        spans = {key: np.array([row[3:5] for row in bouts[key]]).reshape(-1, 2).T for key in bouts}
        for first in self._starts:
            samples = slice(first, first + self._starts.step + 1)
            times = self.times[samples]
            during = {
                key: [
                    bouts[key][at]
                    for at in np.flatnonzero((starts <= times[-1]) & (ends >= times[0])).tolist()
                ]
                for key, (starts, ends) in spans.items()
            }
            tracks = []
            for index in np.flatnonzero(self.present[samples].any(axis=0)).tolist():
                start, end = np.flatnonzero(self.present[samples, index])[[0, -1]].tolist()
                xy = self.grid[samples, index][start : end + 1].ravel().tolist()
                tracks.append({"object": index, "first": start, "xy": xy})
            yield {"times": times.round(4).tolist(), "tracks": tracks, **during}

    @cached_property
    def _longest_step(self) -> float:
        """Seconds across which a line may be drawn."""
        return max(1.0, 3.5 * float(np.median(np.diff(self.times)))) if self.times.size > 1 else 1.0


def _on_grid(points: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[int]]:
    """A stray point far outside is drawn at the edge, instead of shrinking all the rest."""
    inner = np.quantile(points, [0.005, 0.995], axis=0)
    reach = 0.5 * np.ptp(inner, axis=0).max() or np.inf
    low = np.maximum(points.min(axis=0), inner[0] - reach)
    high = np.minimum(points.max(axis=0), inner[1] + reach)
    scale = GRID / ((high - low).max() or 1)
    size = np.maximum((high - low) * scale, GRID / 10).round()
    placed = (points.clip(low, high) - (low + high) / 2) * scale + size / 2
    return placed.round().clip(0), size.astype(int).tolist()


def _pursuits(story: Story) -> list[tuple[int, int, str, float, float]]:
    """(agent, target, kind, start, end) of each bout that the story tells."""
    return [
        (test.agent, test.target, bout.kind, bout.start, bout.end)
        for test in story.pursuit_tests
        if test.found
        for bout in test.bouts
    ]


def _timeline(story: Story) -> list[dict[str, Any]]:
    """For the most active objects, a letter of `MARKS` for what each did in each bin.

    That is what it did most. But a bin with any pursuit shows it, or a brief chase in a long
    recording would be lost.
    """
    spans = [(r.agent, RELATION_NAMES[r.sign], r.start, r.end) for r in story.relations]
    spans += [(agent, kind, start, end) for agent, _, kind, start, end in _pursuits(story)]
    active = np.zeros(len(story.objects))
    for agent, _, start, end in spans:
        active[agent] += end - start
    shown = sorted(np.argsort(-active, kind="stable")[:TIMELINE_ROWS].tolist())
    spans += [(state.index, state.state, state.start, state.end) for state in story.states]

    width, kinds, letters = (story.duration or 1) / TIMELINE_BINS, list(MARKS), [*MARKS.values()]
    held = {index: np.zeros((len(MARKS), TIMELINE_BINS)) for index in shown}
    for index, kind, start, end in spans:
        if index in held:
            first, last = int(start / width), min(math.ceil(end / width), TIMELINE_BINS)
            edges = (np.arange(first, last + 1) * width).clip(start, end)
            held[index][kinds.index(kind), first:last] += np.diff(edges)
    rows, pursuing = [], [kinds.index("chase"), kinds.index("follow")]
    for index, seconds in held.items():
        seconds[0] = width - seconds.sum(axis=0)
        seconds[pursuing] += np.where(seconds[pursuing] > 1e-6 * width, seconds.max(axis=0), 0)
        rows.append({"object": index, "bins": "".join(letters[k] for k in seconds.argmax(axis=0))})
    return rows
