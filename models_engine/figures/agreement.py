"""People against the models: the main figure, and r within the levels of each factor."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor

from models_engine.comparison import Cell, Report
from models_engine.comparison.agreement import ModelAgreement
from models_engine.comparison.levels import FactorLevel
from models_engine.comparison.resampling import t_critical
from models_engine.comparison.summaries import Summary
from models_engine.figures.canvas import (
    AGENT_MARKERS,
    GUIDE,
    INK,
    MUTED,
    Canvas,
    group_marker,
    interval_bars,
    labelled,
    model_marker,
    nudges,
    slant,
    tick_label,
    titled,
    top_margin,
)
from models_engine.figures.figure import Figure, Spec
from models_engine.figures.labels import Labels
from models_engine.figures.layout import in_order, level_name
from models_engine.figures.tables import number, with_interval

MAX_COLUMNS = 5
COLUMN_WIDTH = 160
MAX_LEVELS_AS_ROWS = 4
MAX_SPLITS = 4
MAX_MARKED_GROUPS = 6
MAX_ERROR_BARS = 300
"""With more cells, their bars would hide the points."""
MAX_DESCRIBED_CELLS = 1500
"""With more, the figure has one view and its points no text, to keep a page light."""
CEILING = "Noise ceiling"


@dataclass(frozen=True)
class _Part:
    """All the answers, or those at one level: the cells, and each model's agreement there."""

    title: str
    cells: Sequence[Cell]
    models: Mapping[str, ModelAgreement]
    ceiling: float | None


def scatter_figure(report: Report, labels: Labels, summary: Summary | None = None) -> Figure:
    """A panel for each model, and one of every r. With a summary, it can split by condition."""
    cells = labels.on_scale(report.cells)
    splits = {"All together": [_Part("", cells, report.models, report.noise_ceiling)]}
    initial = 0
    for (factor, is_condition), levels in _factors(report).items():
        if len(levels) > MAX_LEVELS_AS_ROWS or len(splits) > MAX_SPLITS:
            continue
        if (is_condition and summary is None) or len(cells) > MAX_DESCRIBED_CELLS:
            continue
        # Levels that different people judged are separate samples, so they are first shown apart.
        if not is_condition and sum(each.participants for each in levels) <= report.participants:
            initial = initial or len(splits)
        splits[_view_name(factor, is_condition)] = [
            _level(level, cells, summary) for level in levels
        ]
    models = list(report.models)
    views = {name: _scatters(parts, models, cells, labels) for name, parts in splits.items()}
    description = (
        "Mean judgments against each model’s predictions, and each r beside the noise ceiling"
    )
    return Figure("scatter", description, views, _width(models), initial)


def levels_figure(report: Report, labels: Labels) -> Figure | None:
    views = {
        _view_name(factor, is_condition): _levels(factor, levels, list(report.models), labels)
        for (factor, is_condition), levels in _factors(report).items()
    }
    description = "Each model’s r within each level of a factor, beside the noise ceiling"
    return Figure("levels", description, views, min_width=640) if views else None


def _view_name(factor: str, is_condition: bool) -> str:
    """The stimuli may have a factor that is itself called "condition"."""
    return f"By {factor}" + " of the stimuli" * (factor == "condition" and not is_condition)


def _factors(report: Report) -> dict[tuple[str, bool], list[FactorLevel]]:
    factors: dict[tuple[str, bool], dict[str, FactorLevel]] = defaultdict(dict)
    for level in report.by_factor:
        factors[level.factor, level.is_condition][level.level] = level
    return {
        key: [by_name[name] for name in in_order(list(by_name))]
        for key, by_name in factors.items()
        if len(by_name) > 1
    }


def _level(level: FactorLevel, cells: Sequence[Cell], summary: Summary | None) -> _Part:
    if summary and level.is_condition:
        [own] = (each.cells for each in summary.conditions if each.condition == level.level)
        pairs = zip(own, cells, strict=True)
        cells = [replace(cell, predictions=whole.predictions) for cell, whole in pairs]
    else:
        cells = [cell for cell in cells if cell.factors.get(level.factor) == level.level]
    return _Part(level_name(level.factor, level.level), cells, level.models, level.noise_ceiling)


