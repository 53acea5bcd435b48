"""Two servers and two workers that share one PostgreSQL and nothing else.

They start together on an empty database. 200 people arrive at once and change server at every
answer. A researcher signs in on one server and starts a fit on the other; the workers share it.
"""

import argparse
import asyncio
import time
from contextlib import ExitStack
from typing import Any

from benchmarks.servers import Installation, Program, postgres, run_benchmark, wait_until
from benchmarks.visitors import STUDY, TRIALS, Researcher, Visitor, audit, expect, is_sound, report

LEAST_SHARE = 0.2  # of the fit's processor time, for each worker
# The fit needs these scripted participants, whom the study would otherwise exclude as too fast.
ADMIT_SCRIPTS = f"""
from experiment_app.studies.lifecycle import edit_protocol
edit_protocol(Study.objects.get(slug="{STUDY}"), "Benchmark", exclusion={{"automation": False}})
"""


async def take_part(host: Installation, ports: list[int], people: int) -> dict[str, Any]:
    visitors = [Visitor(ports[number % 2]) for number in range(people)]

    async def answer_all(visitor: Visitor) -> None:
        for _ in range(TRIALS):
            visitor.close()
            visitor.port = ports[1 - ports.index(visitor.port)]
            expect(await visitor.answer())

    start = time.perf_counter()
    for reply in await asyncio.gather(*(visitor.arrive() for visitor in visitors)):
        expect(reply)
    arrived = time.perf_counter()
    await asyncio.gather(*map(answer_all, visitors))
    rate = people * TRIALS / (time.perf_counter() - arrived)
    cells = host.query("SELECT count(*) FROM experiment_app_participant GROUP BY cell")
    return {
        "all_enrolled_after_s": round(arrived - start, 1),
        "cells": [count for (count,) in cells],
        "trials_per_second": round(rate),
        **audit(host, visitors),
    }


def share_a_fit(host: Installation, servers: list[Program], workers: list[Program]) -> Any:
    researcher = Researcher(servers[0])
    researcher.site = f"http://127.0.0.1:{servers[1].port}"
    before = [worker.cpu_seconds() for worker in workers]
    researcher.start_fit("live")
    most_at_once = 0

    def has_ended() -> bool:
        nonlocal most_at_once
        in_hand = host.query(
            "SELECT 1 FROM experiment_app_jobpiece WHERE attempts > 0 AND NOT done"
        )
        most_at_once = max(most_at_once, len(in_hand))
        return "running" not in host.jobs("fit")

    seconds = wait_until(has_ended, "the fit", 900)
    spent = [worker.cpu_seconds() - cpu for worker, cpu in zip(workers, before, strict=True)]
    return {
        "fits": host.jobs("fit"),
        "fit_seconds": round(seconds, 1),
        "most_tasks_at_once": most_at_once,
        "worker_shares": [round(cpu / sum(spent), 2) for cpu in spent],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=200)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with postgres() as cluster, ExitStack() as stack:
        hosts = [stack.enter_context(Installation(cluster.url)) for _ in range(4)]
        servers = [host.launch("--no-worker") for host in hosts[:2]]
        workers = [host.start("worker") for host in hosts[2:]]
        for program in servers + workers:
            program.wait_for("is running").wait_until_idle()
        hosts[0].python(ADMIT_SCRIPTS)
        ports = [server.port for server in servers]
        figures = asyncio.run(take_part(hosts[0], ports, options.participants))
        figures |= share_a_fit(hosts[0], servers, workers)
    even = [(options.participants + cell) // 4 for cell in range(4)]
    shared = figures["fits"] == ["done"] and min(figures["worker_shares"]) >= LEAST_SHARE
    passed = sorted(figures["cells"]) == even and shared and is_sound(figures)
    return report(figures | {"passed": passed}, options.json)


if __name__ == "__main__":
    run_benchmark(main)
