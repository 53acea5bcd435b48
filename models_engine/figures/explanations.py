"""What a model believes after each step of one clip."""

from models_engine.figures.canvas import AGENT_MARKERS, GUIDE, Canvas, tick_label, titled
from models_engine.figures.figure import Figure, Spec, Stamp
from models_engine.figures.tables import TextTable, number
from models_engine.figures.thumbnails import thumbnail
from models_engine.planning import AGENTS, Explanation
from models_engine.questions.naming import LOOK_NAMES

NAMES = [f"{look} ({agent})" for agent, look in zip(AGENTS, LOOK_NAMES, strict=False)]
MOST_LISTED = 12


def figures_of(explanation: Explanation, simulated: bool) -> dict[str, Figure]:
    """A model's output is no data, so `simulated` changes nothing."""
    curves = {"P(it is approaching)": explanation.p_approach}
    if explanation.p_believes_approach is not None:
        curves["P(it believes that the other is approaching)"] = explanation.p_believes_approach
    stimulus, stamp = explanation.stimulus, Stamp(tick_label(_title(explanation), 100))
    widths = [*[1.0] * len(curves), 0.6]
    canvas = Canvas(stamp, columns=len(widths), panel_height=200, top=76, widths=widths)
    steps = list(range(stimulus.steps + 1))
    x = titled("Step") | {"showgrid": False, "tick0": 0, "dtick": len(steps) // 12 + 1}
    y = titled("Posterior") | {"range": [-0.05, 1.05], "tickvals": [0, 0.5, 1]}
    for column, (title, posteriors) in enumerate(curves.items()):
        panel = canvas.panel(0, column, x, y, title)
        canvas.add(panel, x=[0, stimulus.steps], y=[0.5, 0.5], **GUIDE)
        for agent, name, values in zip(AGENTS, NAMES, posteriors, strict=True):
            marker = AGENT_MARKERS[agent]
            trace: Spec = {"x": steps, "y": values.round(4).tolist(), "hoverinfo": "x+y"}
            line = {"color": marker["color"], "width": 2}
            canvas.add(panel, name, mode="lines+markers", marker=marker, line=line, **trace)
    if sketch := thumbnail(stimulus, cropped=False):
        hidden = {"visible": False, "range": [0, 1]}
        panel = canvas.panel(0, len(curves), hidden, hidden)
        canvas.add(panel, x=[None], y=[None])  # Plotly lays out only axes that have a trace.
        canvas.picture(panel, sketch.address, 0.5, 0, (1, 1))
    description = "The model's posterior for each agent after each step, beside the stimulus"
    return {"posterior": Figure("posterior", description, {"": canvas.spec()}, min_width=620)}


def display_of(explanation: Explanation) -> list[str | TextTable]:
    last = explanation.stimulus.steps
    steps = [*range(0, last, last // MOST_LISTED + 1), last]
    rows = [[str(step), *map(number, explanation.p_approach[:, step])] for step in steps]
    return [TextTable(f"{_title(explanation)}: P(approach)", ["Step", *NAMES], rows)]


def _title(explanation: Explanation) -> str:
    return f"What {explanation.model} infers from {explanation.stimulus.id}"
