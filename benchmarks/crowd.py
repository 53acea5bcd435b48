"""2,000 participants at a human pace, while a researcher exports and fits without a pause.

Everyone comes from one address and keeps a connection open. No request is retried, so any failure
counts as an error. The export and the fit use simulated participants, stored beforehand.
"""

import argparse
import asyncio
import random
import resource
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from benchmarks.servers import DATABASES, Installation, installation_on, run_benchmark, wait_until
from benchmarks.visitors import (
    STUDY,
    TRIALS,
    Reply,
    Researcher,
    Visitor,
    audit,
    is_sound,
    milliseconds,
    report,
)

PACE_SECONDS = 6
GOAL_P99_MS = 250


class Crowd:
    def __init__(self, port: int, size: int) -> None:
        self.visitors = [Visitor(port) for _ in range(size)]
        self.arrivals: list[float] = []
        self.saves: list[float] = []
        self.errors: Counter[int] = Counter()
        self.present = self.most_present = 0

    async def timed(self, act: Callable[[], Awaitable[Reply]], times: list[float]) -> bool:
        start = time.perf_counter()
        reply = await act()
        times.append(time.perf_counter() - start)
        if reply.status != 200:
            self.errors[reply.status] += 1
        return reply.status == 200

    async def take_part(self, visitor: Visitor, arrival_seconds: float, answers: int) -> None:
        await asyncio.sleep(random.uniform(0, arrival_seconds))
        if not await self.timed(visitor.arrive, self.arrivals):
            return
        self.present += 1
        self.most_present = max(self.most_present, self.present)
        for _ in range(answers):
            await asyncio.sleep(PACE_SECONDS * random.uniform(0.5, 1.5))
            await self.timed(visitor.answer, self.saves)
        self.present -= 1
        visitor.close()


def repeat(work: Callable[[], object], stop: threading.Event) -> list[float]:
    """Do the work again and again until told to stop, and return how long each time took."""
    seconds = []
    while not stop.is_set():
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return seconds


async def measure(installation: Installation, options: argparse.Namespace) -> dict[str, Any]:
    server = installation.serve()
    installation.run("simulate", STUDY, "--participants", options.simulated, "--seed", 1)
    researcher, crowd = Researcher(server), Crowd(server.port, options.participants)
    server.wait_until_idle()

    def export() -> None:
        table = researcher.get(f"/studies/{STUDY}/data/judgments.csv?source=simulated")
        rows = table.count(b"\n") - 1
        if rows != 2 * TRIALS * options.simulated:
            raise RuntimeError(f"An export had {rows} rows.")

    def fit() -> None:
        researcher.start_fit("simulated")
        wait_until(lambda: "running" not in installation.jobs("fit"), "a fit", 900)

    stop, cpu, start = threading.Event(), server.cpu_seconds(), time.perf_counter()
    exports, fits = (asyncio.create_task(asyncio.to_thread(repeat, w, stop)) for w in (export, fit))
    try:
        await asyncio.gather(
            *(crowd.take_part(v, options.arrival_seconds, options.answers) for v in crowd.visitors)
        )
    finally:
        stop.set()
    seconds, cpu = time.perf_counter() - start, server.cpu_seconds() - cpu
    exported, fitted = await exports, await fits
    figures = {
        "database": options.database,
        "participants": options.participants,
        "most_at_once": crowd.most_present,
        "seconds": round(seconds),
        "cores_busy": round(cpu / seconds, 2),
        "errors": crowd.errors.total(),
        "errors_by_status": dict(crowd.errors),
        **audit(installation, crowd.visitors),
        **milliseconds(crowd.saves),
        "arriving": milliseconds(crowd.arrivals),
        "exports": {"count": len(exported), **milliseconds(exported)},
        "fits": {"count": installation.jobs("fit").count("done"), **milliseconds(fitted)},
    }
    worked = installation.jobs("fit") == ["done"] * len(fitted) and not crowd.errors
    quick = figures["p99_ms"] < GOAL_P99_MS
    together = crowd.most_present == options.participants
    return figures | {"passed": worked and quick and together and is_sound(figures)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--participants", type=int, default=2000)
    parser.add_argument("--arrival-seconds", type=float, default=60, help="all come within this")
    parser.add_argument(
        "--answers", type=int, default=25, choices=range(1, TRIALS + 1), metavar="N", help="each"
    )
    parser.add_argument("--simulated", type=int, default=1000, help="people to export and fit")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, options.participants + 200), most))
    with installation_on(options.database) as installation:
        return report(asyncio.run(measure(installation, options)), options.json)


if __name__ == "__main__":
    run_benchmark(main)
