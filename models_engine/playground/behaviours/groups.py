"""Compare groups of recordings, such as treatments, with the recording as the unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.behaviours.differences import (
    GroupDifference,
    can_tell_apart,
    differences,
)
from models_engine.playground.behaviours.intervals import seconds_in, within
from models_engine.playground.behaviours.measures import BEHAVIOURS, Measures
from models_engine.playground.motion.arrays import Floats

ALPHA = 0.05
MAX_GROUPS = 12
MEASURES = {"seconds": "seconds a minute", "bouts": "bouts a minute", "latency": "latency (s)"}
SHORTEST_SHARE = 0.5
"""A recording is left out if it is shorter than this share of every group's median length."""
EQUALLY_LONG = 1.1
"""A recording that is longer than the shortest by more than this factor is analysed again."""
NO_PAIRS = "No recording in these groups has two animals in view together."
_CONTROL = re.compile(r"(?i)\b(controls?|ctrl|vehicle|veh|saline|sham|placebo|baseline|wt|wild)")


@dataclass(frozen=True)
class GroupComparison:
    """Each group against `reference`, over the first `window` seconds of every recording.

    `used` and `left_out` give positions in each group's list of recordings. `measures` has, for
    each behaviour and measure, the `values` of each group's used recordings, and for seconds the
    group's mean `chance` level. `rows` has the differences, and `summary` a verdict on each group.
    Every field is made of JSON types.
    """

    reference: str
    window: float
    used: dict[str, list[int]]
    left_out: dict[str, list[int]]
    measures: list[dict[str, Any]]
    rows: list[dict[str, Any]]
    summary: list[str]
    notes: list[str]


def compare_groups(
    groups: Mapping[str, Sequence[Measures]], reference: str | None = None
) -> GroupComparison:
    """If the groups do not differ, any `reliable` row at all appears at most 5% of the time.

    The reference is by default the group whose name suggests a control, or else the first.
    """
    reference = _check(groups, reference)
    groups = {reference: groups[reference], **groups}
    window, used = _common_window(groups)
    included = [groups[name][at] for name in groups for at in used[name]]
    behaviours, notes = _behaviours(included), []
    if max(m.duration for m in included) > EQUALLY_LONG * window:
        notes.append(f"The recordings differ in length, so each is cut to {window:,.0f} s.")
    members = {name: [_cut(groups[name][at], window) for at in used[name]] for name in groups}
    columns = [(behaviour, measure) for behaviour in behaviours for measure in MEASURES]
    values = {
        name: np.reshape([_values(m, behaviours, window) for m in group], (-1, len(columns)))
        for name, group in members.items()
    }
    others = [name for name in groups if name != reference]
    rows, summary = [], []
    for name in others:
        own = _contrast(name, reference, values, columns, ALPHA / len(others))
        rows += own
        summary.append(_verdict(own))
    measures = [
        {
            "behaviour": behaviour,
            "measure": measure,
            "values": {name: values[name][:, at].round(4).tolist() for name in groups},
            "chance": {
                name: _chance(group, behaviour) if measure == "seconds" else None
                for name, group in members.items()
            },
        }
        for at, (behaviour, measure) in enumerate(columns)
    ]
    left_out = {name: sorted(set(range(len(groups[name]))) - set(used[name])) for name in groups}
    return GroupComparison(reference, window, used, left_out, measures, rows, summary, notes)


def _check(groups: Mapping[str, Sequence[Measures]], reference: str | None) -> str:
    if not 2 <= len(groups) <= MAX_GROUPS:
        raise InputError(f"A comparison takes 2 to {MAX_GROUPS} groups, not {len(groups)}.")
    if reference is None:
        return next((name for name in groups if _CONTROL.search(name)), next(iter(groups)))
    if reference not in groups:
        raise InputError(f"There is no group “{reference}”. The groups are {', '.join(groups)}.")
    return reference


def _common_window(groups: Mapping[str, Sequence[Measures]]) -> tuple[float, dict[str, list[int]]]:
    """The length of the shortest recording that is used, and which recordings are.

    Rates over unequal lengths would differ whenever animals habituate, and a longer recording
    has longer latencies. So all are cut to one length, which an aborted recording must not set.
    """
    lengths = [[m.duration for m in group if m.by_pair] for group in groups.values()]
    if not any(lengths):
        raise InputError(NO_PAIRS)
    least = SHORTEST_SHARE * min(np.median(group) for group in lengths if group)
    window = min(length for group in lengths for length in group if length >= least)
    used = {
        name: [k for k, m in enumerate(group) if m.duration >= window and _minutes(m, window) > 0]
        for name, group in groups.items()
    }
    return window, used


