"""Throwaway installations and databases, run as real processes on loopback."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

DATABASES = ("sqlite", "postgresql")
MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def run_benchmark(main: Callable[[], int]) -> None:
    """Run it so that SIGTERM, like Ctrl-C, also stops the servers that it started."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> float:
    """How long it took."""
    start = time.monotonic()
    while not condition():
        if time.monotonic() - start > seconds:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.05)
    return time.monotonic() - start


class Program:
    """A process and its children, whose output goes to a file."""

    def __init__(self, command: list[str], log: Path, port: int = 0, **options: Any) -> None:
        self.log, self.port = log, port
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, start_new_session=True, **options
            )

    def wait_for(self, text: str) -> "Program":
        def has_printed() -> bool:
            if self.process.poll() is not None:
                raise RuntimeError(f"The program ended:\n{self.log.read_text()}")
            return text in self.log.read_text()

        wait_until(has_printed, f"“{text}” in the log")
        return self

    def family(self) -> list[psutil.Process]:
        main = psutil.Process(self.process.pid)
        return [main, *main.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return float(sum(sum(member.cpu_times()[:2]) for member in self.family()))

    def wait_until_idle(self) -> None:
        def is_idle() -> bool:
            before = self.cpu_seconds()
            time.sleep(1)
            return self.cpu_seconds() - before < 0.05

        wait_until(is_idle, "the start-up work to end", 300)

    def kill(self) -> None:
        """`kill -9`, of every process at once."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Installation:
    """One host's Chaselab. Leaving the `with` block kills its processes and deletes its files."""

    def __init__(self, database_url: str = "", data: Path | None = None, **settings: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="chaselab-"))
        self.data, self.database_url = data or self.folder / "data", database_url
        self.env = {name: value for name, value in os.environ.items() if "CHASELAB" not in name}
        self.env |= {"CHASELAB_DATA": str(self.data), "DATABASE_URL": database_url, **settings}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process would compile every module
        self.programs: list[Program] = []
        self.manage = MANAGE

    def use_checkout(self, checkout: Path) -> None:
        """Run another version's code from now on."""
        self.manage = [sys.executable, str(checkout / "manage.py")]
        self.env["PYTHONPATH"] = str(checkout)

    def __enter__(self) -> "Installation":
        return self

    def __exit__(self, *error: object) -> None:
        for program in self.programs:
            program.kill()
        shutil.rmtree(self.folder)

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*self.manage, *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=900)

    def run(self, *arguments: object) -> str:
        """The output of a command that must succeed."""
        done = self.attempt(*arguments)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} failed:\n{done.stderr}")
        return done.stdout

    def python(self, code: str) -> str:
        """Run code in Django's shell, where the models are imported already."""
        return self.run("shell", "--verbosity=0", "--command", code).strip()

    def start(self, *arguments: str, port: int = 0) -> Program:
        log = self.folder / f"{len(self.programs)}.log"
        self.programs.append(Program([*self.manage, *arguments], log, port, env=self.env))
        return self.programs[-1]

    def launch(self, *options: str, port: int = 0) -> Program:
        port = port or free_port()
        return self.start("serve", f"--port={port}", *options, port=port)

    def serve(self, *options: str, port: int = 0) -> Program:
        return self.launch(*options, port=port).wait_for("is running")

    def jobs(self, kind: str) -> list[str]:
        """The status of each job of that kind, oldest first."""
        sql = f"SELECT status FROM experiment_app_job WHERE kind = '{kind}' ORDER BY created_at"
        return [status for (status,) in self.query(sql)]

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        """Ask the database itself, with none of the product in between."""
        if self.database_url:
            with psycopg.connect(self.database_url) as connection:
                return connection.execute(sql).fetchall()
        with closing(sqlite3.connect(self.data / "chaselab.sqlite3", timeout=20)) as file:
            return file.execute(sql).fetchall()


class Postgres:
    """A cluster of its own, with default settings. PostgreSQL will not run as root."""

    def __init__(self, folder: Path) -> None:
        on_debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        found = shutil.which("initdb") or max(on_debian, default=None)
        if not found:
            sys.exit("This benchmark needs PostgreSQL's initdb on PATH.")
        self.programs, self.folder, self.port = Path(found).resolve().parent, folder, free_port()
        self.url = f"postgres://chaselab@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.getuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.call("initdb", "--username=chaselab", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def call(self, program: str, *arguments: str, check: bool = True) -> None:
        command = [str(self.programs / program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=check, capture_output=True)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self.call("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def crash(self) -> None:
        self.call("pg_ctl", "stop", "--mode=immediate", check=False)


@contextmanager
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="chaselab-postgres-") as folder:
        cluster = Postgres(Path(folder))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()


@contextmanager
def installation_on(database: str) -> Iterator[Installation]:
    """A new installation on "sqlite" or "postgresql"."""
    if database == "sqlite":
        with Installation() as installation:
            yield installation
    else:
        with postgres() as cluster, Installation(cluster.url) as installation:
            yield installation
