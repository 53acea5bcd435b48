"""How the files beside this one were made. It runs on release 0.1.0, not on today's code:

    mkdir /tmp/release && git archive f4e362a | tar -x -C /tmp/release
    PYTHONPATH=/tmp/release python tests/releases/0.1.0-busy/make.py

`fill.py` runs once on each database. Never change what this wrote.
"""

import gzip
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from benchmarks.servers import Installation, postgres

HERE = Path(__file__).resolve().parent


def fill(site):
    site.run("migrate")
    site.python(f"import runpy; runpy.run_path({str(HERE / 'fill.py')!r})")


with Installation() as site:
    fill(site)
    site.run("backup", HERE / "backup.zip")
    with closing(sqlite3.connect(site.data / "chaselab.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(site.folder / "copy")])
    (HERE / "chaselab.sqlite3.gz").write_bytes(gzip.compress((site.folder / "copy").read_bytes()))

with postgres() as cluster, Installation(cluster.url) as site:
    fill(site)
    dump = subprocess.check_output([cluster.programs / "pg_dump", "--inserts", "-O", cluster.url])
    # Lines that begin with a backslash are for psql, and the tests load this through psycopg.
    sql = b"\n".join(line for line in dump.split(b"\n") if not line.startswith(b"\\"))
    (HERE / "postgresql.sql.gz").write_bytes(gzip.compress(sql))
