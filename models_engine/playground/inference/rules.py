"""Rules of a game, each with its support and a permutation test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.game import Game
from models_engine.playground.motion.arrays import (
    NOBODY,
    Floats,
    length,
    quantile,
    spaced,
    window_min,
)
from models_engine.playground.motion.preparation import Motion

CONTACT_SWAP, CARRIED_OBJECT, FIXED_STATIONS = "contact_swap", "carried_object", "fixed_stations"
PERMUTATIONS = 1999
LARGEST_RATIO = {
    CONTACT_SWAP: p.CONTACT_RATIO,
    CARRIED_OBJECT: p.CARRIED_RATIO,
    FIXED_STATIONS: p.STATION_RATIO,
}
TRACK_PERMUTATIONS = 399
"""Fewer for the tests that shift or shuffle whole tracks."""
MOST_CHANGES, PATH_STEPS, MOST_MOMENTS, FEWEST_MOMENTS = 500, 40, 30, 6
"""Occasions sampled: changes of role, points on the ball's path, and moments for stations."""


@dataclass(frozen=True)
class RuleTest:
    """A rule put to the test. Each rule claims that some distance is short.

    `observed` is that distance over `support` occasions, in the trajectory's unit. `expected` is
    what chance gives; in the paper's method, which has no `p_value`, it is the 30 cm threshold.
    """

    kind: str
    support: int
    observed: float
    expected: float
    p_value: float | None

    @property
    def found(self) -> bool:
        if self.p_value is None:
            return self.observed < self.expected
        strong = self.observed <= LARGEST_RATIO[self.kind] * self.expected
        return strong and self.p_value <= p.RULE_SIGNIFICANCE

    def scaled(self, factor: float) -> "RuleTest":
        """The same test in another unit."""
        return replace(self, observed=self.observed * factor, expected=self.expected * factor)


def pool(tests: Sequence[RuleTest]) -> RuleTest:
    """One rule's tests on several recordings as one; p-values combine by Stouffer's method."""
    supports = np.array([test.support for test in tests])
    observed = float(np.average([test.observed for test in tests], weights=supports))
    expected = float(np.average([test.expected for test in tests], weights=supports))
    normal, p_value = NormalDist(), None
    scores = [normal.inv_cdf(min(t.p_value, 0.999)) for t in tests if t.p_value is not None]
    if scores:
        p_value = max(normal.cdf(float(np.sqrt(supports / supports.sum()) @ scores)), 1e-12)
    return RuleTest(tests[0].kind, int(supports.sum()), observed, expected, p_value)


def try_rules(motion: Motion, game: Game) -> tuple[RuleTest, ...]:
    """Test every rule for which the recording has occasions. The permutations are seeded."""
    tests = (
        test(motion, game, np.random.default_rng(0))
        for test in (_contact_swap, _carried_object, _fixed_stations)
    )
    return tuple(test for test in tests if test is not None)


def _contact_swap(motion: Motion, game: Game, rng: np.random.Generator) -> RuleTest | None:
    """Do the two come closer at a change than the role's holder usually comes to anyone?

    The changes are moved to random times, where the distance is that to the holder's nearest
    neighbour. The same pair's distance would be too easy to beat, since a chaser is always near.
    """
    changes, reach = game.changes(), motion.frames(p.CONTACT_WINDOW)
    places = motion.positions
    closest = []
    for frame, old, new in changes:
        window = places[max(frame - reach, 0) : frame + reach + 1]
        closest.append(quantile(length(window[:, old] - window[:, new]), 0, np.nan))
    observed = np.array(closest)[np.isfinite(closest)]

    nearest = np.full(len(places), np.nan)
    for player in game.players:
        apart = motion.distance(game.holders, int(player))
        nearest = np.fmin(nearest, np.where(game.holders == player, np.nan, apart))
    usual = window_min(nearest, reach)
    ordinary = (game.holders != NOBODY) & np.isfinite(usual)
    for frame, _, _ in changes:
        ordinary[max(frame - reach, 0) : frame + 2 * reach + 1] = False
    if observed.size < 2 or ordinary.sum() < 2 * reach:
        return None
    # Every distance beyond the usual counts alike, so that a misplaced change cannot decide it.
    typical = quantile(usual[ordinary], 0.5)
    draws = rng.choice(
        np.minimum(usual[ordinary], typical), (PERMUTATIONS, min(observed.size, MOST_CHANGES))
    )
    p_value = _p_value(float(np.minimum(observed, typical).mean()), draws.mean(axis=1))
    distances = float(np.median(observed)) * motion.spacing, typical * motion.spacing
    return RuleTest(CONTACT_SWAP, len(changes), *distances, p_value)


def _carried_object(motion: Motion, game: Game, rng: np.random.Generator) -> RuleTest | None:
    """Is the ball beside a player as it travels, more than if its track is shifted in time?"""
    if game.ball is None or not game.ball.is_carried:
        return None
    # Equal steps along the ball's path, so that rests count for nothing.
    path = motion.speeds[:, game.ball.index].cumsum()
    frames = np.unique(np.searchsorted(path, np.linspace(0, path[-1], PATH_STEPS + 2)[1:-1]))
    ball = motion.positions[frames, game.ball.index, None]
    shifts = np.append(0, rng.integers(1, len(path), TRACK_PERMUTATIONS))
    players = motion.positions[(frames + shifts[:, None]) % len(path)][:, :, game.players]
    nearest = np.fmin.reduce(length(players - ball), axis=2)
    means = np.nansum(nearest, axis=1) / np.maximum(np.isfinite(nearest).sum(axis=1), 1)
    return _result(CARRIED_OBJECT, motion, frames.size, means[0], means[1:])


def _fixed_stations(motion: Motion, game: Game, rng: np.random.Generator) -> RuleTest | None:
    """Does each player stay nearer one spot than if the players' names are shuffled?"""
    moments = min(len(motion.times) // motion.frames(2), MOST_MOMENTS)
    places = motion.positions[spaced(len(motion.times), moments)][:, game.players]
    places = places[~np.isnan(places).any(axis=(1, 2))]
    if game.ball is None or game.players.size < 2 or len(places) < FEWEST_MOMENTS:
        return None
    orders = rng.random((TRACK_PERMUTATIONS, *places.shape[:2])).argsort(axis=2)
    shuffled = places[np.arange(len(places))[:, None], orders]

    def widest_spread(points: Floats) -> Floats:
        spread: Floats = length(points - points.mean(axis=-3, keepdims=True)).mean(-2).max(-1)
        return spread

    observed = float(widest_spread(places))
    return _result(FIXED_STATIONS, motion, len(places), observed, widest_spread(shuffled))


def _result(kind: str, motion: Motion, support: int, observed: float, chance: Floats) -> RuleTest:
    distances = float(observed) * motion.spacing, float(chance.mean()) * motion.spacing
    return RuleTest(kind, support, *distances, _p_value(observed, chance))


def _p_value(observed: float, chance: Floats) -> float:
    return (1 + int((chance <= observed + 1e-9).sum())) / (1 + chance.size)
