"""Whether one object at a time has a special part, and who has it when.

A role is reported only when it explains the headings better than having none.
"""

from dataclasses import replace
from itertools import permutations
from statistics import NormalDist, mean, stdev

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.ball import Ball, find_ball
from models_engine.playground.inference.chains import best_path, handover_costs
from models_engine.playground.inference.chance import NullModel
from models_engine.playground.inference.driving import find_drive
from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.headings import blocks
from models_engine.playground.inference.pair_tests import Evidence
from models_engine.playground.inference.pursuits import beats_chance, in_pursuits, is_following
from models_engine.playground.inference.role_evidence import role_fits
from models_engine.playground.inference.rules import (
    CONTACT_SWAP,
    FIXED_STATIONS,
    RuleTest,
    try_rules,
)
from models_engine.playground.motion.activity import rests
from models_engine.playground.motion.arrays import (
    NOBODY,
    Floats,
    Ints,
    length,
    pair_distances,
    quantile,
    window_mean,
)
from models_engine.playground.motion.preparation import Motion

ROLE_SURROGATES, PAIR_FRAMES_FOR_ROLE_TEST = 24, 100_000
SHORTEST_EXCERPT = 60
"""In time scales, the least of a long recording on which its role is tested."""


def find_game(motion: Motion) -> Game:
    """Look for a ball, a drive or a role, among the objects that are there for much of the time."""
    players = np.flatnonzero(motion.present.mean(axis=0) > p.PLAYER_PRESENCE)
    ball, drive = find_ball(motion, players), find_drive(motion, players)
    # In a driven flock, one that keeps right beside another is a sheep all the same.
    if ball and not (drive and ball.is_carried):
        return _ball_game(motion, players[players != ball.index], ball)
    best = Game(players, np.full(len(motion.times), NOBODY))
    if drive and len(drive.drivers) > 1:
        return replace(best, drive=drive, p_value=drive.p_value)
    if drive:
        holders = np.where(motion.present[:, drive.drivers[0]], drive.drivers[0], NOBODY)
        return Game(players, holders, GameRole.PURSUER, drive=drive, p_value=drive.p_value)
    duration = len(motion.times) * motion.step / motion.time_scale
    if players.size < 2 or duration < p.SHORTEST_GAME:
        return best

    fits = dict(
        zip((GameRole.PURSUER, GameRole.QUARRY), role_fits(motion.of(players)), strict=True)
    )
    if players.size == 2:
        del fits[GameRole.QUARRY]  # One's quarry is the other's pursuer.
    best_score = p.ROLE_MARGIN * duration + p.ROLE_MARGIN_SPREAD * np.sqrt(duration)
    for role, fit in fits.items():
        if np.maximum(fit.max(axis=1), 0).mean() * duration <= best_score:
            continue
        holders, score = _decode(motion, players, fit)
        game = Game(players, holders, role, fit=fit)
        if score > best_score and _response(motion, game) > p.LEAST_RESPONSE:
            best, best_score = game, score
    return best


def confirm_role(motion: Motion, game: Game, evidence: Evidence) -> Game:
    """Keep a role of chasing or being chased only if it beats chance.

    A lone pair must take turns at it, and a procession of followers is no game.
    """
    if game.drive or not game.has_chasers:
        return game
    if game.players.size == 2:
        p_value, confirmed = evidence.p_value, evidence.any_pursuit
    else:
        p_value = _role_p_value(motion, game)
        confirmed = p_value <= p.ROLE_SIGNIFICANCE
    if game.ball:
        return replace(game, role=game.role if confirmed else GameRole.HOLDER, p_value=p_value)
    if game.players.size == 2:
        pairs = permutations(game.players.tolist())
        p_values = [evidence.pairs[pair].unadjusted_p for pair in pairs if pair in evidence.pairs]
        confirmed &= bool(game.changes()) and max(p_values, default=1) <= p.TURN_TAKING_SIGNIFICANCE
    elif not game.changes():
        pursuing = in_pursuits(motion, evidence)
        confirmed &= not any(
            is_following(motion, pair, tested.observed.spans, pursuing)
            for pair, tested in evidence.pairs.items()
            if beats_chance(evidence, pair)
        )
    if confirmed:
        return replace(game, p_value=p_value)
    return Game(game.players, np.full_like(game.holders, NOBODY))