def _columns(models: Sequence[str]) -> int:
    """Even rows, for a panel for each model and one more."""
    panels = len(models) + 1
    return ceil(panels / ceil(panels / MAX_COLUMNS))


def _width(models: Sequence[str]) -> int:
    return max(560, 60 + COLUMN_WIDTH * _columns(models))


def _scatters(
    parts: list[_Part], models: list[str], every_cell: Sequence[Cell], labels: Labels
) -> Spec:
    columns, width = _columns(models), _width(models)
    rows, markers = ceil((len(models) + 1) / columns), _markers(every_cell, labels)
    longest = 20 if columns > 3 else 40
    names = [tick_label(model, 14) for model in models]
    angle, below = slant(names, width / columns / len(models) / 7)
    below, title_lines = max(below, 46), 2 + bool(parts[0].title)
    top = top_margin([name for name, _ in markers.values() if name], width, title_lines) + 8
    height = 200 if columns > 3 or len(parts) > 1 else 300
    gap = below + 18 * title_lines + 10
    widths = (3, 1) if len(models) == 1 else ()
    canvas = Canvas(labels.stamp, rows * len(parts), columns, height, gap, top, below, widths)
    x = labels.axis(title="Prediction")
    y = labels.axis(title=f"{labels.stamp.subjects}: {tick_label(labels.measure, 20)}")
    r_axis = _r_axis([each for part in parts for each in part.models.values()]) | {"side": "right"}
    for first_row, part in zip(range(0, rows * len(parts), rows), parts, strict=True):
        for place, model in enumerate(models):
            agreement = part.models.get(model, ModelAgreement())
            r = _small(f"r = {with_interval(agreement.r, agreement.r_interval)}")
            title = f"<b>{tick_label(model, longest)}</b><br>{r}"
            if part.title and not place:
                heading = tick_label(part.title[0].upper() + part.title[1:], 90)
                title = f"<span style='font-size:14px'><b>{heading}</b></span><br>{title}"
            panel = canvas.panel(first_row + place // columns, place % columns, x, y, title)
            canvas.add(panel, x=list(labels.ends), y=list(labels.ends), **GUIDE)
            _add_points(canvas, panel, part.cells, place, model, markers, labels)
        row, column = divmod(len(models), columns)
        title = _r_title(part)
        panel = canvas.panel(first_row + row, column, labelled(names) | angle, r_axis, title)
        if part.ceiling is not None:
            line = {"color": INK, "width": 1.3, "dash": "dash"}
            span = [-0.5, len(models) - 0.5]
            canvas.add(panel, mode="lines", x=span, y=[part.ceiling] * 2, line=line)
        for place, model in enumerate(models):
            _add_r(canvas, panel, "", place, [place], [part.models.get(model)], model)
    return canvas.spec()


def _r_title(part: _Part) -> str:
    """It names the intervals and the ceiling only if the data give them."""
    interval = ", 95% interval" * any(each.r_interval for each in part.models.values())
    ceiling = "No noise ceiling" if part.ceiling is None else f"{CEILING} {number(part.ceiling)}"
    return f"<b>r</b>{interval}<br>{_small(ceiling)}"


def _small(text: str) -> str:
    return f"<span style='font-size:11px'>{text}</span>"


def _markers(cells: Sequence[Cell], labels: Labels) -> dict[tuple[str, str], tuple[str, Spec]]:
    """A name and a marker for each agent and option. Options are told apart if they are few."""
    keys = dict.fromkeys((cell.agent, cell.option) for cell in cells)
    options = list(dict.fromkeys(option for _, option in keys))
    if 1 < len(options) <= MAX_MARKED_GROUPS:
        return {
            key: (tick_label(labels.option(key[1]), 30), group_marker(options.index(key[1])))
            for key in keys
        }
    if len({agent for agent, _ in keys}) > 1:
        return {key: (tick_label(labels.agent(key[0]), 30), AGENT_MARKERS[key[0]]) for key in keys}
    return dict.fromkeys(keys, ("", {"size": 7}))


def _add_points(
    canvas: Canvas,
    panel: Spec,
    cells: Sequence[Cell],
    model_number: int,
    model: str,
    markers: Mapping[tuple[str, str], tuple[str, Spec]],
    labels: Labels,
) -> None:
    groups, by_name = defaultdict(list), dict(markers.values())
    for cell in cells:
        if cell.n and model in cell.predictions:
            groups[markers[cell.agent, cell.option][0]].append(cell)
    for name, own in groups.items():
        marker = by_name[name]
        hover: Spec = {"hoverinfo": "x+y"}
        if len(cells) <= MAX_DESCRIBED_CELLS:
            hover = {"hovertext": [labels.hover(cell) for cell in own]}
        margins = [cell.se and round(t_critical(cell.n) * cell.se, 4) for cell in own]
        bars = {"array": margins, "thickness": 1, "width": 0, "color": "#b4b9c4"}
        canvas.add(
            panel,
            name,
            mode="markers",
            x=[round(cell.predictions[model], 4) for cell in own],
            y=[cell.mean for cell in own],
            error_y=bars if len(cells) <= MAX_ERROR_BARS else None,
            marker={"color": model_marker(model_number)["color"], "opacity": 0.8} | marker,
            customdata=[cell.stimulus for cell in own],
            **hover,
        )


def _r_axis(agreements: Sequence[ModelAgreement]) -> Spec:
    """It ends at 1, and starts low enough to show every interval."""
    lows = [each.r_interval[0] if each.r_interval else each.r for each in agreements]
    low = floor(10 * min([0.85, *(each for each in lows if each is not None)])) / 10
    return {"range": [low - 0.04 * (1 - low), 1 + 0.08 * (1 - low)], "nticks": 6}


def _add_r(
    canvas: Canvas,
    panel: Spec,
    name: str,
    model_number: int,
    places: Sequence[float],
    agreements: Sequence[ModelAgreement | None],
    model: str,
) -> None:
    known = [each or ModelAgreement() for each in agreements]
    values, intervals = [each.r for each in known], [each.r_interval for each in known]
    marker = model_marker(model_number)
    canvas.add(
        panel,
        name,
        mode="markers",
        x=list(places),
        y=values,
        error_y=interval_bars(values, intervals, marker["color"]),
        marker=marker,
        hovertext=[
            f"{tick_label(model, 40)}: r = {with_interval(*pair)}"
            for pair in zip(values, intervals, strict=True)
        ],
    )


def _levels(factor: str, levels: list[FactorLevel], models: list[str], labels: Labels) -> Spec:
    names, ticks = [tick_label(m, 40) for m in models], [tick_label(each.level) for each in levels]
    angle, below = slant(ticks, 84 / len(levels))
    top = top_margin([*names, CEILING], 640)
    canvas = Canvas(labels.whose, panel_height=220, top=top, bottom=below + 24)
    plotted = [each for level in levels for each in level.models.values()]
    y = _r_axis(plotted) | titled("Correlation (r)")
    panel = canvas.panel(0, 0, labelled(ticks) | angle | titled(tick_label(factor, 60)), y)
    for place, (model, nudge) in enumerate(zip(models, nudges(len(models)), strict=True)):
        places = [at + nudge for at in range(len(levels))]
        agreements = [level.models.get(model) for level in levels]
        _add_r(canvas, panel, names[place], place, places, agreements, model)
    for at, level in enumerate(levels):
        if level.noise_ceiling is not None:
            line = {"color": MUTED, "width": 1.3, "dash": "dash"}
            x, y_values = [at - 0.42, at + 0.42], [level.noise_ceiling] * 2
            canvas.add(panel, CEILING, mode="lines", x=x, y=y_values, line=line)
    return canvas.spec()
