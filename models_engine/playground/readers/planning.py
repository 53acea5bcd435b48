"""Find which format a file has, and apply the user's corrections to that format's plan."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from models_engine.errors import InputError
from models_engine.playground.readers import columns, formats
from models_engine.playground.readers.columns import Point
from models_engine.playground.readers.joining import UNNAMED
from models_engine.playground.readers.options import ChoiceNeeded, Layout, ReadOptions
from models_engine.playground.readers.plan import Plan, Reader, Sheet, as_sheet
from models_engine.tables import Table, is_number, listed, open_tables, quoted
from models_engine.tables.files import ZIP_SIGNATURE, read_bytes
from models_engine.tables.truncation import without_cut_row

_HDF5_SIGNATURE = b"\x89HDF"


def make_plans(path: Path, options: ReadOptions, layout: Layout) -> list[Plan]:
    """A plan for each table of positions in the file."""
    if read_bytes(path, 4) in (_HDF5_SIGNATURE, ZIP_SIGNATURE):
        plan = _plan_arrays(path, options)
        if plan:
            layout.columns = plan.table.names
            return [_corrected(plan, options, layout)]
    tables = open_tables(path, lambda row: _is_header(row, options))
    plans, questions = [], []
    for table in tables:
        try:
            plans.append(_plan_table(table, options, layout))
        except ChoiceNeeded as question:
            # A sheet with an x and a y but no time, such as the arena's corners, is no track.
            if question.choice != "time_column":
                raise
            questions.append(question)
    if not plans:
        raise questions[-1]
    plans = [plan for plan in plans if plan.table.sample] or plans[:1]
    read = {plan.table.sheet for plan in plans}
    unread = [
        *tables[0].other_sheets,
        *(table.sheet for table in tables if table.sheet not in read),
    ]
    for plan in plans if unread else []:
        plan.notes.append(
            f"Sheets that are hidden or hold no tracks were left out: {listed(unread)}."
        )
    if len(plans) > 1 and not any(plan.clip for plan in plans):
        _tell_sheets_apart(plans, options)
    return plans


def record_plan(plan: Plan, layout: Layout) -> None:
    layout.columns = names = plan.table.names
    layout.format = plan.format
    layout.time_column = None if plan.time is None else names[plan.time]
    layout.time_unit = plan.time_unit
    layout.id_column = names[plan.ids[0]] if plan.ids else None
    only = plan.points[0] if len(plan.points) == 1 else None
    layout.x_column, layout.y_column = (names[only.x], names[only.y]) if only else (None, None)


def _readers(first: str | None) -> Iterator[tuple[str, Reader]]:
    for name in sorted(formats.FORMATS, key=lambda name: name != first):
        yield name, import_module(f"{formats.__name__}.{name}").READER


def _plan_arrays(path: Path, options: ReadOptions) -> Plan | None:
    """None for a zip archive that holds no arrays, as a workbook does not."""
    from models_engine.playground.readers.binary import open_arrays  # h5py is slow to import.

    with open_arrays(path) as arrays:
        if arrays is None:
            return None
        for name, reader in _readers(options.format):
            if reader.plan_arrays and (plan := reader.plan_arrays(arrays)):
                return replace(plan, format=name)
        raise InputError(
            f"The file holds {listed(arrays.names()) or 'nothing'}, which is not how DeepLabCut, "
            "SLEAP, idtracker.ai or TRex save tracks. Export the tracks as CSV."
        )


def _is_header(row: list[str], options: ReadOptions) -> bool:
    if sum(map(bool, row)) < 2 or sum(map(is_number, row)) * 2 > len(row):
        return False
    if options.x_column and options.x_column in row:
        return True
    # Split at the wrong separator, a header can still hold an x and a y, among unsplit cells.
    if any(cell.count(mark) > 1 for cell in row for mark in ",;\t|"):
        return False
    if columns.find_points(row) or columns.find_box(row) or columns.find_degrees(row):
        return True
    return any(reader.is_header and reader.is_header(row) for _, reader in _readers(None))


def _plan_table(table: Table, options: ReadOptions, layout: Layout) -> Plan:
    numeric = sum(map(is_number, table.names)) * 2 >= sum(map(bool, table.names))
    headerless = numeric and not table.recognised
    table, cut_row = without_cut_row(table.without_header() if headerless else table)
    sheet = as_sheet(table)
    layout.columns = sheet.names
    plans = ((name, reader.plan_table(sheet, options)) for name, reader in _readers(options.format))
    plan = next((replace(plan, format=name) for name, plan in plans if plan), None)
    if plan is None:
        if headerless and not options.x_column:
            raise ChoiceNeeded(
                "The file has no header. Name its format (mot for boxes, eth for "
                '"frame id x y"), or add a first row such as "t,id,x,y".'
            )
        plan = Plan(sheet.table, {}, sheet.time_column(), format="long")
    if cut_row:
        plan.notes.append(f"The file ends in the middle of row {cut_row}, which was left out.")
    return _corrected(plan, options, layout, sheet if plan.table is sheet.table else None)


def _corrected(
    plan: Plan, options: ReadOptions, layout: Layout, sheet: Sheet | None = None
) -> Plan:
    """The plan with the user's choices, and the units that the header states."""
    names = plan.table.names
    sheet = sheet or Sheet(plan.table, list(names), [], [""] * len(names))
    if (
        options.time_column
        and (time := sheet.column(options.time_column, "time_column")) != plan.time
    ):
        plan.time, plan.time_unit, plan.frames_in_names = time, None, False
    if options.id_column and plan.ids:
        plan.ids = sheet.id_columns(options)
    if options.x_column or options.y_column:
        _choose_position(plan, sheet, options)
    if plan.time is not None:
        named = columns.time_unit_of(names[plan.time])
        stated = named or columns.time_unit_named(sheet.units[plan.time])
        plan.time_unit = options.time_unit or plan.time_unit or stated
    record_plan(plan, layout)
    _check(plan)
    plan.unit = options.unit or (
        "m" if plan.degrees else sheet.unit_of(plan.points[0].x) or plan.unit
    )
    return plan


