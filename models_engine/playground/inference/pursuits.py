"""Who followed or chased whom more than chance gives, and in which bouts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.pair_tests import Evidence, Pair, PairEvidence
from models_engine.playground.inference.relations import APPROACH, Relation
from models_engine.playground.motion.arrays import (
    Bools,
    Ints,
    length,
    pace_of,
    quantile,
    spaced,
    spans,
)
from models_engine.playground.motion.preparation import Motion

Kind = Literal["chase", "follow"]
Spans = list[tuple[int, int]]
"""First frames, and frames past the last."""
TRAIL_SAMPLES = 200


@dataclass(frozen=True)
class Bout:
    start: float
    end: float
    kind: Kind


@dataclass(frozen=True)
class PursuitTest:
    """Whether `agent` pursued `target`. `p_value` allows for the number of pairs tested.

    `seconds` is the length of the `bouts`, and `chance_seconds` is the mean length of bouts as
    strong as these under the null model. Unless the pursuit was `found`, they may be coincidences.
    """

    agent: int
    target: int
    seconds: float
    chance_seconds: float
    p_value: float
    found: bool
    bouts: tuple[Bout, ...]

    @property
    def kind(self) -> Kind:
        """Whichever kind of bout took more of the time."""
        chasing = sum(bout.end - bout.start for bout in self.bouts if bout.kind == "chase")
        return "chase" if 2 * chasing >= self.seconds else "follow"


def find_pursuits(
    motion: Motion, game: Game, evidence: Evidence, relations: Sequence[Relation], resting: Bools
) -> tuple[PursuitTest, ...]:
    """A test for each pair in `evidence`. `resting` (T, N) marks the rests that end a bout."""
    approaches = defaultdict(list)
    for relation in relations:
        if relation.sign == APPROACH:
            approaches[relation.agent, relation.target].append(relation)
    tests, pursuing = [], in_pursuits(motion, evidence)
    for pair, tested in evidence.pairs.items():
        test = None
        if game.has_chasers:
            test = _in_game(motion, game, pair, tested, approaches[pair])
        elif beats_chance(evidence, pair):
            test = _on_its_own(motion, pair, tested, approaches[pair], resting, pursuing)
        tests.append(test or _not_found(motion, pair, tested))
    return tuple(tests)


def beats_chance(evidence: Evidence, pair: Pair) -> bool:
    """Whether there is some pursuit in the recording, and this pair is among those that show it."""
    tested = evidence.pairs[pair]
    return tested.pursuit_p <= p.PAIR_SIGNIFICANCE and not tested.unsteered and evidence.any_pursuit


def in_pursuits(motion: Motion, evidence: Evidence) -> Bools:
    """Shape (T, N): whether each object may be pursuing or pursued, in a pair that beats chance."""
    pursuing = np.zeros_like(motion.present)
    for pair, tested in evidence.pairs.items():
        for start, stop in tested.observed.spans if beats_chance(evidence, pair) else ():
            pursuing[start:stop, pair] = True
    return pursuing


def is_following(motion: Motion, pair: Pair, bouts: Spans, pursuing: Bools) -> bool:
    """Whether a pursuit has two of the four signs of following. `pursuing` is `in_pursuits`.

    It lasts; it keeps a steady distance on the target's trail; the target waits; it is unhurried.
    """
    agent, target = pair
    inside = np.zeros(len(motion.times), bool)
    for start, stop in bouts:
        inside[start:stop] = True
    together = motion.present[:, agent] & motion.present[:, target]
    frames = np.flatnonzero(inside & together)
    if frames.size == 0:
        return False
    lengths = np.diff(bouts)[:, 0]
    sustained = lengths @ lengths / lengths.sum() >= motion.frames(p.SUSTAINED_BOUT)
    near, usual, far = np.quantile(motion.distance(agent, target)[frames], [0.25, 0.5, 0.75])
    steady = (
        far - near < p.STEADY_DISTANCE * usual and _off_trail(motion, pair, frames) < p.OFF_TRAIL
    )
    speeds = motion.speeds[frames, target]
    waits = (speeds < pace_of(speeds) / 2).mean() > p.WAITING_SHARE

    ordinary = (motion.moving > 0.5) & together[:, None] & ~pursuing
    hurry = pace_of(motion.speeds[frames, agent]) / (pace_of(motion.speeds[ordinary]) + 1e-12)
    unhurried = ordinary.sum() > frames.size and hurry < p.UNHURRIED
    return sum(map(bool, (sustained, steady, waits, unhurried))) >= 2


def _off_trail(motion: Motion, pair: Pair, frames: Ints) -> float:
    """How far the agent usually is from the target's recent path, over its distance from it."""
    frames = frames[spaced(frames.size, TRAIL_SAMPLES)]
    recent = np.maximum(frames[:, None] - np.arange(motion.frames(p.TRAIL_LENGTH)), 0)
    apart = length(motion.positions[recent, pair[1]] - motion.positions[frames, pair[0], None])
    return quantile(np.fmin.reduce(apart, axis=1) / (apart[:, 0] + 1e-9), 0.5)


