"""Arranging stimuli in rows by their own factors."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil, inf, isnan
from operator import getitem

from models_engine.stimuli import StimulusSet

ROW_LENGTH = 14
UNSET = "unset"
MIN_CROSSING_FILL = 0.85
"""The share of its places that a crossing of factors must fill to be drawn as one."""
ARROWS = {"RL": "→ ←", "RR": "→ →", "LL": "← ←", "LR": "← →"}


@dataclass(frozen=True)
class Row:
    """`stimuli` holds an index into the set for each label, or None where the set has a hole."""

    title: str
    labels: list[str]
    stimuli: list[int | None]


@dataclass(frozen=True)
class StimulusLayout:
    """`across` is the factor along each row, or None when rows list stimuli by id."""

    across: str | None
    rows: list[Row]


def lay_out(stimuli: StimulusSet) -> StimulusLayout:
    """Cross the factors if they tell all stimuli apart, or else group by the coarser ones."""
    names = dict.fromkeys(name for stimulus in stimuli for name in stimulus.factors)
    values = {name: [stimulus.factors.get(name, UNSET) for stimulus in stimuli] for name in names}
    factors = {name: levels for name, levels in values.items() if len(set(levels)) > 1}
    count = len(stimuli)

    for across in sorted(factors, key=lambda name: -len(set(factors[name]))):
        levels = in_order(factors[across])
        groups = _groups({name: factors[name] for name in factors if name != across}, count)
        places = {
            title: {factors[across][index]: index for index in members}
            for title, members in groups.items()
        }
        apart = sum(map(len, places.values())) == count
        if apart and count >= MIN_CROSSING_FILL * len(levels) * len(groups):
            rows = [Row(title, levels, list(map(at.get, levels))) for title, at in places.items()]
            return StimulusLayout(across, _wrapped(rows))

    grouping: dict[str, list[str]] = {}
    for name, levels in factors.items():
        if count >= 3 * len(_groups(grouping | {name: levels}, count)):
            grouping[name] = levels
            if max(map(len, _groups(grouping, count).values())) <= ROW_LENGTH:
                break
    rows = [
        Row(title, [stimuli.stimuli[index].id for index in members], [*members])
        for title, members in _groups(grouping, count).items()
    ]
    return StimulusLayout(None, _wrapped(rows))


def in_order(levels: list[str]) -> list[str]:
    """Numbers ascend; anything else follows them, in the set's own order."""
    return sorted(dict.fromkeys(levels), key=_as_number)


def _as_number(level: str) -> float:
    try:
        return inf if isnan(float(level)) else float(level)
    except ValueError:
        return inf


def _groups(factors: dict[str, list[str]], count: int) -> dict[str, list[int]]:
    """The indices of the stimuli with each combination of levels, by its title."""
    ranks = [{level: n for n, level in enumerate(in_order(own))} for own in factors.values()]
    combinations = [tuple(own[index] for own in factors.values()) for index in range(count)]
    groups = defaultdict(list)
    for index in sorted(range(count), key=lambda n: [*map(getitem, ranks, combinations[n])]):
        groups[" · ".join(map(level_name, factors, combinations[index]))].append(index)
    return groups


def level_name(factor: str, level: str) -> str:
    arrows = ARROWS.get(level) if factor == "movement" else None
    return f"{arrows} ({level})" if arrows else f"{factor}: {level}"


def _wrapped(rows: list[Row]) -> list[Row]:
    """Break long rows into even parts."""
    parts = []
    for row in rows:
        pieces = ceil(len(row.labels) / ROW_LENGTH)
        length = ceil(len(row.labels) / pieces)
        parts += [
            Row(row.title, row.labels[start : start + length], row.stimuli[start : start + length])
            for start in range(0, len(row.labels), length)
        ]
    return parts
