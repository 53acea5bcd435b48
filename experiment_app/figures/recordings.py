"""The belief plot of a recording, and the heat map of a collection."""

from typing import Any

from experiment_app.figures.canvas import (
    SHARE_AXIS,
    Canvas,
    Figure,
    Stamp,
    plain,
    tick_label,
    titled,
)
from experiment_app.playback import COLOURS

MOST_NAMED = 60
SHADES = [[0, "#f6f5f1"], [0.5, "#a9b2ee"], [1, "#222e86"]]


def belief_figure(beliefs: dict[str, Any], title: str, simulated: bool) -> Figure | None:
    """The paper's Figure 1, from `Story.belief_curves`."""
    if not beliefs["curves"]:
        return None
    canvas = Canvas(_stamp(title, simulated), panel_height=240, top=32)
    panel = canvas.panel(0, 0, titled("Time (s)"), SHARE_AXIS | titled("Belief"))
    for curve, colour in zip(beliefs["curves"], COLOURS, strict=False):
        line = {"mode": "lines", "line": {"color": colour, "width": 1.5}}
        hover = {"hoverinfo": "x+y+name", "hoverlabel": {"namelength": -1}}
        name = plain(curve["label"])
        canvas.add(panel, name, x=beliefs["times"], y=curve["values"], **line, **hover)
    spec = canvas.spec(legend={"x": 1.01, "y": 1}, showlegend=True)
    description = "The belief in each of the likeliest intentional states over time"
    return Figure("belief", description, {"": spec}, least_width=760)


def similarity_figure(comparison: dict[str, Any], title: str, simulated: bool) -> Figure:
    """Rows and columns run group by group, so like games form dark squares."""
    order = [index for group in comparison["groups"] for index in group]
    names = [comparison["recordings"][index]["name"] for index in order]
    named = len(order) <= MOST_NAMED
    side = min(max(20 * len(order), 220), 760)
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
        **{"type": "heatmap", "x": keys, "y": keys, "zmin": 0, "zmax": 1, "colorscale": SHADES},
        z=[[comparison["similarity"][row][column] for column in order] for row in order],
        hoverinfo="all",
        hovertemplate="%{y}<br>%{x}<br>Similarity %{z:.2f}<extra></extra>",
        colorbar={"thickness": 12, "outlinewidth": 0, "len": 0.6},
        **dict.fromkeys(("xgap", "ygap"), int(named)),
    )
    description = "A heat map of the similarity between each two recordings"
    return Figure("similarity", description, {"": canvas.spec()}, least_width=min(side + 240, 620))


def _stamp(title: str, simulated: bool) -> Stamp:
    return Stamp(f"{'Simulated data · ' * simulated}{tick_label(title, 80)}", simulated)