def apply_rules(motion: Motion, game: Game) -> tuple[Game, tuple[RuleTest, ...]]:
    """Test the rules, and return the game as those that hold refine it.

    Rules are tested before they sharpen anything, or the test would find what it put there.
    """
    tests = try_rules(motion, game)
    found = {test.kind: test for test in tests if test.found}
    if CONTACT_SWAP in found:
        game = swap_on_contact(motion, game, found[CONTACT_SWAP].observed / motion.spacing)
        # The figures are for the changes that are reported. The p-value may not gain by that.
        refined = {test.kind: test for test in try_rules(motion, game) if test.found}
        reported = replace(
            refined.get(CONTACT_SWAP, found[CONTACT_SWAP]), support=len(game.changes())
        )
        tests = tuple(
            replace(reported, p_value=test.p_value) if test.kind == CONTACT_SWAP else test
            for test in tests
        )
    stations, contact = FIXED_STATIONS in found, CONTACT_SWAP in found
    return replace(game, keeps_stations=stations, swaps_on_contact=contact), tests


def swap_on_contact(motion: Motion, game: Game, contact: float) -> Game:
    """Decode the role again, now expecting it to pass between players within about `contact`."""
    if game.fit is None:
        return game
    return replace(game, holders=_decode(motion, game.players, game.fit, contact)[0])


