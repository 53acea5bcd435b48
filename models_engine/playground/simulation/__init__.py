"""Simulated playground games, with the truth about each, for demonstrations and tests."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from string import ascii_uppercase
from typing import Any

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.inference.relations import RELATION_NAMES
from models_engine.playground.inference.rules import CARRIED_OBJECT, CONTACT_SWAP, FIXED_STATIONS
from models_engine.playground.simulation import chasing, throwing
from models_engine.playground.simulation.field import TICK, Field
from models_engine.playground.trajectory import Trajectory

GAMES = ("tag", "smear", "keepaway", "catch")
CONTROLS = ("whistle", "walkers", "drive")
"""Tag where "it" changes on a whistle; people who ignore each other; a dog driving a flock."""


@dataclass(frozen=True)
class _Script:
    play: Callable[[Field], Iterator[None]]
    players: int
    fewest: int
    ball: bool = False
    rules: tuple[str, ...] = ()
    debatable: tuple[str, ...] = ()


_SCRIPTS = {
    "tag": _Script(chasing.tag, 4, 2, rules=(CONTACT_SWAP,)),
    "smear": _Script(chasing.smear, 3, 2, True, rules=(CONTACT_SWAP, CARRIED_OBJECT)),
    "keepaway": _Script(throwing.keepaway, 3, 3, True, debatable=(CONTACT_SWAP, FIXED_STATIONS)),
    "catch": _Script(throwing.catch, 3, 2, True, rules=(FIXED_STATIONS,)),
    "whistle": _Script(partial(chasing.tag, whistle=True), 4, 2),
    "walkers": _Script(chasing.walkers, 4, 1),
    "drive": _Script(chasing.drive, 12, 2),
}


def simulate_game(
    game: str,
    rng: np.random.Generator,
    *,
    duration: float = 180.0,
    rate: float = 5.0,
    players: int | None = None,
    noise: float = 0.03,
    dropout: float = 0.02,
) -> tuple[Trajectory, dict[str, Any]]:
    """Play one of `GAMES` or `CONTROLS` for `duration` seconds, and track it in metres.

    The tracker samples `rate` times a second, errs by `noise` metres on each axis and misses a
    `dropout` share of points. The truth has the `objects`, `ball`, `relations` and `role_changes`
    of `narrate --json`, and maps each kind of rule to True, False or None (open to argument).
    """
    if game not in _SCRIPTS:
        raise InputError(f'There is no game "{game}". Choose from {", ".join(_SCRIPTS)}.')
    script = _SCRIPTS[game]
    players = script.players if players is None else players
    if players < script.fewest:
        raise InputError(f"{game.capitalize()} needs at least {script.fewest} players.")
    if not (0 < duration < np.inf and 0 < rate < np.inf and noise >= 0 and 0 <= dropout < 1):
        raise InputError(
            "Duration and rate must be above 0, noise at least 0, and dropout from 0 to below 1."
        )

    field = Field(random.Random(int(rng.integers(2**62))), players, script.ball)
    for _ in islice(script.play(field), int(duration / TICK) + 1):
        field.advance()
    field.close_intervals(keep=set())

    times = np.arange(max(round(duration * rate), 1)) / rate
    ticks = np.arange(len(field.places)) * TICK
    paths = np.column_stack([np.interp(times, ticks, path) for path in np.array(field.places).T])
    positions = rng.normal(np.stack([paths.real, paths.imag], axis=2), noise)
    positions[rng.random(paths.shape) < dropout] = np.nan
    names = [ascii_uppercase[k] if players <= 26 else f"P{k + 1}" for k in range(players)]
    names += ["Ball"] * script.ball
    notes = (f"Simulated: {game}.",)
    trajectory = Trajectory(tuple(names), times, positions, "m", notes, simulated=True)
    return trajectory, _truth(game, names, field, trajectory.duration)


def _truth(game: str, names: list[str], field: Field, duration: float) -> dict[str, Any]:
    script = _SCRIPTS[game]
    return {
        "game": game,
        "objects": names,
        "ball": names[-1] if script.ball else None,
        "relations": [
            {
                "agent": names[agent],
                "target": names[target],
                "relation": RELATION_NAMES[sign],
                "start": round(start, 2),
                "end": round(min(end, duration), 2),
            }
            for (agent, target, sign), start, end in sorted(field.intervals, key=lambda i: i[1])
            if start < duration
        ],
        "role_changes": [
            {"time": round(time, 2), "from": names[old], "to": names[new]}
            for time, old, new in field.role_changes
            if time < duration
        ],
        "rules": {
            kind: None if kind in script.debatable else kind in script.rules
            for kind in (CONTACT_SWAP, CARRIED_OBJECT, FIXED_STATIONS)
        },
    }
