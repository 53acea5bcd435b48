"""For `recovery`: how often verdicts are false, and how often intervals cover. All simulated."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from models_engine.comparison import (
    SCORES,
    Grid,
    Judgments,
    ResponseModel,
    fit,
    power,
    report,
    simulate_answers,
    solve_grid,
)
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.responses import TYPICAL, Floats
from models_engine.questions import Cells, Slider
from models_engine.stimuli import StimulusSet

Rng = np.random.Generator
Predictions = dict[str, Floats]
Table = dict[str, dict[str, float]]
Shape = tuple[int, ...]

SIZES = (6, 20, 60)
SMALL_STUDY = 12
CROWD, CROWDS = 10_000, 20
WEAK = ResponseModel(lapse=0.85)
GUESSING = ResponseModel(lapse=1)
GUESSERS: dict[str, Callable[[Shape, Rng], Any]] = {
    "no bias": lambda shape, rng: rng.integers(0, 3, shape),
    "one bias": lambda shape, rng: rng.choice(3, shape, p=[0.7, 0.2, 0.1]),
    "own biases": lambda shape, rng: np.array(
        [rng.choice(3, shape[1:], p=shares) for shares in rng.dirichlet([1, 1, 1], shape[0])]
    ),
    "bias by agent": lambda shape, rng: np.where(
        rng.random(shape) < 0.5, [0, 1], rng.integers(0, 3, shape)
    ),
}
SLIDER_GUESSERS: dict[str, Callable[[Shape, Rng], Any]] = {
    "anywhere": lambda shape, rng: rng.uniform(0, 100, shape),
    "ends and middle": lambda shape, rng: rng.choice([0.0, 50, 100], shape, p=[0.3, 0.5, 0.2]),
    "own places": lambda shape, rng: rng.normal(rng.uniform(0, 100, (shape[0], 1)), 15, shape).clip(
        0, 100
    ),
}


def counterbalanced(answers: Any) -> Judgments:
    """Judgments with colours and the order of the options dealt out as in a real study."""
    person, stimulus, orientation, agent = np.indices(answers.shape).reshape(4, -1)
    shown = {"colour": (person + agent) % 2, "option_order": person // 2 % 2}
    columns = (person, stimulus, agent, answers.ravel())
    return Judgments.from_arrays(answers.shape[1], *columns, orientation=orientation, **shown)


def false_verdicts(grid: Grid, predictions: Predictions, runs: int, rng: Rng) -> Table:
    """The share of studies of guessers in which each kind of finding is announced."""
    rows = {}
    for (name, guess), size in product(GUESSERS.items(), SIZES):
        announced = defaultdict(list)
        for run in range(runs):
            judgments = counterbalanced(guess((size, len(grid.stimuli), 2, 2), rng))
            result = report(grid.stimuli, judgments, predictions, run)
            # Without a signal a fit names nothing, as the tests check, so it is not run.
            fitted = fit(grid, judgments, run) if result.signal.found else None
            for finding, made in {
                "signal": result.signal.found,
                "model": result.supported,
                "fit's model": fitted and fitted.best_model,
                "anyone's model": fitted and any(fitted.participant_counts.values()),
                "context": result.context_test.differs,
                "any bias": any(check.biased for check in result.bias_checks),
            }.items():
                announced[finding].append(bool(made))
        rows[f"{name}, N = {size}"] = _shares(announced)
    return rows


def slider_guessers(stimuli: StimulusSet, predictions: Predictions, runs: int, rng: Rng) -> Table:
    """The share of studies of guessers on a slider in which the fit names a model."""
    cells = Cells(stimuli, Slider(id="goal", text="?", about="each_agent", hypothesis="approach"))
    grid, rows = solve_grid(cells), {}
    for (name, guess), size in product(SLIDER_GUESSERS.items(), SIZES):
        person, cell = np.indices((size, len(cells))).reshape(2, -1)
        announced = defaultdict(list)
        for run in range(runs):
            values = guess((size, len(cells)), rng).ravel().round()
            judgments = Judgments(cells, np.arange(size), person, cell, values)
            signal = Comparison(judgments, predictions).signal.found
            announced["signal"].append(signal)
            announced["fit's model"].append(signal and bool(fit(grid, judgments, run).best_model))
        rows[f"{name}, N = {size}"] = _shares(announced)
    return rows


def power_of_guessers(grid: Grid, runs: int, seed: int) -> Table:
    return {
        f"N = {size.participants}": {
            "highest win": max(max(row.values()) for row in size.wins.values()),
            "right family": size.correct_family,
        }
        for size in power(grid.stimuli, SIZES, runs, seed, GUESSING, grid).sizes
    }


def small_studies(grid: Grid, predictions: Predictions, runs: int, rng: Rng) -> Table:
    """What a few people who follow L2 give."""
    found = defaultdict(list)
    for run in range(runs):
        judgments = Judgments.from_answers(simulate_answers(predictions["L2"], SMALL_STUDY, rng))
        result = report(grid.stimuli, judgments, predictions, run)
        found["supported"].append("L2" in result.supported)
        found["closest"].append(result.supported[:1] == ["L2"])
        found["fit's best"].append(fit(grid, judgments, run).best_model == "L2")
    return {f"L2, N = {SMALL_STUDY}": _shares(found)}


def coverage(grid: Grid, predictions: Predictions, runs: int, rng: Rng) -> Table:
    """How often intervals hold the value in a population of 200,000, by what gave the answers."""
    unrelated = rng.random(predictions["L2"].shape)
    cases = [(model, p, TYPICAL, 20) for model, p in predictions.items()]
    for size in SIZES:
        cases += [
            ("weak signal", predictions["L2"], WEAK, size),
            ("no signal", predictions["L2"], GUESSING, size),
            ("no true model", unrelated, TYPICAL, size),
        ]
    rows = {}
    for name, p_approach, response, size in cases:
        true, hits = _population(p_approach, response, predictions, rng), defaultdict(list)
        for run in range(runs):
            judgments = Judgments.from_answers(simulate_answers(p_approach, size, rng, response))
            result = report(grid.stimuli, judgments, predictions, run)
            for statistic, values in true.items():
                for model, agreement in result.models.items():
                    low, high = getattr(agreement, f"{statistic}_interval")
                    hits[f"{statistic} of {model}"].append(low <= values[model] <= high)
                for pair in (pair for pair in result.differences if pair.separating_cells):
                    low, high = getattr(pair, f"{statistic}_interval")
                    gap = values[pair.first] - values[pair.second]
                    hits[f"{statistic} differences"].append(low <= gap <= high)
        rows[f"{name}, N = {size}"] = _shares(hits)
    return rows


def _population(
    p_approach: Floats, response: ResponseModel, predictions: Predictions, rng: Rng
) -> Table:
    """Each model's true r and RMSE. Guessers' means are all 0.5, and their r counts as 0."""
    if response == GUESSING:
        means, r = np.full(p_approach.shape, 0.5), dict.fromkeys(predictions, 0.0)
    else:
        crowds = (simulate_answers(p_approach, CROWD, rng, response) for _ in range(CROWDS))
        means = np.mean([np.take(SCORES, crowd).mean(axis=(0, 2)) for crowd in crowds], axis=0)
        r = {m: float(np.corrcoef(means.ravel(), p.ravel())[0, 1]) for m, p in predictions.items()}
    rmse = {model: float(np.sqrt(np.mean((means - p) ** 2))) for model, p in predictions.items()}
    return {"r": r, "rmse": rmse}


def _shares(outcomes: dict[str, list[bool]]) -> dict[str, float]:
    return {name: float(np.mean(each)) for name, each in outcomes.items()}
