"""TrackMate's table of spots, with one or four header rows."""

from dataclasses import replace

from models_engine.playground.readers.columns import matching
from models_engine.playground.readers.formats import long
from models_engine.playground.readers.options import ReadOptions
from models_engine.playground.readers.plan import Plan, Reader, Sheet


def plan_table(sheet: Sheet, options: ReadOptions) -> Plan | None:
    if not (matching(sheet.names, "positiont") and matching(sheet.names, "trackid")):
        return None
    plan = long.plan_table(sheet, options)
    if plan is None:
        return None
    # z is depth in the image stack, however deep that is. A track that splits has two spots.
    bodies = {name: [replace(p, z=None) for p in body] for name, body in plan.bodies.items()}
    return replace(
        plan, bodies=bodies, no_id=("-1",), repeats_expected=True, seconds_or_frames=True
    )


READER = Reader(plan_table)
