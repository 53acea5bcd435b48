"""The CPU time of a first fit of social-goals, and how well fits recover, beside another checkout.

git worktree add ../release f4e362a
python benchmarks/first_fit.py ../release [--runs 10] [--json]

Each side is a new process that imports its own checkout, solves the grid and fits 20 simulated
people; all of that is timed. Numba's kernels are compiled beforehand. With --runs, each side then
fits the same simulated studies, that many for each true model and setting. Exits with 1 if this
checkout takes over a fifth of the other's time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

# Only names that release 0.1.0 has too, since this file is also what runs on its side.
from models_engine.comparison import Judgments, fit, fit_stimuli, simulate_answers, solve_grid
from models_engine.planning import Parameters, builtin_stimuli, parse_stimuli, predict

PARTICIPANTS = 20
TARGET = 5
TRUTHS: list[tuple[str, float, float, float | None]] = [
    ("L2", 0.5, 1, 0.9),
    ("H1", 1, 1, None),
    ("H2", 1, 1, None),
    *(("L1", 0.5, 1, gamma) for gamma in (0.8, 0.9, 0.945)),
    *(("L2", 0.5, 1, gamma) for gamma in (0.6, 0.8, 0.895, 0.92, 0.945, 0.97)),
    *(("L2", *setting) for setting in ((0.35, 1.4, 0.91), (0.7, 0.7, 0.89), (0.3, 0.8, 0.94))),
]
"""Model, α, β and γ. The first is also the one that is timed."""
TINY = {
    "mazes": {"room": ["..#..", ".....", "..#.."]},
    "stimuli": [
        {"id": "meet", "maze": "room", "a": [[1, 0], [1, 1]], "b": [[1, 4], [1, 3]]},
        {"id": "part", "maze": "room", "a": [[1, 1], [1, 0]], "b": [[1, 3], [1, 4]]},
    ],
}


def simulate(runs: int, seed: int) -> Any:
    """Answers shaped (truths, runs, participants, stimuli, orientations, agents)."""
    stimuli, rng = builtin_stimuli("social-goals"), np.random.default_rng(seed)
    truths = TRUTHS if runs else TRUTHS[:1]
    predictions = [predict(stimuli, model, Parameters(a, b, g)) for model, a, b, g in truths]
    return np.array(
        [[simulate_answers(p, PARTICIPANTS, rng) for _ in range(runs or 1)] for p in predictions]
    )


def compile_kernels() -> None:
    stimuli = parse_stimuli(TINY)
    predict(stimuli, "L2", Parameters(100, 100, 0.9))  # The double-precision kernels.
    answers = simulate_answers(predict(stimuli, "L2"), PARTICIPANTS, np.random.default_rng(0))
    fit_stimuli(stimuli, Judgments.from_answers(answers))


def one_side(studies: Any) -> dict[str, float]:
    grid = solve_grid(builtin_stimuli("social-goals"))
    fit(grid, Judgments.from_answers(studies[0, 0]))
    result = {"first fit, CPU s": time.process_time()}
    if len(studies) == 1:
        return result
    families, errors, widths, covered = [], [], [], []
    for (model, _, _, gamma), own in zip(TRUTHS, studies, strict=True):
        for seed, answers in enumerate(own):
            found = fit(grid, Judgments.from_answers(answers), seed)
            if gamma is None or gamma >= 0.89:  # Below that, a planner answers as H2 does.
                families.append((found.best_model or "-")[0] == model[0])
            if gamma is not None:
                low, high = found.models[model].intervals["gamma"]
                errors.append(abs(found.models[model].gamma - gamma))
                widths.append(high - low)
                covered.append(low <= gamma <= high)
    return result | {
        "right family": float(np.mean(families)),
        "median error in γ": float(np.median(errors)),
        "mean error in γ": float(np.mean(errors)),
        "median width of γ's interval": float(np.median(widths)),
        "γ's interval covers": float(np.mean(covered)),
    }


def run_in(checkout: Path, task: str) -> Any:
    command = [sys.executable, __file__, str(checkout), f"--child={task}"]
    env = os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of the release to compare with")
    parser.add_argument("--runs", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child == "compile":
        compile_kernels()
    if options.child:
        print(json.dumps({} if options.child == "compile" else one_side(np.load(options.child))))
        return 0
    if not (options.checkout / "models_engine").is_dir():
        parser.error(f"{options.checkout} is not a checkout of Chaselab")

    sides = {"this": Path(__file__).resolve().parents[1], "release": options.checkout.resolve()}
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        np.save(studies := Path(folder, "studies.npy"), simulate(options.runs, options.seed))
        for name, checkout in sides.items():
            run_in(checkout, "compile")
            results[name] = run_in(checkout, str(studies))
    ratio = results["release"]["first fit, CPU s"] / results["this"]["first fit, CPU s"]
    if options.json:
        print(json.dumps(results | {"ratio": ratio}, ensure_ascii=False))
    else:
        print(f"{'Simulated participants':32}{'this':>10}{'release':>10}")
        for measure, value in results["this"].items():
            print(f"{measure:32}{value:10.3f}{results['release'][measure]:10.3f}")
        print(f"The release takes {ratio:.1f} times as long; the target is {TARGET}.")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
