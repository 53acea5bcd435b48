"""Inserting many rows quickly. The ORM would spend far longer on each than the database does."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model

ROWS_PER_STATEMENT = 50


def insert_columns(model: type[Model], columns: Mapping[str, Sequence[Any]]) -> None:
    """Values are by the column's name, in the form that the database takes. No default applies."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    if not any(columns.values()):
        return
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in zip(*columns.values(), strict=True):
                    copy.write_row(row)
        else:
            _insert_into_sqlite(target, list(columns.values()))


def _insert_into_sqlite(target: str, columns: list[Sequence[Any]]) -> None:
    """Python's sqlite3 is several times slower to pass None or a bool than a number or a text.

    So a column that is empty throughout becomes a literal NULL, and bools are passed as integers.
    """
    marks, passed = [], []
    for column in columns:
        types = set(map(type, column))
        if types == {type(None)}:
            marks.append("NULL")
        else:
            marks.append("?")
            passed.append(list(map(int, column)) if types == {bool} else column)
    row, count = f"({', '.join(marks)})", len(columns[0])
    values = list(chain.from_iterable(zip(*passed, strict=True)))
    for start in range(0, count, ROWS_PER_STATEMENT):
        end = min(start + ROWS_PER_STATEMENT, count)
        connection.connection.execute(
            f"INSERT INTO {target} VALUES {', '.join([row] * (end - start))}",
            values[start * len(passed) : end * len(passed)],
        )
