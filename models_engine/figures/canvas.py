"""What all figures share: their colours and type, and a grid of panels."""

from html import escape
from typing import Any

from models_engine.figures.figure import Spec, Stamp

INK, MUTED, LINE, SIMULATED = "#1d2433", "#586174", "#e6e7eb", "#55238a"
AGENT_MARKERS = {
    "a": {"symbol": "circle", "color": "#b92a10", "size": 8},
    "b": {"symbol": "diamond", "color": "#22bd9a", "size": 8, "line": {"color": INK, "width": 1}},
    "c": {"symbol": "square", "color": "#3646b8", "size": 8},
    "d": {"symbol": "triangle-up", "color": "#e69f00", "size": 9},
    "e": {"symbol": "star", "color": "#b8548c", "size": 9},
    "f": {"symbol": "cross", "color": "#586174", "size": 8},
}
MODEL_MARKERS = {
    "L1": {"symbol": "triangle-up-open", "color": "#2f9bd8"},
    "L2": {"symbol": "triangle-down-open", "color": "#3646b8"},
    "H1": {"symbol": "square-open", "color": "#c98a00"},
    "H2": {"symbol": "x-thin-open", "color": "#b8548c"},
}
LEGEND_WIDTH = 430
SHARE_AXIS = {"range": [-0.08, 1.08], "tickvals": [0, 0.5, 1]}


def plain(text: str) -> str:
    """Users' text, kept from being read as Plotly's markup."""
    return escape(text, quote=False)


def tick_label(text: str, longest: int = 16) -> str:
    """Long labels lose their middle, since ids tend to differ at their ends."""
    half = longest // 2
    return plain(text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}")


class Canvas:
    """Rows and columns of panels. Heights and margins are in pixels."""

    def __init__(
        self,
        stamp: Stamp,
        rows: int = 1,
        columns: int = 1,
        panel_height: int = 260,
        gap: int = 70,
        top: int = 62,
        bottom: int = 48,
    ) -> None:
        self.columns, self.panel_height, self.gap = columns, panel_height, gap
        self.inner = rows * (panel_height + gap) - gap
        self.data: list[Spec] = []
        self.named: set[str] = set()
        self.layout: Spec = {
            "height": top + self.inner + bottom,
            "margin": {"t": top, "b": bottom, "l": 56, "r": 10},
            "font": {"family": "Inter, system-ui, Arial, sans-serif", "size": 12, "color": INK},
            "title": {
                "text": f"<b>{stamp.text}</b>" if stamp.simulated else stamp.text,
                "font": {"size": 12, "color": SIMULATED if stamp.simulated else MUTED},
                **{"x": 0, "y": 1, "xanchor": "left", "yanchor": "top", "pad": {"t": 6, "l": 4}},
            },
            "legend": {
                "orientation": "h",
                "traceorder": "normal",
                **{"x": 0, "y": 1 + (top - 22) / self.inner, "yanchor": "top"},
            },
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": "#fff", "font": {"color": INK}, "align": "left"},
            "dragmode": False,
            "annotations": [],
        }

    def panel(self, row: int, column: int, x: Spec, y: Spec, title: str = "") -> Spec:
        """Add a panel. The result names its axes, for `add`."""
        number = row * self.columns + column + 1
        suffix = str(number) if number > 1 else ""
        between = 0.025
        width = (1 - between * (self.columns - 1)) / self.columns
        left = column * (width + between)
        top = 1 - row * (self.panel_height + self.gap) / self.inner
        bottom = max(top - self.panel_height / self.inner, 0)
        axis = {"fixedrange": True, "zeroline": False, "gridcolor": LINE, "automargin": True}
        self.layout[f"xaxis{suffix}"] = {
            **axis,
            **{"domain": [left, min(left + width, 1)], "anchor": f"y{suffix}"},
            **{"showline": True, "linecolor": MUTED},
            **x,
        }
        self.layout[f"yaxis{suffix}"] = {
            **axis,
            **{"domain": [bottom, top], "anchor": f"x{suffix}"},
            **(y | {"showticklabels": False, "title": None} if column else y),
        }
        if title:
            place = {"x": left, "y": top, "xanchor": "left", "yanchor": "bottom", "align": "left"}
            paper = {"xref": "paper", "yref": "paper", "showarrow": False}
            self.layout["annotations"].append({"text": title, **place, **paper})
        return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}

    def add(self, panel: Spec, name: str = "", **trace: Any) -> None:
        """Traces of one name share one entry in the legend."""
        first = bool(name) and name not in self.named
        self.named.add(name)
        hover = "text" if "hovertext" in trace else "skip"
        legend = {"name": name, "legendgroup": name, "showlegend": first}
        self.data.append({"type": "scatter", "hoverinfo": hover, **panel, **legend, **trace})

    def spec(self, **layout: Any) -> Spec:
        return {"data": self.data, "layout": self.layout | layout}


def titled(text: str) -> Spec:
    return {"title": {"text": text, "font": {"size": 12, "color": MUTED}, "standoff": 6}}


def labelled(labels: list[str], slots: int = 0) -> Spec:
    """An axis with a label at 0, 1, 2 and so on, and room for at least `slots` of them."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [-0.5, max(slots, len(labels)) - 0.5],
        "showgrid": False,
        "ticklabeloverflow": "allow",
    }
