"""A row for each object and time, whose position is a point, a box or a place on the globe."""

from models_engine.playground.readers.formats.deeplabcut import cutoff_for
from models_engine.playground.readers.headers import body_parts, columns
from models_engine.playground.readers.headers.columns import Point, matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ChoiceNeeded, ReadOptions
from models_engine.tables import listed, quoted


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    names, sample = sheet.names, sheet.table.sample
    ids, time = sheet.id_columns(options), sheet.time_column()
    points, box = sheet.points, columns.find_box(names)
    plain = [point for point in points if not point.name]
    tracked = bool(options.id_column or matching(names, columns.TRACKS))
    times_repeat = time is not None and len({row[time] for row in sample}) < len(sample)
    several = bool(ids) and len({row[ids[0]] for row in sample}) > 1

    # Outside trackers' files, -1 is an id like any other, and often the ball's.
    spec = TableSpec(sheet.table, {}, time, ids=ids, no_id=())
    if plain and (ids or len(points) == 1):
        if ids and is_repeated(names, plain[0]) and not options.x_column:
            raise ChoiceNeeded(
                f"Two columns are named {quoted(names[plain[0].x])}. Choose the x and y columns.",
                "x_column",
            )
        spec.bodies = {"": plain[:1]}
    elif ids and box and (tracked or box[0] == "size" or times_repeat):
        spec.box, spec.bodies, spec.no_id = box[0], {"": box[1]}, ("-1",)
    elif not points and (point := columns.find_degrees(names)):
        spec.bodies, spec.degrees = {"": [point]}, True
    elif ids and points and (tracked or _is_one_body(points) or (times_repeat and several)):
        if not _is_one_body(points) and not _may_be_parts(names, points) and not options.x_column:
            raise ChoiceNeeded(
                f"Each row has several positions: {listed([names[p.x] for p in points])}. Choose "
                "the x and y columns.",
                "x_column",
            )
        spec.bodies = {"": points}
    else:
        return None
    spec.cutoff = cutoff_for(names, spec.points)
    return spec


def _is_one_body(points: list[Point]) -> bool:
    return len(set(body_parts.owners([point.name for point in points]))) == 1


def _may_be_parts(names: tuple[str, ...], points: list[Point]) -> bool:
    """Pose trackers write head.x, or a score for each point, whatever the parts are called."""
    return any(body_parts.is_body_part(point.name) for point in points) or all(
        names[point.x].endswith(".x") or point.confidence is not None for point in points
    )


def is_repeated(names: tuple[str, ...], point: Point) -> bool:
    return any(name.startswith(f"{names[point.x]} (column ") for name in names)


READER = Reader(describe_table)
