"""A fit in figures and tables: the held-out comparison, and each parameter's likelihood."""

from collections import defaultdict
from math import ceil, log10

from models_engine.comparison import Fit
from models_engine.comparison.estimates import ParameterFit
from models_engine.figures.canvas import (
    ACCENT,
    GUIDE,
    INK,
    Canvas,
    interval_bars,
    labelled,
    model_marker,
    plain,
    tick_label,
    titled,
    top_margin,
)
from models_engine.figures.figure import Figure, Spec, Stamp
from models_engine.figures.tables import MISSING, TextTable, number, with_interval

MAX_COLUMNS = 4
WIDTH = 640
AXIS_PADDING = 0.07
NEAR_CUTOFFS = 6
"""A view near the best fit goes down to this many times the 95% cut-off."""
CURVES = {
    "Other parameters refitted": ("log_likelihood", {"color": ACCENT, "width": 2.5}),
    "Others at their defaults": ("at_defaults", {"color": "#c98a00", "dash": "dash"}),
}
RESPONSE_NAMES = {
    "noise": "Noise",
    "band": "Width of the middle options",
    "lapse": "Lapses",
    "shrug": "Neutral answers",
    "extreme": "Answers at the ends",
}

Profiled = list[tuple[str, ParameterFit]]
"""Parameters that have a profile, each with its model's name."""


def fit_figures(fit: Fit, stamp: Stamp) -> dict[str, Figure]:
    figures = (held_out_figure(fit, stamp), likelihood_figure(fit, stamp))
    return {each.name: each for each in figures if each}


def held_out_figure(fit: Fit, stamp: Stamp) -> Figure | None:
    """None unless the fit names a best model, and there is another to compare with it."""
    if not fit.best_model or len(fit.models) < 2:
        return None
    names, count = [tick_label(name, 22) for name in fit.models], len(fit.models)
    canvas = Canvas(stamp, panel_height=34 * count, top=top_margin() + 4)
    x = titled(f"Held-out log likelihood, relative to {tick_label(fit.best_model)}")
    panel = canvas.panel(0, 0, x, labelled(names) | {"range": [count - 0.5, -0.5]})
    canvas.add(panel, x=[0, 0], y=[-0.5, count - 0.5], **GUIDE)
    for place, (name, model) in enumerate(fit.models.items()):
        value, interval = model.held_out_difference, model.held_out_interval
        marker = model_marker(place)
        canvas.add(
            panel,
            mode="markers",
            x=[value],
            y=[place],
            marker=marker,
            error_x=interval_bars([value], [interval], marker["color"]),
            hovertext=[f"{plain(name)}: {with_interval(value, interval, 2)}"],
        )
    description = "How well each fitted model predicts a held-out participant, against the best"
    return Figure("held-out", description, {"": canvas.spec()}, columns=1)


def likelihood_figure(fit: Fit, stamp: Stamp) -> Figure | None:
    """A view near the best fit for each parameter, the most finely searched first; then all."""
    by_symbol: dict[str, Profiled] = defaultdict(list)
    searched: dict[str, int] = {}
    for name, model in fit.models.items():
        for each in model.parameters:
            if each.profile:
                by_symbol[_symbol(each)].append((name, each))
                searched[_symbol(each)] = len(each.profile.values)
    if not by_symbol:
        return None
    symbols = sorted(by_symbol, key=lambda symbol: -searched[symbol])
    views = {symbol: _profiles(by_symbol[symbol], stamp, near=True) for symbol in symbols}
    views["Whole range"] = _profiles([p for s in symbols for p in by_symbol[s]], stamp, near=False)
    return Figure("likelihood", "The profile likelihood of each parameter", views, WIDTH)


def fit_table(fit: Fit) -> TextTable:
    return TextTable(
        "Fitted models",
        ["Model", "Held-out log likelihood", f"Against {fit.best_model or 'the best'}", "Best for"],
        [
            [name, number(model.held_out, 2), _against_best(fit, name), _best_for(fit, name)]
            for name, model in fit.models.items()
        ],
    )


