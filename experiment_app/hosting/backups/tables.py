"""Which tables a backup holds, and their rows as plain JSON values."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import islice
from operator import methodcaller
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Max, Model, TextField
from django.db.models.functions import Cast, Length

from experiment_app.storage.bulk import insert_columns

TableModel = type[Model]
Migration = tuple[str, str]
Row = Sequence[Any]
Converter = Callable[[Any], Any] | None

# These are signed with the installation's key, which stays behind.
LEFT_OUT = {"sessions", "django_q"}
WRITTEN_AS_TEXT = {"DateField", "DateTimeField", "DecimalField", "TimeField", "UUIDField"}
UNBOUNDED = {"BinaryField", "JSONField", "TextField"}
UTC_OFFSET = "+00:00"
BATCH_ROWS, BATCH_BYTES = 2000, 4 * 2**20


def tables_after(migrations: Iterable[Migration]) -> dict[str, TableModel]:
    """The tables as those migrations left them, whatever the models say today."""
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def is_kept(table: TableModel) -> bool:
    return table._meta.app_label not in LEFT_OUT


def unknown_among(migrations: Iterable[Migration]) -> list[str]:
    """Those that only a later version has."""
    files = MigrationLoader(None).disk_migrations
    known = {*files, *(key for migration in files.values() for key in migration.replaces)}
    return sorted(".".join(key) for key in migrations if key not in known)


def columns(table: TableModel) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in table._meta.concrete_fields}


def read_batches(table: TableModel) -> Generator[list[Row], None, None]:
    fields = columns(table).values()
    kinds = [_kind(field) for field in fields]
    selected = [
        Cast(field.attname, TextField()) if _is_read_as_text(kind) else field.attname
        for field, kind in zip(fields, kinds, strict=True)
    ]
    ordered = table._base_manager.order_by("pk")
    # Long rows are fetched few at a time, so that memory stays flat.
    unbounded = [each for each, kind in zip(selected, kinds, strict=True) if kind in UNBOUNDED]
    longest = ordered.aggregate(**{f"n{n}": Max(Length(each)) for n, each in enumerate(unbounded)})
    size = min(BATCH_ROWS, 1 + BATCH_BYTES // (1 + sum(filter(None, longest.values()))))
    rows, encoders = ordered.values_list(*selected).iterator(size), list(map(_encoder, kinds))
    while batch := list(islice(rows, size)):
        yield list(zip(*_converted_columns(batch, encoders), strict=True))


def write_batch(table: TableModel, names: list[str], rows: list[Row]) -> None:
    """Not through the ORM, which would apply defaults and stamp the time."""
    fields = columns(table)
    values = _converted_columns(rows, [_decoder(fields[name]) for name in names])
    insert_columns(table, dict(zip(names, values, strict=True)))


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else str(field.get_internal_type())


def _is_read_as_text(kind: str) -> bool:
    """As text, JSON's null stays apart from SQL's."""
    return kind == "JSONField" or _is_sqlite_time(kind)


def _is_sqlite_time(kind: str) -> bool:
    """SQLite holds the same text as a backup, less UTC_OFFSET, so it need not be parsed."""
    return kind == "DateTimeField" and connection.vendor == "sqlite"


def _encoder(kind: str) -> Converter:
    if kind == "BinaryField":
        return lambda value: b64encode(value).decode()
    if _is_sqlite_time(kind):
        return lambda value: value + UTC_OFFSET
    return str if kind in WRITTEN_AS_TEXT else None


def _decoder(field: "Field[Any, Any]") -> Converter:
    kind = _kind(field)
    if kind == "BinaryField":
        return b64decode
    if kind == "DateTimeField":  # PostgreSQL reads the text as it is
        return methodcaller("removesuffix", UTC_OFFSET) if _is_sqlite_time(kind) else None
    if kind in WRITTEN_AS_TEXT:
        return lambda value: field.get_db_prep_save(field.to_python(value), connection)
    return None


def _converted_columns(rows: list[Row], converters: list[Converter]) -> list[Sequence[Any]]:
    return [
        [value if value is None else convert(value) for value in column] if convert else column
        for column, convert in zip(zip(*rows, strict=True), converters, strict=True)
    ]
