"""The paper's location rules: a mean distance, or a spread of positions, under 30 cm."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models_engine.playground.inference.game import Game
from models_engine.playground.inference.relations import Relation, State
from models_engine.playground.inference.rules import (
    CARRIED_OBJECT,
    CONTACT_SWAP,
    FIXED_STATIONS,
    RuleTest,
)
from models_engine.playground.motion.arrays import Floats, length, spaced
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.paper.transitions import Transition

THRESHOLD_CM = 30.0
CENTIMETRES = {"m": 100.0, "cm": 1.0, "mm": 0.1, "ft": 30.48, "yd": 91.44, "in": 2.54}
ROOM_CM = 600.0
"""The width that an uncalibrated recording is taken to have."""


@dataclass(frozen=True)
class LocationRule:
    """At this change of state, two `objects` are close, or one is always in the same place."""

    before: State
    after: State
    objects: tuple[int, ...]
    centimetres: float
    support: int


def centimetres_per_spacing(motion: Motion, unit: str) -> float:
    """The scale on which the 30 cm threshold is applied."""
    if unit in CENTIMETRES:
        return CENTIMETRES[unit] * motion.spacing
    points = motion.positions[motion.present]
    radius = float(length(points - points.mean(axis=0)).max()) if points.size else 0.0
    return ROOM_CM / (2 * radius or 1.0)


def location_rules(changes: Iterable[Transition]) -> list[LocationRule]:
    """What holds at each kind of transition, the best supported first."""
    places = defaultdict(list)
    for change in changes:
        places[change.before, change.after, len(change.places)].append(change.places)
    found = []
    for (before, after, count), seen in places.items():
        points = np.array(seen)
        measures: dict[tuple[int, ...], float] = {
            (i, j): float(length(points[:, i] - points[:, j]).mean())
            for i, j in combinations(range(count), 2)
        }
        if len(points) > 1:
            measures |= {(i,): spread for i, spread in enumerate(_spreads(points).tolist())}
        found += [
            LocationRule(before, after, objects, measure, len(points))
            for objects, measure in measures.items()
            if measure < THRESHOLD_CM
        ]
    return sorted(found, key=lambda rule: (-rule.support, rule.centimetres))


def threshold_rules(
    motion: Motion, game: Game, relations: Sequence[Relation], centimetres: float
) -> tuple[RuleTest, ...]:
    """The three rules that the paper's authors read off its statistics, for one recording."""
    measures: dict[str, tuple[int, float]] = {}
    places = motion.positions
    swaps = np.array([length(places[at, old] - places[at, new]) for at, old, new in game.changes()])
    if (known := swaps[np.isfinite(swaps)]).size:
        measures[CONTACT_SWAP] = known.size, float(known.mean())

    frames = np.unique([motion.frame_at(relation.start) for relation in relations]).astype(np.intp)
    regulars = motion.present.mean(axis=0) > 0.5
    points = places[frames[spaced(frames.size, 1000)]][:, regulars]
    points = points[np.isfinite(points).all(axis=(1, 2))]
    if len(points) > 1 and (count := points.shape[1]) > 1:
        apart = length(points[:, :, None] - points[:, None]).mean(axis=0)
        measures[CARRIED_OBJECT] = len(points), float(apart[np.triu_indices(count, 1)].min())
        # All but one, which may be a ball. Changes of state can bunch up at a single spot, so the
        # whole recording must bear the places out.
        spreads = np.fmax(_spreads(points), length(np.nanstd(places[:, regulars], axis=0)))
        measures[FIXED_STATIONS] = len(points), float(np.sort(spreads)[max(count - 2, 1)])
    threshold = THRESHOLD_CM / centimetres * motion.spacing
    return tuple(
        RuleTest(kind, support, measure * motion.spacing, threshold, None)
        for kind, (support, measure) in measures.items()
    )


def _spreads(points: Floats) -> Floats:
    """The standard deviation of each object's position, given (occasions, objects, 2)."""
    return length(points.std(axis=0))
