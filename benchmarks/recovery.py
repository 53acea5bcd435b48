"""Check the statistics on simulated participants, whose true model is known, and time them.

Measures how often guessers get a finding, how often a fit picks the generating family, how often
the 95% intervals cover (also with a weak signal, with none, and when no model is true), how well γ
is recovered, the time of a report, a cold fit and a refit, and each maze set's power to tell L1
from L2 under the same noise. Exits with 1 if a statistical target is missed.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from itertools import product
from typing import Any, TypeVar

import numpy as np

from benchmarks import calibration
from models_engine.comparison import (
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
    _, reporting = timed(
        lambda: report(stimuli, calibration.counterbalanced(answers), predictions).to_dict()
    )
    _, refitting = timed(lambda: fit(grid, calibration.counterbalanced(answers)).to_dict())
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
            "identified": float(np.mean([each.pinned["gamma"] for each in fits])),
        }
    return rows


def power_by_set(runs: int, seed: int) -> dict[str, Any]:
    rows = {}
    for name in (ORIGINAL, FOLLOW_UP):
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
    predictions = {model: predict(stimuli, model) for model in MODELS}
    false = calibration.false_verdicts(grid, predictions, 10 * runs, rng)
    on_slider = calibration.slider_guessers(stimuli, predictions, 10 * runs, rng)
    no_power = calibration.power_of_guessers(grid, 4 * runs, seed)
    small = calibration.small_studies(grid, predictions, 8 * runs, rng)
    covered = calibration.coverage(grid, predictions, 10 * runs, rng)
    powers = power_by_set(4 * runs, seed)
    named = [max(row["model"], row["fit's model"]) for row in false.values()]
    named += [row["fit's model"] for row in on_slider.values()]
    return {
        "speed": times,
        "findings among guessers": false,
        "guessers on a slider": on_slider,
        "power of guessers": no_power,
        "small studies": small,
        "model recovery": picks,
        "coverage": covered,
        "gamma recovery": gamma_recovery(stimuli, grid, max(runs // 2, 1), rng),
        "power": powers,
        "passed": {
            "targets": {
                "guessers' model in 6%": max(named) <= 0.06,
                "guessers' power 5%": _extreme(max, no_power) <= 0.05,
                "L2 from 12 in 95%": _extreme(min, small) >= 0.95,
                "family in 95%": all(row["right family"] >= 0.95 for row in picks.values()),
                "each interval covers 90%": _extreme(min, covered) >= 0.90,
                "follow-up power 95%": powers[FOLLOW_UP]["L1 told from L2"] >= 0.95,
            }
        },
    }


def _extreme(pick: Callable[[list[float]], float], table: calibration.Table) -> float:
    return pick([value for row in table.values() for value in row.values()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=(ORIGINAL, FOLLOW_UP), default=ORIGINAL)
    parser.add_argument("--runs", type=int, default=50, help="fits for each generating model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    tables = measure(options.set, options.runs, options.seed)
    if options.json:
        print(json.dumps(tables))
    else:
        print(f"Simulated on {options.set}, seed {options.seed}; N = {PARTICIPANTS} unless stated")
        for title, rows in tables.items():
            print(f"\n{title:28}", *(f"{column:>12}" for column in next(iter(rows.values()))))
            for label, row in rows.items():
                values = (f"{round(v, 3):>{max(len(k), 12)}}" for k, v in row.items())
                print(f"  {label:26}", *values)
    return 0 if all(tables["passed"]["targets"].values()) else 1


if __name__ == "__main__":
    sys.exit(main())
