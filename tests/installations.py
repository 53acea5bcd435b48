"""Whole installations, on SQLite and on the PostgreSQL server that DATABASE_URL names, if any."""

import os
import secrets
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

from benchmarks.servers import Installation

URL = os.environ.get("DATABASE_URL", "")
IN_USE = "postgresql" if URL.startswith("postgres") else "sqlite"


@contextmanager
def new_database(kind=IN_USE):
    """The DATABASE_URL of an empty database; for SQLite, none."""
    if kind == "sqlite":
        yield ""
        return
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(URL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(URL)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def new_installation(kind=IN_USE, **settings):
    with new_database(kind) as url, Installation(url, **settings) as installation:
        yield installation
