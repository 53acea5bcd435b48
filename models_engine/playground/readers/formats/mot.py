"""MOTChallenge boxes, with no header: frame, id, left, top, width, height, then a flag or score."""

from models_engine.playground.readers.headers.columns import FRAMES, Point, matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ChoiceNeeded, ReadOptions


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    width = values_in_a_row(sheet) if options.format == "mot" else None
    if width is None:
        return None
    if min(width, len(sheet.names)) < 6:
        raise ChoiceNeeded(
            f'MOT rows begin "frame, id, left, top, width, height", but rows here have {width} '
            "values. Check the format."
        )
    body = [Point("", 2, 3), Point("", 4, 5)]
    flag = 6 if len(sheet.names) > 6 else None
    return TableSpec(sheet.table, {"": body}, 0, "frames", "px", ids=[1], flag=flag, box="size")


def values_in_a_row(sheet: TrackerSheet) -> int | None:
    """None where a header shows that the columns are not in a fixed order from the frame on."""
    if sheet.table.recognised and not matching(sheet.names[:1], FRAMES):
        return None
    return max((sum(map(bool, row)) for row in sheet.table.sample), default=len(sheet.names))


READER = Reader(describe_table)
