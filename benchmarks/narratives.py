"""Accuracy and speed of the default method, the paper's method and a simple baseline.

python benchmarks/narratives.py [RECORDINGS] [--only SECTION ...] [--json]

RECORDINGS holds charades/, psyanim/, herding/, tracker-files/ and simulated/; docs/narratives.md
says where they come from. Without it, only our own simulator's games and the timings are run.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from benchmarks import narratives_baselines as baselines
from benchmarks import narratives_data as data
from benchmarks import narratives_scores as scores
from benchmarks import narratives_timing as timing
from benchmarks import narratives_verbs as verbs
from benchmarks.narratives_data import Recording
from models_engine.playground import GAMES, METHODS, Story, compare, narrate

DIRECTIONS = {"chase": 1, "follow": 1, "approach": 1, "avoid": -1, "escape": -1, "leave": -1}


@dataclass(frozen=True)
class Row:
    data: str
    measure: str
    target: str
    default: str
    paper: str = ""
    baseline: str = ""


def charades(folder: Path) -> Iterator[Row]:
    clips = data.charades(folder)
    told = _told(clips)
    directed = [k for k, clip in enumerate(clips) if clip.truth["verb"] in DIRECTIONS]
    nets = [[scores.net_approach(story.to_dict(), "big") for story in stories] for stories in told]
    nets.append([baselines.net_movement(clip.trajectory) for clip in clips])
    for name, part in (("Charades", directed), ("Charades, set aside", directed[::3])):
        right = [sum(net[k] * DIRECTIONS[clips[k].truth["verb"]] > 0 for k in part) for net in nets]
        yield Row(name, "Clip direction", "≥ 95%", *(_share(count, len(part)) for count in right))

    measures, labels = verbs.measure(clips)
    fitted, paper, plain = (
        f"{scores.top_five(similarity, labels.tolist()):.1%}"
        for similarity in (
            *map(compare, told),
            baselines.nearest_neighbours(measures[0][0]),
        )
    )
    (name, unseen), *others = verbs.rates(measures, labels).items()
    yield Row(f"Charades, {name}", "Top-5 rate", "≥ 25%", f"{unseen:.1%}", paper, plain)
    yield from (Row(f"Charades, {name}", "Top-5 rate", "", f"{rate:.1%}") for name, rate in others)
    yield Row("Charades, as fitted (optimistic)", "Top-5 rate", "", fitted)


def psyanim(folder: Path) -> Iterator[Row]:
    """Chase strength is the share of the clip spent approaching less avoiding, by confidence."""
    clips = data.psyanim(folder)
    told = _told(clips)
    strengths = [
        np.array(
            [
                [scores.net_approach(s.to_dict(), dot, True) / s.duration for dot in s.objects]
                for s in stories
            ]
        )
        for stories in told
    ]
    strengths.append(
        np.array([[baselines.heading_cue(c.trajectory, k) for k in (0, 1)] for c in clips])
    )
    ratings = np.array([clip.truth["mean_slider"] for clip in clips])
    chases = np.array([clip.truth["condition"] == "chase" for clip in clips])
    sides = np.array([1 if clip.truth["pred_color"] == "black" else -1 for clip in clips])
    aside = np.array([clip.aside for clip in clips])
    for name, part in (("Psyanim", np.ones_like(aside)), ("Psyanim, set aside", aside)):
        named = [((s[:, 0] - s[:, 1]) * sides > 0)[chases & part] for s in strengths]
        yield Row(name, "Chaser named", "≥ 70 of 72", *(_share(n.sum(), n.size) for n in named))
        fits = [np.corrcoef(s.max(axis=1)[part], ratings[part])[0, 1] for s in strengths]
        yield Row(name, "r with ratings", "≥ 0.93", *(f"{r:.3f}" for r in fits))
    seconds = [
        np.array([scores.approach_seconds(s.to_dict()) for s in stories]) for stories in told
    ]
    named = [((s[:, 0] - s[:, 1]) * sides > 0)[chases] for s in seconds]
    measure = "Chaser named by approach time alone"
    yield Row("Psyanim", measure, "≥ 70 of 72", *(_share(n.sum(), n.size) for n in named))


def balls(folder: Path) -> Iterator[Row]:
    recordings = data.without_ball(folder)
    found = sum(narrate(trajectory).ball is not None for trajectory in recordings)
    yield Row(
        "Herding, pedestrians, animals", "Balls reported", "none", _share(found, len(recordings))
    )


def herders(folder: Path) -> Iterator[Row]:
    recordings = data.herding(folder)
    truths = [recording.truth for recording in recordings]
    entries = [[story.to_dict() for story in stories] for stories in _told(recordings)]
    entries.append([baselines.heading_threshold(r.trajectory) for r in recordings])
    f1 = [scores.herding_f1(list(zip(told, truths, strict=True))) for told in entries]
    yield Row("Herding", "F1 of each herder's target", "", *(f"{score:.2f}" for score in f1))


def flocks(seed: int) -> Iterator[Row]:
    stories = [narrate(flock).to_dict() for flock in data.own_flocks(seed)]
    seconds = [scores.approach_seconds(story) for story in stories]
    right = sum(s[0] > s[1:].max() and not e["ball"] for s, e in zip(seconds, stories, strict=True))
    measure = "Dog approaches most, and no ball"
    yield Row("Simulated flocks", measure, "all", _share(right, len(stories)))


def games(name: str, recordings: list[Recording]) -> Iterator[Row]:
    told = _told(recordings)
    entries = [[story.to_dict() for story in stories] for stories in told]
    entries.append([baselines.heading_threshold(r.trajectory) for r in recordings])
    similarities = [compare(stories) for stories in told]
    kinds = [r.truth["game"] for r in recordings]
    played = [k for k, kind in enumerate(kinds) if kind in GAMES]

    parts = {name: list(range(len(recordings)))}
    if aside := [k for k, recording in enumerate(recordings) if recording.aside]:
        parts[f"{name}, set aside"] = aside
    for title, part in parts.items():
        *methods, simple = [[(e[k], recordings[k].truth) for k in part] for e in entries]
        f1 = [scores.relation_f1(pairs) for pairs in (*methods, simple)]
        yield Row(title, "Relation macro-F1", "≥ 0.85", *(f"{score:.3f}" for score in f1))
        for which, chosen, target in (
            ("Tag", GAMES[:1], "≥ 0.85"),
            ("ball games", GAMES[1:], "≥ 0.90"),
        ):
            f1 = [scores.role_change_f1([p for p in m if p[1]["game"] in chosen]) for m in methods]
            yield Row(title, f"Role-change F1, {which}", target, *(f"{score:.3f}" for score in f1))
        among = [place for place, k in enumerate(played) if k in part]
        rates = [
            scores.top_five(similarity[np.ix_(played, played)], [kinds[k] for k in played], among)
            for similarity in similarities
        ]
        yield Row(title, "Table II", "≥ 95%", *(f"{rate:.0%}" for rate in rates))
        same = np.equal.outer(kinds, kinds) & ~np.eye(len(kinds), dtype=bool)
        rows = [played[place] for place in among]
        means = (f"{similarity[rows][same[rows]].mean():.2f}" for similarity in similarities)
        yield Row(title, "Same-game similarity (the paper's is Dice)", "", *means)
        for measure, holds, target in (
            ("True rules found", True, "≥ 80%"),
            ("False rules", False, "≤ 1%"),
        ):
            yield Row(
                title, measure, target, *(_share(*scores.rules_found(m, holds)) for m in methods)
            )


def speed() -> Iterator[Row]:
    default, paper = (timing.short_game_seconds(method) for method in METHODS)
    ours = f"{default:.3f} s ({default / paper:.3f} of the paper's)"
    yield Row("3 min, 4 objects", "CPU time", "≤ 0.1 of the paper's", ours, f"{paper:.2f} s")
    for minutes, target in ((15, "a quarter of the hour's"), (60, "about 15 s, 1 GB")):
        costs = (timing.long_game_cost(method, minutes) for method in METHODS)
        cells = (f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in costs)
        yield Row(f"{minutes} min, 23 objects, 25 Hz", "CPU time, peak memory", target, *cells)


def _told(recordings: list[Recording]) -> list[list[Story]]:
    return [
        [narrate(recording.trajectory, method) for recording in recordings] for method in METHODS
    ]


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="?")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=("charades", "psyanim", "balls", "herders", "given", "own", "flocks", "speed"),
    )
    parser.add_argument("--seed", type=int, default=2008, help="for our own simulator's games")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    sections: dict[str, Callable[[], Iterator[Row]]] = {}
    if folder := arguments.recordings:
        sections = {
            "charades": lambda: charades(folder),
            "psyanim": lambda: psyanim(folder),
            "balls": lambda: balls(folder),
            "herders": lambda: herders(folder),
            "given": lambda: games("Simulated, other simulator", data.given_games(folder)),
        }
    sections["own"] = lambda: games("Simulated, our simulator", data.own_games(arguments.seed))
    sections["flocks"] = lambda: flocks(arguments.seed)
    sections["speed"] = speed
    if missing := set(arguments.only or ()) - set(sections):
        parser.error(f"{', '.join(sorted(missing))}: name the folder of recordings")

    rows = (row for name in arguments.only or sections for row in sections[name]())
    if arguments.json:
        print(json.dumps([asdict(row) for row in rows], indent=2, ensure_ascii=False))
        return
    print("| Data | Measure | Target | Default | Paper's method | Baseline |\n" + "|---" * 6 + "|")
    for row in rows:
        print(f"| {' | '.join(asdict(row).values())} |", flush=True)


if __name__ == "__main__":
    main()
