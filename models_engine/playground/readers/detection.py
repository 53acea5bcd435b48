"""Find which format a file has, and apply the user's corrections to that format's spec."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from models_engine.errors import InputError
from models_engine.playground.readers import formats
from models_engine.playground.readers.headers import columns
from models_engine.playground.readers.headers.columns import Point
from models_engine.playground.readers.headers.sheet import TrackerSheet, as_sheet
from models_engine.playground.readers.headers.spec import Reader, TableSpec
from models_engine.playground.readers.merging.joining import UNNAMED
from models_engine.playground.readers.options import ChoiceNeeded, Layout, ReadOptions
from models_engine.tables import Table, is_number, listed, open_tables, quoted
from models_engine.tables.files import ZIP_SIGNATURE, read_bytes
from models_engine.tables.grid import RawGrid
from models_engine.tables.truncation import without_cut_row

_HDF5_SIGNATURE = b"\x89HDF"


def detect_format(path: Path | RawGrid, options: ReadOptions, layout: Layout) -> list[TableSpec]:
    """A spec for each table of positions in the file, or in a DataFrame's grid."""
    if isinstance(path, Path) and read_bytes(path, 4) in (_HDF5_SIGNATURE, ZIP_SIGNATURE):
        spec = _describe_arrays(path, options)
        if spec:
            layout.columns = spec.table.names
            return [_corrected(spec, options, layout)]
    tables = open_tables(path, lambda row: _is_header(row, options))
    specs, questions = [], []
    for table in tables:
        try:
            specs.append(_describe_table(table, options, layout))
        except ChoiceNeeded as question:
            # A sheet with an x and a y but no time, such as the arena's corners, is no track.
            if question.choice != "time_column":
                raise
            questions.append(question)
    if not specs:
        raise questions[-1]
    specs = [spec for spec in specs if spec.table.sample] or specs[:1]
    read = {spec.table.sheet for spec in specs}
    unread = [
        *tables[0].other_sheets,
        *(table.sheet for table in tables if table.sheet not in read),
    ]
    for spec in specs if unread else []:
        spec.notes.append(
            f"Sheets that are hidden or hold no tracks were left out: {listed(unread)}."
        )
    if len(specs) > 1 and not any(spec.clip for spec in specs):
        _tell_sheets_apart(specs, options)
    return specs


def record_spec(spec: TableSpec, layout: Layout) -> None:
    layout.columns = names = spec.table.names
    layout.format = spec.format
    layout.time_column = None if spec.time is None else names[spec.time]
    layout.time_unit = spec.time_unit
    layout.id_column = names[spec.ids[0]] if spec.ids else None
    only = spec.points[0] if len(spec.points) == 1 else None
    layout.x_column, layout.y_column = (names[only.x], names[only.y]) if only else (None, None)


def _readers(first: str | None) -> Iterator[tuple[str, Reader]]:
    for name in sorted(formats.FORMATS, key=lambda name: name != first):
        yield name, import_module(f"{formats.__name__}.{name}").READER


def _describe_arrays(path: Path, options: ReadOptions) -> TableSpec | None:
    """None for a zip archive that holds no arrays, as a workbook does not."""
    from models_engine.playground.readers.binary.opening import (
        open_arrays,  # h5py is slow to import.
    )

    with open_arrays(path) as arrays:
        if arrays is None:
            return None
        for name, reader in _readers(options.format):
            if reader.describe_arrays and (spec := reader.describe_arrays(arrays)):
                return replace(spec, format=name)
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


def _describe_table(table: Table, options: ReadOptions, layout: Layout) -> TableSpec:
    numeric = sum(map(is_number, table.names)) * 2 >= sum(map(bool, table.names))
    headerless = numeric and not table.recognised
    table, cut_row = without_cut_row(table.without_header() if headerless else table)
    sheet = as_sheet(table)
    layout.columns = sheet.names
    specs = (
        (name, reader.describe_table(sheet, options)) for name, reader in _readers(options.format)
    )
    spec = next((replace(spec, format=name) for name, spec in specs if spec), None)
    if spec is None:
        if headerless and not options.x_column:
            raise ChoiceNeeded(
                "The file has no header. Name its format (mot for boxes, eth for "
                '"frame id x y"), or add a first row such as "t,id,x,y".'
            )
        spec = TableSpec(sheet.table, {}, sheet.time_column(), format="long")
    if cut_row:
        spec.notes.append(f"The file ends in the middle of row {cut_row}, which was left out.")
    return _corrected(spec, options, layout, sheet if spec.table is sheet.table else None)


def _corrected(
    spec: TableSpec, options: ReadOptions, layout: Layout, sheet: TrackerSheet | None = None
) -> TableSpec:
    """The spec with the user's choices, and the units that the header states."""
    names = spec.table.names
    sheet = sheet or TrackerSheet(spec.table, list(names), [], [""] * len(names))
    if (
        options.time_column
        and (time := sheet.column(options.time_column, "time_column")) != spec.time
    ):
        spec.time, spec.time_unit, spec.frames_in_names = time, None, False
    if options.id_column and spec.ids:
        spec.ids = sheet.id_columns(options)
    if options.x_column or options.y_column:
        _choose_position(spec, sheet, options)
    if spec.time is not None:
        named = columns.time_unit_of(names[spec.time])
        stated = named or columns.time_unit_named(sheet.units[spec.time])
        spec.time_unit = options.time_unit or spec.time_unit or stated
    record_spec(spec, layout)
    _check(spec)
    spec.unit = options.unit or (
        "m" if spec.degrees else sheet.unit_of(spec.points[0].x) or spec.unit
    )
    return spec


def _choose_position(spec: TableSpec, sheet: TrackerSheet, options: ReadOptions) -> None:
    x, y = sheet.column(options.x_column, "x_column"), sheet.column(options.y_column, "y_column")
    if x == y:
        raise ChoiceNeeded("The x and y columns are the same. Choose two.", "y_column")
    known = [point for point in spec.points if (point.x, point.y) == (x, y) and not spec.box]
    point = replace(known[0], z=None) if known else Point("", x, y)
    name = next(iter(spec.bodies)) if len(spec.bodies) == 1 else ""
    spec.bodies, spec.unassigned, spec.slots, spec.box = {name: [point]}, [], {}, None
    spec.degrees = columns.find_degrees(sheet.names) == Point("", x, y)
    spec.ids = spec.ids or sheet.id_columns(options)
    spec.format = "long" if spec.format == "wide" else spec.format


def _check(spec: TableSpec) -> None:
    names = spec.table.names
    if not spec.points:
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
    if spec.time is None and not spec.rows_are_frames:
        raise ChoiceNeeded(
            f"No column is named as a time or a frame number. The columns are {listed(names)}. "
            'Choose the time column, or name it "t" (seconds) or "frame".',
            "time_column",
        )


def _tell_sheets_apart(specs: list[TableSpec], options: ReadOptions) -> None:
    """Sheets that name the same objects are separate recordings. Others hold an animal each."""
    names: list[str] = []
    for spec in specs:
        ids = {row[spec.ids[0]] for row in spec.table.sample} if spec.ids else spec.bodies
        names += [name for name in ids if name and name not in UNNAMED]
    if len(set(names)) < len(names) or any(spec.table.sheet == options.clip for spec in specs):
        for spec in specs:
            spec.clip = spec.table.sheet
