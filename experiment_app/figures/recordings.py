"""The belief plot of a recording, and the heat map of a collection."""

from typing import Any

from experiment_app.figures.canvas import (
    Canvas,
    Figure,
    Spec,
    Stamp,
    plain,
    tick_label,
    titled,
)
from experiment_app.playback import COLOURS

BELIEF_HEIGHT, BELIEF_GAP = 260, 24
MOST_NAMED = 60
SHADES = [[0, "#f6f5f1"], [0.5, "#a9b2ee"], [1, "#222e86"]]


def belief_figure(beliefs: dict[str, Any], title: str, simulated: bool) -> Figure | None:
    """The paper's Figure 1, from `Story.belief_curves`."""
    if not beliefs["curves"]:
        return None
    curves, stamp = beliefs["curves"], _stamp(title, simulated)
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
    return Figure("belief", description, views, least_width=640)


def similarity_figure(comparison: dict[str, Any], title: str, simulated: bool) -> Figure:
    """Rows and columns run group by group, so like games form dark squares."""
    order = [index for group in comparison["groups"] for index in group]
    names = [comparison["recordings"][index]["name"] for index in order]
    named = len(order) <= MOST_NAMED
    side = min(max(20 * len(order), 300), 760)
    canvas = Canvas(
        _stamp(title, simulated), panel_height=side, top=32, bottom=130 if named else 20
    )
    # A leading number keeps two files of one name from sharing a row.
    keys = [f"{place}. {plain(name)}" for place, name in enumerate(names, 1)]
    axis = {
        **{"type": "category", "showgrid": False, "showline": False, "constrain": "domain"},
        **{"showticklabels": named, "ticks": "", "tickfont": {"size": 11}},
        **{"tickvals": keys, "ticktext": [tick_label(name, 22) for name in names]},
    }
    rows = axis | {"autorange": "reversed", "scaleanchor": "x"}
    canvas.add(
        canvas.panel(0, 0, axis | {"tickangle": -60}, rows),
        type="heatmap",
        x=keys,
        y=keys,
        z=[[comparison["similarity"][row][column] for column in order] for row in order],
        zmin=0,
        zmax=1,
        xgap=int(named),
        ygap=int(named),
        colorscale=SHADES,
        colorbar={"thickness": 12, "outlinewidth": 0, "len": 0.6},
        hoverinfo="all",
        hovertemplate="%{y}<br>%{x}<br>Similarity %{z:.2f}<extra></extra>",
    )
    description = "A heat map of the similarity between each two recordings"
    return Figure("similarity", description, {"": canvas.spec()}, least_width=min(side + 240, 620))


def _stamp(title: str, simulated: bool) -> Stamp:
    return Stamp(f"{'Simulated data · ' * simulated}{tick_label(title, 80)}", simulated)