def _cut(measures: Measures, window: float) -> Measures:
    """A pursuit beats chance more easily in a longer recording, so the test must be made again."""
    is_long = measures.duration > EQUALLY_LONG * window
    return measures.cut(window) if is_long and measures.cut else measures


def _behaviours(recordings: list[Measures]) -> list[str]:
    if not recordings:
        raise InputError(NO_PAIRS)
    if len({m.behaviours for m in recordings}) > 1:
        raise InputError("Measure every recording by one method and one definition of a chase.")
    return list(recordings[0].behaviours)


def _minutes(measures: Measures, window: float) -> float:
    """Minutes in view together up to `window`, summed over the pairs, each pair counted once."""
    edges = within(np.concatenate([np.empty((0, 2)), *measures.in_view]), window).ravel()
    order = np.argsort(edges, kind="stable")
    present = np.tile([1, -1], edges.size // 2)[order].cumsum()[:-1]
    return float((present * (present - 1) / 2) @ np.diff(edges[order])) / 60


def _values(measures: Measures, behaviours: list[str], window: float) -> list[float]:
    """`MEASURES` for each behaviour. With no bout, the latency is the whole window."""
    # Cutting may leave no pair, if the two had barely met. There are no bouts then either.
    minutes, values = _minutes(measures, window) or 1.0, []
    for behaviour in behaviours:
        bouts = within(measures.bouts_of(behaviour), window)
        latency = float(bouts[:, 0].min(initial=window))
        values += [seconds_in(bouts) / minutes, len(bouts) / minutes, latency]
    return values


def _chance(group: list[Measures], behaviour: str) -> float | None:
    """The group's mean chance level in seconds a minute, over its recordings."""
    rates = []
    for measures in group:
        known = [t.chance_seconds for t in measures.of(behaviour) if t.chance_seconds is not None]
        if known:
            rates.append(sum(known) / (_minutes(measures, measures.duration) or 1.0))
    return round(float(np.mean(rates)), 4) if rates else None


def _contrast(
    name: str,
    reference: str,
    values: dict[str, Floats],
    columns: list[tuple[str, str]],
    alpha: float,
) -> list[dict[str, Any]]:
    """A row for each measure. With too few recordings, `reliable` and the estimates are None."""
    base, own = values[reference], values[name]
    enough = can_tell_apart(len(base), len(own), alpha)
    found = differences(base, own, alpha) if enough else [None] * len(columns)
    empty = dict.fromkeys(field.name for field in fields(GroupDifference))
    empty |= {"reliable": False} if enough else {}
    return [
        {
            "group": name,
            "reference": reference,
            "behaviour": behaviour,
            "measure": measure,
            "recordings": len(own),
            "reference_recordings": len(base),
            "mean": float(own[:, at].mean()) if len(own) else None,
            "reference_mean": float(base[:, at].mean()) if len(base) else None,
            **(asdict(difference) if difference else empty),
        }
        for at, ((behaviour, measure), difference) in enumerate(zip(columns, found, strict=True))
    ]


def _verdict(rows: list[dict[str, Any]]) -> str:
    """What one group's rows show. The first difference is spelled out, one in time if any."""
    first = rows[0]
    name, reference = f"“{first['group']}”", f"“{first['reference']}”"
    sizes = f"{first['recordings']} and {first['reference_recordings']}"
    if first["reliable"] is None:
        return f"Too few recordings to compare {name} with {reference}: {sizes}."
    found = [row for row in rows if row["reliable"]]
    if not found:
        return f"No reliable difference between {name} and {reference} ({sizes} recordings)."
    main = min(found, key=lambda row: list(MEASURES).index(row["measure"]))
    others = {row["behaviour"]: None for row in found if row["behaviour"] != main["behaviour"]}
    also = ", ".join(BEHAVIOURS[behaviour].lower() for behaviour in others)
    return _finding(main, name, reference) + (f" They also differ in: {also}." if also else "")


def _finding(row: dict[str, Any], name: str, reference: str) -> str:
    more, less, unit = {
        "seconds": ("more time", "less time", "s a minute"),
        "bouts": ("more bouts", "fewer bouts", "a minute"),
        "latency": ("a later first bout", "an earlier first bout", "s"),
    }[row["measure"]]
    mean, base, gap, low, high = (
        np.format_float_positional(row[key], 3, fractional=False, trim="-").replace("-", "−")
        for key in ("mean", "reference_mean", "difference", "low", "high")
    )
    g = f"{row['g']:.1f}".replace("-", "−")
    return (
        f"{BEHAVIOURS[row['behaviour']]}: {more if row['difference'] > 0 else less} in {name} than "
        f"in {reference}, {mean} against {base} {unit} (difference {gap}, 95% interval {low} to "
        f"{high}; g = {g})."
    )
