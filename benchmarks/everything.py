"""Time pages, endpoints and commands at a usual size and at ten times that. All data are simulated.

Requests: the median of three, after one that may start a job. Commands: one run, with start-up.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.servers import Installation, run_benchmark
from benchmarks.stocked import COLLECTION, LAB_SET, STUDY, USUAL, stock, wait_for_jobs
from benchmarks.visitors import STUDY as BUILT_IN
from benchmarks.visitors import Researcher

SIMULATED = "?source=simulated"
PEOPLE, GAMES = f"/studies/{BUILT_IN}", f"/recordings/collections/{COLLECTION}"
FILES = ["judgments.csv", "participants.csv", "summary.csv", "workbook.xlsx", "archive.zip"]
# Between them, these have pauses, conditions, questionnaires, tracks and box worlds.
EXAMPLES = ("goal-ratings", "framing", "chase-detection", "helping-and-hindering")
EXAMPLE_PAGES = [
    *("stimuli/", "questions/", "design/", "preview/", "models/", "protocol.zip", "results/"),
    *("results/questionnaires/", "results/texts/", "data/responses.csv", "data/archive.zip"),
]
ADDRESSES = [
    *("/", "/new-study/", "/account/api/", "/health", f"/s/{BUILT_IN}/", f"/s/{STUDY}/"),
    *(f"{PEOPLE}/{tab}{SIMULATED}" for tab in ("", "participants/", "results/", "data/")),
    *(f"{PEOPLE}/data/{file}{SIMULATED}" for file in FILES),
    *(f"{PEOPLE}/{tab}/" for tab in ("texts", "recruitment", "payments", "plan", "team")),
    *(f"/studies/{STUDY}/{tab}/" for tab in ("stimuli", "procedure", "preview", "participants/1")),
    f"/studies/{STUDY}/results/{SIMULATED}",
    *(f"/studies/my-{name}/{page}{SIMULATED}" for name in EXAMPLES for page in EXAMPLE_PAGES),
    *("/lab/", "/lab/draw/", "/lab/search/", "/lab/built-in/social-goals/"),
    *(f"/lab/sets/{LAB_SET}/{part}" for part in ("", "stimuli/1/", "stimuli.json", "use/")),
    "/recordings/",
    *(f"{GAMES}/{part}" for part in ("", "compare/", "1/", "1/windows/0", "1/download/story.json")),
    *(f"{GAMES}/{part}" for part in ("table/", "groups/", "table/behaviours.csv")),
    *("/api/v1/schema", "/api/v1/studies", f"/api/v1/studies/{STUDY}"),
    f"/api/v1/studies/{BUILT_IN}/results{SIMULATED}",
    *(
        f"/api/v1/collections/{COLLECTION}{part}"
        for part in ("", "/comparison", "/recordings/1/story")
    ),
]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return round(time.perf_counter() - start, 3)


def time_commands(installation: Installation, participants: int) -> dict[str, float]:
    folder, source = installation.folder, "--source=simulated"
    games = sorted(folder.glob("game-*.csv"))
    commands: dict[str, list[object]] = {
        "simulate": [BUILT_IN, "--participants", participants],
        "import_judgments": [BUILT_IN, folder / "answers.csv"],
        "analyze": [BUILT_IN, source],
        "export --table judgments": [BUILT_IN, source],
        "export --archive": [folder / "archive.zip", BUILT_IN, source],
        "export --table responses": [BUILT_IN, source],
        "export --preregistration": [folder / "draft.md", BUILT_IN],
        "predict": [folder / "stimuli.json"],
        "narrate": [*games],
        "tabulate": [*games],
        "compare": [*games],
        "backup": [folder / "backup.zip"],
    }
    for name in EXAMPLES:
        protocol = Path(__file__).parents[1] / "examples" / name / "protocol.json"
        commands[f"create_study --slug my-{name}"] = [protocol]
        commands[f"simulate my-{name}"] = ["--participants", participants]
        commands[f"analyze my-{name}"] = [source]
    times = {
        name: seconds(partial(installation.run, *name.split(), *arguments))
        for name, arguments in commands.items()
    }
    with Installation() as empty:
        return times | {"restore": seconds(partial(empty.run, "restore", folder / "backup.zip"))}


def time_requests(installation: Installation, researcher: Researcher) -> dict[str, float]:
    times = {}
    for address in ADDRESSES:
        load = partial(researcher.get, address)
        load()
        wait_for_jobs(installation)
        times[address] = median(seconds(load) for _ in range(3))
    return times


def measure(scale: int, seed: int) -> dict[str, float]:
    sizes = {name: scale * count for name, count in USUAL.items()}
    print(f"Measuring with {sizes}", file=sys.stderr)
    with Installation() as installation:
        server, researcher = stock(installation, sizes, seed)
        server.wait_until_idle()
        commands = time_commands(installation, sizes["participants"])
        return commands | time_requests(installation, researcher)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    usual, tenfold = measure(1, options.seed), measure(10, options.seed)
    if options.json:
        print(json.dumps({"usual_sizes": USUAL, "usual_s": usual, "tenfold_s": tenfold}, indent=2))
    else:
        print(f"{'usual s':>8} {'10 × s':>8}")
        for name in sorted(tenfold, key=lambda name: -tenfold[name]):
            print(f"{usual[name]:8.3f} {tenfold[name]:8.3f}  {name}")
    return 0


if __name__ == "__main__":
    run_benchmark(main)
