"""Run schemathesis against our own OpenAPI schema, and give each command input past its limits.

The API is tried signed in and with a participant's token, first with real names in the addresses
and then with any. Commands run with 1 GB of data memory at most.
"""

import argparse
import asyncio
import json
import re
import resource
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import Any

from benchmarks.servers import DATABASES, MANAGE, Installation, installation_on, run_benchmark
from benchmarks.stocked import COLLECTION, STUDY, stock
from benchmarks.visitors import Researcher, Visitor, expect, report

MEMORY_CAP, QUICK_SECONDS = 2**30, 5
SIZES = {"participants": 4, "studies": 1, "stimuli": 4, "recordings": 3}


def fuzz(
    site: Installation, researcher: Researcher, port: int, examples: int
) -> dict[str, dict[str, int]]:
    visitor = Visitor(port)
    expect(asyncio.run(visitor.arrive()))
    cookies = {cookie.name: cookie.value for cookie in researcher.cookies}
    session = [
        f"--header=Cookie: {'; '.join(f'{name}={value}' for name, value in cookies.items())}",
        f"--header=X-CSRFToken: {cookies['csrftoken']}",
    ]
    keep = "--exclude-method=DELETE"  # or the real things would soon be gone
    token = f"--header=Authorization: Bearer {visitor.token}"
    rounds = {
        "a real study and set": (STUDY, [*session, keep, "--exclude-path-regex=collections|/run"]),
        "a real collection": (COLLECTION, [*session, keep, "--include-path-regex=collections"]),
        "a participant's run": ("", [token, keep, "--include-path-regex=/run"]),
        "anything, signed in": ("", session),
        "anything, with a token": ("", [token]),
    }
    (site.folder / "schema.json").write_bytes(researcher.get("/api/v1/schema"))
    results = {}
    for name, (slug, options) in rounds.items():
        names = f'"path.slug" = "{slug}"\n"path.link" = "{slug}"\n'
        fixed = f'[parameters]\n{names}"path.number" = 1\n' if slug else ""
        (site.folder / "schemathesis.toml").write_text(fixed)
        command = [str(Path(sys.executable).with_name("schemathesis")), "run", "schema.json"]
        command += [f"--url={researcher.site}", "--checks=not_a_server_error", "--max-redirects=0"]
        command += [f"--max-examples={examples}", "--phases=coverage,fuzzing", *options]
        done = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, timeout=900)
        if done.returncode:
            print(done.stdout, done.stderr, file=sys.stderr)
        cases = re.search(r"(\d+) generated", done.stdout)
        results[name] = {"cases": int(cases[1]) if cases else 0, "exit_code": done.returncode}
    return results


def oversized(folder: Path) -> dict[str, tuple[list[str], Path]]:
    """For each stated limit, a command and a file that is past it."""

    def write(name: str, text: str) -> Path:
        (folder / name).write_text(text)
        return folder / name

    def stimuli(name: str, side: int = 3, steps: int = 1, count: int = 1) -> Path:
        path = [[0, n % 2] for n in range(steps + 1)]
        clips = [{"id": f"s{n}", "maze": "m", "a": path, "b": path} for n in range(count)]
        return write(name, json.dumps({"mazes": {"m": ["." * side] * side}, "stimuli": clips}))

    def tracks(name: str, rows: list[str]) -> Path:
        return write(name, "\n".join(["time,id,x,y", *rows]))

    with (folder / "huge.csv").open("wb") as huge:
        huge.truncate(4 * 2**30)
    with zipfile.ZipFile(folder / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/workbook.xml", "<workbook/>")
        bomb.writestr("xl/worksheets/sheet1.xml", b" " * 300 * 2**20)
    crowd = [f"{t},o{n},{n},{t}" for t in range(20) for n in range(101)]
    passers = [f"{(n + t) / 5},o{n},{n},{t}" for n in range(20_001) for t in range(3)]
    return {
        "maze of 1,000 × 1,000": (["predict"], stimuli("maze.json", side=1000)),
        "path of 201 steps": (["predict"], stimuli("path.json", steps=201)),
        "2,001 stimuli": (["predict"], stimuli("many.json", count=2001)),
        "deeply nested JSON": (["predict"], write("deep.json", "[" * 10**6)),
        "4 GB stimulus set": (["predict"], folder / "huge.csv"),
        "4 GB recording": (["narrate"], folder / "huge.csv"),
        "101 objects at once": (["narrate"], tracks("crowd.csv", crowd)),
        "20,001 objects": (["narrate"], tracks("passers.csv", passers)),
        "a million columns": (["narrate"], write("wide.csv", ("1," * 10**6 + "\n") * 3)),
        "workbook that unpacks to 300 MB": (["narrate"], folder / "bomb.xlsx"),
        "4 GB of judgments": (["import_judgments", STUDY], folder / "huge.csv"),
        "4 GB of predictions": (["import_predictions", STUDY, "--name=M"], folder / "huge.csv"),
        "4 GB protocol": (["create_study"], folder / "huge.csv"),
        "deeply nested protocol": (["create_study"], folder / "deep.json"),
    }


def refusal(site: Installation, command: list[str], file: Path) -> dict[str, Any]:
    start = time.perf_counter()
    done = subprocess.run(
        [*MANAGE, *command, str(file)],
        env=site.env,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    took = round(time.perf_counter() - start, 2)
    clear = done.returncode == 1 and file.name in done.stderr and "Traceback" not in done.stderr
    message = done.stderr.strip().replace(f"{file.parent}/", "")[:160]
    return {"refused": clear and took < QUICK_SECONDS, "seconds": took, "message": message}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=50, help="for each endpoint and round")
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with installation_on(options.database) as site:
        server, researcher = stock(site, SIZES, seed=0)
        limits = {name: refusal(site, *case) for name, case in oversized(site.folder).items()}
        rounds = fuzz(site, researcher, server.port, options.examples)
    passed = all(case["refused"] for case in limits.values()) and all(
        result["cases"] and not result["exit_code"] for result in rounds.values()
    )
    return report({**limits, **rounds, "passed": passed}, options.json)


if __name__ == "__main__":
    run_benchmark(main)
