"""Check the statistics on simulated participants, whose true model is known, and time them.

Measures how often a fit picks the generating family, how often the 95% intervals cover, how well γ
is recovered, the time of a report, a cold fit and a refit, and each built-in set's power to tell L1
from L2 under the same noise. Exits with 1 if a statistical target is missed.
"""

import argparse
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import Any, TypeVar

import numpy as np

from models_engine.comparison import (
    SCORES,
    Grid,
    Judgments,
    fit,
    power,
    report,
    simulate_answers,
    solve_grid,
)
from models_engine.comparison.responses import Floats
from models_engine.planning import (
    BUILTIN_SETS,
    MODELS,
    Parameters,
    StimulusSet,
    builtin_stimuli,
    predict,
)

T = TypeVar("T")
Rng = np.random.Generator

PARTICIPANTS = 20
CROWD = 10_000
POPULATION_CROWDS = 20
TRUE_GAMMAS = (0.6, 0.8, 0.895, 0.9, 0.92, 0.945, 0.97)
ORIGINAL, FOLLOW_UP = "social-goals", "first-or-second-order"


def study(p_approach: Floats, rng: Rng, participants: int = PARTICIPANTS) -> Judgments:
    return Judgments.from_answers(simulate_answers(p_approach, participants, rng))


def timed(work: Callable[[], T]) -> tuple[T, dict[str, float]]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"wall_s": time.perf_counter() - wall, "cpu_s": time.process_time() - cpu}


def speed(stimuli: StimulusSet, rng: Rng) -> tuple[Grid, dict[str, Any]]:
    """Call this first, while nothing is solved. Times include building the judgments."""

    def cold_fit() -> Grid:
        grid = solve_grid(stimuli)
        fit(grid, study(predict(stimuli, "L2"), rng))
        return grid

    grid, cold = timed(cold_fit)
    times = {"cold fit": cold}
    predictions = {model: predict(stimuli, model) for model in MODELS}
    for size in (PARTICIPANTS, CROWD):
        times |= analysis_times(stimuli, grid, predictions, size, rng)
    return grid, times


