"""Recordings and their stories, for a recording's page and for notebooks."""

from typing import Any

import numpy as np

from models_engine.figures.canvas import Canvas, plain, tick_label, titled
from models_engine.figures.figure import Figure, Spec, Stamp
from models_engine.figures.tables import TextTable, percent
from models_engine.playground import Story, Trajectory

# Each has a contrast of at least 4.5 on white. Red and blue are left to the arrows.
COLOURS = (
    "#0b7a5c", "#9a5b00", "#8a3fb5", "#1d2433", "#b8297a", "#5f7000",
    "#00758a", "#7a4a35", "#5b5fc7", "#6b7280", "#2e7d1e", "#80204a",
)  # fmt: skip
SIMULATED = "Simulated data: a program played this game. It is no evidence about people."
OUTDATED = (
    "An earlier version told this story, and did not test it against chance. Analyse it again."
)
UNTESTED = (
    "Crick and Scassellati's method does not test against chance: it finds relations in any motion."
)
BELIEF_HEIGHT, BELIEF_GAP = 260, 24
MOST_LISTED = len(COLOURS)
PATH_POINTS = 1500


def figures_of(shown: Story | Trajectory, simulated: bool) -> dict[str, Figure]:
    """A story in which nobody approaches or avoids anybody has none."""
    simulated |= shown.simulated
    if isinstance(shown, Story):
        figure = belief_figure(shown.belief_curves(), _facts(shown), simulated)
    else:
        figure = paths_figure(shown, simulated)
    return {figure.name: figure} if figure else {}


def display_of(shown: Story | Trajectory) -> list[str | TextTable]:
    parts = _story_display(shown) if isinstance(shown, Story) else _trajectory_display(shown)
    return [SIMULATED if shown.simulated else "", *parts]


def belief_figure(beliefs: dict[str, Any], title: str, simulated: bool) -> Figure | None:
    """The paper's Figure 1, from `Story.belief_curves`."""
    if not beliefs["curves"]:
        return None
    curves, stamp = beliefs["curves"], recording_stamp(title, simulated)
    row_height = max(BELIEF_HEIGHT // len(curves) - BELIEF_GAP, 24)
    apart = Canvas(stamp, len(curves), panel_height=row_height, gap=BELIEF_GAP, top=48)
    together = Canvas(stamp, panel_height=apart.inner, top=48)
    # The paper spreads its belief over up to 3^12 states, so even the likeliest may stay small.
    top = float(f"{max(max(curve['values']) for curve in curves):.2g}") or 1
    height = {"range": [0, 1.08 * top], "tickvals": [0, top]}
    shared = together.panel(0, 0, titled("Time (s)"), height | titled("Belief"))
    for row, (curve, colour) in enumerate(zip(curves, COLOURS, strict=False)):
        name = plain(curve["label"])
        trace: Spec = {"x": beliefs["times"], "y": curve["values"], "hoverinfo": "x+y"}
        trace |= {"mode": "lines", "line": {"color": colour, "width": 1.5}}
        time = titled("Time (s)") if curve is curves[-1] else {"showticklabels": False}
        own = apart.panel(row, 0, time, height, name)
        apart.add(own, fill="tozeroy", fillcolor=f"{colour}33", **trace)
        together.add(shared, "<br>".join(map(plain, curve["label"].split("; "))), **trace)
    views = {"Apart": apart.spec(), "Together": together.spec(legend={"x": 1.01}, showlegend=True)}
    description = "The belief in each of the likeliest intentional states over time"
    return Figure("belief", description, views, min_width=640)


def paths_figure(trajectory: Trajectory, simulated: bool) -> Figure:
    """Where the objects that were seen most went, thinned. y points up."""
    canvas = Canvas(recording_stamp(_facts(trajectory), simulated), panel_height=400)
    unit = f" ({plain(trajectory.unit)})" if trajectory.unit else ""
    panel = canvas.panel(0, 0, titled(f"x{unit}"), titled(f"y{unit}") | {"scaleanchor": "x"})
    most_seen = np.argsort(-trajectory.present.sum(axis=0), kind="stable")[: len(COLOURS)]
    stride = len(trajectory.times) // PATH_POINTS + 1
    for index, colour in zip(sorted(most_seen), COLOURS, strict=False):
        path = trajectory.positions[::stride, index].T.astype(object)
        path[:, ~trajectory.present[::stride, index]] = None  # JSON has no NaN.
        x, y = path.tolist()
        name, line = tick_label(trajectory.objects[index]), {"color": colour, "width": 1}
        canvas.add(panel, name, x=x, y=y, mode="lines", line=line, hoverinfo="x+y+name")
    return Figure("paths", "The path of each object", {"": canvas.spec(showlegend=True)})


def recording_stamp(title: str, simulated: bool) -> Stamp:
    return Stamp(f"{'Simulated data · ' * simulated}{tick_label(title, 80)}", simulated)


def moment(seconds: float) -> str:
    """As 1:05.2, or 1:01:05.2 from an hour up."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"


def _story_display(story: Story) -> list[str | TextTable]:
    entry = story.to_dict()
    rows = [[moment(e["start"]), moment(e["end"]), e["text"]] for e in entry["narrative"]]
    untested = UNTESTED if story.method == "paper" else OUTDATED
    return [
        "" if story.tested_against_chance else untested,
        entry["summary"],
        *entry["warnings"],
        _first_rows(_facts(story), ["From", "To", "What happened"], rows),
    ]


def _trajectory_display(trajectory: Trajectory) -> list[str | TextTable]:
    samples = len(trajectory.times)
    rows = [
        [seen.name, percent(seen.samples / samples), f"{seen.gaps:,}", f"{seen.longest_gap:.1f}"]
        for seen in trajectory.coverage()
    ]
    title = f"{_facts(trajectory)}, {trajectory.rate:.3g} samples a second"
    header = ["Object", "In view", "Gaps", "Longest gap (s)"]
    return [*trajectory.notes, _first_rows(title, header, rows)]


def _first_rows(title: str, header: list[str], rows: list[list[str]]) -> TextTable:
    cut = f": the first {MOST_LISTED} rows of {len(rows):,}" if rows[MOST_LISTED:] else ""
    return TextTable(title + cut, header, rows[:MOST_LISTED])


def _facts(shown: Story | Trajectory) -> str:
    count = len(shown.objects)
    return f"{count:,} object{'s' * (count != 1)}, {moment(shown.duration)}"
