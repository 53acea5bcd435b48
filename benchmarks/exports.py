"""Exporting and importing a large study: time, memory, and how long saves take meanwhile.

Each command runs on a tenth of the participants and on all of them, start-up included, so memory
that grew with the data would show. Then a real server sends each download, and takes an import,
while participants keep saving answers.
"""

import argparse
import asyncio
import gzip
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.request import Request

from benchmarks.servers import MANAGE, Installation, installation_on
from benchmarks.visitors import STUDY, TRIALS, Researcher, Visitor, audit, expect, is_sound, report

MEMORY_GROWTH_MB = 25
SLOWEST_SAVE_MS = 250
SAVERS = 8
PAUSE_SECONDS = 0.1


def measure(installation: Installation, *arguments: object, output: Path) -> dict[str, float]:
    start = time.perf_counter()
    with output.open("wb") as file:
        command = [*MANAGE, *map(str, arguments)]
        child = subprocess.Popen(command, env=installation.env, stdout=file, stderr=subprocess.PIPE)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed: {child.communicate()[1].decode()}")
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)),
    }


def commands(installation: Installation) -> dict[str, dict[str, float]]:
    folder = installation.folder
    export = partial(measure, installation, "export", STUDY, "--source=simulated")
    return {
        "participants": export("--table=participants", output=folder / "participants.csv"),
        "judgments": export("--table=judgments", output=folder / "judgments.csv"),
        "responses": export("--table=responses", output=folder / "responses.csv"),
        "workbook": export("--workbook", folder / "all.xlsx", output=folder / "said"),
        "archive": export("--archive", folder / "all.zip", output=folder / "said"),
    }


def saves_during(port: int, work: Callable[[], Any], visitors: list[Visitor]) -> dict[str, Any]:
    waits: list[float] = []

    async def keep_saving(working: asyncio.Future[Any], delay: float) -> None:
        await asyncio.sleep(delay)
        while not working.done():
            visitors.append(visitor := Visitor(port))
            expect(await visitor.arrive())
            while visitor.acknowledged < TRIALS and not working.done():
                start = time.perf_counter()
                expect(await visitor.answer())
                waits.append(1000 * (time.perf_counter() - start))
                await asyncio.sleep(PAUSE_SECONDS)
            visitor.close()

    async def both() -> Any:
        working = asyncio.ensure_future(asyncio.to_thread(work))
        delays = [PAUSE_SECONDS * n / SAVERS for n in range(SAVERS)]
        await asyncio.gather(*(keep_saving(working, delay) for delay in delays))
        return working.result()

    measured: dict[str, Any] = asyncio.run(both())
    return measured | {
        "saves": len(waits),
        "median_save_ms": round(median(waits), 1),
        "p99_save_ms": round(quantiles(waits, n=100, method="inclusive")[-1], 1),
        "slowest_save_ms": round(max(waits), 1),
    }


def idle(seconds: float) -> dict[str, Any]:
    time.sleep(seconds)
    return {}


def download(researcher: Researcher, file: str, to: Path) -> dict[str, Any]:
    """As a browser asks for it: compressed and, if it is a large workbook, through its job."""
    address = f"{researcher.site}/studies/{STUDY}/data/{file}?source=simulated"
    start = time.perf_counter()
    while True:
        request = Request(address, headers={"Accept": "text/html", "Accept-Encoding": "gzip"})
        with researcher.opener.open(request, timeout=300) as response:
            if "Content-Disposition" in response.headers:
                to.write_bytes(response.read())
                break
            address = response.url.partition("?")[0] + "?download=1"
        time.sleep(0.5)
    return {"seconds": round(time.perf_counter() - start, 1)}


def run(installation: Installation, people: int) -> dict[str, Any]:
    folder, figures = installation.folder, dict[str, Any](participants=people)
    installation.run("migrate")
    installation.run("simulate", STUDY, f"--participants={people // 10}")
    small = commands(installation)
    installation.run("simulate", STUDY, f"--participants={people - people // 10}")
    for name, large in commands(installation).items():
        figures[f"export {name}"] = large | {"peak_mb_for_a_tenth": small[name]["peak_mb"]}
    exported = (folder / "judgments.csv").read_bytes()

    server = installation.serve()
    researcher, visitors = Researcher(server), list[Visitor]()
    server.wait_until_idle()
    importing = partial(
        measure, installation, "import_judgments", STUDY, folder / "judgments.csv",
        output=folder / "said",
    )  # fmt: skip
    saves_during(server.port, partial(idle, 2), visitors)  # the processes' first requests
    loads: dict[str, Callable[[], Any]] = {
        "idle": partial(idle, 5),
        **{
            file: partial(download, researcher, file, folder / f"{file}.sent")
            for file in ("judgments.csv", "workbook.xlsx", "archive.zip")
        },
        "import": importing,
        "import again": importing,
    }
    during = {name: saves_during(server.port, work, visitors) for name, work in loads.items()}
    figures |= {f"serving: {name}": measured for name, measured in during.items()}

    [(imported,)] = installation.query(
        "SELECT sum(answered) FROM experiment_app_participant WHERE source = 'imported'"
    )
    checks = {
        "complete": exported.count(b"\n") == 1 + 2 * TRIALS * people
        and gzip.decompress((folder / "judgments.csv.sent").read_bytes()) == exported
        and imported == TRIALS * people,
        "flat_memory": all(
            figures[f"export {name}"]["peak_mb"] - small[name]["peak_mb"] <= MEMORY_GROWTH_MB
            for name in ("judgments", "responses", "participants")
        ),
        "saves_kept": is_sound(audit(installation, visitors)),
        "saves_prompt": all(each["slowest_save_ms"] <= SLOWEST_SAVE_MS for each in during.values()),
    }
    return figures | checks | {"passed": all(checks.values())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=10_000)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with installation_on(options.database) as installation:
        return report(run(installation, options.participants), options.json)


if __name__ == "__main__":
    sys.exit(main())
