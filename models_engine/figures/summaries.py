"""Figures that need no model: the spread of the answers, the conditions, and each factor."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from models_engine.comparison import Cell
from models_engine.comparison.levels import MAX_LEVELS
from models_engine.comparison.summaries import Sample, Summary
from models_engine.figures.bars import legend
from models_engine.figures.canvas import (
    ACCENT,
    INK,
    Canvas,
    group_marker,
    interval_bars,
    labelled,
    model_marker,
    nudges,
    plain,
    slant,
    tick_label,
    titled,
    top_margin,
)
from models_engine.figures.figure import COLUMN_PIXELS, Figure, Spec
from models_engine.figures.labels import Labels
from models_engine.figures.layout import in_order
from models_engine.figures.tables import number, percent, with_interval

MAX_OPTIONS_DRAWN = 20
MIN_CELLS_A_LEVEL = 2


def distribution_figure(summary: Summary, labels: Labels) -> Figure | None:
    if not summary.answers:
        return None
    views = {"All together": _distribution(summary, {"": summary}, labels)}
    if summary.conditions:
        samples: dict[str, Sample] = {each.condition: each for each in summary.conditions}
        views["By condition"] = _distribution(summary, samples, labels)
    subject = "their number of words" if summary.kind == "text" else "value"
    description = f"The share of the answers to {summary.question}, by {subject}"
    return Figure(f"distribution-{summary.question}", description, views, 300, columns=1)


def conditions_figure(summary: Summary, labels: Labels) -> Figure | None:
    """Each condition's mean of its people's own means."""
    groups = [each for each in summary.conditions if each.mean is not None]
    if len(groups) < 2:
        return None
    ticks = [tick_label(each.condition) for each in groups]
    angle, below = slant(ticks, 52 / len(groups))
    canvas = Canvas(labels.whose, panel_height=220, top=top_margin() + 6, bottom=below + 24)
    y = titled(tick_label(labels.measure, 20)) if summary.kind == "number" else labels.axis()
    panel = canvas.panel(0, 0, labelled(ticks) | angle | titled("condition"), y)
    for place, each in enumerate(groups):
        marker: Spec = group_marker(place) | {"size": 10}
        mean = with_interval(each.mean, each.interval, labels.digits)
        canvas.add(
            panel,
            mode="markers",
            x=[place],
            y=[each.mean],
            marker=marker,
            error_y=interval_bars([each.mean], [each.interval], marker["color"]),
            hovertext=[f"<b>{plain(each.condition)}</b><br>{mean}, n = {each.participants:,}"],
        )
    description = "Each condition’s mean answer, with its 95% interval"
    return Figure("conditions", description, {"": canvas.spec()}, 300, columns=1)


def factors_figure(cells: Sequence[Cell], labels: Labels) -> Figure | None:
    """The final judgments at each level of a factor, where the levels have several stimuli each."""
    final = {(cell.stimulus, cell.agent): cell for cell in cells if cell.mean is not None}
    agents = list(dict.fromkeys(agent for _, agent in final))
    views, y = {}, labels.axis(cells)
    for factor in dict.fromkeys(name for cell in final.values() for name in cell.factors):
        levels = in_order([c.factors[factor] for c in final.values() if factor in c.factors])
        if 1 < len(levels) <= min(MAX_LEVELS, len(final) / len(agents) / MIN_CELLS_A_LEVEL):
            views[f"By {factor}"] = _factor(factor, levels, agents, [*final.values()], y, labels)
    description = "Each stimulus’s mean judgment, and their mean, at each level of a factor"
    return Figure("factors", description, views, 560) if views else None


def _distribution(summary: Summary, samples: dict[str, Sample], labels: Labels) -> Spec:
    """Options and a scale's points run down the side, since their labels are long."""
    bins, sideways = dict(enumerate(summary.distribution)), summary.kind in ("choice", "scale")
    drawn = list(bins)
    if sideways and len(bins) > MAX_OPTIONS_DRAWN:
        chosen = sorted((n for n in bins if bins[n].count), key=lambda n: -bins[n].count)
        drawn = chosen[:MAX_OPTIONS_DRAWN]
    names = [labels.wording(bins[n].label) for n in drawn]
    ticks = [tick_label(name, 22) for name in names]
    top = top_margin(list(filter(None, samples)), COLUMN_PIXELS) + 6
    shares = titled("Share of answers") | {"tickformat": ".0%", "rangemode": "tozero", "nticks": 6}
    if sideways:
        height = len(drawn) * (16 + 12 * len(samples))
        canvas = Canvas(labels.whose, panel_height=max(height, 100), top=top)
        options = labelled(ticks) | {"ticklabelstandoff": 5, "range": [len(drawn) - 0.5, -0.5]}
        if len(drawn) < len(bins):
            options |= titled(f"The {len(drawn)} most chosen")
        panel = canvas.panel(0, 0, shares, options)
    else:
        angle, below = slant(ticks, 52 / len(drawn))
        canvas = Canvas(labels.whose, panel_height=180, top=top, bottom=below + 24)
        title = "Words" if summary.kind == "text" else tick_label(labels.measure, 40)
        panel = canvas.panel(0, 0, labelled(ticks) | angle | titled(title), shares)
    for at, (condition, sample) in enumerate(samples.items()):
        own, places = [sample.distribution[n] for n in drawn], list(range(len(drawn)))
        lengths = [each.share for each in own]
        canvas.add(
            panel,
            condition,
            type="bar",
            **({"x": lengths, "y": places} if sideways else {"x": places, "y": lengths}),
            orientation="h" if sideways else "v",
            marker={"color": group_marker(at)["color"] if condition else ACCENT},
            hovertext=[
                f"{plain(name)}: {each.count:,} ({percent(each.share)})"
                for name, each in zip(names, own, strict=True)
            ],
        )
    return canvas.spec(barmode="group", bargap=0.2)


