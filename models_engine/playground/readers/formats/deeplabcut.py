"""DeepLabCut: a pandas table whose columns are labelled (scorer, individual, body part, coord).

It is saved as HDF5, in pandas' "table" or "fixed" layout, or as CSV with a header row for each
level. Single-animal projects have no level for the individual.
"""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.playground.readers.binary.arrays import Arrays, as_texts, pickled_labels
from models_engine.playground.readers.binary.as_table import table_of
from models_engine.playground.readers.headers import body_parts
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import Table, is_number, key, quoted

CUTOFF = 0.6  # DeepLabCut's own default
_UNIQUE = "single"  # the individual that holds a project's unique body parts
_LEVELS = ("scorer", "individuals", "individual", "bodyparts", "coords")

Label = tuple[str, ...]
Columns = dict[Label, NDArray[Any]]


def cutoff_for(names: Sequence[str], points: list[Point]) -> float:
    """Tables of other layouts often carry DeepLabCut's likelihoods along."""
    scores = (names[point.confidence] for point in points if point.confidence is not None)
    return CUTOFF if any("likelihood" in name.lower() for name in scores) else 0


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    rows = [row for row in sheet.table.grid.head if any(row)][: len(sheet.above) + 5]
    width = len(sheet.names)
    levels = {
        level: (row + [""] * width)[:width]
        for row in rows
        for level in _LEVELS
        if level in map(key, set(row))
    }
    # In a tidy table, "individuals" and "bodyparts" are the names of two columns.
    if len({tuple(row) for row in levels.values()}) < 2:
        return None
    if "coords" not in levels or "bodyparts" not in levels:
        absent = "coords" if "bodyparts" in levels else "bodyparts"
        raise InputError(
            f'A header row is missing: a DeepLabCut file has a row that starts with "{absent}". '
            "Export it again, or restore the row."
        )
    coords = [key(cell) for cell in levels["coords"]]
    if "x" not in coords:
        return None
    owners = levels.get("individuals") or levels.get("individual") or [""] * width
    # Labelled frames have their image's path in up to three columns, with the file's name last.
    time = coords.index("coords")
    while coords[time + 1 : time + 2] == [""] and "x" in coords[time:]:
        time += 1
    return _describe(sheet.table, list(zip(owners, levels["bodyparts"], coords, strict=True)), time)


def describe_arrays(arrays: Arrays) -> TableSpec | None:
    groups = [name for name in arrays.names() if arrays.attribute("pandas_type", of=name)]
    if not groups:
        return None
    group = next((name for name in ("df_with_missing", "tracks") if name in groups), groups[0])
    read = _table_layout if arrays.has(f"{group}/table") else _fixed_layout
    index, columns = read(arrays, group)
    if not any(len(label) >= 3 and label[-1] == "x" for label in columns):
        raise InputError("This pandas table lacks DeepLabCut's column labels. Save it as CSV.")
    labels = [("", "", ""), *(("", *label[1:])[-3:] for label in columns)]
    table = table_of({"frame": index, **{" ".join(label[1:]): columns[label] for label in columns}})
    if len(table.names) < len(labels):
        raise InputError("The file holds the results of several scorers. Save each on its own.")
    spec = _describe(table, labels, time=0)
    if len(groups) > 1:
        spec.notes.append(f"Of the file's {len(groups)} tables, only {quoted(group)} was read.")
    return spec


def _table_layout(arrays: Arrays, group: str) -> tuple[NDArray[Any] | list[str], Columns]:
    records = arrays.read(f"{group}/table")
    columns: Columns = {}
    for block in (records.dtype.names or ())[1:]:
        if block.startswith("values_block"):
            labels = pickled_labels(arrays.attribute(f"{block}_kind", of=f"{group}/table"))
            columns |= zip(labels, records[block].T, strict=bool(labels))
    return _index(records["index"]), columns


def _fixed_layout(arrays: Arrays, group: str) -> tuple[NDArray[Any] | list[str], Columns]:
    def levels(axis: str) -> list[NDArray[Any]]:
        count = int(arrays.attribute(f"{axis}_nlevels", of=group) or 0)
        stems = ((f"{group}/{axis}_level{at}", f"{group}/{axis}_label{at}") for at in range(count))
        return [_labels(arrays.read(names), arrays.read(codes)) for names, codes in stems]

    columns: Columns = {}
    for block in range(int(arrays.attribute("nblocks", of=group) or 0)):
        labels = list(zip(*map(as_texts, levels(f"block{block}_items")), strict=True))
        values = arrays.read(f"{group}/block{block}_values")
        columns |= zip(labels, values.T, strict=bool(labels))
    return _index((levels("axis1") or [arrays.read(f"{group}/axis1")])[-1]), columns


def _labels(level: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    """As objects, so that a long text is not copied for each use."""
    labels: NDArray[Any] = (level.astype(object) if level.dtype.kind == "S" else level)[codes]
    return labels


def _index(values: NDArray[Any]) -> NDArray[Any] | list[str]:
    return values if values.dtype.kind in "iuf" else as_texts(values)


def _describe(table: Table, labels: Sequence[Label], time: int) -> TableSpec:
    """`labels` gives each column's individual, body part and coord."""
    found: dict[tuple[str, str], dict[str, int]] = {}
    for at, (owner, part, coord) in enumerate(labels):
        if coord in ("x", "y", "z", "likelihood"):
            axes = found.setdefault((owner or "animal", part), {})
            if axes.setdefault(coord, at) != at:
                raise InputError(
                    f"{quoted(part)} has two {coord} columns. A header row is missing, such as "
                    '"individuals". Export the file again, or restore the row.'
                )
    bodies: dict[str, list[Point]] = {}
    for (owner, part), axes in found.items():
        if "x" not in axes or "y" not in axes:
            raise InputError(f"{quoted(part)} of {quoted(owner)} lacks its x or its y column.")
        point = Point(part, axes["x"], axes["y"], axes.get("likelihood"), axes.get("z"))
        bodies.setdefault(owner, []).append(point)
    unassigned = bodies.pop(_UNIQUE, [])
    if list(bodies) == ["animal"] and not unassigned:
        bodies, unassigned = _animals_named_in_parts(bodies["animal"])
    images = any(row[time] and not is_number(row[time]) for row in table.sample[:1])
    spec = TableSpec(
        table, bodies, time, "frames", "px", frames_in_names=images, unassigned=unassigned
    )
    spec.cutoff = CUTOFF
    return spec


def _animals_named_in_parts(parts: list[Point]) -> tuple[dict[str, list[Point]], list[Point]]:
    """Single-animal projects track animals that look different as black_nose, white_nose, …"""
    groups: dict[str, list[Point]] = {}
    for point, owner in zip(parts, body_parts.owners([part.name for part in parts]), strict=True):
        groups.setdefault(owner, []).append(point)
    animals = {
        owner: body
        for owner, body in groups.items()
        if len(body) > 1 and body_parts.has_head([point.name for point in body])
    }
    if len(animals) < 2 or "" in animals:
        return {"animal": parts}, []
    return animals, [p for owner, body in groups.items() if owner not in animals for p in body]


READER = Reader(describe_table, describe_arrays)