def _on_its_own(
    motion: Motion,
    pair: Pair,
    tested: PairEvidence,
    approaches: Sequence[Relation],
    resting: Bools,
    pursuing: Bools,
) -> PursuitTest | None:
    """The bouts of a pair that beats chance, where the relation model sees an approach too.

    That leaves out one who only seems to pursue the target because it pursues someone nearby.
    """
    approaching, inside = np.zeros((2, len(motion.times)), bool)
    for relation in approaches:
        approaching[motion.frames_between(relation.start, relation.end)] = True
    weakest, seen, slack = _weakest_bout(tested), tested.observed, motion.frames(0.5)
    for start, stop in compress(seen.spans, seen.strengths >= weakest):
        inside[max(start - slack, 0) : stop + slack] = True
    inside &= motion.present[:, pair].all(axis=1) & ~resting[:, pair[0]]

    bouts = []
    for start, stop in spans(inside):
        sure = start + np.flatnonzero(approaching[start:stop])
        if sure.size >= max(p.BOUT_APPROACH_SHARE * (stop - start), motion.frames(1)):
            bouts.append((int(sure[0]), int(sure[-1]) + 1))
    if not bouts:
        return None

    following = is_following(motion, pair, bouts, pursuing)
    if not following:
        bouts = [part for bout in bouts for part in _at_speed(motion, pair[0], *bout)] or bouts
    speeds = [motion.speeds[start:stop, pair[0]] for start, stop in bouts]
    sprint = p.SPRINT * pace_of(np.concatenate(speeds)) if following else 0
    reported = [
        Bout(*motion.interval(*bout, pair), "follow" if pace_of(own) < sprint else "chase")
        for bout, own in zip(bouts, speeds, strict=True)
    ]
    return _test(pair, reported, _chance_seconds(motion, tested, weakest), tested.pursuit_p, True)


def _at_speed(motion: Motion, agent: int, start: int, stop: int) -> Spans:
    """The parts of a chase in which the agent ran, and did not just amble on the same way."""
    speeds = motion.speeds[start:stop, agent]
    fast = speeds >= p.CHASE_SPEED_SHARE * pace_of(speeds)
    # Smoothing understates the speed where a track begins or ends, so its neighbour decides.
    for edge, inner, outer in ((0, 1, start - 1), (-1, -2, stop)):
        seen = 0 <= outer < len(motion.times) and not np.isnan(motion.positions[outer, agent, 0])
        if not seen and fast.size > 1:
            fast[edge] = fast[inner]
    running = start + np.flatnonzero(fast)
    parts = np.split(running, 1 + np.flatnonzero(np.diff(running) > motion.frames(p.CHASE_PAUSE)))
    return [(int(part[0]), int(part[-1]) + 1) for part in parts if part.size >= motion.frames(1)]


def _in_game(
    motion: Motion, game: Game, pair: Pair, tested: PairEvidence, approaches: Sequence[Relation]
) -> PursuitTest | None:
    """The approaches that the game explains. They were tested together, as the game.

    The chance level is for the time in which the pair had the parts of pursuer and pursued.
    """
    agent, target = pair
    if game.drive:
        in_role = np.full(len(motion.times), agent in game.drive.drivers)
    else:
        in_role = game.holders == (target if game.role is GameRole.QUARRY else agent)
    bouts = [
        Bout(relation.start, relation.end, "follow" if game.drive else "chase")
        for relation in approaches
        if in_role[motion.frames_between(relation.start, relation.end)].mean() >= 0.5
    ]
    by_chance = _chance_seconds(motion, tested) * float(in_role.mean())
    return _test(pair, bouts, by_chance, game.p_value, True) if bouts else None


def _not_found(motion: Motion, pair: Pair, tested: PairEvidence) -> PursuitTest:
    bouts = [Bout(*motion.interval(*span, pair), "chase") for span in tested.observed.spans]
    return _test(pair, bouts, _chance_seconds(motion, tested), tested.pursuit_p, False)


def _test(
    pair: Pair, bouts: Sequence[Bout], by_chance: float, p_value: float, found: bool
) -> PursuitTest:
    seconds = round(sum(bout.end - bout.start for bout in bouts), 2)
    return PursuitTest(
        *pair, seconds, round(by_chance, 2), max(round(p_value, 4), 0.0001), found, tuple(bouts)
    )


def _weakest_bout(tested: PairEvidence) -> float:
    """The strength from which a pair's candidate bouts are reported.

    One real chase makes a pair beat chance, but must not bring its coincidences in with it.
    """
    strengths = np.sort(tested.observed.strengths)[::-1]
    expected = (tested.by_chance.strengths >= strengths[:, None]).sum(axis=1) / tested.surrogates
    reported = expected <= p.FALSE_BOUT_RATE * np.arange(1, strengths.size + 1)
    reported |= strengths >= p.STRONG_BOUT * strengths.max(initial=0)
    return float(strengths[reported].min(initial=np.inf))


def _chance_seconds(motion: Motion, tested: PairEvidence, weakest: float = 0.0) -> float:
    chance = tested.by_chance
    frames = (chance.stops - chance.starts)[chance.strengths >= weakest].sum()
    return float(frames) * motion.step / tested.surrogates
