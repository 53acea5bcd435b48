"""ETH and UCY pedestrians, with no header: "frame id x y" or "frame id x z y vx vz vy"."""

from models_engine.playground.readers.columns import Point
from models_engine.playground.readers.formats.mot import values_in_a_row
from models_engine.playground.readers.options import ChoiceNeeded, ReadOptions
from models_engine.playground.readers.plan import Plan, Reader, Sheet


def plan_table(sheet: Sheet, options: ReadOptions) -> Plan | None:
    width = values_in_a_row(sheet) if options.format == "eth" else None
    if width is None:
        return None
    if width not in (4, 8) or width > len(sheet.names):
        raise ChoiceNeeded(
            'ETH/UCY rows are "frame id x y" or "frame id x z y vx vz vy", but rows here have '
            f"{width} values. Check the format."
        )
    return Plan(sheet.table, {"": [Point("", 2, 3 if width == 4 else 4)]}, 0, "frames", ids=[1])


READER = Reader(plan_table)
