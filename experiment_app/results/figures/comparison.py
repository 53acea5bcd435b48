"""People against the models: where they differ, how they correlate, and the likelihood over γ."""

from typing import Any

from experiment_app.results.figures.cells import Cell, error_bars, hover, mean_hover
from experiment_app.results.figures.tables import number
from models_engine.figures.canvas import (
    AGENT_MARKERS,
    INK,
    LEGEND_WIDTH,
    MODEL_MARKERS,
    MUTED,
    SHARE_AXIS,
    Canvas,
    labelled,
    tick_label,
    titled,
)
from models_engine.figures.figure import Figure, Spec, Stamp
from models_engine.planning import AGENTS, MODELS
from models_engine.planning.parameters import PAPER_PARAMETERS, PLANNING_MODELS

MAX_SEPARATING_CELLS = 24
PIXELS_PER_CELL = 42
GUIDE: Spec = {"mode": "lines", "line": {"color": MUTED, "width": 1, "dash": "dot"}}


def separating_figure(analysis: dict[str, Any], stamp: Stamp) -> Figure | None:
    cells = analysis["separating_cells"][:MAX_SEPARATING_CELLS]
    labels = [f"{tick_label(cell['stimulus'])}, {cell['agent']}" for cell in cells]
    if not cells:
        return None
    description = "Judgments and predictions in the cells that separate the models most"
    spec = _beside_models(cells, labels, "stimulus and agent", stamp)
    return Figure("separating-cells", description, {"": spec}, _width(cells))


def context_figure(analysis: dict[str, Any], stamp: Stamp) -> Figure | None:
    """The group of stimuli with the same paths whose means lie furthest apart."""
    if not analysis["context_test"]["groups"]:
        return None
    group = analysis["context_test"]["groups"][0]
    cells = [
        cell
        for cell in analysis["cells"]
        if cell["agent"] == group["agent"] and cell["stimulus"] in group["stimuli"]
    ]
    labels = [tick_label(cell["stimulus"]) for cell in cells]
    spec = _beside_models(cells, labels, f"the same paths, agent {group['agent']}", stamp)
    description = "Judgments of the same paths in different mazes"
    return Figure("same-paths", description, {"": spec}, _width(cells))


def scatter_figure(analysis: dict[str, Any], stamp: Stamp) -> Figure:
    canvas = Canvas(stamp, columns=len(MODELS), panel_height=240, top=88)
    judged = [cell for cell in analysis["cells"] if cell["n"]]
    for column, model in enumerate(MODELS):
        r, rmse = (number(analysis["models"][model][name]) for name in ("r", "rmse"))
        x, y = SHARE_AXIS | titled(f"{model}’s P(approach)"), SHARE_AXIS | titled(stamp.people)
        panel = canvas.panel(0, column, x, y, f"<b>{model}</b><br>r = {r}, RMSE = {rmse}")
        canvas.add(panel, x=[0, 1], y=[0, 1], **GUIDE)
        for agent in AGENTS:
            cells = [cell for cell in judged if cell["agent"] == agent]
            canvas.add(
                panel,
                f"Agent {agent}",
                mode="markers",
                x=[round(cell["predictions"][model], 4) for cell in cells],
                y=[cell["mean"] for cell in cells],
                marker=AGENT_MARKERS[agent] | {"opacity": 0.75},
                customdata=[cell["stimulus"] for cell in cells],
                hovertext=[mean_hover(cell) for cell in cells],
            )
    description = "Mean judgments against each model’s predictions"
    return Figure("scatter", description, {"": canvas.spec()}, min_width=760)


def gamma_figure(fit: dict[str, Any], stamp: Stamp) -> Figure:
    views = {
        "Near the best fit": _gamma(fit, stamp, True),
        "Whole range": _gamma(fit, stamp, False),
    }
    return Figure("gamma", "Log likelihood over the discount γ, for L1 and L2", views, 620)


def _width(cells: list[Cell]) -> int:
    return max(LEGEND_WIDTH, 70 + PIXELS_PER_CELL * len(cells))


def _beside_models(cells: list[Cell], labels: list[str], across: str, stamp: Stamp) -> Spec:
    canvas = Canvas(stamp, panel_height=240, top=56, bottom=70 if len(cells) > 6 else 50)
    panel = canvas.panel(
        0, 0, labelled(labels) | titled(across), SHARE_AXIS | titled("P(approach)")
    )
    ids = [cell["stimulus"] for cell in cells]
    canvas.add(
        panel,
        "Simulated" if stamp.simulated else "People",
        type="bar",
        x=list(range(len(cells))),
        y=[cell["mean"] for cell in cells],
        width=0.72,
        marker={"color": "#dcdee5"},
        error_y=error_bars(cells) | {"color": INK},
        customdata=ids,
        hovertext=[mean_hover(cell) for cell in cells],
    )
    for model, nudge in zip(MODELS, (-0.28, -0.12, 0.12, 0.28), strict=True):
        values = [round(cell["predictions"][model], 4) for cell in cells]
        canvas.add(
            panel,
            model,
            mode="markers",
            x=[place + nudge for place in range(len(cells))],
            y=values,
            marker=MODEL_MARKERS[model] | {"size": 8, "line": {"width": 2}},
            customdata=ids,
            hovertext=list(map(hover, cells, (f"{model} {number(p, 2)}" for p in values))),
        )
    return canvas.spec()


def _gamma(fit: dict[str, Any], stamp: Stamp, near: bool) -> Spec:
    canvas = Canvas(stamp, columns=len(PLANNING_MODELS), panel_height=220, top=76)
    profiles = {model: fit[model]["gamma_profile"] for model in PLANNING_MODELS}
    cutoff = min(profile["cutoff"] for profile in profiles.values())
    lowest = min(min(profile["at_paper_weights"]) for profile in profiles.values())
    floor = 6 * cutoff if near else 1.05 * min(lowest, cutoff)
    for column, (model, profile) in enumerate(profiles.items()):
        gammas, paper = profile["gamma"], PAPER_PARAMETERS[model].gamma
        visible = [g for g, y in zip(gammas, profile["log_likelihood"], strict=True) if y > floor]
        x = titled("γ") | {"range": [max(min(visible, default=0) - 0.05, 0), 1]}
        y = titled("Log likelihood, less the best") | {"range": [floor, -floor / 15]}
        title = f"<b>{model}</b>: fitted γ {fit[model]['gamma']:g}, the paper’s {paper:g}"
        panel = canvas.panel(0, column, x, y, title)
        curves = {
            "α and β refitted": ("log_likelihood", {"color": "#3646b8", "width": 2.5}),
            "the paper’s α and β": ("at_paper_weights", {"color": "#c98a00", "dash": "dash"}),
        }
        for name, (key, line) in curves.items():
            values = profile[key]
            canvas.add(panel, name, mode="lines", x=gammas, y=values, line=line, hoverinfo="x+y")
        canvas.add(panel, "95% cut-off", x=[0, 1], y=[profile["cutoff"]] * 2, **GUIDE)
        marker = {"color": INK, "width": 1}
        canvas.add(panel, "the paper’s γ", mode="lines", x=[paper] * 2, y=[floor, 0], line=marker)
    return canvas.spec()
