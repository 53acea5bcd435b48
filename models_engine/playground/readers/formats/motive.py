"""OptiTrack Motive: rows above the header give each column's type, name and quantity. y is up."""

from dataclasses import replace
from itertools import pairwise

from models_engine.errors import InputError
from models_engine.playground.readers.headers.columns import Point, find_triplets, matching
from models_engine.playground.readers.headers.sheet import TrackerSheet, filled_rightwards
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import key, listed

_TYPES = {"rigidbody", "rigidbodymarker", "bone", "bonemarker", "marker"}
_UNITS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    above = sheet.above
    typed = next((at for at, row in enumerate(above) if _TYPES & set(map(key, row))), None)
    if typed is None or len(above) < typed + 3 or "position" not in map(key, above[-1]):
        return None
    kinds, names = map(filled_rightwards, above[typed : typed + 2])
    found: dict[str, list[Point]] = {kind: [] for kind in _TYPES}
    for point in find_triplets(sheet.header):
        if key(above[-1][point.x]) == "position":
            found.setdefault(key(kinds[point.x]), []).append(replace(point, name=names[point.x]))
    if 3 * sum(map(len, found.values())) != [*map(key, above[-1])].count("position"):
        raise InputError("A position lacks its X, Y or Z column. Export the file again.")

    bodies: dict[str, list[Point]] = {}
    for point in found["rigidbody"]:
        name = point.name or "object"
        bodies[f"{name} (column {point.x + 1})" if name in bodies else name] = [point]
    # A skeleton's first bone is its root. The others may be given relative to their parents.
    for bone in found["bone"]:
        skeleton = bone.name.rpartition(":" if ":" in bone.name else "_")[0]
        bodies.setdefault(skeleton or "animal", [bone])
    solved, loose = set(bodies), []
    for marker in found["marker"] or found["rigidbodymarker"] + found["bonemarker"]:
        asset = marker.name.rpartition(":")[0]
        if not asset:
            loose.append(marker)
        elif asset not in solved:
            bodies.setdefault(asset, []).append(marker)
    if not bodies and len(loose) == 1:
        bodies, loose = {"object": loose}, []
    if not bodies and not options.x_column:
        raise InputError(
            "No marker belongs to a rigid body, a skeleton or a marker set, so the file does not "
            "say whose each is. Define them in Motive, and export again."
        )

    cells = [key(cell) for row in above[:typed] for cell in row]
    facts = dict(pairwise(cells))
    times = matching(sheet.names, "time") or matching(sheet.names, "frame")
    spec = TableSpec(
        sheet.table, bodies, times[0] if times else None, up_axis="y", origin_is_lost=True
    )
    spec.unit = _UNITS.get(facts.get("lengthunits", ""), "")
    if matching(sheet.names, "time"):
        spec.time_unit = "s"
    if loose:
        spec.notes.append(f"Markers of no asset were left out: {listed([m.name for m in loose])}.")
    return spec


READER = Reader(describe_table)
