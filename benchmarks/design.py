"""Time the stimulus search from an empty cache on fresh seeds, and check what it finds.

Each set must have the number of stimuli asked for on at most four mazes, each with an agent whose
two posteriors differ by at least 0.7, and must take under a minute.
"""

import argparse
import json
import secrets
import sys
import time
from typing import Any

import numpy as np

from models_engine.planning import clear_cache, design, predict
from models_engine.planning.search import shifted_parameters

COUNT = 12
MAX_MAZES = 4
MIN_GAP = 0.7
MAX_SECONDS = 60


def measure(first: str, second: str, seed: int) -> dict[str, Any]:
    clear_cache()
    cpu, wall = time.process_time(), time.perf_counter()
    stimuli = design(first, second, COUNT, np.random.default_rng(seed))
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    gaps = np.abs(predict(stimuli, first) - predict(stimuli, second)).max(1)
    shifted = [
        np.abs(predict(stimuli, first, one) - predict(stimuli, second, two)).max(1)
        for one, two in zip(shifted_parameters(first), shifted_parameters(second), strict=True)
    ]
    mazes = len({stimulus.maze for stimulus in stimuli})
    return {
        "models": f"{first} {second}",
        "seed": seed,
        "wall_s": round(wall, 1),
        "cpu_s": round(cpu, 1),
        "mazes": mazes,
        "least_gap": round(float(gaps.min()), 3),
        "least_shifted_gap": round(float(np.min(shifted)), 3),
        "passed": bool(
            len(stimuli) == COUNT
            and mazes <= MAX_MAZES
            and gaps.min() >= MIN_GAP
            and wall < MAX_SECONDS
        ),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--separate", nargs=2, action="append", metavar="MODEL")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    parser.add_argument("--runs", type=int, default=1, help="successive seeds for each pair")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    runs = []
    for first, second in options.separate or [("L1", "L2"), ("L2", "H2")]:
        for seed in range(options.seed, options.seed + options.runs):
            runs.append(measure(first, second, seed))
            if not options.json:
                print(", ".join(f"{name} {value}" for name, value in runs[-1].items()), flush=True)
    if options.json:
        print(json.dumps(runs))
    return 0 if all(run["passed"] for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
