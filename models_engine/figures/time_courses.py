"""Judgments at each pause of each clip, with the models beside them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from math import ceil

from models_engine.comparison import Cell
from models_engine.figures.bars import judged_points, legend, predicted_points
from models_engine.figures.canvas import (
    Canvas,
    group_marker,
    model_marker,
    tick_label,
    titled,
    top_margin,
)
from models_engine.figures.figure import Figure, LazyViews, Spec
from models_engine.figures.labels import Labels

COLUMNS = 4
MAX_OPTIONS = 5
ROWS_PER_VIEW = 6
WIDTH = 720


def time_course_figure(
    cells: Sequence[Cell], conditions: Mapping[str, Sequence[Cell]], labels: Labels
) -> Figure | None:
    """A panel for each stimulus, agent and option. `conditions` have their cells in one order."""
    by_subject, shares = defaultdict(list), defaultdict[str, float](float)
    for index, cell in enumerate(cells):
        by_subject[cell.stimulus, cell.agent, cell.option].append(index)
        shares[cell.option] += cell.mean or 0
    options = sorted(shares, key=lambda option: -shares[option])[:MAX_OPTIONS]
    courses = [
        own
        for (_, _, option), own in by_subject.items()
        if len(own) > 1 and option in options and any(cells[n].n for n in own)
    ]
    models = list(dict.fromkeys(model for cell in cells for model in cell.predictions))
    people = conditions or {legend([], labels)[0]: cells}
    y = labels.axis(cell for own in people.values() for cell in own)
    # A choice without scores has a column for each option, so that a row is one stimulus.
    columns = max(min(len(options) if len(options) > 2 else COLUMNS, len(courses)), 1)
    size = columns * ROWS_PER_VIEW
    parts = [courses[start : start + size] for start in range(0, len(courses), size)]
    views = {
        f"Part {number}" * (len(parts) > 1): partial(
            _panels, part, columns, cells, people, models, y, labels
        )
        for number, part in enumerate(parts, 1)
    }
    description = "Mean judgments at each pause and at the end, with standard errors"
    is_cut = len(shares) > MAX_OPTIONS
    note = f"It shows the {MAX_OPTIONS} options that were chosen most." if is_cut else ""
    figure = Figure("time-courses", description, LazyViews(views), WIDTH, note=note)
    return figure if views else None


def _panels(
    courses: list[list[int]],
    columns: int,
    cells: Sequence[Cell],
    people: Mapping[str, Sequence[Cell]],
    models: list[str],
    y: Spec,
    labels: Labels,
) -> Spec:
    names = legend(models, labels)[1:]
    top = top_margin([*people, *names], WIDTH, 2) + 10
    canvas = Canvas(labels.stamp, ceil(len(courses) / columns), columns, 130, 94, top)
    for place, indices in enumerate(courses):
        shown = [cells[n] for n in indices]
        first, stimulus = shown[0], labels.stimulus(shown[0].stimulus)
        times = [stimulus.length if cell.at is None else cell.at for cell in shown]
        x = titled(f"{stimulus.time_unit.capitalize()}s") | {"showgrid": False}
        x |= {"range": [-0.05 * stimulus.length, 1.07 * stimulus.length]}
        x |= {"tickvals": times, "tickformat": ".3~g"} if len(times) <= 8 else {}
        details = ", ".join(each for each in labels.details(first) if each != labels.moment(first))
        title = f"<b>{tick_label(first.stimulus)}</b>"
        title += f"<br>{tick_label(details, 26)}" if details else ""
        panel = canvas.panel(*divmod(place, columns), x, y, title)
        if sketch := labels.thumbnail(first.stimulus):
            corner = {axis: f"{name} domain" for axis, name in panel.items()}
            canvas.picture(corner, sketch.address, 0.85, 1.01, (0.3, 0.29))
        trace = {"x": times, "mode": "lines+markers"}
        for at, (model, name) in enumerate(zip(models, names, strict=True)):
            marker = model_marker(at) | {"size": 6, "line": {"width": 1.3}}
            line = {"color": marker["color"], "width": 1.2, "dash": "dot"}
            points = predicted_points(shown, model, labels)
            canvas.add(panel, name, **trace, marker=marker, line=line, **points)
        for at, (name, own) in enumerate(people.items()):
            points = judged_points([own[n] for n in indices], labels)
            marker = group_marker(at) | {"size": 7}
            line = {"color": marker["color"], "width": 2}
            canvas.add(panel, name, **trace, marker=marker, line=line, legendrank=at, **points)
    return canvas.spec(showlegend=True)
