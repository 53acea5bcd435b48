"""What each rule of the default method earns: the scores with that rule turned off.

python benchmarks/narratives_ablation.py RECORDINGS [--only RULE ...]

This scores the ball, drive, role and relation models before the tests against chance, which
`narratives_chance.py` measures. A blank cell is a score that did not change.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from scipy.ndimage import uniform_filter1d

from benchmarks import narratives_data as data
from benchmarks import narratives_scores as scores
from benchmarks import narratives_walkers as walkers
from benchmarks.narratives import DIRECTIONS
from benchmarks.narratives_data import Recording
from benchmarks.narratives_scores import Entry
from models_engine.playground import Trajectory, parameters, simulate_game
from models_engine.playground.inference.intentions import infer_relations
from models_engine.playground.inference.relations import RELATION_NAMES
from models_engine.playground.inference.roles import apply_rules, find_game
from models_engine.playground.motion.preparation import Motion, prepare
from models_engine.playground.readers import ReadOptions, read_trajectory

CLIPS, GROUPS = ("clips",), ("games", "herds", "flocks", "decoys")
RULES: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "Rest is no relation": (CLIPS + GROUPS, {"AT_REST": 0.0}),
    "Weighting by speed": (CLIPS + GROUPS, {"SPEED_WEIGHTS": (1.0, 1.0)}),
    "Pair bonus": (CLIPS, {"PAIR_BONUS": 0.0}),
    "Reachable targets first": (CLIPS + GROUPS, {"REMOTE_PENALTY": 0.0}),
    "Group penalty": (GROUPS, {"GROUP_PENALTY": 0.0}),
    "Group persistence": (GROUPS, {"GROUP_PERSISTENCE": parameters.PAIR_PERSISTENCE}),
    "Nearer targets first": (GROUPS, {"FARTHER_PENALTY": 0.0}),
    "Threat fades with distance": (GROUPS, {"LEAST_THREAT": 1.0}),
    "Pressure on a ball's holder": (GROUPS, {"PRESSURE_FADES": (-2.0, -1.0)}),
    "Drivers press the nearest": (GROUPS, {"DRIVE_FARTHER_PENALTY": 0.0}),
    "Zones widen for outsiders": (GROUPS, {"ZONE_OVER_NEAREST": 0.0}),
    "No role within a flock": (GROUPS, {"FLOCK_MEMBER": 0.0, "FLOCK_OUTSIDER": 0.0}),
    "Reaction time": (GROUPS, {"REACTION_TIME": 0.0}),
    "Role margin": (GROUPS, {"ROLE_MARGIN": 0.0, "ROLE_MARGIN_SPREAD": 0.0}),
    "Most players react": (GROUPS, {"LEAST_RESPONSE": -1.0}),
    "Touching a ball": (GROUPS, {"TOUCH_WEIGHT": 0.0}),
    "A ball is nearest to one": (GROUPS, {"GRIP_OVER_SECOND": 9.0}),
    "A ball rides steadily": (GROUPS, {"CARRIED_SPREAD": 99.0, "CARRIED_TRAILING": 9.0}),
    "A ball flies straight and fast": (GROUPS, {"FLIGHT_STRAIGHTNESS": 0, "FLIGHT_SPEED": 0}),
    "A driver keeps apart": (GROUPS, {"DRIVER_APARTNESS": 0.0}),
}
"""For each rule, the recordings that it can affect, and the parameters that turn it off."""

Prepared = list[tuple[Recording, Motion]]
Scorer = Callable[[], dict[str, float]]


def scorers(folder: Path) -> dict[str, Scorer]:
    directed = _prepared([c for c in data.charades(folder) if c.truth["verb"] in DIRECTIONS])
    dots, herds = _prepared(data.psyanim(folder)), _prepared(data.herding(folder))
    given = _prepared(data.given_games(folder)[::2])
    real = _prepared([Recording(t, {}) for t in data.without_ball(folder)[len(herds) :]])
    driven = data.own_flocks(2008)[::2]
    undriven = [Trajectory(t.objects[1:], t.times, t.positions[:, 1:]) for t in driven]
    with_dog, without = (_prepared([Recording(t, {}) for t in ts]) for ts in (driven, undriven))

    keepaway = _prepared([Recording(*simulate_game("keepaway", np.random.default_rng(2008)))])
    plays = sorted((folder / "soccer").glob("*.csv"))
    football = [prepare(read_trajectory(play, ReadOptions(fps=20))) for play in plays]
    lookalikes = _prepared(list(_decoys()))

    def clips() -> dict[str, float]:
        nets = [scores.net_approach(e, "big") * DIRECTIONS[t["verb"]] for e, t in _told(directed)]
        told = _told(dots)
        strength = [[scores.net_approach(e, dot, True) for dot in e["objects"]] for e, _ in told]
        shares = np.array(strength) / [[entry["duration"]] for entry, _ in told]
        named = [
            entry["objects"][int(share.argmax())] == truth["pred_color"]
            for (entry, truth), share in zip(told, shares, strict=True)
            if truth["condition"] == "chase"
        ]
        ratings = [truth["mean_slider"] for _, truth in told]
        return {
            "Charades direction": sum(net > 0 for net in nets),
            "Psyanim chaser": sum(named),
            "Psyanim r": np.corrcoef(shares.max(axis=1), ratings)[0, 1],
        }

    def games() -> dict[str, float]:
        told = [pair for pair in _told(given) if pair[1]["game"] != "walkers"]
        return {
            "Relation F1": scores.relation_f1(told),
            "Role F1": scores.role_change_f1(told),
            "Our Keepaway F1": scores.relation_f1(_told(keepaway)),
        }

    def herding() -> dict[str, float]:
        games = [find_game(motion) for _, motion in real]
        invented = sum(game.role is not None or game.drive is not None for game in games)
        return {
            "Herding F1": scores.herding_f1(_told(herds)),
            "Games in real tracks": invented,
            "Football found": sum(find_game(motion).ball is not None for motion in football),
        }

    def flocks() -> dict[str, float]:
        return {
            "Dogs found": sum(scores.approach_seconds(e).argmax() == 0 for e, _ in _told(with_dog)),
            "Roles with no dog": sum(find_game(motion).role is not None for _, motion in without),
        }

    def decoys() -> dict[str, float]:
        games = [(find_game(motion), recording.truth["role"]) for recording, motion in lookalikes]
        return {"Decoys taken": sum(bool(g.ball or g.drive or g.role != role) for g, role in games)}

    return {"clips": clips, "games": games, "herds": herding, "flocks": flocks, "decoys": decoys}


def _decoys() -> Iterator[Recording]:
    """Simulated scenes that come near to a ball, a drive or a role without having one."""
    rng, times = np.random.default_rng(2008), np.arange(0, 60, 0.1)
    turn, no_role = (times // 15).astype(int) % 3, {"role": None}
    for _ in range(4):
        a, b, c = paths = [walkers.smooth(rng, times) for _ in range(3)]
        tail = uniform_filter1d(np.choose(turn, [np.append([p[0]] * 3, p[:-3]) for p in paths]), 5)
        yield Recording(walkers.tracked(rng, times, [tail, a, b, c]), no_role)
        hosts = 3 * np.exp(2j * np.pi * np.arange(3) / 3)
        visitor = 2.9 * np.exp(2j * np.pi / 3 * uniform_filter1d(times // 5, 25))
        yield Recording(walkers.tracked(rng, times, [visitor, *np.outer(hosts, times**0)]), no_role)
        yield Recording(walkers.planted_chase("waypoint", rng, 3, 60, 22)[0], no_role)
        yield Recording(simulate_game("tag", rng, duration=15)[0], {"role": "pursuer"})


def _prepared(recordings: list[Recording]) -> Prepared:
    return [(recording, prepare(recording.trajectory)) for recording in recordings]


def _told(prepared: Prepared) -> list[tuple[Entry, Entry]]:
    return [(_entry(r.trajectory, motion), r.truth) for r, motion in prepared]


def _entry(trajectory: Trajectory, motion: Motion) -> Entry:
    ids, (game, _) = trajectory.objects, apply_rules(motion, find_game(motion))
    return {
        "objects": list(ids),
        "duration": trajectory.duration,
        "relations": [
            {"agent": ids[r.agent], "target": ids[r.target], "relation": RELATION_NAMES[r.sign]}
            | {"start": r.start, "end": r.end, "confidence": r.confidence}
            for r in infer_relations(motion, game)[0]
        ],
        "role_changes": [
            {"time": motion.time_before(frame), "from": ids[old], "to": ids[new]}
            for frame, old, new in game.changes()
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--only", nargs="+", choices=RULES, default=list(RULES))
    arguments = parser.parse_args()
    parts = scorers(arguments.recordings)

    def measure(names: tuple[str, ...]) -> dict[str, str]:
        return {key: f"{value:.3g}" for name in names for key, value in parts[name]().items()}

    whole = measure(CLIPS + GROUPS)
    print(f"| Turned off | {' | '.join(whole)} |\n{'|---' * (len(whole) + 1)}|")
    print(f"| Nothing | {' | '.join(whole.values())} |", flush=True)
    for rule in arguments.only:
        affected, overrides = RULES[rule]
        with mock.patch.multiple(parameters, **overrides):
            found = whole | measure(affected)
        cells = ("" if found[key] == whole[key] else found[key] for key in whole)
        print(f"| {rule} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
