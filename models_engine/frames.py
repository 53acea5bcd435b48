"""Making pandas DataFrames. pandas is imported on first use: no page or command needs it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from models_engine.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


def table_named(tables: Mapping[str, T], name: str) -> T:
    if name not in tables:
        *rest, last = map(repr, tables)
        raise InputError(f"There is no table {name!r}; choose {', '.join(rest)} or {last}.")
    return tables[name]


def typed_frame(rows: Any, columns: Mapping[str, type], **labels: object) -> "pd.DataFrame":
    """With these columns and types even if there are no rows. `labels` are added to every row."""
    import pandas as pd

    frame = pd.DataFrame(rows, columns=list(columns))
    # Before pandas 3, `str` would turn an empty cell into the word None.
    types = {name: object if kind is str else kind for name, kind in columns.items()}
    return frame.astype(types).infer_objects().assign(**labels)