def parameters_table(fit: Fit) -> TextTable:
    """A star marks a parameter that the data do not identify."""
    return TextTable(
        "Fitted parameters",
        ["Model", "Parameter", "Default", "Fitted [95% interval]", "Meaning"],
        [
            [
                name,
                _symbol(each),
                f"{each.default:g}",
                "{:g} [{:g}, {:g}]".format(each.estimate, *each.interval)
                + ("" if each.identified else " *"),
                each.meaning,
            ]
            for name, model in fit.models.items()
            for each in model.parameters
        ],
    )


def response_table(fit: Fit) -> TextTable:
    fitted = {name: vars(model.response) for name, model in fit.models.items()}
    fields = list(next(iter(fitted.values()), ()))
    return TextTable(
        "Fitted response models",
        ["Model", *(RESPONSE_NAMES.get(field, field.capitalize()) for field in fields)],
        [[name, *(number(own[field]) for field in fields)] for name, own in fitted.items()],
    )


def fit_notes(fit: Fit) -> list[str]:
    return [note for model in fit.models.values() for note in model.notes]


def _symbol(parameter: ParameterFit) -> str:
    return parameter.symbol or parameter.name


def _against_best(fit: Fit, name: str) -> str:
    if name == fit.best_model:
        return MISSING
    model = fit.models[name]
    shown = with_interval(model.held_out_difference, model.held_out_interval, 2)
    return f"{shown}, counts as a tie" if name in fit.tied_with else shown


def _best_for(fit: Fit, name: str) -> str:
    if not any(fit.participant_counts.values()):
        return MISSING
    shown = f"{fit.participant_counts[name]:,} of {fit.participants:,}"
    ties = sum(each.best_model == name and bool(each.tied_with) for each in fit.by_participant)
    return f"{shown} ({ties:,} tied)" if ties else shown


def _padded(low: float, high: float) -> list[float]:
    """Keeps the end labels of neighbouring panels apart, and a default at either end in sight."""
    margin = AXIS_PADDING * (high - low)
    return [low - margin, high + margin]


def _profiles(parameters: Profiled, stamp: Stamp, near: bool) -> Spec:
    columns = min(len(parameters), MAX_COLUMNS)
    rows = ceil(len(parameters) / columns)
    top = top_margin([*CURVES, "95% cut-off", "Default"], WIDTH, 2)
    canvas = Canvas(stamp, rows, columns, 220 if rows == 1 else 150, 92, top + 8)
    profiles = [each.profile for _, each in parameters if each.profile]
    cutoff = min(profile.cutoff for profile in profiles)
    lowest = min(cutoff, *(min(each.log_likelihood + each.at_defaults) for each in profiles))
    floor = NEAR_CUTOFFS * cutoff if near else 1.05 * lowest
    y = titled("Relative log likelihood") | {"range": [floor, -floor / 15]}
    for place, ((name, each), profile) in enumerate(zip(parameters, profiles, strict=True)):
        values, symbol = profile.values, plain(_symbol(each))
        # The axis runs to the next value beyond those that are in sight, and takes in the default.
        seen = [n for n, height in enumerate(profile.log_likelihood) if height > floor] or [0]
        ends = [values[max(seen[0] - 2, 0)], values[min(seen[-1] + 2, len(values) - 1)]]
        ends = [min(ends[0], each.default), max(ends[1], each.default)]
        x = titled(symbol) | {"range": _padded(*ends), "nticks": 6}
        if each.log_scale:
            x |= {"type": "log", "range": _padded(*map(log10, ends))}
            ticks = [value for value in values if ends[0] <= value <= ends[1]]
            x |= {"tickvals": ticks[:: ceil(len(ticks) / 5)], "tickformat": ".2~g"}
        title = f"<b>{tick_label(name, 20)}</b><br>{symbol} = {each.estimate:g}"
        panel = canvas.panel(*divmod(place, columns), x, y, f"{title}, default {each.default:g}")
        for label, (key, line) in CURVES.items():
            heights = getattr(profile, key)
            canvas.add(panel, label, mode="lines", x=values, y=heights, line=line, hoverinfo="x+y")
        canvas.add(panel, "95% cut-off", x=ends, y=[profile.cutoff] * 2, **GUIDE)
        line = {"color": INK, "width": 1}
        canvas.add(panel, "Default", mode="lines", x=[each.default] * 2, y=[floor, 0], line=line)
    return canvas.spec()
