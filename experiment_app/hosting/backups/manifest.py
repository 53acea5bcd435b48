"""A backup's table of contents, and checking a file against it."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel

from models_engine.errors import InputError

MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 2**20
# What zipfile raises, depending on which byte is wrong.
DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)


class Contents(BaseModel):
    columns: list[str]
    rows: int
    sha256: str


class Manifest(BaseModel):
    format: Literal["chaselab-backup-1"]
    version: str
    created_at: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Contents]

    @property
    def rows(self) -> int:
        return sum(contents.rows for contents in self.tables.values())


def member(table: str) -> str:
    return f"{table}.jsonl"


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            manifest = Manifest.model_validate_json(archive.open(MANIFEST).read(MAX_MANIFEST_BYTES))
        except DAMAGE:
            problem = "This is not a whole backup made by `chaselab backup`."
            raise InputError(problem, source=str(path)) from None
        yield archive, manifest


def verify(archive: ZipFile, manifest: Manifest) -> None:
    for table, contents in manifest.tables.items():
        checksum, rows = hashlib.sha256(), 0
        try:
            with archive.open(member(table)) as file:
                while block := file.read(2**20):
                    checksum.update(block)
                    rows += block.count(b"\n")
        except DAMAGE:
            rows = -1
        if (rows, checksum.hexdigest()) != (contents.rows, contents.sha256):
            raise InputError(
                f"The backup is damaged: table {table} does not match its checksum and row count. "
                "Copy the file again, or use another backup.",
                source=str(archive.filename),
            )
