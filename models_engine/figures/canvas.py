"""What all figures share: their colours and type, and a grid of panels."""

from collections.abc import Collection, Sequence
from html import escape
from math import ceil
from typing import Any

from models_engine.figures.figure import Spec, Stamp

INK, MUTED, LINE, SIMULATED = "#1d2433", "#586174", "#e6e7eb", "#55238a"
AGENT_MARKERS: dict[str, Spec] = {
    "a": {"symbol": "circle", "color": "#b92a10", "size": 8},
    "b": {"symbol": "diamond", "color": "#22bd9a", "size": 8, "line": {"color": INK, "width": 1}},
    "c": {"symbol": "square", "color": "#3646b8", "size": 8},
    "d": {"symbol": "triangle-up", "color": "#e69f00", "size": 9},
    "e": {"symbol": "star", "color": "#9a45c4", "size": 9},
    "f": {"symbol": "circle-open", "color": "#586174", "size": 8, "line": {"width": 2}},
}
ACCENT = "#3646b8"
BAR, LONE_BAR = "#dcdee5", "#9fa9e8"
"""Bars are pale behind the models’ marks, and stronger on their own."""
GUIDE: Spec = {"mode": "lines", "line": {"color": MUTED, "width": 1, "dash": "dot"}}
STAMP_HEIGHT, LEGEND_LINE_HEIGHT, TITLE_LINE_HEIGHT = 32, 22, 17

# Each series has a shape too, so that nothing rests on colour alone. The lists' lengths share no
# factor, so many series pass before a pair comes round again.
_MODEL_COLOURS = ("#2f9bd8", ACCENT, "#c98a00", "#b8548c", "#00835f", "#d55e00", "#7a5c3e")
_MODEL_SHAPES = ("triangle-up", "triangle-down", "square", "x-thin", "circle", "diamond")
_GROUP_COLOURS = (INK, "#d55e00", "#0f8b8d", "#8a5bd0", "#8a8f00", "#2f9bd8", "#b8548c")
_GROUP_SHAPES = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star")


def model_marker(number: int) -> Spec:
    """Models are drawn in outline, and people filled."""
    colour, shape = (each[number % len(each)] for each in (_MODEL_COLOURS, _MODEL_SHAPES))
    return {"symbol": f"{shape}-open", "color": colour, "size": 8, "line": {"width": 2}}


def group_marker(number: int) -> Spec:
    """For conditions, options and other groups of people's answers."""
    colour, shape = (each[number % len(each)] for each in (_GROUP_COLOURS, _GROUP_SHAPES))
    return {"symbol": shape, "color": colour, "size": 8}


def top_margin(legend: Collection[str] = (), width: int = 600, title_lines: int = 0) -> int:
    """Room for the stamp, a legend of these names at this width, and the first panel's title."""
    widths, room = [7 * len(name) + 48 for name in legend], width - 70
    lines = bool(widths) if sum(widths) <= room else ceil(len(widths) / max(room // max(widths), 1))
    return STAMP_HEIGHT + LEGEND_LINE_HEIGHT * lines + TITLE_LINE_HEIGHT * title_lines


def nudges(count: int, spread: float = 0.56) -> list[float]:
    """Sideways shifts that keep `count` series at one place from hiding each other."""
    step = min(0.26, spread / max(count - 1, 1))
    return [round(step * (number - (count - 1) / 2), 3) for number in range(count)]


def interval_bars(
    values: Sequence[float | None], intervals: Sequence[Sequence[float] | None], colour: str = INK
) -> Spec:
    """Error bars that need not be symmetric."""
    pairs = list(zip(values, intervals, strict=True))
    above, below = (
        [None if value is None or not ends else abs(ends[end] - value) for value, ends in pairs]
        for end in (1, 0)
    )
    return {"array": above, "arrayminus": below, "thickness": 1.3, "width": 3, "color": colour}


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
        widths: Sequence[float] = (),
    ) -> None:
        """`widths` are the columns' relative ones. By default they are equal."""
        self.widths = widths or [1] * columns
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
            "images": [],
        }

    def panel(self, row: int, column: int, x: Spec, y: Spec, title: str = "") -> Spec:
        """Add a panel. The result names its axes, for `add`.

        A row's panels share the first one's y labels, unless `y` has a `side` for its own.
        """
        number = row * self.columns + column + 1
        suffix = str(number) if number > 1 else ""
        between = 0.025
        unit = (1 - between * (self.columns - 1)) / sum(self.widths)
        width, left = (
            unit * self.widths[column],
            unit * sum(self.widths[:column]) + between * column,
        )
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
            **(y | {"showticklabels": False, "title": None} if column and "side" not in y else y),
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

    def picture(self, panel: Spec, address: str, x: float, y: float, size: Sequence[float]) -> None:
        """An image, fitted into a box in the panel's units. (x, y) is the middle of its bottom."""
        place = {"x": x, "y": y, "xanchor": "center", "yanchor": "bottom"}
        box = {"xref": panel["xaxis"], "yref": panel["yaxis"], "sizex": size[0], "sizey": size[1]}
        self.layout["images"].append({"source": address, **place, **box})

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


def slant(labels: Sequence[str], characters: float) -> tuple[Spec, int]:
    """An axis's angle and the pixels that its labels need, if each has room for `characters`."""
    longest = max(map(len, labels), default=0)
    if longest <= max(characters - 1, 2):
        return {"tickangle": 0}, 26
    return {"tickangle": -40}, 26 + 4 * longest
