"""The lab's table: agreement with people who scored rats, errors in comparing groups, and speed.

python benchmarks/behaviours.py [RECORDINGS] [--only rats|groups|speed ...] [--json]

rats    RECORDINGS/rats holds long tables of two rats each, and bouts.csv (file, behaviour, start,
        end). docs/behaviours.md credits them. Where a row has limits to set, each recording is
        scored with those that give the best kappa on the other recordings. The baseline is what a
        lab's script does: both animals close and fast, on the raw tracks.
groups  Studies drawn from pools of simulated pairs of mice, with 1 to 4 chases a minute.
speed   CPU seconds for a defined chase with its chance level, beside the baseline script with the
        same number of time shifts.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.mice import mice
from models_engine.playground import Trajectory, narrate
from models_engine.playground.behaviours import (
    Agreement,
    ChaseDefinition,
    Measures,
    Observation,
    ScoredBout,
    agreement,
    compare_groups,
    measure,
)
from models_engine.playground.behaviours.definition import SHIFTS, ChaseFinder
from models_engine.playground.inference.chance import time_shifts
from models_engine.playground.motion.arrays import Floats, length, runs
from models_engine.playground.motion.preparation import prepare
from models_engine.playground.readers import read_trajectory

RAT_LIMITS = list(product((100, 150, 200, 300, 400), (50, 100, 200, 300, 400), (0.1, 0.2, 0.3)))
"""Distance (px), speed (px/s) and shortest bout (s)."""
MOUSE_CHASE = ChaseDefinition(15, 15, 0.5)
POOL, STUDIES = 100, 300

Row = dict[str, Any]


class Script:
    """The threshold baseline. Speeds are taken over 0.2 s."""

    def __init__(self, trajectory: Trajectory) -> None:
        self.times, self.positions = trajectory.times, trajectory.positions
        lag = max(round(0.1 * trajectory.rate), 1)
        moved = length(self.positions[2 * lag :] - self.positions[: -2 * lag])
        speeds = moved / (self.times[2 * lag :] - self.times[: -2 * lag])[:, None]
        self.speeds = np.pad(speeds, ((lag, lag), (0, 0)))

    def bouts(
        self, chase: ChaseDefinition, pair: tuple[int, int] = (0, 1), shift: int = 0
    ) -> Floats:
        first, second = pair
        apart = length(self.positions[:, first] - np.roll(self.positions[:, second], shift, axis=0))
        slower = np.minimum(self.speeds[:, first], np.roll(self.speeds[:, second], shift))
        inside = (apart <= chase.distance) & (slower >= chase.speed)
        edges = [(start, stop) for value, start, stop in runs(inside) if value]
        bouts = self.times[np.array(edges, int).reshape(-1, 2).clip(0, self.times.size - 1)]
        lasting: Floats = bouts[bouts[:, 1] - bouts[:, 0] >= chase.shortest]
        return lasting


def rats(folder: Path) -> Iterator[Row]:
    scored = pl.read_csv(folder / "rats" / "bouts.csv").filter(behaviour="chase")
    told: dict[str, list[Agreement]] = {"pursuit": [], "chase": []}
    tried: dict[str, list[list[Agreement]]] = {"defined chase": [], "threshold baseline": []}
    tracked = 0
    for (file,), rows in scored.partition_by("file", as_dict=True).items():
        trajectory = read_trajectory(folder / "rats" / file)
        marked = rows.select("start", "end").to_numpy()
        observation = Observation(
            file, "", tuple(ScoredBout("", "chase", *bout) for bout in marked)
        )
        both = trajectory.present[:, 0] & trajectory.present[:, 1]
        spans = np.searchsorted(trajectory.times, marked - trajectory.start)
        tracked += sum(
            2 * int(both[first:last].sum()) >= max(last - first, 1)
            for first, last in spans.tolist()
        )
        measures = measure(trajectory)
        for behaviour, each in told.items():
            each.append(agreement(measures, observation, "chase", behaviour))
        motion, script = prepare(trajectory), Script(trajectory)
        for own in tried.values():
            own.append([])
        for chase in (ChaseDefinition(*limits) for limits in RAT_LIMITS):
            finder = ChaseFinder(motion, chase, trajectory.unit)
            ours = np.concatenate([finder.chases(*pair)[0] for pair in ((0, 1), (1, 0))])
            for own, found in zip(tried.values(), (ours, script.bouts(chase)), strict=True):
                own[-1].append(
                    Agreement.between(marked - trajectory.start, found, measures.duration)
                )
    yield {"scored chases": scored.height, "with both rats tracked for half of it": tracked}
    for name, each in (told | {name: _held_out(own) for name, own in tried.items()}).items():
        kappas = [round(own.kappa or 0, 2) for own in each]
        yield {"found by": name, **sum(each, Agreement()).to_dict(), "kappa by recording": kappas}


def _held_out(tried: list[list[Agreement]]) -> list[Agreement]:
    """Each recording's agreement, at the limits that suit the other recordings best."""
    chosen = []
    for own in tried:
        by_limits = zip(*(other for other in tried if other is not own), strict=True)
        chosen.append(own[np.argmax([sum(rest, Agreement()).kappa or 0 for rest in by_limits])])
    return chosen


