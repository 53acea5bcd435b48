"""Arrays as a table, so that binary files take the same path as text files."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_ARRAY_BYTES, MAX_COLUMNS, MAX_ROWS
from models_engine.tables import Table
from models_engine.tables.grid import frame_grid


def check_size(frames: int, values: int) -> None:
    if frames > MAX_ROWS or values > MAX_COLUMNS or 8 * frames * values > MAX_ARRAY_BYTES:
        raise InputError(
            f"{frames:,} frames of {values:,} values pass the limit of {MAX_ROWS:,} frames, "
            f"{MAX_COLUMNS:,} values or {MAX_ARRAY_BYTES >> 20:,} MB. Split the recording, or "
            "merge its short tracks."
        )


def table_of(arrays: Mapping[str, NDArray[Any] | list[str]]) -> Table:
    """A column for each array. All must have one length."""
    lengths = {len(values) for values in arrays.values()}
    if len(lengths) > 1:
        raise InputError("The file's arrays differ in length. Export it again.")
    check_size(max(lengths), len(arrays))
    series = {
        name: pl.Series(values if isinstance(values, list) else values.astype(float, copy=False))
        for name, values in arrays.items()
    }
    return Table(frame_grid(pl.DataFrame(series)), tuple(arrays), skip=0, recognised=True)
