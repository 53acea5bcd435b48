"""Recompute this archive's summary and models tables from its answers.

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
ANALYSIS = json.loads((ROOT / "results/analysis.json").read_bytes())
SCORING = ANALYSIS["scoring"]  # by question: its range, and its options' scores
ABOUT = ("condition", "question", "stimulus", "agent", "at", "option")
problems: list[str] = []
output = csv.writer(sys.stdout, lineterminator="\n")

Row = dict[str, str]
Cell = tuple[str, ...]


def read(table: str) -> Iterator[Row]:
    """Nothing, for a table that does not apply to this study."""
    for path in ROOT.glob(f"data/*_table-{table}_data.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def question_of(row: Row) -> str:
    """A table about one question has no column for it."""
    return row.get("question") or next(iter(SCORING), "")


def cell_of(row: Row) -> Cell:
    return question_of(row), row["stimulus"], row["agent"], row.get("at", "")


def checked(name: str, row: Row, **values: float | None) -> list[str]:
    """The values as printed, noting any that differ from the archive's own row."""
    for column, value in values.items():
        stored = float(row[column]) if row[column] else None
        if value is None or stored is None:
            agrees = value is stored
        else:
            agrees = math.isclose(value, stored, rel_tol=1e-9, abs_tol=1e-9)
        if not agrees:
            problems.append(f"{name}: {column} is {value} here and {stored} in the archive.")
    return ["" if value is None else f"{round(value, 6):.12g}" for value in values.values()]


def check_files() -> None:
    for name, listed in json.loads((ROOT / "checksums.json").read_bytes()).items():
        if not (ROOT / name).is_file():
            problems.append(f"{name} is missing.")
        elif hashlib.sha256((ROOT / name).read_bytes()).hexdigest() != listed["sha256"]:
            problems.append(f"{name} does not match its checksum.")


def as_number(question: str, answer: str, option: str) -> float:
    """Whether it is this option, or else its option's score, or else the number that it is."""
    if option:
        return float(answer == option)
    return float(SCORING[question]["scores"].get(answer, answer))


def check_summary() -> dict[Cell, float]:
    """Returns the means of everyone together."""
    people = (row for row in read("participants") if row["analysed"] == "True")
    condition_of = {row["participant"]: row.get("condition", "") for row in people}
    answers: dict[Cell, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for table, column in (("judgments", "response"), ("responses", "value")):
        for row in read(table):
            if row["participant"] in condition_of:
                answers[cell_of(row)][row["participant"]].append(row[column])

    means = {}
    for number, row in enumerate(read("summary")):
        about = {column: row[column] for column in ABOUT if column in row}
        if number == 0:
            output.writerow([*about, "mean", "se", "n"])
        cell, condition, option = cell_of(row), row.get("condition"), row.get("option", "")
        own = [  # within each person first
            fmean(as_number(cell[0], answer, option) for answer in given)
            for person, given in answers[cell].items()
            if not condition or condition_of[person] == condition
        ]
        mean = fmean(own) if own else None
        se = stdev(own) / math.sqrt(len(own)) if len(own) > 1 else None
        if mean is not None and not condition:
            means[(*cell, option)] = mean
        name = " ".join(filter(None, about.values()))
        output.writerow([*about.values(), *checked(name, row, mean=mean, se=se, n=len(own))])
    return means


def check_models(means: dict[Cell, float]) -> None:
    predicted: dict[tuple[str, str], dict[Cell, float]] = defaultdict(dict)
    for row in read("predictions"):
        cell = (*cell_of(row), row.get("option", ""))
        predicted[cell[0], row["model"]][cell] = float([*row.values()][-1])

    for number, row in enumerate(read("models")):
        about = {column: row[column] for column in ("question", "model") if column in row}
        if number == 0:
            output.writerows([[], [*about, "r", "rmse"]])
        question, model = question_of(row), row["model"]
        # Models are compared on the cells that all of them predict, unless one shares too few.
        alone = SCORING[question]["compared_alone"]
        together = [name for asked, name in predicted if asked == question and name not in alone]
        rivals = [predicted[question, name] for name in ([model] if model in alone else together)]
        cells = [cell for cell in means if all(cell in each for each in rivals)]
        low, high = SCORING[question]["range"]
        x = [(predicted[question, model][cell] - low) / (high - low) for cell in cells]
        y = [(means[cell] - low) / (high - low) for cell in cells]
        varies = len(x) > 2 and min(pvariance(x), pvariance(y)) > 1e-12
        r = correlation(x, y) if varies else None
        is_enough = len(x) >= min(3, sum(cell[0] == question for cell in means))
        rmse = math.dist(x, y) / math.sqrt(len(x)) if x and is_enough else None
        output.writerow([*about.values(), *checked(model, row, r=r, rmse=rmse)])


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    check_files()
    if ANALYSIS["simulated"]:
        print("SIMULATED DATA: no person gave these answers.", file=sys.stderr)
    check_models(check_summary())
    if problems:
        sys.exit("\n".join(problems))
    found = "these numbers match the archive's" if SCORING else "it holds no means to recompute"
    print(f"The checksums hold, and {found}.", file=sys.stderr)


if __name__ == "__main__":
    main()