def _role_p_value(motion: Motion, game: Game) -> float:
    """Does the role fit better than in surrogate recordings, whose fits are taken to be normal?

    No one pair need stand out in a game, but everyone's reactions together do. A long recording is
    tested on as much as is quick, from the time that the role is first held.
    """
    first = int(np.argmax(game.holders != NOBODY))
    frames = slice(
        first,
        first
        + max(PAIR_FRAMES_FOR_ROLE_TEST // game.players.size**2, motion.frames(SHORTEST_EXCERPT)),
    )
    excerpt = motion.of(game.players, frames if frames.stop < len(motion.times) else slice(None))

    def fit(recording: Motion) -> float:
        odds = role_fits(recording)[game.role is GameRole.QUARRY]
        return float(window_mean(odds, motion.frames(1)).max(axis=1).mean())

    by_chance = [fit(surrogate) for surrogate in NullModel(excerpt).recordings(ROLE_SURROGATES)]
    return NormalDist().cdf((mean(by_chance) - fit(excerpt)) / (stdev(by_chance) + 1e-9))


def _decode(
    motion: Motion, players: Ints, fit: Floats, contact: float | None = None
) -> tuple[Ints, float]:
    """The likeliest holders, and by how much they beat nobody having the role."""
    evidence = np.column_stack([fit, np.zeros(len(fit))]) * (motion.step / motion.time_scale)
    cost = handover_costs(players.size, p.SWAP_COST, p.BEGIN_OR_END_COST)
    places, others = motion.positions[:, players], 1 - np.eye(players.size)

    def cost_by_distance(frames: Ints) -> Floats:
        apart = pair_distances(places[frames]) / (contact or 1e-6)
        swap = np.fmin(p.SWAP_AT_CONTACT_COST + np.maximum(apart, 0.5) ** 2, p.SWAP_APART_COST)
        costs = np.tile(cost, (frames.size, 1, 1))
        costs[:, :-1, :-1] = swap * others
        return costs

    path, score = best_path(evidence, cost if contact is None else cost_by_distance)
    holders = np.append(players, NOBODY)[path]
    holders[(rests(motion) | ~motion.present)[:, players].all(axis=1)] = NOBODY
    # When a tracker confuses two individuals, the role only seems to pass between them.
    for jump in motion.jumps:
        frame, reach = motion.frame_at(jump.time), motion.frames(0.5)
        around = holders[max(frame - reach, 0) : frame + reach + 1]
        if around[0] != around[-1] and jump.index in (around[0], around[-1]):
            around[:] = NOBODY
    return holders, score


def _response(motion: Motion, game: Game) -> float:
    """The share of their running that most players spend reacting to the role."""
    active = np.flatnonzero(game.holders != NOBODY)
    centre = motion.positions[active, game.holders[active]]
    shares = np.full(game.players.size, np.nan)
    for k, player in enumerate(game.players):
        offsets = motion.positions[active, player] - centre
        velocity = motion.velocities[active, player]
        outward = (offsets * velocity).sum(axis=1) / (length(offsets) + 1e-9)
        counted = (game.holders[active] != player) & np.isfinite(outward)
        speeds = length(velocity[counted])
        if counted.any():
            shares[k] = outward[counted] @ speeds / (speeds @ speeds + 1e-12)
    excused = p.UNRESPONSIVE_PLAYERS if shares.size < p.LARGE_GAME else p.UNRESPONSIVE_IN_LARGE_GAME
    return quantile(shares if game.role is GameRole.PURSUER else -shares, excused)


def _ball_game(motion: Motion, players: Ints, ball: Ball) -> Game:
    """A carrier whom most chase, one chaser of a passed ball, or else just the last holder."""
    held = np.flatnonzero(ball.holders != NOBODY)
    latest = held[np.maximum(np.searchsorted(held, np.arange(ball.holders.size), "right") - 1, 0)]
    game = Game(players, ball.holders[latest], GameRole.HOLDER, ball)
    chasing = _ball_chasing(motion, players, ball)
    in_all = float(chasing.sum(axis=1).mean())
    if ball.is_carried:
        chased = in_all > p.BALL_CHASED_BY * (players.size - 1)
        return replace(game, role=GameRole.QUARRY) if chased else game
    if players.size < 3:
        return game
    middles = _middles(motion, game, chasing)
    if chasing[players == middles[:, None]].mean() > max(p.MIDDLE_CHASING, in_all / 2):
        return replace(game, role=GameRole.MIDDLE, holders=middles)
    return game


def _ball_chasing(motion: Motion, players: Ints, ball: Ball) -> Floats:
    """(T, players): how directly each is running for the ball, from 0 to about 2."""
    chasing = np.zeros(motion.present.shape, np.float32)
    for block in blocks(motion):
        for column in np.flatnonzero(block.objects == ball.index):
            fit = block.moving[..., 0] * np.maximum(
                block.toward[:, :, column] + p.BALL_AIM_BONUS, 0
            )
            chasing[block.frames, block.objects] = fit * np.isfinite(block.distances[:, :, column])
    chasing[np.arange(motion.paces.size) == ball.holders[:, None]] = 0
    return chasing[:, players]


def _middles(motion: Motion, game: Game, chasing: Floats) -> Ints:
    """Who is in the middle: one who chases the ball, and leaves the middle by getting it."""
    has_ball = game.players == game.holders[:, None]
    evidence = (chasing + p.MIDDLE_WITH_BALL * has_ball) * (motion.step / motion.time_scale)
    usual = p.BEGIN_OR_END_COST * (1 - np.eye(game.players.size))
    interceptions = {}
    for frame, thrower, catcher in game.changes():
        interceptions[frame] = cost = usual.copy()
        cost[tuple(np.searchsorted(game.players, (thrower, catcher)))] = p.SWAP_AT_CONTACT_COST

    def costs(frames: Ints) -> Floats:
        return np.array([interceptions.get(frame, usual) for frame in frames.tolist()])

    middles: Ints = game.players[best_path(evidence, costs)[0]]
    return middles
