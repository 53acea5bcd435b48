"""Stimuli and sets of them, drawn from their thumbnails."""

from collections.abc import Sequence
from math import ceil

from models_engine.figures.canvas import (
    AGENT_MARKERS,
    Canvas,
    plain,
    tick_label,
    titled,
    top_margin,
)
from models_engine.figures.figure import COLUMN_PIXELS, Figure, Spec, Stamp
from models_engine.figures.tables import TextTable
from models_engine.figures.thumbnails import thumbnail
from models_engine.questions.naming import LOOK_NAMES
from models_engine.stimuli import AGENT_IDS, AnyStimulus, Episode, Stimulus, StimulusSet, TrackClip

COLUMNS = (6, 7, 5, 4)
"""The first that fills every row is taken, since full rows tend to follow the factors."""
PER_VIEW = 48
ROW_PIXELS = 730
MOST_LISTED = 10


def figures_of(shown: AnyStimulus | StimulusSet, simulated: bool) -> dict[str, Figure]:
    """Videos and images have none, since the engine does not have their files."""
    if isinstance(shown, StimulusSet):
        figure = set_figure(shown, simulated)
    else:
        figure = stimulus_figure(shown, simulated)
    return {figure.name: figure} if figure else {}


def display_of(shown: AnyStimulus | StimulusSet) -> list[str | TextTable]:
    stimuli, notes = (
        (shown.stimuli, shown.notes) if isinstance(shown, StimulusSet) else ([shown], ())
    )
    rows = [
        [each.id, each.kind, ", ".join(each.agents), _length(each), _factors(each)]
        for each in stimuli[:MOST_LISTED]
    ]
    title = _counted(len(stimuli)) + (f": the first {MOST_LISTED}" if stimuli[MOST_LISTED:] else "")
    header = ["Stimulus", "Kind", "Agents", "Length", "Factors"]
    return [*notes, TextTable(title, header, rows).without_empty_columns()]


def stimulus_figure(stimulus: AnyStimulus, simulated: bool = False) -> Figure | None:
    """The whole stimulus, on axes that give the coordinates of its file."""
    sketch = thumbnail(stimulus, cropped=False)
    if sketch is None:
        return None
    width, height = _size(stimulus)
    on_grid = stimulus.time_unit == "step"
    left = top = -0.5 if on_grid else 0  # A square's number is at its middle.
    axis: Spec = {"showgrid": False, "showline": False, "constrain": "domain"}
    axis |= {"tick0": 0, "dtick": ceil(max(width, height) / 12)} if on_grid else {}
    x = axis | titled("Column" if on_grid else "x") | {"range": [left, left + width]}
    y = (
        axis
        | titled("Row" if on_grid else "y")
        | {"range": [top + height, top], "scaleanchor": "x"}
    )
    title = " · ".join(filter(None, [stimulus.id, _length(stimulus), _factors(stimulus)]))
    canvas = Canvas(
        _stamp(tick_label(title, 60), simulated),
        panel_height=round(min(max(360 / sketch.aspect, 80), 420)),
        top=top_margin(_names([stimulus]), COLUMN_PIXELS),
    )
    panel = canvas.panel(0, 0, x, y)
    canvas.picture(panel, sketch.address, left + width / 2, top + height, (width, height))
    _add_legend(canvas, panel, [stimulus])
    description = "The path of each agent, which ends in its mark"
    return Figure("stimulus", description, {"": canvas.spec(showlegend=True)}, columns=1)


def set_figure(stimuli: StimulusSet, simulated: bool = False) -> Figure | None:
    """A panel for each stimulus, under its id. A large set has a view for each part."""
    if not any(map(thumbnail, stimuli)):
        return None
    views: dict[str, Spec] = {}
    for start in range(0, len(stimuli), PER_VIEW):
        shown, title = stimuli.stimuli[start : start + PER_VIEW], _counted(len(stimuli))
        name = f"Part {len(views) + 1}" if len(stimuli) > PER_VIEW else ""
        title += f": {start + 1} to {start + len(shown)}" if name else ""
        # A notebook shows only the figure, and must not hide that part of the file went unread.
        title = " · ".join([title, *map(plain, stimuli.notes[:1])])
        views[name] = _panels(shown, _stamp(title, simulated))
    return Figure("stimuli", "Each stimulus, with the paths of its agents", views)


def _panels(stimuli: Sequence[AnyStimulus], stamp: Stamp) -> Spec:
    top = top_margin(_names(stimuli), 2 * COLUMN_PIXELS, title_lines=1)
    columns = next((count for count in COLUMNS if len(stimuli) % count == 0), COLUMNS[0])
    rows = ceil(len(stimuli) / columns)
    canvas = Canvas(stamp, rows, columns, ROW_PIXELS // columns, 30, top, bottom=8)
    hidden = {"visible": False, "range": [0, 1]}
    for place, stimulus in enumerate(stimuli):
        panel = canvas.panel(*divmod(place, columns), hidden, hidden, tick_label(stimulus.id, 18))
        sketch = thumbnail(stimulus, cropped=False)
        if sketch:
            canvas.picture(panel, sketch.address, 0, 1, (1, 1))
            canvas.layout["images"][-1] |= {"xanchor": "left", "yanchor": "top"}
        facts = filter(None, [stimulus.id, _length(stimulus), _factors(stimulus)])
        middle: Spec = {"x": [0.5], "y": [0.5], "hovertext": "<br>".join(map(plain, facts))}
        canvas.add(panel, mode="text", text="" if sketch else f"({stimulus.kind})", **middle)
    _add_legend(canvas, panel, stimuli)
    return canvas.spec(showlegend=True, margin=canvas.layout["margin"] | {"l": 6})


def _names(stimuli: Sequence[AnyStimulus]) -> list[str]:
    count = max(0 if each.agent_names else len(each.agents) for each in stimuli)
    return [f"{look} ({agent})" for agent, look in zip(AGENT_IDS[:count], LOOK_NAMES, strict=False)]


def _add_legend(canvas: Canvas, panel: Spec, stimuli: Sequence[AnyStimulus]) -> None:
    for agent, name in zip(AGENT_IDS, _names(stimuli), strict=False):
        canvas.add(panel, name, x=[None], y=[None], mode="markers", marker=AGENT_MARKERS[agent])


def _size(stimulus: AnyStimulus) -> tuple[float, float]:
    if isinstance(stimulus, Stimulus):
        return stimulus.maze.width, stimulus.maze.height
    if isinstance(stimulus, Episode):
        return stimulus.world.columns, stimulus.world.rows
    assert isinstance(stimulus, TrackClip)
    return stimulus.size


def _stamp(title: str, simulated: bool) -> Stamp:
    return Stamp("Simulated data · " * simulated + title, simulated)


def _counted(count: int) -> str:
    return f"{count:,} {'stimulus' if count == 1 else 'stimuli'}"


def _length(stimulus: AnyStimulus) -> str:
    length = round(stimulus.length, 1)
    return f"{length:g} {stimulus.time_unit}{'s' * (length != 1)}" if length else ""


def _factors(stimulus: AnyStimulus) -> str:
    return ", ".join(f"{name}: {level}" for name, level in stimulus.factors.items())
