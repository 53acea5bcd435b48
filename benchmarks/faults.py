"""Kill the server, stop the database and fill the disk, under load and in the middle of a job.

Participants answer as fast as they can and, like the browser, send an answer again until it is
acknowledged. Afterwards the database is compared with what they were told.
"""

import argparse
import asyncio
import random
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.servers import (
    DATABASES,
    Installation,
    Program,
    installation_on,
    postgres,
    run_benchmark,
    wait_until,
)
from benchmarks.visitors import (
    STUDY,
    TRIALS,
    Visitor,
    audit,
    is_sound,
    milliseconds,
    report,
)

PEOPLE = 24
OUTAGE_SECONDS = 12
SMALL_DISK_BYTES = 2**28
SIMULATED_PEOPLE = 1000
SIMULATE = f"""
from experiment_app.results.jobs import simulate
study = Study.objects.get(slug="{STUDY}")
simulate.start(study, User.objects.create_user("researcher"), {SIMULATED_PEOPLE}, "H1")
"""
Figures = dict[str, Any]


class Load:
    def __init__(self, port: int) -> None:
        self.port = port
        self.visitors: list[Visitor] = []
        self.replies: list[tuple[float, float, int]] = []  # when sent, seconds taken, status
        self.saved_at = 0.0  # when the newest acknowledged answer was sent

    async def take_part_for_ever(self) -> None:
        while True:
            visitor = Visitor(self.port)
            self.visitors.append(visitor)
            while (await visitor.arrive()).status != 200:
                await asyncio.sleep(0.1)
            while visitor.acknowledged < TRIALS:
                sent = time.monotonic()
                status = (await visitor.answer()).status
                self.replies.append((sent, time.monotonic() - sent, status))
                if status == 200:
                    self.saved_at = max(self.saved_at, sent)
                else:
                    await asyncio.sleep(0.1)
            visitor.close()

    async def saving_again(self) -> float:
        now = time.monotonic()
        return await asyncio.to_thread(wait_until, lambda: self.saved_at > now, "a saved answer")


@asynccontextmanager
async def under_load(port: int) -> AsyncIterator[Load]:
    load = Load(port)
    async with asyncio.TaskGroup() as group:
        people = [group.create_task(load.take_part_for_ever()) for _ in range(PEOPLE)]
        await load.saving_again()
        yield load
        for person in people:
            person.cancel()


async def kill_server(database: str, kills: int) -> Figures:
    with installation_on(database) as installation:
        server = installation.serve("--no-worker")
        restarts = []
        async with under_load(server.port) as load:
            for _ in range(kills):
                await asyncio.sleep(random.uniform(0.05, 0.4))
                server.kill()
                server = installation.launch("--no-worker", port=server.port)
                restarts.append(await load.saving_again())
        server.kill()
        figures: Figures = {"kills": kills, **audit(installation, load.visitors)}
        intact = database != "sqlite" or installation.query("PRAGMA integrity_check") == [("ok",)]
        return figures | {"restart": milliseconds(restarts), "passed": intact and is_sound(figures)}


def interrupt_job(installation: Installation, fault: Callable[[Program], object]) -> Figures:
    """Cause the fault while a worker simulates people. Each must then be stored exactly once."""
    server = installation.serve("--processes=1")
    server.wait_until_idle()
    installation.python(SIMULATE)
    attempts = "SELECT attempts FROM experiment_app_jobpiece"
    wait_until(lambda: installation.query(f"{attempts} WHERE progress > 0"), "the job to start")
    family = server.family()
    fault(server)
    interrupted = installation.jobs("simulate") == ["running"]
    resumed = wait_until(lambda: installation.query(attempts) != [(1,)], "the job to resume")
    wait_until(lambda: installation.jobs("simulate") != ["running"], "the job to end", 900)
    [(people,)] = installation.query("SELECT count(*) FROM experiment_app_participant")
    server = installation.programs[-1]
    family += server.family()
    server.process.terminate()
    server.process.wait()
    _, alive = psutil.wait_procs(family, timeout=5)
    left = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    done = installation.jobs("simulate") == ["done"] and people == SIMULATED_PEOPLE
    return {
        "resumed_after_s": round(resumed, 1),
        "people_stored": people,
        "processes_left": len(left),
        "passed": interrupted and done and not left,
    }


