"""What each piece of server tuning gains: a server with it beside one without, on its own load.

The two servers share a database. They take turns in alternating order, and each figure is the
median over the rounds.
"""

import argparse
import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import Any

from benchmarks.servers import Installation, Postgres, Program, postgres, run_benchmark
from benchmarks.visitors import (
    TRIALS,
    Connection,
    Visitor,
    audit,
    expect,
    is_sound,
    milliseconds,
    report,
)

SAVERS = 30
PEOPLE_IN_OUTAGE = 100
OUTAGE_SECONDS = 10
Figures = dict[str, float]


@contextmanager
def server_without(piece: str, original: Installation) -> Iterator[Program]:
    with Installation(original.database_url, original.data, TUNING_WITHOUT=piece) as installation:
        yield installation.serve("--no-worker", "--settings=benchmarks.tuning_settings")


def medians(rounds: list[Figures]) -> Figures:
    return {name: round(median(each[name] for each in rounds), 2) for name in rounds[0]}


def in_turn(
    servers: dict[str, Program], measure: Callable[[Program], Figures], rounds: int
) -> dict[str, Figures]:
    measured: dict[str, list[Figures]] = {name: [] for name in servers}
    for number in range(rounds):
        for name in sorted(servers, reverse=number % 2 == 1):
            measured[name].append(measure(servers[name]))
    return {name: medians(each) for name, each in measured.items()}


async def enrol(server: Program, people: int, everyone: list[Visitor]) -> list[Visitor]:
    visitors = [Visitor(server.port) for _ in range(people)]
    everyone += visitors
    for visitor in visitors:
        expect(await visitor.arrive())
    return visitors


async def save_flat_out(server: Program, everyone: list[Visitor]) -> Figures:
    """Each participant sends the next answer as soon as the last is acknowledged."""
    waits: list[float] = []

    async def answer_all(visitor: Visitor) -> None:
        for _ in range(TRIALS):
            sent = time.perf_counter()
            expect(await visitor.answer())
            waits.append(time.perf_counter() - sent)
        visitor.close()

    visitors = await enrol(server, SAVERS, everyone)
    cpu, start = server.cpu_seconds(), time.perf_counter()
    await asyncio.gather(*map(answer_all, visitors))
    return {
        "saves_per_second": len(waits) / (time.perf_counter() - start),
        "cpu_ms_per_save": 1000 * (server.cpu_seconds() - cpu) / len(waits),
        **milliseconds(waits),
    }


def saving(rounds: int) -> dict[str, Any]:
    everyone: list[Visitor] = []
    with Installation() as site:
        tuned = site.serve("--no-worker")
        with (
            server_without("group_commit", site) as ungrouped,
            server_without("shortcut", site) as layered,
        ):
            servers = {"saving": tuned, "  no group commit": ungrouped, "  no shortcut": layered}
            figures = in_turn(servers, lambda s: asyncio.run(save_flat_out(s, everyone)), rounds)
        return {**figures, "sound on SQLite": is_sound(audit(site, everyone))}


async def ride_out(
    server: Program, visitors: list[Visitor], restarted: asyncio.Future[float]
) -> Figures:
    """Participants send an answer each second until it is saved, and a monitor asks for /health."""

    async def until_it_works(send: Callable[[], Any], delay: float) -> list[float]:
        """How long each reply took. All but the last are refusals."""
        await asyncio.sleep(delay)
        waits = []
        while True:
            sent = time.monotonic()
            reply = await send()
            waits.append(time.monotonic() - sent)
            if reply.status == 200:
                return waits
            await asyncio.sleep(1)

    monitor = partial(Connection(server.port).send, "GET", "/health")
    checks, *saves = await asyncio.gather(
        until_it_works(monitor, 1),
        *(until_it_works(v.answer, n / len(visitors)) for n, v in enumerate(visitors)),
    )
    recovered = time.monotonic()
    refusals = milliseconds([wait for waits in saves for wait in waits[:-1]])
    return {
        "refusal_p50_ms": refusals["p50_ms"],
        "refusal_max_ms": refusals["max_ms"],
        "health_first_reply_ms": 1000 * checks[0],
        "all_saved_after_restart_s": recovered - await restarted,
    }


async def outages(cluster: Postgres, site: Installation, rounds: int) -> dict[str, Any]:
    """Waiting takes no processor time, so both servers sit through the same outages."""

    async def restart() -> float:
        await asyncio.sleep(OUTAGE_SECONDS)
        await asyncio.to_thread(cluster.start)
        return time.monotonic()

    everyone: list[Visitor] = []
    tuned, measured = site.serve("--no-worker"), []
    with server_without("fail_fast", site) as patient:
        crowds = [(s, await enrol(s, PEOPLE_IN_OUTAGE, everyone)) for s in (tuned, patient)]
        for _ in range(rounds):
            cluster.crash()
            restarted = asyncio.create_task(restart())
            measured.append(await asyncio.gather(*(ride_out(*c, restarted) for c in crowds)))
    return {
        "database down": medians([pair[0] for pair in measured]),
        "  no fail_fast": medians([pair[1] for pair in measured]),
        "sound on PostgreSQL": is_sound(audit(site, everyone)),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--outages", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    figures = saving(options.rounds)
    with postgres() as cluster, Installation(cluster.url) as site:
        figures |= asyncio.run(outages(cluster, site, options.outages))
    passed = figures["sound on SQLite"] and figures["sound on PostgreSQL"]
    return report(figures | {"passed": passed}, options.json)


if __name__ == "__main__":
    run_benchmark(main)
