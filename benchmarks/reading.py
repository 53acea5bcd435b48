"""Time the file readers on large simulated files, beside pandas doing the bare minimum.

Each reading runs in a fresh process, so its time includes start-up and its peak memory is its own.
The pandas script checks nothing and is told the columns; it is skipped if pandas is not installed.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

TRAJECTORY = """
from models_engine.playground.readers import ReadOptions, read_trajectory
read_trajectory(path, ReadOptions(fps=25))
"""
JUDGMENTS = """
from models_engine.judgment_files import read_judgments
read_judgments(path, [f"s{n}" for n in range(28)])
"""
PIVOT = "import pandas\npandas.read_csv(path).pivot(index='t', columns='id').to_numpy()"
LOAD = "import pandas\npandas.read_csv(path).to_numpy()"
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


def judgments() -> pl.DataFrame:
    row = pl.int_range(1_000_000)
    return pl.select(
        participant=pl.format("p{}", row // 112),
        stimulus=pl.format("s{}", row // 4 % 28),
        agent=(row % 2).replace_strict({0: "a", 1: "b"}),
        response=(row % 3).replace_strict({0: "Approaching", 1: "Avoiding", 2: "Can't tell"}),
        orientation=(row // 2 % 2).replace_strict({0: "upright", 1: "flipped"}),
    )


CASES: dict[str, tuple[Callable[[], pl.DataFrame], str, str | None]] = {
    "3 minutes, 4 objects": (lambda: walkers(4500, 4), TRAJECTORY, PIVOT),
    "1 hour, 23 objects, long": (lambda: walkers(90_000, 23), TRAJECTORY, PIVOT),
    "1 hour, 23 objects, wide": (
        lambda: walkers(90_000, 23).pivot("id", index="t"),
        TRAJECTORY,
        LOAD,
    ),
    "1 hour, 23 objects, out of step": (out_of_step, TRAJECTORY, None),
    "1 hour, 2,000 passers-by": (passers_by, TRAJECTORY, None),
    "100 minutes, 64 objects": (lambda: walkers(150_000, 64), TRAJECTORY, PIVOT),
    "1,000,000 judgments": (judgments, JUDGMENTS, None),
}


def measure(script: str, path: Path) -> dict[str, float]:
    start = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-c", f"path = {str(path)!r}\n{script}{REPORT}"],
        cwd=Path(__file__).parents[1],
    )
    cpu, memory = map(float, printed.split())
    seconds = time.perf_counter() - start
    return {"seconds": round(seconds, 2), "cpu_seconds": round(cpu, 2), "peak_mb": round(memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        for case, (make, script, peer) in CASES.items():
            make().write_csv(path)
            runs = {"chaselab": measure(script, path)}
            if peer and importlib.util.find_spec("pandas"):
                runs["pandas"] = measure(peer, path)
            size = round(path.stat().st_size / 2**20, 1)
            results.append({"case": case, "file_mb": size, **runs})
            for reader, run in {} if arguments.json else runs.items():
                print(
                    f"{case:32} {size:6} MB  {reader:9}{run['seconds']:6} s "
                    f"{run['cpu_seconds']:6} CPU s {run['peak_mb']:6} MB peak"
                )
    if arguments.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
