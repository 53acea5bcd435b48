"""Every cell, laid out by its factors: the paper's Figure 3, and the three answers' shares."""

from collections.abc import Iterator
from typing import Any

from experiment_app.results.figures.tables import number, with_error
from models_engine.figures.canvas import (
    AGENT_MARKERS,
    SHARE_AXIS,
    Canvas,
    labelled,
    plain,
    tick_label,
    titled,
)
from models_engine.figures.figure import Figure, Spec, Stamp
from models_engine.figures.layout import Row, StimulusLayout
from models_engine.planning import AGENTS, MODELS

Cell = dict[str, Any]

ROWS_PER_FIGURE = 6
ANSWERS = {
    "approaching": ("Approaching", "#3646b8"),
    "cant_tell": ("Can’t tell", "#c9ccd4"),
    "avoiding": ("Avoiding", "#e69f00"),
}


def model_views(analysis: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    """The paper's pair comes first, unless these stimuli separate L1 from L2."""
    views = {"L2 and H2": ("L2", "H2"), "L1 and H1": ("L1", "H1")}
    planners = {"L1 and L2": ("L1", "L2")}
    cells = analysis["separating_cells"]
    if any(["L1", "L2"] in cell["separates"] for cell in cells):
        return planners | views | {"All four": MODELS}
    return views | {"All four": MODELS}


def hover(cell: Cell, value: str) -> str:
    return f"<b>{plain(cell['stimulus'])}</b>, agent {cell['agent']}<br>{value}"


def mean_hover(cell: Cell) -> str:
    return hover(cell, f"mean {with_error(cell)}, n = {cell['n']:,}")


def error_bars(cells: list[Cell]) -> Spec:
    return {"array": [cell["se"] for cell in cells], "thickness": 1.3, "width": 3}


def mean_figures(analysis: dict[str, Any], layout: StimulusLayout, stamp: Stamp) -> list[Figure]:
    views = model_views(analysis)
    return [
        Figure(
            f"means{suffix}",
            "Mean judgments with standard errors, beside the models’ predictions",
            {name: _means(analysis["cells"], part, stamp, views[name]) for name in views},
            min_width=640,
        )
        for suffix, part in _parts(layout)
    ]


def share_figures(analysis: dict[str, Any], layout: StimulusLayout, stamp: Stamp) -> list[Figure]:
    return [
        Figure(
            f"shares{suffix}",
            "The share of each of the three answers in every cell",
            {"": _shares(analysis["cells"], part, stamp)},
            min_width=520,
        )
        for suffix, part in _parts(layout)
    ]


def _parts(layout: StimulusLayout) -> Iterator[tuple[str, StimulusLayout]]:
    for part, start in enumerate(range(0, len(layout.rows), ROWS_PER_FIGURE), start=1):
        rows = layout.rows[start : start + ROWS_PER_FIGURE]
        yield f"-{part}" if part > 1 else "", StimulusLayout(layout.across, rows)


def _panels(
    layout: StimulusLayout, stamp: Stamp, columns: list[str], y: Spec, height: int
) -> tuple[Canvas, list[tuple[Row, list[Spec]]]]:
    """A row of panels for each of the layout's rows."""
    slots = max(len(row.labels) for row in layout.rows)
    longest = min(max(len(label) for row in layout.rows for label in row.labels), 16)
    slanted = slots * (longest + 1) * len(columns) > 84
    below = 26 + slanted * 4 * longest
    canvas = Canvas(stamp, len(layout.rows), len(columns), height, below + 42, 88, below + 24)
    panels = []
    for at, row in enumerate(layout.rows):
        x = labelled([tick_label(label) for label in row.labels], slots)
        x["tickangle"] = -40 if slanted and longest > 2 else 0
        if at == len(layout.rows) - 1:
            x |= titled(plain(layout.across or "stimulus"))
        title = tick_label(row.title, 110)
        headings = [f"<b>{column}</b>" for column in columns]
        headings[0] = f"{title}<br>{headings[0]}" if title else headings[0]
        panels.append((row, [canvas.panel(at, n, x, y, text) for n, text in enumerate(headings)]))
    return canvas, panels


def _placed(cells: list[Cell], row: Row, agent: str) -> tuple[list[int], list[Cell]]:
    offset = AGENTS.index(agent)
    found = {x: cells[2 * at + offset] for x, at in enumerate(row.stimuli) if at is not None}
    return list(found), list(found.values())


def _means(
    cells: list[Cell], layout: StimulusLayout, stamp: Stamp, models: tuple[str, ...]
) -> Spec:
    y = SHARE_AXIS | titled("P(approach)")
    canvas, panels = _panels(layout, stamp, [stamp.people, *models], y, height=110)
    for row, (people, *others) in panels:
        for agent, nudge in zip(AGENTS, (-0.13, 0.13), strict=True):
            places, shown = _placed(cells, row, agent)
            points: Spec = {
                "name": f"Agent {agent}",
                "x": [place + nudge for place in places],
                "customdata": [cell["stimulus"] for cell in shown],
                "mode": "lines+markers" if layout.across else "markers",
                "marker": AGENT_MARKERS[agent],
                "line": {"color": AGENT_MARKERS[agent]["color"], "width": 1.3},
            }
            canvas.add(
                people,
                y=[cell["mean"] for cell in shown],
                error_y=error_bars(shown),
                hovertext=[mean_hover(cell) for cell in shown],
                **points,
            )
            for model, panel in zip(models, others, strict=True):
                values = [round(cell["predictions"][model], 4) for cell in shown]
                texts = [f"{model} {number(value, 2)}" for value in values]
                canvas.add(panel, y=values, hovertext=list(map(hover, shown, texts)), **points)
    return canvas.spec()


def _shares(cells: list[Cell], layout: StimulusLayout, stamp: Stamp) -> Spec:
    y = {"range": [0, 1], "tickvals": [0, 0.5, 1], "tickformat": ".0%"}
    canvas, panels = _panels(layout, stamp, [f"Agent {agent}" for agent in AGENTS], y, height=80)
    for row, pair in panels:
        for agent, panel in zip(AGENTS, pair, strict=True):
            places, shown = _placed(cells, row, agent)
            for answer, (name, colour) in ANSWERS.items():
                shares = [cell["shares"][answer] for cell in shown]
                texts = [f"{name} {share or 0:.0%}" for share in shares]
                canvas.add(
                    panel,
                    name,
                    type="bar",
                    x=places,
                    y=shares,
                    width=0.7,
                    marker={"color": colour},
                    customdata=[cell["stimulus"] for cell in shown],
                    hovertext=list(map(hover, shown, texts)),
                )
    return canvas.spec(barmode="stack")
