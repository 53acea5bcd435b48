"""Whether a relation's confidence is the share of its time in which it is true.

python benchmarks/narratives_confidence.py RECORDINGS [--fit]

`--fit` prints `parameters.CALIBRATION`, fitted to our simulator and every other real recording.
The check uses the second simulator's games, the other real recordings, and a new seed of ours.
Its error is the mean gap between confidence and truth over five bins, weighted by time.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.optimize import minimize

from benchmarks import narratives_data as data
from benchmarks import narratives_walkers as walkers
from benchmarks.narratives import DIRECTIONS
from benchmarks.narratives_data import Recording
from benchmarks.narratives_scores import Entry
from models_engine.playground import GAMES, Trajectory, analysis, narrate, simulate_game
from models_engine.playground.inference import confidence
from models_engine.playground.inference.relations import RELATION_NAMES, Relation
from models_engine.playground.motion.arrays import Floats, runs

BINS = (0.6, 0.8, 0.9, 0.95)


def simulated(seed: int) -> Iterator[Recording]:
    """Games; and pairs, half of which ignore each other."""
    rng = np.random.default_rng(seed)
    for k, game in enumerate([*GAMES, "whistle"] * 3):
        yield Recording(*simulate_game(game, rng, duration=90, rate=(5, 10, 25)[k % 3]))
    for kind in ("smooth", "waypoint", "stop_and_go") * 8:
        seconds = rng.uniform(5, 30)
        trajectory, start = walkers.planted_chase(kind, rng, 2, 120, seconds)
        end = start + seconds
        chase = [_true("A", "B", "+", start, end), _true("B", "A", "-", start, end)]
        yield Recording(trajectory, {"relations": chase})
        yield Recording(walkers.independent(kind, rng, 2, 40), {"relations": []})


def herding(folder: Path) -> Iterator[Recording]:
    """Only the herders' approaches are labelled, so only they are scored."""
    for trial in data.herding(folder):
        times = [*trial.truth["t"], np.inf]
        relations = [
            _true(herder, f"cow{cow}", "+", times[start], times[stop])
            for herder in ("herder1", "herder2")
            for cow, start, stop in runs(np.array(trial.truth[f"{herder}_target"]))
        ]
        yield Recording(trial.trajectory, {"relations": relations, "signs": (1,)})


def clips(folder: Path) -> Iterator[Recording]:
    """Psyanim's approaches, true of the predator alone; the big triangle's moves in Charades."""
    for clip in data.psyanim(folder):
        dots = sorted(clip.trajectory.objects, key=lambda dot: dot != clip.truth["pred_color"])
        chase = [_true(dots[0], dots[1], "+", 0, np.inf)] * (clip.truth["condition"] == "chase")
        yield Recording(clip.trajectory, {"relations": chase, "signs": (1,)})
    for clip in data.charades(folder):
        if sign := DIRECTIONS.get(clip.truth["verb"]):
            move = _true("big", "little", "+" if sign > 0 else "-", 0, np.inf)
            yield Recording(clip.trajectory, {"relations": [move], "agent": "big"})


def _true(agent: str, target: str, sign: str, start: float, end: float) -> Entry:
    relation = "approach" if sign == "+" else "avoid"
    return {"agent": agent, "target": target, "relation": relation, "start": start, "end": end}


def observations(recordings: list[Recording]) -> dict[str, Floats]:
    """By grounds, a row for each relation: seconds, share true, confidence, then its predictors."""
    rows: dict[str, list[list[float]]] = {}
    for recording in recordings:
        with mock.patch.object(analysis, "calibrated", wraps=confidence.calibrated) as spy:
            story = narrate(recording.trajectory)
        raw, game, pursuits, screened, scale = spy.call_args.args
        grounds = confidence.grounds_for(raw, game, pursuits, screened)
        for told, why, predictors in zip(
            story.relations, grounds, confidence.predictors(raw, scale), strict=True
        ):
            agent, truth = story.objects[told.agent], recording.truth
            if told.sign in truth.get("signs", (1, -1)) and agent == truth.get("agent", agent):
                share = _share_true(told, recording.trajectory, recording.truth)
                rows.setdefault(why, []).append(
                    [told.duration, share, told.confidence, *predictors]
                )
    return {why: np.array(table) for why, table in rows.items()}


def _share_true(told: Relation, trajectory: Trajectory, truth: Entry) -> float:
    key = *(trajectory.objects[k] for k in (told.agent, told.target)), RELATION_NAMES[told.sign]
    overlaps = (
        min(true["end"], told.end) - max(true["start"], told.start)
        for true in truth["relations"]
        if (true["agent"], true["target"], true["relation"]) == key
    )
    return float(sum(max(overlap, 0) for overlap in overlaps) / told.duration)


def fit(rows: Floats) -> tuple[float, ...]:
    """Ridge logistic regression, in which a surer or longer interval never does worse."""
    weights = np.sqrt(rows[:, 0])

    def loss(coefficients: Floats) -> float:
        log_odds = rows[:, 3:] @ coefficients
        errors = np.logaddexp(0, log_odds) - rows[:, 1] * log_odds
        return float(weights @ errors + coefficients[1:] @ coefficients[1:] / 2)

    best = minimize(loss, np.zeros(3), bounds=[(None, None), (0, None), (0, None)])
    return tuple(best.x.round(2).tolist())


def calibration_error(rows: Floats, confidences: Floats) -> float:
    gaps = np.bincount(np.digitize(confidences, BINS), rows[:, 0] * (confidences - rows[:, 1]))
    return float(np.abs(gaps).sum() / rows[:, 0].sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--seed", type=int, default=2008, help="for the check")
    arguments = parser.parse_args()
    trials, short = list(herding(arguments.recordings)), list(clips(arguments.recordings))
    if arguments.fit:
        fitted = observations([*simulated(0), *trials[::2], *short[::2]])
        print({why: fit(rows) for why, rows in fitted.items()})
        return
    print("| Recordings | Grounds | Relations | Confidence | True | Error | Uncalibrated |")
    for name, recordings in (
        ("Second simulator", data.given_games(arguments.recordings)),
        ("Herding", trials[1::2]),
        ("Psyanim and Charades", short[1::2]),
        ("Our simulator", list(simulated(arguments.seed))),
    ):
        for why, rows in observations(recordings).items():
            means = np.average(rows[:, [2, 1]], axis=0, weights=rows[:, 0])
            errors = (
                calibration_error(rows, c) for c in (rows[:, 2], 1 / (1 + np.exp(-rows[:, 4])))
            )
            cells = " | ".join(f"{value:.3f}" for value in (*means, *errors))
            print(f"| {name} | {why} | {len(rows)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