def _factor(
    factor: str, levels: list[str], agents: list[str], cells: list[Cell], y: Spec, labels: Labels
) -> Spec:
    models = list(dict.fromkeys(model for cell in cells for model in cell.predictions))
    people, *names = legend(models, labels)
    ticks, several = [tick_label(level) for level in levels], len(agents) > 1
    angle, below = slant(ticks, 72 / len(levels) / len(agents))
    top = top_margin(["One stimulus", people, *names], 560, several) + 4
    canvas = Canvas(labels.stamp, 1, len(agents), 240, top=top, bottom=below + 24)
    x = labelled(ticks) | angle | titled(tick_label(factor, 60))
    for column, agent in enumerate(agents):
        title = f"<b>{tick_label(labels.agent(agent), 30)}</b>" * several
        panel, groups = canvas.panel(0, column, x, y, title), defaultdict(list)
        for cell in cells:
            if cell.agent == agent and factor in cell.factors:
                groups[levels.index(cell.factors[factor])].append(cell)
        every = [cell for own in groups.values() for cell in own]
        canvas.add(
            panel,
            "One stimulus",
            mode="markers",
            x=[at + nudge for at, own in groups.items() for nudge in nudges(len(own), 0.4)],
            y=[cell.mean for cell in every],
            marker={"color": "#9aa1b0", "size": 6, "opacity": 0.7},
            customdata=[cell.stimulus for cell in every],
            hovertext=[labels.hover(cell) for cell in every],
        )
        dash = {"symbol": "line-ew-open", "color": INK, "size": 22, "line": {"width": 2.5}}
        series = [(people, dash, 0.0, {at: [c.mean for c in own] for at, own in groups.items()})]
        for n, (model, nudge) in enumerate(zip(models, nudges(len(models)), strict=True)):
            predicted = {at: [c.predictions.get(model) for c in own] for at, own in groups.items()}
            series.append((names[n], model_marker(n), nudge, predicted))
        for name, marker, nudge, values in series:
            means = [_mean(own) for own in values.values()]
            texts = [f"{name} {number(mean, labels.digits)}" for mean in means]
            places = [at + nudge for at in values]
            canvas.add(
                panel, name, mode="markers", x=places, y=means, marker=marker, hovertext=texts
            )
    return canvas.spec()


def _mean(values: Sequence[float | None]) -> float | None:
    """None if any is missing, since a mean of other stimuli could not be compared."""
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None
