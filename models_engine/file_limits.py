"""Limits on what is read, apart from the readers so that naming them does not load polars."""

MAX_BYTES = 256 * 2**20
MAX_ARRAY_BYTES = 2**30  # what the arrays read from one HDF5 or NPZ file may unpack to
MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_SHEET_CELLS = 10_000_000
MAX_SHEETS = 500
MAX_PRESENT = 100
MAX_OBJECTS = 20_000
