"""A collection's heat map and groups."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from experiment_app.recordings.file_names import without_shared_words
from models_engine.figures.canvas import INK, MUTED, Canvas, labelled, plain, tick_label, titled
from models_engine.figures.figure import Figure, Spec
from models_engine.figures.stories import COLOURS, recording_stamp
from models_engine.playground.behaviours import BEHAVIOURS
from models_engine.playground.behaviours.groups import MEASURES

MAX_NAMED = 60
LONGEST_NAME = 22
GROUP_HEIGHT = 34
RELIABLE = "#3646b8"
MEASURE_VIEWS = {"seconds": "Time", "bouts": "Bouts", "latency": "Latency"}
SHADES = [[0, "#f6f5f1"], [0.5, "#a9b2ee"], [1, "#222e86"]]


def similarity_figure(comparison: dict[str, Any], title: str, simulated: bool) -> Figure:
    """Rows and columns run group by group, so like games form dark squares."""
    order = [index for group in comparison["groups"] for index in group]
    names = [comparison["recordings"][index]["name"] for index in order]
    named = len(order) <= MAX_NAMED
    side = min(max(20 * len(order), 300), 760)
    canvas = Canvas(
        recording_stamp(title, simulated), panel_height=side, top=32, bottom=130 if named else 20
    )
    # A leading number keeps two files of one name from sharing a row.
    keys = [f"{place}. {plain(name)}" for place, name in enumerate(names, 1)]
    axis = {
        **{"type": "category", "showgrid": False, "showline": False, "constrain": "domain"},
        **{"showticklabels": named, "ticks": "", "tickfont": {"size": 11}},
        **{"tickvals": keys, "ticktext": distinct_labels(names)},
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
    return Figure("similarity", description, {"": canvas.spec()}, min_width=min(side + 240, 620))


def distinct_labels(names: list[str]) -> list[str]:
    """Short labels, no two alike. Names that would shorten alike lose the words that they share."""
    labels = [tick_label(name, LONGEST_NAME) for name in names]
    alike = defaultdict(list)
    for at, label in enumerate(labels):
        alike[label].append(at)
    for places in alike.values():
        for at, name in zip(places, without_shared_words([names[k] for k in places]), strict=True):
            labels[at] = tick_label(name, LONGEST_NAME)
    counts = Counter(labels)
    return [f"{at}. {label}" if counts[label] > 1 else label for at, label in enumerate(labels, 1)]


def groups_figure(table: dict[str, Any], title: str) -> Figure:
    """A row for each behaviour: a dot for each recording, beside the groups' differences."""
    compared = table["groups"]
    names, stamp = compared["names"], recording_stamp(title, compared["simulated"])
    files = {
        name: [table["recordings"][k]["file"] for k in compared["used"][name]] for name in names
    }
    groups = labelled([tick_label(name) for name in names]) | {"range": [len(names) - 0.5, -0.5]}
    views = {}
    for measure, view in MEASURE_VIEWS.items():
        shown = [entry for entry in compared["measures"] if entry["measure"] == measure]
        canvas = Canvas(stamp, len(shown), 2, GROUP_HEIGHT * len(names), gap=72, top=76)
        for row, entry in enumerate(shown):
            largest = max(value for values in entry["values"].values() for value in values)
            largest = max(largest, *(level or 0 for level in entry["chance"].values())) or 1
            unit = titled(MEASURES[measure].capitalize())
            unit |= {"range": [-0.03 * largest, 1.05 * largest]}
            panel = canvas.panel(row, 0, unit, groups, f"<b>{BEHAVIOURS[entry['behaviour']]}</b>")
            for place, name in enumerate(names):
                _add_group(canvas, panel, place, entry, name, files[name])
            _add_differences(canvas, row, groups, compared, entry)
        views[view] = canvas.spec()
    description = "Each recording's value by group, and each group's difference from the reference"
    return Figure("groups", description, views, min_width=620)


def _add_group(
    canvas: Canvas, panel: Spec, place: int, entry: dict[str, Any], name: str, files: list[str]
) -> None:
    values = entry["values"][name]
    if not values:
        return
    canvas.add(
        panel,
        "Recording",
        x=values,
        y=(place + 0.27 * np.sin(2.4 * np.arange(len(values)))).round(3).tolist(),  # spread out
        mode="markers",
        marker={"color": COLOURS[0], "size": 7, "opacity": 0.55},
        hovertext=[f"{plain(file)}: {v:.3g}" for file, v in zip(files, values, strict=True)],
    )
    marks = {
        "Mean": (float(np.mean(values)), {"symbol": "line-ns-open", "size": 20, "color": INK}),
        "Chance": (
            entry["chance"][name],
            {"symbol": "x-thin-open", "size": 9, "color": COLOURS[1]},
        ),
    }
    for label, (value, marker) in marks.items():
        if value is not None:
            point: Spec = {"x": [value], "y": [place], "hovertext": f"{label}: {value:.3g}"}
            canvas.add(
                panel, label, mode="markers", marker=marker | {"line": {"width": 2}}, **point
            )


def _add_differences(
    canvas: Canvas, row: int, groups: Spec, compared: dict[str, Any], entry: dict[str, Any]
) -> None:
    tested = [
        found
        for found in compared["rows"]
        if found["low"] is not None
        and (found["behaviour"], found["measure"]) == (entry["behaviour"], entry["measure"])
    ]
    reach = 1.1 * max((abs(found[end]) for found in tested for end in ("low", "high")), default=0)
    axis = titled(f"Difference from {tick_label(compared['reference'])}, with its 95% interval")
    axis |= {"range": [-reach, reach], "zeroline": True, "zerolinecolor": MUTED}
    panel = canvas.panel(row, 1, axis, groups)
    for found in tested:
        colour, middle = RELIABLE if found["reliable"] else MUTED, found["difference"]
        canvas.add(
            panel,
            "Reliable difference" if found["reliable"] else "Not reliable",
            x=[middle],
            y=[compared["names"].index(found["group"])],
            error_x={"array": [found["high"] - middle], "color": colour, "width": 0},
            mode="markers",
            marker={
                "symbol": "square" + "-open" * (not found["reliable"]),
                "size": 9,
                "color": colour,
            },
            hovertext=f"{middle:.3g} ({found['low']:.3g} to {found['high']:.3g})",
        )
