"""Chosen cells as bars, with each model's prediction on them and a sketch of each stimulus."""

from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap

from models_engine.comparison import Cell, Report
from models_engine.figures.canvas import (
    BAR,
    INK,
    LONE_BAR,
    Canvas,
    labelled,
    model_marker,
    nudges,
    slant,
    tick_label,
    top_margin,
)
from models_engine.figures.figure import COLUMN_PIXELS, Figure, Spec
from models_engine.figures.labels import Labels
from models_engine.figures.tables import number

MAX_SEPARATING_CELLS = 24
PIXELS_PER_CELL = 64
MAX_THUMBNAIL_HEIGHT = 64
MIN_THUMBNAIL_WIDTH = 44


def separating_figure(report: Report, labels: Labels) -> Figure | None:
    cells = labels.on_scale(report.separating_cells[:MAX_SEPARATING_CELLS])
    description = "Judgments and predictions in the cells that separate the models most"
    return _figure("separating-cells", description, cells, list(report.models), labels)


def context_figure(report: Report, labels: Labels) -> Figure | None:
    """The group of stimuli with the same paths whose means lie furthest apart."""
    if not report.context_test.groups:
        return None
    group = report.context_test.groups[0]
    cells = [
        cell
        for cell in report.cells
        if cell.stimulus in group.stimuli
        and (cell.agent, cell.at, cell.option) == (group.agent, group.at, group.option)
    ]
    description = "Judgments of the same paths in different mazes"
    return _figure("same-paths", description, labels.on_scale(cells), list(report.models), labels)


def _figure(
    name: str, description: str, cells: Sequence[Cell], models: list[str], labels: Labels
) -> Figure | None:
    if not cells:
        return None
    width = max(COLUMN_PIXELS, 70 + min(PIXELS_PER_CELL * len(cells), 1020))
    characters = (width - 70) / len(cells) / 6.2
    ids = [tick_label(cell.stimulus) for cell in cells]
    details = [[tick_label(each, 14) for each in labels.details(cell)] for cell in cells]
    angle, below = slant(ids, characters)
    lines = [
        [line for each in own for line in wrap(each, int(characters), break_long_words=False)]
        for own in details
    ]
    if angle["tickangle"] or any(len(line) > characters for own in lines for line in own):
        ticks = [", ".join([id, *own]) for id, own in zip(ids, details, strict=True)]
        angle, below = slant(ticks, 0)
    else:
        ticks = ["<br>".join([id, *own]) for id, own in zip(ids, lines, strict=True)]
        angle, below = angle | {"tickfont": {"size": 11}}, below + 14 * max(map(len, lines))
    sketches = thumbnail_height((cell.stimulus for cell in cells), labels, width / len(cells))
    top = top_margin(legend(models, labels), width) + 6
    columns = 1 if width == COLUMN_PIXELS else 2
    stamp = labels.whose if columns == 1 else labels.stamp
    canvas = Canvas(stamp, panel_height=220 + sketches, top=top, bottom=below)
    y = labels.axis(cells)
    add_bars(
        canvas, 0, labelled(ticks) | angle, y, dict(enumerate(cells)), models, labels, sketches
    )
    return Figure(name, description, {"": canvas.spec()}, width, columns=columns)


def legend(models: Sequence[str], labels: Labels) -> list[str]:
    return [labels.stamp.subjects, *(tick_label(model, 40) for model in models)]


def thumbnail_height(ids: Iterable[str], labels: Labels, slot_width: float) -> int:
    """The pixels to leave under the scale. 0 if these stimuli have no thumbnails, or no room."""
    if slot_width < MIN_THUMBNAIL_WIDTH:
        return 0
    sketches = filter(None, map(labels.thumbnail, set(ids)))
    tallest = max((slot_width / each.aspect for each in sketches), default=0)
    return round(min(tallest, MAX_THUMBNAIL_HEIGHT))


def sketched_panel(
    canvas: Canvas,
    row: int,
    column: int,
    x: Spec,
    y: Spec,
    title: str,
    ids: Mapping[int, str],
    labels: Labels,
    sketches: int,
) -> Spec:
    """A panel whose lowest `sketches` pixels hold thumbnails of the stimuli `ids`, by place."""
    low, high = y["range"]
    room = (high - low) * sketches / (canvas.panel_height - sketches)
    panel = canvas.panel(row, column, x, y | {"range": [low - 1.06 * room, high]}, title)
    for place, id in ids.items():
        if sketches and (sketch := labels.thumbnail(id)):
            canvas.picture(panel, sketch.address, place, low - room, (0.9, room))
    return panel


def add_bars(
    canvas: Canvas,
    row: int,
    x: Spec,
    y: Spec,
    cells: dict[int, Cell],
    models: Sequence[str],
    labels: Labels,
    sketches: int,
    title: str = "",
) -> None:
    """A panel of `cells`, by their places, above thumbnails that are `sketches` pixels high."""
    ids = {place: cell.stimulus for place, cell in cells.items()}
    panel = sketched_panel(canvas, row, 0, x, y, title, ids, labels, sketches)
    people, *names = legend(models, labels)
    base, shown = labels.ends[0], list(cells.values())
    canvas.add(
        panel,
        people,
        type="bar",
        x=list(cells),
        base=base,
        y=[None if cell.mean is None else cell.mean - base for cell in shown],
        width=0.72,
        marker={"color": BAR if models else LONE_BAR},
        error_y=error_bars(shown) | {"color": INK},
        customdata=list(ids.values()),
        hovertext=[labels.hover(cell) for cell in shown],
    )
    # An odd number of models would put one on the error bar.
    shifts = nudges(len(models) + len(models) % 2)
    for at, (model, name, nudge) in enumerate(zip(models, names, shifts, strict=False)):
        points = predicted_points(shown, model, labels)
        places = [place + nudge for place in cells]
        canvas.add(panel, name, mode="markers", x=places, marker=model_marker(at), **points)


def error_bars(cells: Sequence[Cell]) -> Spec:
    return {"array": [cell.se for cell in cells], "thickness": 1.3, "width": 3}


def judged_points(cells: Sequence[Cell], labels: Labels) -> Spec:
    """The part of a trace that shows people's means, with standard errors."""
    return {
        "y": [cell.mean for cell in cells],
        "error_y": error_bars(cells),
        "customdata": [cell.stimulus for cell in cells],
        "hovertext": [labels.hover(cell) for cell in cells],
    }


def predicted_points(cells: Sequence[Cell], model: str, labels: Labels) -> Spec:
    """The part of a trace that shows a model's predictions, with gaps where it makes none."""
    values = [cell.predictions.get(model) for cell in cells]
    return {
        "y": [value and round(value, 4) for value in values],
        "customdata": [cell.stimulus for cell in cells],
        "hovertext": [
            labels.hover(cell, f"{model} {number(value, labels.digits)}")
            for cell, value in zip(cells, values, strict=True)
        ],
    }
