"""EthoVision XT raw data: a text file or a sheet for each subject, below rows that describe it."""

from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.columns import matching
from models_engine.playground.readers.headers.sheet import TrackerSheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.options import ReadOptions
from models_engine.tables import key


def describe_table(sheet: TrackerSheet, options: ReadOptions) -> TableSpec | None:
    # Trial time is shared by a trial's subjects; recording time starts anew in each arena.
    times = matching(sheet.names, "trialtime recordingtime")
    if not times or not matching(sheet.names, "xcenter xnose") or sheet.id_columns(options):
        return None
    cells = ([cell for cell in row if cell] for row in sheet.above)
    facts = {key(row[0]): " ".join(row[1].split()) for row in cells if len(row) > 1}
    points = sheet.points
    centre = [point for point in points if point.x in matching(sheet.names, "xcenter")]
    subject = facts.get("subjectname", "animal")
    clip = ", ".join(facts[fact] for fact in ("trialname", "arenaname") if fact in facts)
    unit = columns.time_unit_named(sheet.unit_of(times[0])) or "s"
    return TableSpec(sheet.table, {subject: centre or points}, times[0], unit, clip=clip)


READER = Reader(describe_table)
