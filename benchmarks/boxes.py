"""The box world's observers: their speed, their growth, and their agreement with people.

The folder holds ratings.csv, published-model.csv, and protocol.json or stimuli.json, as
examples/wu2023/convert.py writes them from the repository of Wu, Sridhar and Gerstenberg (2023).

Speed: CPU time from episodes to posteriors, for all three observers, against boxes_numpy.py. Both
start with empty caches, after compilation, and take turns. The median of the runs is given.
Growth: both planners on ever larger open rooms, each in a process of its own.
Agreement: r with the trial means. "Held out" predicts each pair of experiment 2, and each trial of
experiment 1, with the parameters that maximise r on all other trials. "Other experiment" fits
one experiment and predicts the other.
"""

import argparse
import csv
import json
import multiprocessing
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.special import expit
from scipy.stats import qmc
from tqdm import tqdm

from benchmarks import boxes_numpy
from models_engine.boxes import OBSERVERS, arrangements, solver
from models_engine.observers import Observer, defaults
from models_engine.observers.base import Floats
from models_engine.stimuli import Episode, parse_stimuli
from models_engine.stimuli.boxes_rules import Frame, World

REQUIRED_RATIO = 4
REQUIRED_R = (0.96, 0.93)
TOLERANCE = 1e-9
ROOMS = ((6, 1, 10), (6, 2, 10), (6, 3, 10), (8, 2, 14), (7, 2, 40), (13, 1, 40), (8, 3, 14))
"""Side, boxes and steps."""
STARTS = 32
FIT_TOLERANCE = 0.001


def final(observer: Observer, episodes: Sequence[Episode], setting: Mapping[str, float]) -> Floats:
    return np.array([each["b"][-1, 0] for each in observer.posteriors(episodes, setting)])


def compiled(episodes: Sequence[Episode]) -> Floats:
    return np.array([final(observer, episodes, defaults(observer)) for observer in OBSERVERS])


def plain(episodes: Sequence[Episode]) -> Floats:
    *planners, cue = map(defaults, OBSERVERS)
    log_odds = [
        [boxes_numpy.Planner(episode, setting).log_odds(depth) for episode in episodes]
        for depth, setting in enumerate(planners, start=1)
    ]
    return np.asarray(expit([*log_odds, [boxes_numpy.cue(episode, cue) for episode in episodes]]))


def from_cold(
    solve: Callable[[Sequence[Episode]], Floats], episodes: Sequence[Episode]
) -> tuple[float, Floats]:
    for function in (
        solver.choices,
        solver.log_likelihoods,
        solver.steps_saved,
        arrangements.exits,
    ):
        function.cache_clear()
    arrangements.GRAPHS.clear()
    start = time.process_time()
    result = solve(episodes)
    return time.process_time() - start, result


def speed(episodes: Sequence[Episode], runs: int) -> dict[str, float]:
    loading, _ = from_cold(compiled, episodes[-1:])
    pairs = [(from_cold(compiled, episodes), from_cold(plain, episodes)) for _ in range(runs)]
    ours, theirs = (median(pair[side][0] for pair in pairs) for side in range(2))
    return {
        "compiling or loading, CPU s": loading,
        "Chaselab, CPU s": ours,
        "plain NumPy, CPU s": theirs,
        "ratio": theirs / ours,
        "largest difference": float(np.abs(pairs[0][0][1] - pairs[0][1][1]).max()),
    }


def open_room(side: int, boxes: int, steps: int) -> Episode:
    """With no walls, and b among the boxes, which gives it the most to do."""
    middle = side // 2
    squares = ((middle - 1, middle), (middle + 1, middle - 1), (middle, middle + 1))
    start = Frame((0, 0), (middle, middle), squares[:boxes])
    world = World(side, side, frozenset(), (side - 1, side - 1), steps)
    return Episode("room", world, (start, start._replace(a=(0, 1))))


def growth(side: int, boxes: int, steps: int) -> dict[str, Any]:
    compiled([open_room(4, 1, 2)])
    episode, before = open_room(side, boxes, steps), peak_megabytes()
    start = time.process_time()
    graph = arrangements.explore(
        episode.world, arrangements.arrangement(episode.world, episode.frames[0])
    )
    row = {
        "states": len(graph.layout) * side**2 if graph else "refused",
        "listing, CPU s": time.process_time() - start,
    }
    for observer in OBSERVERS[:2] if graph else ():
        start = time.process_time()
        final(observer, [episode], defaults(observer))
        row[f"{observer.name}, CPU s"] = time.process_time() - start
    return row | {"more memory, MB": peak_megabytes() - before}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growths() -> dict[str, Any]:
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        return {
            "{0} × {0}, {1} boxes, {2} steps".format(*room): pool.submit(growth, *room).result()
            for room in ROOMS
        }


