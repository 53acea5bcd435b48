"""Time the file readers on large simulated files, beside pandas doing the bare minimum.

Each reading runs in a fresh process, so its time includes start-up and its peak memory is its own.
The two scripts take turns, and each figure is the median of `--repeats` runs. The pandas script
checks nothing and is told the columns; it is skipped if pandas is not installed.
"""

import argparse
import compileall
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

ROOT = Path(__file__).parents[1]
TRAJECTORY = """
from models_engine.playground.readers import ReadOptions, read_trajectory
read_trajectory(path, ReadOptions(fps=25))
"""
JUDGMENTS = """
from dataclasses import replace
from models_engine.comparison import GOAL_QUESTION
from models_engine.judgment_files import Design, read_judgments
from models_engine.stimuli import builtin_stimuli
clips = [replace(each, id=f"s{n}") for n, each in enumerate(builtin_stimuli("social-goals"))]
read_judgments(path, Design(clips, [GOAL_QUESTION], flips=True))
"""
PIVOT = "import pandas\npandas.read_csv(path).pivot(index='t', columns='id').to_numpy()"
LOAD = "import pandas\npandas.read_csv(path).to_numpy()"
POSES = """
import pandas
poses = pandas.read_csv(path, header=[0, 1, 2, 3], index_col=0)
sure = poses.xs("likelihood", axis=1, level=3) >= 0.6
for axis in "xy":
    poses.xs(axis, axis=1, level=3).where(sure).T.groupby(level=1).mean().T.to_numpy()
"""
# A child's ru_maxrss starts at its parent's, so the peak is read from Linux's own record.
REPORT = """
import re, time
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())
print(time.process_time(), int(peak[1]) / 1024)
"""


def walkers(samples: int, objects: int) -> pl.DataFrame:
    """Random walks at 25 Hz, as a long table."""
    steps = np.random.default_rng(0).normal(0, 0.05, (samples, objects, 2))
    x, y = steps.cumsum(axis=0).round(3).reshape(-1, 2).T
    times = np.repeat(np.arange(samples) / 25, objects)
    return pl.DataFrame({"t": times, "id": np.tile(np.arange(objects), samples), "x": x, "y": y})


def out_of_step() -> pl.DataFrame:
    return walkers(90_000, 23).with_columns(t=(pl.col("t") + pl.col("id") / 1000).round(3))


def passers_by() -> pl.DataFrame:
    stay = (pl.col("t") // 36).cast(pl.Int64)
    return walkers(90_000, 20).with_columns(id=pl.col("id") + 20 * stay)


def with_gaps() -> pl.DataFrame:
    """Named objects, each of which has no row in one sample of twenty."""
    rows = walkers(90_000, 23).with_columns(id=pl.format("fish{}", "id"))
    return rows.filter(np.random.default_rng(1).random(rows.height) > 0.05)


def poses() -> pl.DataFrame:
    """Two mice of twelve body parts as DeepLabCut has them, one point in twenty unsure."""
    rng = np.random.default_rng(0)
    centres = 500 + rng.normal(0, 2, (90_000, 2, 1, 2)).cumsum(axis=0)
    parts = centres + rng.normal(0, 20, (2, 12, 2)) + rng.normal(0, 1, (90_000, 2, 12, 2))
    likelihoods = np.where(rng.random((90_000, 2, 12, 1)) < 0.05, 0.1, 0.99)
    values = np.concatenate([parts, likelihoods], axis=-1).reshape(90_000, -1)
    return pl.DataFrame(values).with_row_index()


POSES_HEADER = "".join(
    ",".join([level, *np.resize(np.repeat(labels, each), 72)]) + "\n"
    for level, labels, each in (
        ("scorer", ["simulated"], 72),
        ("individuals", ["mouse1", "mouse2"], 36),
        ("bodyparts", [f"spine{number}" for number in range(12)], 3),
        ("coords", ["x", "y", "likelihood"], 1),
    )
)


def judgments() -> pl.DataFrame:
    row = pl.int_range(1_000_000)
    return pl.select(
        participant=pl.format("p{}", row // 112),
        stimulus=pl.format("s{}", row // 4 % 28),
        agent=(row % 2).replace_strict({0: "a", 1: "b"}),
        response=(row % 3).replace_strict({0: "Approaching", 1: "Avoiding", 2: "Can't tell"}),
        orientation=(row // 2 % 2).replace_strict({0: "upright", 1: "flipped"}),
    )


@dataclass(frozen=True)
class Case:
    rows: Callable[[], pl.DataFrame]
    peer: str | None = None
    script: str = TRAJECTORY
    header: str = ""

    def write(self, path: Path) -> None:
        with path.open("wb") as file:
            file.write(self.header.encode())
            file.flush()
            self.rows().write_csv(file, include_header=not self.header)


CASES = {
    "3 minutes, 4 objects": Case(lambda: walkers(4500, 4), PIVOT),
    "1 hour, 23 objects, long": Case(lambda: walkers(90_000, 23), PIVOT),
    "1 hour, 23 objects, wide": Case(lambda: walkers(90_000, 23).pivot("id", index="t"), LOAD),
    "1 hour, 23 objects, with gaps": Case(with_gaps, PIVOT),
    "1 hour, 2 mice, DeepLabCut": Case(poses, POSES, header=POSES_HEADER),
    "1 hour, 23 objects, out of step": Case(out_of_step),
    "1 hour, 2,000 passers-by": Case(passers_by),
    "100 minutes, 64 objects": Case(lambda: walkers(150_000, 64), PIVOT),
    "1,000,000 judgments": Case(judgments, script=JUDGMENTS),
}


def measure(script: str, path: Path) -> dict[str, float]:
    start = time.perf_counter()
    command = [sys.executable, "-c", f"path = {str(path)!r}\n{script}{REPORT}"]
    cpu, memory = map(float, subprocess.check_output(command, cwd=ROOT).split())
    return {"seconds": time.perf_counter() - start, "cpu_seconds": cpu, "peak_mb": memory}


def compare(case: Case, path: Path, repeats: int) -> dict[str, dict[str, float]]:
    scripts = {"chaselab": case.script}
    if case.peer and importlib.util.find_spec("pandas"):
        scripts["pandas"] = case.peer
    turns = [{who: measure(text, path) for who, text in scripts.items()} for _ in range(repeats)]
    return {
        who: {name: round(median(turn[who][name] for turn in turns), 2) for name in figures}
        for who, figures in turns[0].items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    compileall.compile_dir(ROOT / "models_engine", quiet=1)  # as pip has done for pandas
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        for name, case in CASES.items():
            if arguments.only not in name:
                continue
            case.write(path)
            runs = compare(case, path, arguments.repeats)
            size = round(path.stat().st_size / 2**20, 1)
            results.append({"case": name, "file_mb": size, **runs})
            for reader, run in {} if arguments.json else runs.items():
                print(
                    f"{name:32} {size:6} MB  {reader:9}{run['seconds']:6} s "
                    f"{run['cpu_seconds']:6} CPU s {run['peak_mb']:6.0f} MB peak"
                )
    if arguments.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