def _choose_position(plan: Plan, sheet: Sheet, options: ReadOptions) -> None:
    x, y = sheet.column(options.x_column, "x_column"), sheet.column(options.y_column, "y_column")
    if x == y:
        raise ChoiceNeeded("The x and y columns are the same. Choose two.", "y_column")
    known = [point for point in plan.points if (point.x, point.y) == (x, y) and not plan.box]
    point = replace(known[0], z=None) if known else Point("", x, y)
    name = next(iter(plan.bodies)) if len(plan.bodies) == 1 else ""
    plan.bodies, plan.scenery, plan.slots, plan.box = {name: [point]}, [], {}, None
    plan.degrees = columns.find_degrees(sheet.names) == Point("", x, y)
    plan.ids = plan.ids or sheet.id_columns(options)
    plan.format = "long" if plan.format == "wide" else plan.format


def _check(plan: Plan) -> None:
    names = plan.table.names
    if not plan.points:
        lone = columns.unpaired(names, [])
        cause = (
            f"Column {quoted(lone[0])} has no partner: a position needs both an x and a y column."
            if lone
            else "No columns are named as x and y positions."
        )
        raise ChoiceNeeded(
            f"{cause} The columns are {listed(names)}. Choose the x and y columns, or rename them.",
            "x_column",
        )
    if plan.time is None and not plan.rows_are_frames:
        raise ChoiceNeeded(
            f"No column is named as a time or a frame number. The columns are {listed(names)}. "
            'Choose the time column, or name it "t" (seconds) or "frame".',
            "time_column",
        )


def _tell_sheets_apart(plans: list[Plan], options: ReadOptions) -> None:
    """Sheets that name the same objects are separate recordings. Others hold an animal each."""
    names: list[str] = []
    for plan in plans:
        ids = {row[plan.ids[0]] for row in plan.table.sample} if plan.ids else plan.bodies
        names += [name for name in ids if name and name not in UNNAMED]
    if len(set(names)) < len(names) or any(plan.table.sheet == options.clip for plan in plans):
        for plan in plans:
            plan.clip = plan.table.sheet