def analysis_times(
    stimuli: StimulusSet, grid: Grid, predictions: dict[str, Floats], size: int, rng: Rng
) -> dict[str, dict[str, float]]:
    answers = simulate_answers(predictions["L2"], size, rng)
    person, stimulus, orientation, agent = np.indices(answers.shape).reshape(4, -1)
    shown = {"colour": (person + agent) % 2, "option_order": person // 2 % 2}

    def judgments() -> Judgments:
        columns = (person, stimulus, agent, answers.ravel())
        return Judgments.from_arrays(len(stimuli), *columns, orientation=orientation, **shown)

    _, reporting = timed(lambda: report(stimuli, judgments(), predictions).to_dict())
    _, refitting = timed(lambda: fit(grid, judgments()).to_dict())
    return {f"report, {size} participants": reporting, f"refit, {size} participants": refitting}


def model_recovery(stimuli: StimulusSet, grid: Grid, runs: int, rng: Rng) -> dict[str, Any]:
    """The full fit's choices, by generating model."""
    rows = {}
    for truth in MODELS:
        p_approach = predict(stimuli, truth)
        picks = [fit(grid, study(p_approach, rng), run).best_model or "-" for run in range(runs)]
        rows[truth] = {model: picks.count(model) / runs for model in MODELS}
        rows[truth]["right family"] = sum(pick[0] == truth[0] for pick in picks) / runs
    return rows


def coverage(stimuli: StimulusSet, runs: int, rng: Rng) -> dict[str, Any]:
    """How often intervals hold the value in a population of 200,000, by generating model."""
    predictions = {model: predict(stimuli, model) for model in MODELS}
    rows = {}
    for truth, p_approach in predictions.items():
        crowds = (simulate_answers(p_approach, CROWD, rng) for _ in range(POPULATION_CROWDS))
        means = np.mean([np.take(SCORES, crowd).mean(axis=(0, 2)) for crowd in crowds], axis=0)
        true = {
            "r": {m: np.corrcoef(means.ravel(), p.ravel())[0, 1] for m, p in predictions.items()},
            "rmse": {m: np.sqrt(np.mean((means - p) ** 2)) for m, p in predictions.items()},
        }
        hits = defaultdict(list)
        for run in range(runs):
            result = report(stimuli, study(p_approach, rng), predictions, run)
            for name, values in true.items():
                for model, agreement in result.models.items():
                    low, high = getattr(agreement, f"{name}_interval")
                    hits[f"{name} of {model}"].append(low <= values[model] <= high)
                for pair in result.differences:
                    if pair.separating_cells:
                        low, high = getattr(pair, f"{name}_interval")
                        gap = values[pair.first] - values[pair.second]
                        hits[f"{name} differences"].append(low <= gap <= high)
        rows[truth] = {name: float(np.mean(hits[name])) for name in sorted(hits)}
    return rows


def gamma_recovery(stimuli: StimulusSet, grid: Grid, runs: int, rng: Rng) -> dict[str, Any]:
    """The generating planner's fitted γ, with α and β refitted too."""
    rows = {}
    for model, gamma in product(("L1", "L2"), TRUE_GAMMAS):
        p_approach = predict(stimuli, model, Parameters(0.5, 1, gamma))
        fits = [fit(grid, study(p_approach, rng), run).models[model] for run in range(runs)]
        low, high = np.transpose([each.intervals["gamma"] for each in fits])
        rows[f"{model}, γ {gamma}"] = {
            "median error": float(np.median([abs((each.gamma or 0) - gamma) for each in fits])),
            "interval width": float(np.median(high - low)),
            "covered": float(np.mean((low <= gamma) & (gamma <= high))),
            "pinned": float(np.mean([each.pinned["gamma"] for each in fits])),
        }
    return rows


def power_by_set(runs: int, seed: int) -> dict[str, Any]:
    rows = {}
    for name in BUILTIN_SETS:
        (result,) = power(builtin_stimuli(name), [PARTICIPANTS], runs, seed).sizes
        rows[name] = {
            "L1 told from L2": result.told_apart["L1-L2"],
            "L2 told from H2": result.told_apart["L2-H2"],
            "right family": result.correct_family,
        }
    return rows


def measure(name: str, runs: int, seed: int) -> dict[str, Any]:
    stimuli, rng = builtin_stimuli(name), np.random.default_rng(seed)
    grid, times = speed(stimuli, rng)
    picks = model_recovery(stimuli, grid, runs, rng)
    covered = coverage(stimuli, 10 * runs, rng)
    powers = power_by_set(4 * runs, seed)
    shares = [share for row in covered.values() for share in row.values()]
    by_interval = [np.mean([row[kind] for row in covered.values()]) for kind in covered["L2"]]
    return {
        "speed": times,
        "model recovery": picks,
        "coverage": covered,
        "gamma recovery": gamma_recovery(stimuli, grid, max(runs // 2, 1), rng),
        "power": powers,
        "coverage overall": {
            "all": {"mean": float(np.mean(shares)), "least": min(shares), "most": max(shares)}
        },
        "passed": {
            "targets": {
                "family in 95%": all(row["right family"] >= 0.95 for row in picks.values()),
                "each interval covers 90-98%": all(0.90 <= x <= 0.98 for x in by_interval),
                "follow-up power 95%": powers[FOLLOW_UP]["L1 told from L2"] >= 0.95,
            }
        },
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=BUILTIN_SETS, default=ORIGINAL)
    parser.add_argument("--runs", type=int, default=50, help="fits for each generating model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    tables = measure(options.set, options.runs, options.seed)
    if options.json:
        print(json.dumps(tables))
    else:
        print(f"Simulated studies of {PARTICIPANTS} on {options.set}, seed {options.seed}")
        for title, rows in tables.items():
            print(f"\n{title:28}", *(f"{column:>12}" for column in next(iter(rows.values()))))
            for label, row in rows.items():
                values = (f"{round(v, 3):>{max(len(k), 12)}}" for k, v in row.items())
                print(f"  {label:26}", *values)
    return 0 if all(tables["passed"]["targets"].values()) else 1


if __name__ == "__main__":
    sys.exit(main())
