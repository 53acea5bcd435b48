"""Which approaches and avoidances are reported: those that chance does not explain.

Headings point at someone much of the time by coincidence, so the relation model's intervals are
only candidates. After screening, they agree with the pursuits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.chance import NullModel
from models_engine.playground.inference.game import Game
from models_engine.playground.inference.intentions import infer_relations
from models_engine.playground.inference.pair_tests import Evidence, Pair
from models_engine.playground.inference.pursuits import Bout, PursuitTest
from models_engine.playground.inference.relations import (
    APPROACH,
    AVOID,
    ChanceLevel,
    Relation,
    by_attitude,
    time_held,
)
from models_engine.playground.motion.arrays import NOBODY

MOST_SURROGATES, PAIR_FRAMES_FOR_SURROGATES = 8, 2e6
"""Chance levels come from as many surrogate recordings as fit in this many pair-frames."""
EXCERPT = 30
"""In time scales."""


def chance_levels(null: NullModel, pairs: Iterable[Pair]) -> tuple[ChanceLevel, ...]:
    """What the relation model finds for each pair in surrogate recordings, on average."""
    motion = null.motion
    pair_frames = float(max((motion.present.sum(axis=1) ** 2).sum(), motion.present.size))
    count = int(np.clip(PAIR_FRAMES_FOR_SURROGATES / (pair_frames + 1), 1, MOST_SURROGATES))
    # Where even one does not fit, evenly spread excerpts stand for the whole.
    excerpt = np.arange(len(motion.times)) // motion.frames(EXCERPT)
    frames = np.flatnonzero(
        excerpt % max(int(pair_frames / PAIR_FRAMES_FOR_SURROGATES / 2), 1) == 0
    )
    everyone, copies = np.arange(motion.paces.size), count * frames.size / len(motion.times)
    no_game = Game(everyone, np.full(frames.size, NOBODY))
    # Surrogates are timed by their frames, because a pause in the recording is not shifted.
    clock = np.arange(frames.size) * motion.step
    surrogates = (
        replace(drawn.of(everyone, frames), times=clock) for drawn in null.recordings(count)
    )
    held = time_held(r for drawn in surrogates for r in infer_relations(drawn, no_game)[0])
    return tuple(
        ChanceLevel(*pair, *(round(held.get((*pair, s), 0) / copies, 2) for s in (APPROACH, AVOID)))
        for pair in pairs
    )


def screen(
    relations: Sequence[Relation],
    pursuits: Sequence[PursuitTest],
    evidence: Evidence,
    levels: Sequence[ChanceLevel],
    null: NullModel,
) -> tuple[Relation, ...]:
    """The relations to report for a recording with no game. Each bout becomes one approach.

    Outside the bouts, a pair's approaches or avoidances are kept if they beat chance as a whole.
    A few seconds of movement cannot show that, so there they are kept as a plain description.
    """
    motion = null.motion
    bouts = {(test.agent, test.target): test.bouts for test in pursuits if test.found}
    level_of = {(level.agent, level.target): level for level in levels}

    reported = []
    for (agent, target, sign), own in by_attitude(relations).items():
        chasing, chased = bouts.get((agent, target), ()), bouts.get((target, agent), ())
        if sign == APPROACH:
            reported += [_as_approach(agent, target, bout, own) for bout in chasing]
            explained = chasing
        else:
            # A leader moves away from its follower without avoiding it.
            fleeing = [bout for bout in chased if bout.kind == "chase" or null.has_little_movement]
            reported += outside(within(own, fleeing), chasing)
            explained = (*chasing, *chased)
        remainder = outside(own, explained)
        if null.has_little_movement:
            reported += remainder
        elif tested := evidence.pairs.get((agent, target)):
            level = level_of[agent, target]
            p_value, by_chance = {
                APPROACH: (tested.approach_p, level.approach_seconds),
                AVOID: (tested.avoidance_p, level.avoid_seconds),
            }[sign]
            # The bouts alone may have made the p-value small, so the remainder must stand out too.
            free = 1 - sum(b.end - b.start for b in explained) / (motion.times.size * motion.step)
            least = by_chance * free * (p.REMAINDER_OVER_CHANCE if explained else 1)
            if p_value <= p.SIGNIFICANCE / 2 and sum(r.duration for r in remainder) > least:
                reported += remainder
    uncut, shortest = set(relations), p.SHORTEST_RELATION * motion.time_scale
    kept = (relation for relation in reported if relation.duration >= shortest or relation in uncut)
    return tuple(sorted(kept, key=lambda r: (r.start, r.agent, r.target)))


def within(relations: Sequence[Relation], bouts: Sequence[Bout]) -> list[Relation]:
    """The parts of the relations that lie inside the bouts."""
    return list(_clipped(relations, [(bout.start, bout.end) for bout in bouts]))


def outside(relations: Sequence[Relation], bouts: Sequence[Bout]) -> list[Relation]:
    """The parts of the relations that lie outside the bouts."""
    gaps, reached = [], -np.inf
    for bout in sorted(bouts, key=lambda bout: bout.start):
        gaps.append((reached, bout.start))
        reached = max(reached, bout.end)
    return list(_clipped(relations, [*gaps, (reached, np.inf)]))


def _clipped(
    relations: Sequence[Relation], intervals: Sequence[tuple[float, float]]
) -> Iterator[Relation]:
    starts, ends = np.reshape(intervals, (-1, 2)).T
    for relation in relations:
        overlapping = (starts < relation.end) & (ends > relation.start) & (starts < ends)
        for k in np.flatnonzero(overlapping).tolist():
            start, end = max(relation.start, intervals[k][0]), min(relation.end, intervals[k][1])
            yield replace(relation, start=start, end=end)


def _as_approach(agent: int, target: int, bout: Bout, approaches: Sequence[Relation]) -> Relation:
    believed = sum(part.duration * part.confidence for part in within(approaches, [bout]))
    confidence = round(believed / (bout.end - bout.start), 3)
    return Relation(agent, target, APPROACH, bout.start, bout.end, confidence)
