"""How often a pursuit is told where there is none, and missed where there is one.

python benchmarks/narratives_chance.py [RECORDINGS] [--seed N] [--runs N] [--only SECTION ...]

RECORDINGS holds ants/, rats/ and psyanim/. Without it, only simulated recordings are scored.
A claim is a pursuit, a role, a main pursuer or a ball.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import narratives_data as data
from benchmarks import narratives_walkers as walkers
from models_engine.playground import Story, Trajectory, narrate
from models_engine.playground.readers import read_trajectory

Row = tuple[str, str, list[bool]]
"""The recordings, what is counted, and whether it held for each."""


def claims(story: Story) -> bool:
    found = any(test.found for test in story.pursuit_tests)
    return found or any(part is not None for part in (story.role, story.main_pursuer, story.ball))


def nulls(rng: np.random.Generator, runs: int) -> Iterator[Row]:
    """2 to 10 objects for 20 s to 5 min, both spread evenly on a log scale."""
    for kind in (*walkers.WALKERS, "mixed"):
        sizes = np.exp(rng.uniform(np.log([2, 20]), np.log([11, 300]), (runs, 2))).astype(int)
        told = [narrate(walkers.independent(kind, rng, *size)) for size in sizes.tolist()]
        yield f"Independent, {kind}", "A claim", list(map(claims, told))
        yield f"Independent, {kind}", "Any relation", [bool(story.relations) for story in told]


def clips(rng: np.random.Generator, runs: int) -> Iterator[Row]:
    for kind in ("smooth", "waypoint", "stop_and_go", "wall_following", "home_base"):
        pairs = (walkers.independent(kind, rng, 2, rng.uniform(4, 14)) for _ in range(runs))
        yield f"Independent pairs for 4 to 14 s, {kind}", "A claim", _claims(pairs)
    for kind in ("waypoint", "wall_following", "home_base"):
        pairs = (walkers.weaving_pair(kind, rng, rng.uniform(4, 14)) for _ in range(runs))
        yield f"Independent pairs for 4 to 14 s, {kind}, weaving", "A claim", _claims(pairs)


def brief(rng: np.random.Generator, runs: int) -> Iterator[Row]:
    for seconds in (5, 10):
        for kind in ("resting", "smooth", "waypoint", "stop_and_go"):
            found = []
            for _ in range(max(runs // 5, 1)):
                trajectory, start = walkers.planted_chase(kind, rng, 2, 600, seconds)
                bouts = [
                    b for t in narrate(trajectory).pursuit_tests[:1] if t.found for b in t.bouts
                ]
                found.append(any(b.start < start + seconds / 2 < b.end for b in bouts))
            yield f"One {seconds} s chase in 10 min, {kind}", "Found", found


def animals(folder: Path) -> Iterator[Row]:
    runs = pl.read_csv(folder / "ants" / "followers.csv").to_dicts()
    ants = [read_trajectory(folder / "ants" / run["file"]) for run in runs]
    told = [narrate(run).to_dict()["pursuits"] for run in ants]
    right = [
        [(p["agent"], p["kind"]) for p in pursuits] == [(run["follower"], "follow")]
        for run, pursuits in zip(runs, told, strict=True)
    ]
    yield "Ants' tandem runs", "The follower alone, as following", right
    rats = [read_trajectory(file) for file in sorted((folder / "rats").glob("rat*.csv"))]
    for name, recordings in (("Ants", ants), ("Rats", rats)):
        strangers = (_paired(first, second) for first, second in combinations(recordings, 2))
        yield f"{name} paired across recordings", "A claim", _claims(strangers)


def psyanim(folder: Path) -> Iterator[Row]:
    rated = data.psyanim(folder)
    for name, low, high in (("under 35", 0, 35), ("over 70", 70, 101)):
        chosen = (clip.trajectory for clip in rated if low < clip.truth["mean_slider"] < high)
        yield f"Psyanim clips rated {name}", "A pursuit", _claims(chosen)


def _claims(recordings: Iterable[Trajectory]) -> list[bool]:
    return [claims(narrate(recording)) for recording in recordings]


def _paired(first: Trajectory, second: Trajectory) -> Trajectory:
    """One animal from each of two recordings, sample by sample."""
    count = min(first.times.size, second.times.size)
    positions = np.stack([first.positions[:count, 0], second.positions[:count, 1]], axis=1)
    return Trajectory(("A", "B"), first.times[:count], positions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=1944)
    parser.add_argument("--runs", type=int, default=50, help="of each kind of walker")
    parser.add_argument(
        "--only", nargs="+", choices=("nulls", "clips", "brief", "animals", "psyanim")
    )
    arguments = parser.parse_args()

    seed, runs = arguments.seed, arguments.runs
    sections: dict[str, Callable[[], Iterator[Row]]] = {
        "nulls": lambda: nulls(np.random.default_rng([seed, 0]), runs),
        "clips": lambda: clips(np.random.default_rng([seed, 1]), runs),
        "brief": lambda: brief(np.random.default_rng([seed, 2]), runs),
    }
    if folder := arguments.recordings:
        sections |= {"animals": lambda: animals(folder), "psyanim": lambda: psyanim(folder)}
    if missing := set(arguments.only or ()) - set(sections):
        parser.error(f"{', '.join(sorted(missing))}: name the folder of recordings")
    print("| Recordings | Measure | Count |\n|---|---|---|")
    for name in arguments.only or sections:
        for recordings, measure, held in sections[name]():
            print(f"| {recordings} | {measure} | {sum(held)} of {len(held)} |", flush=True)


if __name__ == "__main__":
    main()
