"""The results page, a cold fit and a refit on a real server, for a small study and a large one.

Each size gets a fresh installation with freshly simulated participants. A fit's time runs from
pressing the button to the job's end, and its CPU time is that of the server and its worker.
A refit follows the arrival of new participants. Commands are timed with their start-up.

With --against CHECKOUT, only the page is timed, in turn with that of another version, such as
`git worktree add ../release f4e362a`. Both read the participants that it simulated.
"""

import argparse
import json
import re
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.servers import Installation, Program, installation_on
from benchmarks.visitors import STUDY, Researcher, report

PAGE = f"/studies/{STUDY}/results/?source=simulated"
LOADS, NEWCOMERS = 7, 4
LIMITS = {"page_s": 1.5, "cold_fit_s": 90, "refit_s": 8}
"""About a second, about a minute, and a few seconds."""
MAX_RATIO = 2


def timed(action: Callable[[], object], server: Program) -> tuple[float, float]:
    """Seconds on the clock, and the server's CPU seconds."""
    cpu, start = server.cpu_seconds(), time.perf_counter()
    action()
    return round(time.perf_counter() - start, 2), round(server.cpu_seconds() - cpu, 2)


def fit(researcher: Researcher) -> None:
    page = researcher.post(f"/studies/{STUDY}/results/fit/?source=simulated").decode()
    for address in re.findall(r'data-job="([^"]+)"', page):
        while json.loads(researcher.get(address))["status"] == "running":
            time.sleep(0.2)


def check_fit(researcher: Researcher, participants: int) -> None:
    page = " ".join(researcher.get(PAGE).decode().split())
    if f"judgments of {participants:,} simulated" not in page or "out of date" in page:
        raise RuntimeError(f"The page shows no current fit of {participants} participants.")


def measure(installation: Installation, participants: int) -> dict[str, float]:
    installation.run("migrate")
    installation.run("simulate", STUDY, "--participants", participants)
    server = installation.serve()
    researcher = Researcher(server)
    server.wait_until_idle()
    figures = {}

    figures["cold_fit_s"], figures["cold_fit_cpu_s"] = timed(lambda: fit(researcher), server)
    check_fit(researcher, participants)
    installation.run("simulate", STUDY, "--participants", NEWCOMERS)
    figures["refit_s"], figures["refit_cpu_s"] = timed(lambda: fit(researcher), server)
    check_fit(researcher, participants + NEWCOMERS)

    loads = [timed(lambda: researcher.get(PAGE), server) for _ in range(LOADS)]
    figures["page_s"], figures["page_cpu_s"] = map(median, zip(*loads, strict=True))

    analyze = ("analyze", STUDY, "--source=simulated", "--json")
    figures["analyze_s"], _ = timed(lambda: installation.run(*analyze), server)
    installation.run("simulate", STUDY, "--participants", NEWCOMERS)
    figures["analyze_refit_s"], _ = timed(lambda: installation.run(*analyze, "--fit"), server)
    return figures


def compare(checkout: Path, participants: int) -> dict[str, float]:
    """The page's CPU time here and in the other version, on SQLite."""
    with Installation() as other, Installation() as this:
        other.use_checkout(checkout.resolve())
        other.run("migrate")
        other.run("simulate", STUDY, "--participants", participants)
        shutil.copytree(other.data, this.data)
        this.run("migrate")
        sides = {}
        for name, installation in {"this": this, "other": other}.items():
            installation.run("analyze", STUDY, "--source=simulated")  # stores the predictions
            server = installation.serve()
            load = partial(Researcher(server).get, PAGE)
            if f"{participants:,} simulated participants" not in load().decode():
                raise RuntimeError(f"The page of {name} version shows no results.")
            server.wait_until_idle()
            sides[name] = (load, server)
        rounds = [{name: timed(*side)[1] for name, side in sides.items()} for _ in range(2 * LOADS)]
    mine, theirs = (median(each[name] for each in rounds) for name in sides)
    return {"page_cpu_s": mine, "other_page_cpu_s": theirs, "ratio": round(mine / theirs, 2)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, nargs="+", default=[20, 10_000])
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    runs: dict[str, Any] = {}
    if options.against:
        size = max(options.participants)
        figures = compare(options.against, size)
        passed = figures["ratio"] <= MAX_RATIO
        return report({f"{size} participants": figures, "passed": passed}, options.json)
    for participants in options.participants:
        with installation_on(options.database) as installation:
            runs[f"{participants} participants"] = measure(installation, participants)
    passed = all(run[name] <= limit for run in runs.values() for name, limit in LIMITS.items())
    return report({**runs, "passed": passed}, options.json)


if __name__ == "__main__":
    sys.exit(main())
