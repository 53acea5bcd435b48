"""Read CSV, TSV, TXT and XLSX as people save them, keeping each row's number in the file."""

from models_engine.file_limits import MAX_BYTES
from models_engine.tables.finding import open_tables
from models_engine.tables.table import ROW, Table, is_number
from models_engine.tables.wording import key, listed, quoted

__all__ = [
    "MAX_BYTES",
    "ROW",
    "Table",
    "is_number",
    "key",
    "listed",
    "open_tables",
    "quoted",
]
