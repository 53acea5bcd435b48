"""Every stimulus, laid out by its factors: the means, each condition's, and each option's share.

With two agents, the figure of means has the layout of Figure 3 in Baker et al. (2008).
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

from models_engine.comparison import Cell, Report
from models_engine.figures.bars import (
    add_bars,
    judged_points,
    legend,
    predicted_points,
    sketched_panel,
    thumbnail_height,
)
from models_engine.figures.canvas import (
    AGENT_MARKERS,
    Canvas,
    group_marker,
    labelled,
    nudges,
    plain,
    slant,
    tick_label,
    titled,
    top_margin,
)
from models_engine.figures.figure import Figure, LazyViews, Spec
from models_engine.figures.labels import Labels
from models_engine.figures.layout import Row, StimulusLayout, lay_out
from models_engine.figures.tables import percent
from models_engine.questions import Choice
from models_engine.wording import listed

ROWS_PER_VIEW = 6
MAX_MODEL_COLUMNS = 4
WIDTH = 640
CHARACTERS_ACROSS = 84
PIXELS_ACROSS = 900
"""About the width that a row’s panels share, between that in print and that on a page."""
OPTION_COLOURS = ("#3646b8", "#e69f00", "#c9ccd4", "#0f8b8d", "#b8548c", "#7fc4ee", "#7a5c3e")

ByAgent = dict[str, dict[int, Cell]]
"""Each agent's cell in each stimulus, by the stimulus's index."""


def means_figure(cells: Sequence[Cell], labels: Labels, report: Report | None = None) -> Figure:
    """One series has the models on its bars. With several agents, each model gets a column."""
    final, models = _final(cells, labels), list(report.models) if report else []
    y, parts = labels.axis(cells), _parts(labels)
    if len(final) == 1:
        [own] = final.values()
        views = {part: partial(_bars, own, models, each, y, labels) for part, each in parts.items()}
    else:
        views = {
            ", ".join(filter(None, (name, part))): partial(_columns, final, shown, each, y, labels)
            for name, shown in (_model_views(report) if report and models else {"": []}).items()
            for part, each in parts.items()
        }
    description = "Mean judgments with standard errors" + bool(models) * ", beside the models"
    return Figure("means", description, LazyViews(views), WIDTH)


def condition_means_figure(conditions: Mapping[str, Sequence[Cell]], labels: Labels) -> Figure:
    finals = {name: _final(cells, labels) for name, cells in conditions.items()}
    y = labels.axis(cell for cells in conditions.values() for cell in cells)
    views = {
        part: partial(_conditions, finals, each, y, labels) for part, each in _parts(labels).items()
    }
    description = "Each condition’s mean judgment of each stimulus, with standard errors"
    return Figure("condition-means", description, LazyViews(views), WIDTH)


def shares_figure(cells: Sequence[Cell], labels: Labels) -> Figure:
    """For a choice: how the answers to each stimulus divide between the options."""
    views = {part: partial(_shares, cells, each, labels) for part, each in _parts(labels).items()}
    return Figure("shares", "The share of each answer to every stimulus", LazyViews(views), 520)


def _conditions(
    finals: Mapping[str, ByAgent], layout: StimulusLayout, y: Spec, labels: Labels
) -> Spec:
    agents = list(next(iter(finals.values())))
    canvas, rows = _grid(layout, labels, _agent_titles(agents, labels), list(finals), y, 120)
    for row, panels in rows:
        for agent, panel in zip(agents, panels, strict=True):
            for at, (name, nudge) in enumerate(zip(finals, nudges(len(finals)), strict=True)):
                placed = _placed(finals[name][agent], row)
                series = _series(placed, group_marker(at), nudge, layout)
                canvas.add(panel, name, **series, **judged_points([*placed.values()], labels))
    return canvas.spec()


def _shares(cells: Sequence[Cell], layout: StimulusLayout, labels: Labels) -> Spec:
    assert isinstance(labels.question, Choice)
    final = _final(cells, labels)
    shares: dict[tuple[object, ...], dict[str, float | None]] = defaultdict(dict)
    for cell in cells:
        shares[cell.stimulus, cell.agent, cell.at] |= cell.shares or {cell.option: cell.mean}
    chosen = {option for own in shares.values() for option, share in own.items() if share}
    # An option in the middle of a scale, such as "can't tell", lies between the ends.
    ordered = sorted(labels.question.options, key=lambda option: -(option.score or 0))
    few = len(ordered) <= len(OPTION_COLOURS)
    names = {each.id: labels.option(each.id) for each in ordered if few or each.id in chosen}
    y = {"range": [-0.03, 1], "tickvals": [0, 0.5, 1], "tickformat": ".0%"} | titled("Answers")
    titles, entries = _agent_titles(list(final), labels), [n[:30] for n in names.values()]
    canvas, rows = _grid(layout, labels, titles, entries, y, 100)
    colours = _option_colours(labels.question)
    for row, panels in rows:
        for own, panel in zip(final.values(), panels, strict=True):
            placed = _placed(own, row)
            for option, name in names.items():
                values = [shares[c.stimulus, c.agent, c.at][option] for c in placed.values()]
                canvas.add(
                    panel,
                    tick_label(name, 30),
                    type="bar",
                    x=list(placed),
                    y=values,
                    width=0.7,
                    marker={"color": colours[option], "line": {"color": "#fff", "width": 0.5}},
                    customdata=[cell.stimulus for cell in placed.values()],
                    hovertext=[
                        f"<b>{plain(cell.stimulus)}</b><br>{plain(name)} {percent(share)}"
                        for cell, share in zip(placed.values(), values, strict=True)
                    ],
                )
    return canvas.spec(barmode="stack")


def _option_colours(question: Choice) -> dict[str, str]:
    """An option that is an agent's name has that agent's colour, or "Red disc" would be blue."""
    by_name = {f"{{{agent}}}": marker["color"] for agent, marker in AGENT_MARKERS.items()}
    own = {each.id: by_name[each.label] for each in question.options if each.label in by_name}
    spare = [colour for colour in OPTION_COLOURS if colour not in own.values()]
    return {id: spare[code % len(spare)] for id, code in question.codes.items()} | own


def _final(cells: Sequence[Cell], labels: Labels) -> ByAgent:
    """What was asked last. Earlier pauses have a figure of their own."""
    final: ByAgent = defaultdict(dict)
    for cell in cells:
        final[cell.agent][labels.stimuli.index[cell.stimulus]] = cell
    return final


def _model_views(report: Report) -> dict[str, list[str]]:
    """Two at a time, starting with the closest model and its closest real rival; then all."""
    models = list(report.models)
    best, *others = sorted(models, key=lambda model: -(report.models[model].r or 0))
    separated = {pair for cell in report.separating_cells for pair in cell.separates}
    others.sort(key=lambda other: not {(best, other), (other, best)} & separated)
    ranked = [best, *others]
    pairs = [sorted(ranked[n : n + 2], key=models.index) for n in range(0, len(ranked), 2)]
    views = {listed(pair): pair for pair in pairs}
    return views | ({"All models": models} if 2 < len(models) <= MAX_MODEL_COLUMNS else {})


def _parts(labels: Labels) -> dict[str, StimulusLayout]:
    """The layout in pieces that each fit on a page, by the names of their views."""
    layout = lay_out(labels.stimuli)
    parts = [
        StimulusLayout(layout.across, layout.rows[start : start + ROWS_PER_VIEW])
        for start in range(0, len(layout.rows), ROWS_PER_VIEW)
    ]
    return {f"Part {number}" * (len(parts) > 1): part for number, part in enumerate(parts, 1)}


def _agent_titles(agents: Sequence[str], labels: Labels) -> list[str]:
    return [labels.agent(agent) if len(agents) > 1 else "" for agent in agents]


def _x_axes(layout: StimulusLayout, columns: int) -> tuple[list[Spec], int]:
    """One for each row, and the pixels that their labels need."""
    slots = max(len(row.labels) for row in layout.rows)
    ticks = [[tick_label(label) for label in row.labels] for row in layout.rows]
    angle, below = slant([*chain(*ticks)], CHARACTERS_ACROSS / slots / columns)
    axes = [labelled(own, slots) | angle for own in ticks]
    axes[-1] |= titled(plain(layout.across or "stimulus"))
    return axes, below


def _grid(
    layout: StimulusLayout,
    labels: Labels,
    columns: list[str],
    entries: list[str],
    y: Spec,
    height: int,
) -> tuple[Canvas, list[tuple[Row, list[Spec]]]]:
    """A row of panels for each of the layout's rows. `entries` are the legend's."""
    axes, below = _x_axes(layout, len(columns))
    lines = any(columns) + any(row.title for row in layout.rows)
    top, gap = top_margin(entries, 520, lines) + 4, below + 8 + 17 * lines
    sketches = _thumbnail_height(layout, labels, len(columns))
    height = sketches + (height if len(layout.rows) > 2 else 2 * height)
    canvas = Canvas(labels.stamp, len(layout.rows), len(columns), height, gap, top, below + 24)
    rows = []
    for at, (row, x) in enumerate(zip(layout.rows, axes, strict=True)):
        titles = [column and f"<b>{tick_label(column, 24)}</b>" for column in columns]
        titles[0] = "<br>".join(filter(None, (tick_label(row.title, 110), titles[0])))
        ids = _ids(row, labels)
        panels = [
            sketched_panel(canvas, at, column, x, y, title, ids, labels, sketches)
            for column, title in enumerate(titles)
        ]
        rows.append((row, panels))
    return canvas, rows


def _ids(row: Row, labels: Labels) -> dict[int, str]:
    stimuli = labels.stimuli.stimuli
    return {place: stimuli[n].id for place, n in enumerate(row.stimuli) if n is not None}


def _thumbnail_height(layout: StimulusLayout, labels: Labels, columns: int) -> int:
    slots = max(len(row.labels) for row in layout.rows)
    ids = (id for row in layout.rows for id in _ids(row, labels).values())
    return thumbnail_height(ids, labels, PIXELS_ACROSS / columns / slots)


def _placed(cells: Mapping[int, Cell], row: Row) -> dict[int, Cell]:
    places = enumerate(row.stimuli)
    return {place: cells[n] for place, n in places if n is not None and n in cells}


def _series(placed: dict[int, Cell], marker: Spec, nudge: float, layout: StimulusLayout) -> Spec:
    return {
        "x": [place + nudge for place in placed],
        "mode": "lines+markers" if layout.across else "markers",
        "marker": marker,
        "line": {"color": marker["color"], "width": 1.3},
    }


def _columns(
    final: ByAgent, models: list[str], layout: StimulusLayout, y: Spec, labels: Labels
) -> Spec:
    names = [tick_label(labels.agent(agent), 30) for agent in final]
    canvas, rows = _grid(layout, labels, [labels.stamp.people, *models], names, y, 110)
    for row, (people, *panels) in rows:
        for agent, name, nudge in zip(final, names, nudges(len(final)), strict=True):
            placed = _placed(final[agent], row)
            series, shown = _series(placed, AGENT_MARKERS[agent], nudge, layout), [*placed.values()]
            canvas.add(people, name, **series, **judged_points(shown, labels))
            for model, panel in zip(models, panels, strict=True):
                canvas.add(panel, name, **series, **predicted_points(shown, model, labels))
    return canvas.spec()


def _bars(
    cells: dict[int, Cell], models: list[str], layout: StimulusLayout, y: Spec, labels: Labels
) -> Spec:
    axes, below = _x_axes(layout, 1)
    sketches, lines = _thumbnail_height(layout, labels, 1), any(row.title for row in layout.rows)
    height = sketches + (130 if len(layout.rows) > 2 else 200)
    top = top_margin(legend(models, labels) if models else (), WIDTH, lines) + 4
    canvas = Canvas(labels.stamp, len(layout.rows), 1, height, below + 26, top, below + 24)
    for at, (row, x) in enumerate(zip(layout.rows, axes, strict=True)):
        title = tick_label(row.title, 110)
        add_bars(canvas, at, x, y, _placed(cells, row), models, labels, sketches, title)
    return canvas.spec(showlegend=bool(models))
