"""Recompute this archive's summary and models tables from its judgments.

Run `python reproduce.py` in the unpacked archive. It needs Python 3.10 and nothing else.
"""

import csv
import hashlib
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import correlation, fmean, pvariance, stdev

ROOT = Path(__file__).parent
SCORES = {"approaching": 1.0, "avoiding": 0.0, "cant_tell": 0.5}
problems: list[str] = []


def read(table: str) -> Iterator[dict[str, str]]:
    (path,) = ROOT.glob(f"data/*_table-{table}_data.csv")
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def checked(name: str, row: dict[str, str], **values: float | None) -> list[str]:
    """The values as printed, noting any that differ from the archive's own row."""
    for column, value in values.items():
        stored = float(row[column]) if row[column] else None
        if value != stored and (value is None or stored is None or abs(value - stored) > 1e-9):
            problems.append(f"{name}: {column} is {value} here and {stored} in the archive.")
    return ["" if value is None else f"{round(value, 6):g}" for value in values.values()]


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    for name, listed in json.loads((ROOT / "checksums.json").read_bytes()).items():
        if hashlib.sha256((ROOT / name).read_bytes()).hexdigest() != listed["sha256"]:
            problems.append(f"{name} does not match its checksum.")
    analysed = {row["participant"] for row in read("participants") if row["analysed"] == "True"}
    if any(row["simulated"] == "True" for row in read("models")):
        print("SIMULATED DATA: a model gave these answers.", file=sys.stderr)

    scores: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in read("judgments"):
        if (person := row["participant"]) in analysed:
            scores[row["stimulus"], row["agent"]][person].append(SCORES[row["response"]])

    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["stimulus", "agent", "mean", "se", "n"])
    means = {}
    for row in read("summary"):
        cell = row["stimulus"], row["agent"]
        people = [fmean(answers) for answers in scores[cell].values()]  # within each person first
        if people:
            means[cell] = fmean(people)
        se = stdev(people) / math.sqrt(len(people)) if len(people) > 1 else None
        values = checked(" ".join(cell), row, mean=means.get(cell), se=se, n=len(people))
        table.writerow([*cell, *values])

    predicted = {
        (row["model"], row["stimulus"], row["agent"]): float(row["p_approach"])
        for row in read("predictions")
    }
    table.writerows([[], ["model", "r", "rmse"]])
    for row in read("models"):
        x, y = [predicted[(row["model"], *cell)] for cell in means], list(means.values())
        varies = len(x) > 2 and min(pvariance(x), pvariance(y)) > 1e-12
        r = correlation(x, y) if varies else None
        rmse = math.dist(x, y) / math.sqrt(len(x))
        table.writerow([row["model"], *checked(row["model"], row, r=r, rmse=rmse)])

    if problems:
        sys.exit("\n".join(problems))
    print("The checksums hold, and these numbers match the archive's.", file=sys.stderr)


if __name__ == "__main__":
    main()
