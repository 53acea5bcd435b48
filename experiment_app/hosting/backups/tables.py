"""Which tables a backup holds, and their rows as plain JSON values."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Max, Model, TextField
from django.db.models.functions import Cast, Length

TableModel = type[Model]
Migration = tuple[str, str]

# These are signed with the installation's key, which stays behind.
LEFT_OUT = {"sessions", "django_q"}
WRITTEN_AS_TEXT = {"DateField", "DateTimeField", "DecimalField", "TimeField", "UUIDField"}
UNBOUNDED = {"BinaryField", "JSONField", "TextField"}
BATCH_ROWS, BATCH_BYTES = 2000, 4 * 2**20


def tables_after(migrations: Iterable[Migration]) -> dict[str, TableModel]:
    """The tables as those migrations left them, whatever the models say today."""
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models}


def is_kept(table: TableModel) -> bool:
    return table._meta.app_label not in LEFT_OUT


def unknown_among(migrations: Iterable[Migration]) -> list[str]:
    """Those that only a later version has."""
    files = MigrationLoader(None).disk_migrations
    known = {*files, *(key for migration in files.values() for key in migration.replaces)}
    return sorted(".".join(key) for key in migrations if key not in known)


def columns(table: TableModel) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in table._meta.concrete_fields}


def read_rows(table: TableModel) -> Iterator[list[Any]]:
    """JSON columns stay text, which keeps JSON's null apart from SQL's."""
    fields = columns(table).values()
    kinds = [_kind(field) for field in fields]
    selected = [
        Cast(field.attname, TextField()) if kind == "JSONField" else field.attname
        for field, kind in zip(fields, kinds, strict=True)
    ]
    rows = table._base_manager.order_by("pk")
    # Long rows are fetched few at a time, so that memory stays flat.
    unbounded = [each for each, kind in zip(selected, kinds, strict=True) if kind in UNBOUNDED]
    longest = rows.aggregate(**{f"n{n}": Max(Length(each)) for n, each in enumerate(unbounded)})
    batch = min(BATCH_ROWS, 1 + BATCH_BYTES // (1 + sum(filter(None, longest.values()))))
    encoders = [_encoder(kind) for kind in kinds]
    return _converted(rows.values_list(*selected).iterator(batch), encoders)


def write_rows(table: TableModel, names: list[str], rows: Iterable[list[Any]]) -> None:
    """In SQL, because the ORM would apply defaults and stamp the time."""
    quote, fields = connection.ops.quote_name, columns(table)
    target = f"{quote(table._meta.db_table)} ({', '.join(map(quote, names))})"
    values = _converted(rows, [_decoder(fields[name]) for name in names])
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            # Not Django's executemany, which keeps every row in memory.
            marks = ", ".join("?" * len(names))
            connection.connection.executemany(f"INSERT INTO {target} VALUES ({marks})", values)


Converter = Callable[[Any], Any] | None


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else str(field.get_internal_type())


def _encoder(kind: str) -> Converter:
    if kind == "BinaryField":
        return lambda value: b64encode(value).decode()
    return str if kind in WRITTEN_AS_TEXT else None


def _decoder(field: "Field[Any, Any]") -> Converter:
    if _kind(field) == "BinaryField":
        return b64decode
    if _kind(field) in WRITTEN_AS_TEXT:
        return lambda value: field.get_db_prep_save(field.to_python(value), connection)
    return None


def _converted(rows: Iterable[Any], converters: list[Converter]) -> Iterator[list[Any]]:
    needed = [(index, convert) for index, convert in enumerate(converters) if convert]
    for row in map(list, rows):
        for index, convert in needed:
            if row[index] is not None:
                row[index] = convert(row[index])
        yield row
