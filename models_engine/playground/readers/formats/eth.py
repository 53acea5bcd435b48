"""ETH and UCY pedestrians, with no header: "frame id x y" or "frame id x z y vx vz vy"."""

from models_engine.playground.readers.formats.mot import values_in_a_row
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ChoiceNeeded, ReadOptions


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    width = values_in_a_row(sheet) if options.format == "eth" else None
    if width is None:
        return None
    if width not in (4, 8) or width > len(sheet.names):
        raise ChoiceNeeded(
            'ETH/UCY rows are "frame id x y" or "frame id x z y vx vz vy", but rows here have '
            f"{width} values. Check the format."
        )
    return TableSpec(
        sheet.table, {"": [Point("", 2, 3 if width == 4 else 4)]}, 0, "frames", ids=[1]
    )


READER = Reader(describe_table)
