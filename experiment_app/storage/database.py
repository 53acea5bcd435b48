"""The database that the environment names. Settings import this, so it uses no models."""

import sqlite3
import sys
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import environ

if TYPE_CHECKING:
    from psycopg import Connection

SQLITE = "django.db.backends.sqlite3"
POSTGRESQL = "django.db.backends.postgresql"
THREADS = 8  # in each web process, and so also its connections
SCHEMA_LOCK = 0x43484153  # any number that other users of the database are unlikely to pick

SQLITE_OPTIONS = {
    "init_command": (
        "PRAGMA journal_mode=WAL;"
        # An acknowledged answer survives a power cut; macOS needs the second line for that.
        "PRAGMA synchronous=FULL;"
        "PRAGMA fullfsync=ON;"
        "PRAGMA secure_delete=ON"  # erased means erased
    ),
    # Writers queue for the lock at BEGIN, instead of failing when a read turns into a write.
    "transaction_mode": "IMMEDIATE",
    "timeout": 20,
}
# A database that has gone away, or whose network has, is noticed within seconds.
POSTGRESQL_OPTIONS = {"connect_timeout": 5, "keepalives_idle": 5, "tcp_user_timeout": 10_000}
# The pool's retries slow down the longer they fail, so it gives up and starts afresh instead.
POOL = {"min_size": 1, "max_size": THREADS, "timeout": 2, "reconnect_timeout": 2}


def configure_database(url: str, folder: Path) -> dict[str, Any]:
    """Django's settings for the database at `url` or, without one, in `folder`."""
    database: dict[str, Any] = {"ENGINE": SQLITE, "NAME": folder / "chaselab.sqlite3"}
    if url:
        try:
            with warnings.catch_warnings(action="ignore"):  # they would print the password
                database = environ.Env.db_url_config(url)
        except ValueError:
            database = {}
    if database.get("ENGINE") not in (SQLITE, POSTGRESQL) or database["NAME"] in ("", ":memory:"):
        sys.exit(
            "DATABASE_URL: expected a form like postgres://user:password@host:5432/chaselab. "
            "In the password, write @ / # ? as %40 %2F %23 %3F."
        )
    if database["ENGINE"] == SQLITE:
        return database | {"CONN_MAX_AGE": None, "OPTIONS": dict(SQLITE_OPTIONS)}
    options = POSTGRESQL_OPTIONS | database.get("OPTIONS", {}) | {"pool": dict(POOL)}
    return database | {"CONN_MAX_AGE": 0, "OPTIONS": options}


def describe_database(database: dict[str, Any]) -> str:
    """Where the data are, without the password."""
    if database["ENGINE"] == SQLITE:
        return str(Path(database["NAME"]).resolve())
    return f"PostgreSQL database {database['NAME']} on {database['HOST'] or 'this machine'}"


@contextmanager
def locked_postgresql(database: dict[str, Any]) -> Iterator["Connection[Any]"]:
    """A connection outside the pool that holds the schema lock. Failure ends the program."""
    import psycopg

    given = {name: database[name.upper()] for name in ("user", "password", "host", "port")}
    given |= {"dbname": database["NAME"], **database["OPTIONS"], "pool": None}
    options = {name: value for name, value in given.items() if value}
    try:
        with psycopg.connect(autocommit=True, **options) as connection:
            connection.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
            yield connection
    except psycopg.Error as error:
        cause = str(error).splitlines()[0]
        sys.exit(f"DATABASE_URL: cannot use the {describe_database(database)}: {cause}")


@contextmanager
def schema_lock(database: dict[str, Any]) -> Iterator[None]:
    """Make processes that change the tables take turns. A killed process lets go."""
    if database["ENGINE"] == POSTGRESQL:
        with locked_postgresql(database):
            yield
    else:
        # An empty SQLite file is a lock that works on every system.
        with closing(sqlite3.connect(f"{database['NAME']}-lock", timeout=3600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