def held_out(
    observer: Observer,
    episodes: Sequence[Episode],
    means: Floats,
    folds: Sequence[str],
    starts: Floats,
) -> Floats:
    """Each fold's predictions, from a fit to the other folds.

    A setting is a point in the unit cube, which spans the prior. Each fit begins at the one of
    `starts` that is best on its own trials, so nothing comes from the defaults or the fold.
    """

    @cache
    def predictions(*point: float) -> Floats:
        setting = {
            name: each.low * (each.high / each.low) ** position
            for (name, each), position in zip(observer.parameters.items(), point, strict=True)
        }
        return final(observer, episodes, setting)

    def errors(point: Floats, used: NDArray[np.bool_]) -> Floats:
        """From the best line through the predictions, so that the fit maximises r."""
        design = np.vander(predictions(*point)[used], 2)
        return np.asarray(design @ np.linalg.lstsq(design, means[used])[0] - means[used])

    result = np.empty(len(means))
    for fold in tqdm(sorted(set(folds)), observer.name, disable=None):
        used = np.array(folds) != fold
        start = starts[np.argmin([np.square(errors(point, used)).sum() for point in starts])]
        fitted = least_squares(errors, start, bounds=(0, 1), ftol=FIT_TOLERANCE, args=(used,))
        result[~used] = predictions(*fitted.x)[~used]
    return result


def agreement(
    folder: Path, episodes: Sequence[Episode], observers: Sequence[Observer], seed: int
) -> dict[str, Any]:
    means = column_means(folder / "ratings.csv", "value", episodes)
    experiments = [episode.factors["experiment"] for episode in episodes]
    pairs = [episode.factors.get("pair", episode.id) for episode in episodes]

    def r(predictions: Floats) -> list[float]:
        parts = (np.array(experiments) == name for name in sorted(set(experiments)))
        return [round(float(np.corrcoef(predictions[n], means[n])[0, 1]), 4) for n in parts]

    published = column_means(folder / "published-model.csv", "prediction", episodes)
    rows = {"published": {"as published": r(published)}}
    for observer in observers:
        starts = qmc.Halton(len(observer.parameters), seed=seed).random(STARTS)
        rows[observer.name] = {
            "defaults": r(final(observer, episodes, defaults(observer))),
            "held out": r(held_out(observer, episodes, means, pairs, starts)),
            "other experiment": r(held_out(observer, episodes, means, experiments, starts)),
        }
    return rows


def column_means(path: Path, column: str, episodes: Sequence[Episode]) -> Floats:
    values = defaultdict(list)
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        values[row["stimulus"]].append(float(row[column]) / 100)
    return np.array([np.mean(values[episode.id]) for episode in episodes])


def read_episodes(folder: Path) -> list[Episode]:
    if (folder / "stimuli.json").exists():
        return list(parse_stimuli(json.loads((folder / "stimuli.json").read_bytes())))
    return list(parse_stimuli(json.loads((folder / "protocol.json").read_bytes())["stimuli"]))


def misses(results: dict[str, Any]) -> list[str]:
    found = []
    if timing := results.get("speed"):
        if timing["ratio"] < REQUIRED_RATIO:
            found.append(f"The solver is less than {REQUIRED_RATIO} times as fast as plain NumPy.")
        if not timing["largest difference"] < TOLERANCE:
            found.append("The two solvers disagree.")
    if (rows := results.get("agreement")) and not any(
        np.all(np.array([row["defaults"], row["held out"]]) >= REQUIRED_R)
        for row in rows.values()
        if "defaults" in row
    ):
        found.append(f"No observer reaches r = {REQUIRED_R} both at its defaults and held out.")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("speed", "growth", "agreement"))
    parser.add_argument("--runs", type=int, default=3)
    names = [each.name for each in OBSERVERS]
    parser.add_argument("--model", choices=names, help="for agreement; default: all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    try:
        episodes = read_episodes(options.folder)
    except OSError as error:
        parser.error(str(error))
    chosen = [each for each in OBSERVERS if options.model in (None, each.name)]
    parts: dict[str, Callable[[], dict[str, Any]]] = {
        "speed": lambda: speed(episodes, options.runs),
        "growth": growths,
        "agreement": lambda: agreement(options.folder, episodes, chosen, options.seed),
    }
    results = {name: run() for name, run in parts.items() if options.only in (None, name)}
    if options.json:
        print(json.dumps(results, indent=2))
    else:
        for name, rows in results.items():
            print(name, *(f"  {key}: {shown(row)}" for key, row in rows.items()), sep="\n")
    for miss in (missed := misses(results)):
        print(miss, file=sys.stderr)
    return 1 if missed else 0


def shown(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key} {shown(each)}" for key, each in value.items())
    return f"{value:.3g}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    sys.exit(main())
