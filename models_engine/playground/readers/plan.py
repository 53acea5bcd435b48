"""Decide from a file's first rows which layout it has and which columns to read."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from models_engine.errors import InputError
from models_engine.playground.readers import columns
from models_engine.playground.readers.columns import Point, matching
from models_engine.playground.readers.options import Choice, ChoiceNeeded, Layout, ReadOptions
from models_engine.tables import Table, is_number, key, listed, open_table, quoted

_BOXES: tuple[tuple[Literal["size", "corner"], tuple[str, ...]], ...] = (
    ("size", ("bbleft left bboxleft", "bbtop top bboxtop", "bbwidth width w", "bbheight height h")),
    ("corner", ("xmin x1", "ymin y1", "xmax x2", "ymax y2")),
)


@dataclass
class Plan:
    """Columns by index. `bodies` gives each object's points; with `ids`, its one entry is all's."""

    table: Table
    format: str
    bodies: dict[str, list[Point]] = field(default_factory=dict)
    time: int | None = None
    time_unit: str | None = None
    ids: list[int] = field(default_factory=list)
    box: Literal["size", "corner"] | None = None
    degrees: bool = False
    unit: str = ""


def make_plan(path: Path, options: ReadOptions, layout: Layout) -> Plan:
    """Work out how to read the file, recording each decision in `layout` as it is made."""
    table = open_table(path, lambda row: _is_header(row, options))
    numeric = sum(map(is_number, table.names)) * 2 >= sum(map(bool, table.names))
    numeric = numeric and not table.recognised
    if numeric:
        table = table.without_header()
    table, units = _with_full_header(table)
    layout.columns = names = table.names

    framed = not table.recognised or matching(names[:1], columns.FRAMES)
    if options.format in ("mot", "eth") and framed:
        plan = _positional(table, options.format)
    elif numeric and not options.x_column:
        raise ChoiceNeeded(
            "The file has no header. Name its format (mot for boxes, eth for "
            '"frame id x y"), or add a first row such as "t,id,x,y".'
        )
    elif _is_deeplabcut(table):
        plan = _deeplabcut(table)
    else:
        plan = _named(table, options)
    _apply_choices(plan, options)
    points = [point for body in plan.bodies.values() for point in body]
    if plan.time is not None:
        stated = columns.time_unit_of(names[plan.time]) or columns.time_unit_named(units[plan.time])
        plan.time_unit = options.time_unit or plan.time_unit or stated
        layout.time_column, layout.time_unit = names[plan.time], plan.time_unit
    layout.format = plan.format
    layout.id_column = names[plan.ids[0]] if plan.ids else None
    if len(points) == 1:
        layout.x_column, layout.y_column = names[points[0].x], names[points[0].y]
    _check(plan, points)
    stated = columns.split_unit(names[points[0].x])[1] or units[points[0].x].strip("()[] -")
    plan.unit = options.unit or ("m" if plan.degrees else stated[:20] or plan.unit)
    return plan


def _is_header(row: list[str], options: ReadOptions) -> bool:
    if sum(map(bool, row)) < 2 or sum(map(is_number, row)) * 2 > len(row):
        return False
    if options.x_column and options.x_column in row:
        return True
    # Split at the wrong separator, a header can still hold an x and a y, among unsplit cells.
    if any(cell.count(mark) > 1 for cell in row for mark in ",;\t|"):
        return False
    return bool(columns.find_points(row) or _box(row) or _degrees(row))


def _with_full_header(table: Table) -> tuple[Table, list[str]]:
    """Give each column a distinct name, and step over rows of labels and units below the header."""
    names, above = list(table.names), table.above
    if sum(key(name) == "x" for name in names) > 1 and len(above) > 1:
        group = ""
        for at, name in enumerate(table.names):
            group = above[-2][at] or group
            if key(name) in ("x", "y", "z", *columns.CONFIDENCES.split()):
                names[at] = f"{group} {name}".strip()
            names[at] = names[at] or above[-2][at]
    seen: Counter[str] = Counter()
    for at, name in enumerate(names):
        seen[name] += 1
        if not name or seen[name] > 1:
            names[at] = f"{name} (column {at + 1})" if name else f"column {at + 1}"

    units, skip = [""] * len(names), table.skip
    below = [(at, row) for at, row in enumerate(table.grid.head) if at >= skip and any(row)]
    for at, row in below[:3] if table.recognised else []:
        if any(re.match(r"[+-]?[.,]?\d|(?i:nan?)$", cell) for cell in row):
            break
        units, skip = row + [""] * len(names), at + 1
    skip = table.skip if _is_deeplabcut(table) else skip
    return replace(table, names=tuple(names), skip=skip), units


def _positional(table: Table, format: str) -> Plan:
    width = max((sum(map(bool, row)) for row in table.sample), default=len(table.names))
    plan = Plan(table, format, time=0, time_unit="frames", ids=[1])
    if format == "mot" and min(width, len(table.names)) >= 6:
        flag = 6 if len(table.names) > 6 else None
        plan.bodies = {"": [Point("", 2, 3, flag), Point("", 4, 5)]}
        plan.box, plan.unit = "size", "px"
    elif format == "eth" and width in (4, 8) and width <= len(table.names):
        plan.bodies = {"": [Point("", 2, 3 if width == 4 else 4)]}
    else:
        expected = (
            'MOT rows begin "frame, id, left, top, width, height"'
            if format == "mot"
            else 'ETH/UCY rows are "frame id x y" or "frame id x z y vx vz vy"'
        )
        raise ChoiceNeeded(f"{expected}, but rows here have {width} values. Check the format.")
    return plan


def _is_deeplabcut(table: Table) -> bool:
    labels = [set(map(key, row)) for row in table.above[-2:]]
    return len(labels) == 2 and "bodyparts" in labels[0] and "coords" in labels[1]


def _deeplabcut(table: Table) -> Plan:
    coords = [key(cell) for cell in table.above[-1]][: len(table.names)]
    label = coords.index("coords")
    *higher, parts, _ = table.above
    several = higher and key(higher[-1][label]) != "scorer" and all(higher[-1][label + 1 : 3])
    owners = higher[-1] if several else [""] * len(coords)
    found: dict[tuple[str, str], dict[str, int]] = {}
    for at, coord in enumerate(coords):
        if coord in ("x", "y", "likelihood"):
            found.setdefault((owners[at] or "animal", parts[at]), {})[coord] = at
    plan = Plan(table, "deeplabcut", time=label, time_unit="frames", unit="px")
    for (owner, part), axes in found.items():
        if "x" not in axes or "y" not in axes:
            raise InputError(f"{quoted(part)} of {quoted(owner)} lacks its x or its y column.")
        point = Point(part, axes["x"], axes["y"], axes.get("likelihood"))
        plan.bodies.setdefault(owner, []).append(point)
    return plan


def _named(table: Table, options: ReadOptions) -> Plan:
    names, sample = table.names, table.sample
    times = columns.time_columns(names)
    times.sort(key=lambda at: not any(row[at] for row in sample))
    plan = Plan(table, "long", time=times[0] if times else None, ids=matching(names, columns.IDS))
    if options.id_column:
        plan.ids = [_column(table, options.id_column, "id_column")]
    points = columns.find_points(names)
    plain = [point for point in points if not point.name]
    tracked = bool(options.id_column or matching(names, columns.TRACKS))
    box = _box(names)

    if options.format in ("wide", "idtracker"):
        plan.ids = []
    if plan.ids and plain:
        _check_one_plain_point(names, plain[0], options)
        plan.bodies = {"": plain[:1]}
        if matching(names, "positiont") and matching(names, "trackid"):
            plan.format = "trackmate"
    elif plan.ids and box and (tracked or box[0] == "size" or _repeats(sample, plan.time)):
        plan.box, plan.bodies = box[0], {"": box[1]}
    elif not points and (point := _degrees(names)):
        plan.bodies, plan.degrees = {"": [point]}, True
    elif plan.ids and (tracked or len(points) < 2 or options.format == "sleap"):
        plan.bodies = {"": points}
        if len(points) > 1 or matching(names, "instancescore"):
            plan.format, plan.unit = "sleap", "px" if matching(names, "frameidx") else ""
    elif len(points) == 1 and plain:
        plan.bodies = {"": plain}
    elif points:
        _spread(plan, points)
    return plan


def _spread(plan: Plan, points: list[Point]) -> None:
    """One pair of columns for each object, or for each of its parts as `fly1.head.x`."""
    names = plan.table.names
    if lone := columns.unpaired(names, points):
        raise InputError(f"Column {quoted(lone[0])} has no partner: each object needs x and y.")
    if repeated := [names[point.x] for point in points if _is_repeated(names, point)]:
        raise InputError(f"Two columns are named {quoted(repeated[0])}. Rename or remove one.")
    plan.ids, plan.format = [], "wide"
    if matching(names, "frameidx") and all("." in point.name for point in points):
        plan.format, plan.unit = "sleap", "px"
    elif all(re.fullmatch(r"[# ]*[xX]\d+", names[point.x]) for point in points):
        plan.format = "idtracker"
    for point in points:
        name = point.name.split(".")[0] if plan.format == "sleap" else point.name
        if name in plan.bodies and plan.format != "sleap":
            name = names[point.x]
        plan.bodies.setdefault(name or "object", []).append(point)


def _is_repeated(names: tuple[str, ...], point: Point) -> bool:
    return any(name.startswith(f"{names[point.x]} (column ") for name in names)


def _check_one_plain_point(names: tuple[str, ...], point: Point, options: ReadOptions) -> None:
    if _is_repeated(names, point) and not options.x_column:
        raise ChoiceNeeded(
            f"Two columns are named {quoted(names[point.x])}. Choose the x and y columns.",
            "x_column",
        )


def _repeats(sample: list[list[str]], time: int | None) -> bool:
    return time is not None and len({row[time] for row in sample}) < len(sample)


def _box(
    names: list[str] | tuple[str, ...],
) -> tuple[Literal["size", "corner"], list[Point]] | None:
    for kind, sides in _BOXES:
        found = [matching(names, side) for side in sides]
        if all(found) and not matching(names, "x3"):
            return kind, [Point("", found[0][0], found[1][0]), Point("", found[2][0], found[3][0])]
    return None


def _degrees(names: list[str] | tuple[str, ...]) -> Point | None:
    east, north = matching(names, columns.LONGITUDES), matching(names, columns.LATITUDES)
    return Point("", east[0], north[0]) if east and north else None


def _apply_choices(plan: Plan, options: ReadOptions) -> None:
    table = plan.table
    if options.time_column:
        time = _column(table, options.time_column, "time_column")
        plan.time, plan.time_unit = time, plan.time_unit if time == plan.time else None
    if options.id_column and plan.format != "deeplabcut":
        plan.ids = [_column(table, options.id_column, "id_column")]
    if options.x_column or options.y_column:
        x = _column(table, options.x_column, "x_column")
        y = _column(table, options.y_column, "y_column")
        if x == y:
            raise ChoiceNeeded("The x and y columns are the same. Choose two.", "y_column")
        if [[(point.x, point.y) for point in body] for body in plan.bodies.values()] != [[(x, y)]]:
            plan.bodies, plan.box = {"": [Point("", x, y)]}, None
            plan.degrees = _degrees(table.names) == Point("", x, y)
            plan.ids = plan.ids or matching(table.names, columns.IDS)
            plan.format = plan.format if plan.format == "trackmate" else "long"


def _column(table: Table, name: str | None, choice: Choice) -> int:
    what = choice.replace("_", " ")
    if not name:
        raise ChoiceNeeded(f"Choose the {what} too.", choice)
    if name in table.names:
        return table.names.index(name)
    alike = [at for at, other in enumerate(table.names) if key(other) == key(name)]
    if len(alike) != 1:
        raise ChoiceNeeded(
            f"There is no column {quoted(name)}. Choose the {what} from {listed(table.names)}.",
            choice,
        )
    return alike[0]


def _check(plan: Plan, points: list[Point]) -> None:
    names = plan.table.names
    if not points:
        lone = columns.unpaired(names, [])
        cause = (
            f"Column {quoted(lone[0])} has no partner: a position needs both an x and a y column."
            if lone
            else "No columns are named as x and y positions."
        )
        raise ChoiceNeeded(
            f"{cause} The columns are {listed(names)}. Choose the x and y columns, or rename them.",
            "x_column",
        )
    if plan.time is None and plan.format != "idtracker":
        raise ChoiceNeeded(
            f"No column is named as a time or a frame number. The columns are {listed(names)}. "
            'Choose the time column, or name it "t" (seconds) or "frame".',
            "time_column",
        )
