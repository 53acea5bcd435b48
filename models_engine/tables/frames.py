"""A pandas or Polars DataFrame as input, so that it is read by the same code as a file."""

from typing import Any

import polars as pl

from models_engine.errors import InputError
from models_engine.tables.grid import RawGrid, Types, frame_grid
from models_engine.tables.table import is_number

SOURCE = "The frame"
"""What stands for a file's name in messages."""
LOST_BY_PANDAS = (
    "pandas reads ids such as NA and None as empty, unless given keep_default_na=False."
)


def columns_of(frame: Any) -> list[tuple[Any, Any]]:
    """Each column's name and Series. A pandas index counts if it has a name, or holds times."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return [(column.name, column) for column in frame]
    if not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
        raise InputError(f"frame must be a pandas or Polars DataFrame, not {type(frame).__name__}.")
    if frame.index.dtype.kind in "mM" and not frame.index.name:
        frame = frame.rename_axis("time")
    return list(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True).items())


def as_text(column: Any) -> pl.Series:
    """With null for an empty cell. An id that a reader turned into 7.0 is 7 again."""
    if isinstance(column, pl.Series):
        if column.dtype.is_float():
            return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return column.cast(pl.String)
    codes, values = column.factorize()  # An empty cell gets the code -1, and so the last text.
    texts = [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values.tolist()]
    return pl.Series([*texts, None], dtype=pl.String).gather(codes)


def grid_of(frame: Any) -> RawGrid:
    """The frame below its column names. Messages then count its rows from 0, as `iloc` does."""
    header, columns = _header(frame)
    if not (columns and len(columns[0])):
        raise InputError(f"It has no {'rows' if columns else 'columns'}.", source=SOURCE)
    cells = []
    for at, column in enumerate(columns):
        try:
            cells.append(_cells(column))
        except (TypeError, pl.exceptions.PolarsError):  # Lists and the like, which no reader takes.
            cells.append(pl.Series([None] * len(column), dtype=pl.String))
        if cells[-1].dtype == pl.Duration:
            cells[-1] = cells[-1].dt.total_nanoseconds() / 1e9
            if header:
                header[-1][at] += " (s)"
    grid = frame_grid(pl.DataFrame({str(at): each for at, each in enumerate(cells)}))

    def body(skip: int, types: Types) -> pl.LazyFrame:
        numbers = [
            str(at)
            for at, (each, wanted) in enumerate(zip(cells, types, strict=False))
            if each.dtype.is_numeric() and wanted == pl.Float64
        ]
        return grid.body(skip - len(header), types).cast(dict.fromkeys(numbers, pl.Float64))

    return RawGrid([*header, *grid.head], body, rows_before=-len(header) - 1, is_frame=True)


def _header(frame: Any) -> tuple[list[list[str]], list[Any]]:
    """The rows of names that a file would have, and the columns below them."""
    named = columns_of(frame)
    levels = frame.columns.names if hasattr(frame, "iloc") else []
    if len(levels) > 1 and levels[0] == "scorer":  # DeepLabCut's, whose index counts frames
        rows = zip(levels, zip(*frame.columns, strict=True), strict=True)
        header = [[str(level), *map(str, row)] for level, row in rows]
        return header, [frame.index.to_series(), *(column for _, column in frame.items())]
    names, columns = [name for name, _ in named], [column for _, column in named]
    numbered = range(len(names))
    if names in (list(numbered), *([f"column_{n + first}" for n in numbered] for first in (0, 1))):
        return [], columns  # as pandas and Polars read a file without a header
    # A pivot table's ("x", "cat") becomes x_cat.
    parts = (name if isinstance(name, tuple) else (name,) for name in names)
    row = ["_".join(filter(None, map(str, each))).strip("\ufeff ") for each in parts]
    if sum(map(is_number, row)) * 2 >= sum(map(bool, row)):
        raise InputError(
            "Its columns are named by numbers, as if a row of data had been taken for a header. "
            "Name them, or read the file again with header=None.",
            source=SOURCE,
        )
    return [row], columns


def _cells(column: Any) -> pl.Series:
    """Numbers and durations as they are, with null for NaN. All else as text."""
    if isinstance(column, pl.Series):
        cells = column
    elif column.dtype.kind in "fium":
        has_gaps = column.dtype.kind != "m" and column.hasnans
        cells = pl.Series((column.astype(float) if has_gaps else column).to_numpy())
    else:
        return as_text(column)
    if cells.dtype.is_float():
        return cells.cast(pl.Float64).fill_nan(None)
    return cells if cells.dtype.is_integer() or cells.dtype == pl.Duration else as_text(cells)