def kill_during_job(database: str, victim: str) -> Figures:
    def kill(server: Program) -> None:
        worker = max(server.family(), key=lambda process: process.nice())
        if victim == "server":
            server.kill()
            installation.serve("--processes=1")
        else:
            (worker if victim == "worker" else psutil.Process(worker.ppid())).kill()

    with installation_on(database) as installation:
        return interrupt_job(installation, kill)


def database_down_during_job() -> Figures:
    def stop_for_a_while(server: Program) -> None:
        cluster.crash()
        time.sleep(OUTAGE_SECONDS)
        cluster.start()

    with postgres() as cluster, Installation(cluster.url) as installation:
        return interrupt_job(installation, stop_for_a_while)


async def outage(
    installation: Installation, port: int, begin: Callable[[], Any], end: Callable[[], Any]
) -> Figures:
    async with under_load(port) as load:
        await asyncio.sleep(2)
        await asyncio.to_thread(begin)
        began = time.monotonic()
        await asyncio.sleep(OUTAGE_SECONDS)
        during = [reply for reply in load.replies if reply[0] > began]
        await asyncio.to_thread(end)
        recovery = await load.saving_again()
        await asyncio.sleep(3)
    installation.programs[0].kill()
    statuses = [status for _, _, status in during]
    figures: Figures = {
        "refused_meanwhile": statuses.count(503),
        "acknowledged_meanwhile": statuses.count(200),
        "replies_meanwhile": milliseconds([seconds for _, seconds, _ in during]),
        "recovered_after_s": round(recovery, 1),
        **audit(installation, load.visitors),
    }
    return figures | {"passed": set(statuses) == {503} and is_sound(figures)}


async def database_down() -> Figures:
    with postgres() as cluster, Installation(cluster.url) as installation:
        return await outage(installation, installation.serve().port, cluster.crash, cluster.start)


async def writes_fail() -> Figures:
    """A file size limit of nothing fails every write, as a full disk does, and needs no root."""
    with Installation() as installation:
        server = installation.serve()

        def limit(size: int) -> None:
            for process in server.family():
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        return await outage(
            installation, server.port, lambda: limit(0), lambda: limit(resource.RLIM_INFINITY)
        )


async def disk_full(disk: Path) -> Figures:
    if shutil.disk_usage(disk).total > SMALL_DISK_BYTES:
        sys.exit(f"{disk} is on a disk of more than 256 MB, which this will not fill.")
    with tempfile.TemporaryDirectory(dir=disk) as folder, Installation(data=Path(folder)) as site:
        filler = Path(folder) / "filler"

        def fill() -> None:
            with suppress(OSError), filler.open("wb") as file:
                file.write(bytes(SMALL_DISK_BYTES))
            time.sleep(5)  # SQLite carries on until it has used the space that its files hold

        return await outage(site, site.serve().port, fill, filler.unlink)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="on each database")
    parser.add_argument("--only", action="append", help="faults whose names start with this")
    parser.add_argument(
        "--small-disk", type=Path, help="a file system to really fill, such as a tmpfs of 64 MB"
    )
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    faults: dict[str, Callable[[], Coroutine[Any, Any, Figures]]] = {}
    for database in DATABASES:
        faults[f"server_killed_{database}"] = partial(kill_server, database, options.kills)
        for victim in ("worker", "cluster", "server"):
            killing = partial(asyncio.to_thread, kill_during_job, database, victim)
            faults[f"job_{victim}_killed_{database}"] = killing
    faults["job_database_down"] = partial(asyncio.to_thread, database_down_during_job)
    faults |= {"database_down": database_down, "disk_refuses_writes": writes_fail}
    if options.small_disk:
        faults["disk_full"] = partial(disk_full, options.small_disk)
    figures: Figures = {}
    for name, fault in faults.items():
        if name.startswith(tuple(options.only or [""])):
            print(name, file=sys.stderr)
            figures[name] = asyncio.run(fault())
    passed = bool(figures) and all(result["passed"] for result in figures.values())
    return report(figures | {"passed": passed}, options.json)


if __name__ == "__main__":
    run_benchmark(main)
