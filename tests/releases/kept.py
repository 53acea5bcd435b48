"""Opening an installation that a release left, on the database that the tests use."""

import gzip
from contextlib import contextmanager

import psycopg

from tests.installations import new_installation


@contextmanager
def opened(release, kept_as):
    """`kept_as` is "backup", which is restored, or "database", which is put in place as it was."""
    dump = release / "postgresql.sql.gz"
    only_sqlite = kept_as == "database" and not dump.exists()
    with new_installation("sqlite") if only_sqlite else new_installation() as site:
        if kept_as == "backup":
            site.run("restore", release / "backup.zip")
        elif site.database_url:
            with psycopg.connect(site.database_url) as connection:
                connection.execute(gzip.decompress(dump.read_bytes()))
        else:
            site.data.mkdir()
            database = gzip.decompress((release / "chaselab.sqlite3.gz").read_bytes())
            (site.data / "chaselab.sqlite3").write_bytes(database)
        yield site
