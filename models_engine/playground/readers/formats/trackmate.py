"""TrackMate's table of spots, with one or four header rows."""

from dataclasses import replace

from models_engine.playground.readers.formats import long
from models_engine.playground.readers.headers.columns import matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    if not (matching(sheet.names, "positiont") and matching(sheet.names, "trackid")):
        return None
    spec = long.describe_table(sheet, options)
    if spec is None:
        return None
    # z is depth in the image stack, however deep that is. A track that splits has two spots.
    bodies = {name: [replace(p, z=None) for p in body] for name, body in spec.bodies.items()}
    return replace(
        spec, bodies=bodies, no_id=("-1",), repeats_expected=True, seconds_or_frames=True
    )


READER = Reader(describe_table)