def groups() -> Iterator[Row]:
    seeds = iter(range(4 * POOL))

    def pool(more: int, minutes: int = 1) -> list[Measures]:
        played = (
            mice(next(seeds), (1 + n % 4 + more) * minutes, 60 * minutes) for n in range(POOL)
        )
        measured = (measure(trajectory, chase=MOUSE_CHASE) for trajectory, _ in played)
        return [replace(m, cut=cache(m.cut)) for m in measured if m.cut]

    usual, longer, busier = pool(0), pool(0, minutes=2), pool(3)
    rng = np.random.default_rng(0)
    for name, other, sizes in (
        ("no difference", usual, (20, 20)),
        ("no difference", usual, (4, 4)),
        ("no difference", usual, (20, 5)),
        ("no difference, but one group twice as long", longer, (20, 20)),
        ("3 more chases a minute", busier, (20, 20)),
        ("3 more chases a minute", busier, (8, 8)),
    ):
        announced = 0
        for _ in range(STUDIES):
            order = rng.permutation(POOL)
            first, second = (
                [usual[k] for k in order[: sizes[0]]],
                [other[k] for k in order[-sizes[1] :]],
            )
            announced += any(
                row["reliable"] for row in compare_groups({"a": first, "b": second}).rows
            )
        yield {"truth": name, "recordings": sizes, "announced": announced, "studies": STUDIES}


def speed() -> Iterator[Row]:
    for pairs, minutes in ((1, 10), (6, 20)):
        walks = [mice(seed, minutes, 60 * minutes, rate=25)[0] for seed in range(pairs)]
        positions = np.concatenate([walk.positions for walk in walks], axis=1)
        trajectory = Trajectory(tuple(map(str, range(2 * pairs))), walks[0].times, positions)
        story = narrate(trajectory)
        ours = _cpu_seconds(measure, trajectory, story, MOUSE_CHASE)
        theirs = _cpu_seconds(_by_script, trajectory)
        yield {"animals": 2 * pairs, "minutes": minutes, "table": ours, "script": theirs}


def _by_script(trajectory: Trajectory) -> None:
    script, shifts = Script(trajectory), time_shifts(trajectory.times.size, SHIFTS)
    for pair, shift in product(combinations(range(len(trajectory.objects)), 2), (0, *shifts)):
        script.bouts(MOUSE_CHASE, pair, shift)


def _cpu_seconds(work: Callable[..., object], *arguments: Any) -> float:
    spent = []
    for _ in range(3):
        started = time.process_time()
        work(*arguments)
        spent.append(time.process_time() - started)
    return round(min(spent), 3)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("recordings", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", choices=("rats", "groups", "speed"))
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    sections: dict[str, Callable[[], Iterator[Row]]] = {"groups": groups, "speed": speed}
    if arguments.recordings:
        sections = {"rats": lambda: rats(arguments.recordings), **sections}
    elif "rats" in (arguments.only or ()):
        parser.error("rats: name the folder of recordings")
    results = {name: list(sections[name]()) for name in arguments.only or sections}
    if arguments.json:
        print(json.dumps(results, indent=2))
        return
    for name, rows in results.items():
        for row in rows:
            print(f"{name}: {'; '.join(f'{key} {value}' for key, value in row.items())}")


if __name__ == "__main__":
    main()
