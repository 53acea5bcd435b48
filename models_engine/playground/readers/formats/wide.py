"""A row for each time, with a pair of columns for each object or for each of its body parts."""

from collections.abc import Sequence

from models_engine.errors import InputError
from models_engine.playground.readers.formats.deeplabcut import cutoff_for
from models_engine.playground.readers.formats.long import is_repeated
from models_engine.playground.readers.headers import body_parts, columns
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import quoted


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    names = sheet.names
    points = sheet.points
    if not points:
        return None
    if lone := columns.unpaired(names, points):
        raise InputError(f"Column {quoted(lone[0])} has no partner: each object needs x and y.")
    if repeated := [names[point.x] for point in points if is_repeated(names, point)]:
        raise InputError(f"Two columns are named {quoted(repeated[0])}. Rename or remove one.")
    # Naming this format says that each pair is an object, whatever it is called.
    bodies = as_bodies(names, points, merge_parts=options.format != "wide")
    return TableSpec(sheet.table, bodies, sheet.time_column(), cutoff=cutoff_for(names, points))


def as_bodies(
    names: Sequence[str], points: list[Point], merge_parts: bool = True
) -> dict[str, list[Point]]:
    """An object for each point, but one for all that are named as parts of the same body."""
    given = [point.name for point in points]
    owners = body_parts.owners(given) if merge_parts else given
    merged = {owner for owner, name in zip(owners, given, strict=True) if owner != name}
    bodies: dict[str, list[Point]] = {}
    for point, owner in zip(points, owners, strict=True):
        if owner in merged:
            name = owner or "animal"
        else:
            name = names[point.x] if (owner or "object") in bodies else owner or "object"
        bodies.setdefault(name, []).append(point)
    return bodies


READER = Reader(describe_table)
