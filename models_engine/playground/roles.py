"""Whether one object at a time has a special part, and who has it when.

A role is reported only when it explains the headings better than having none.
"""

from dataclasses import replace

import numpy as np

from models_engine.playground.arrays import NOBODY, Floats, Ints, length, quantile
from models_engine.playground.ball import Ball, find_ball
from models_engine.playground.chains import best_path
from models_engine.playground.driving import find_drive
from models_engine.playground.game import Game, Role
from models_engine.playground.headings import blocks
from models_engine.playground.motion import Motion
from models_engine.playground.role_evidence import role_fits

# What a step in the role's chain costs, in log odds.
SWAP, SWAP_AT_CONTACT, SWAP_AGAINST_RULE, BEGIN_OR_END = 2.5, 0.6, 6.0, 8.0
LEAST_RESPONSE = 0.35


def find_game(motion: Motion) -> Game:
    """Look for a ball, a drive or a role, among the objects that are there for much of the time."""
    players = np.flatnonzero(motion.present.mean(axis=0) > 0.2)
    ball, drive = find_ball(motion, players), find_drive(motion, players)
    # In a driven flock, one that keeps right beside another is a sheep all the same.
    if ball and not (drive and ball.is_carried):
        return _ball_game(motion, players[players != ball.index], ball)
    best = Game(players, np.full(len(motion.times), NOBODY))
    if drive and len(drive.drivers) > 1:
        return replace(best, drive=drive)
    if drive:
        holders = np.where(motion.present[:, drive.drivers[0]], drive.drivers[0], NOBODY)
        return Game(players, holders, Role.PURSUER, drive=drive)
    beats = len(motion.times) * motion.step / motion.beat
    if players.size < 2 or beats < max(12 - players.size, 4):
        return best

    fits = dict(zip((Role.PURSUER, Role.QUARRY), role_fits(motion.of(players)), strict=True))
    if players.size == 2:
        del fits[Role.QUARRY]  # One's quarry is the other's pursuer.
    # People who ignore each other score up to about this, by chance.
    best_score = 0.2 * beats + 3.7 * np.sqrt(beats)
    for role, fit in fits.items():
        if np.maximum(fit.max(axis=1), 0).mean() * beats <= best_score:
            continue
        holders, score = _decode(motion, players, fit)
        game = Game(players, holders, role, fit=fit)
        if score > best_score and _response(motion, game) > LEAST_RESPONSE:
            best, best_score = game, score
    return best


def swap_on_contact(motion: Motion, game: Game, contact: float) -> Game:
    """Decode the role again, now expecting it to pass between players within about `contact`."""
    if game.fit is None:
        return game
    return replace(game, holders=_decode(motion, game.players, game.fit, contact)[0])


def _decode(
    motion: Motion, players: Ints, fit: Floats, contact: float | None = None
) -> tuple[Ints, float]:
    """The likeliest holders, and by how much they beat nobody having the role."""
    evidence = np.column_stack([fit, np.zeros(len(fit))]) * (motion.step / motion.beat)
    cost = np.full((players.size + 1,) * 2, SWAP)
    cost[-1] = cost[:, -1] = BEGIN_OR_END
    np.fill_diagonal(cost, 0)
    places, others = motion.positions[:, players], 1 - np.eye(players.size)

    def cost_by_distance(frame: int) -> Floats:
        apart = length(places[frame, :, None] - places[frame]) / (contact or 1e-6)
        swap = np.fmin(SWAP_AT_CONTACT + np.maximum(apart, 0.5) ** 2, SWAP_AGAINST_RULE)
        cost[:-1, :-1] = swap * others
        return cost

    path, score = best_path(evidence, cost if contact is None else cost_by_distance)
    holders = np.append(players, NOBODY)[path]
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
    return quantile(
        shares if game.role is Role.PURSUER else -shares, 0.25 if shares.size < 8 else 0.4
    )


def _ball_game(motion: Motion, players: Ints, ball: Ball) -> Game:
    """A carrier whom most chase, one chaser of a passed ball, or else just the last holder."""
    held = np.flatnonzero(ball.holders != NOBODY)
    latest = held[np.maximum(np.searchsorted(held, np.arange(ball.holders.size), "right") - 1, 0)]
    game = Game(players, ball.holders[latest], Role.HOLDER, ball)
    chasing = _ball_chasing(motion, players, ball)
    in_all = float(chasing.sum(axis=1).mean())
    if ball.is_carried:
        return replace(game, role=Role.QUARRY) if in_all > 0.5 * (players.size - 1) else game
    if players.size < 3:
        return game
    middles = _middles(motion, game, chasing)
    if chasing[players == middles[:, None]].mean() > max(0.3, 0.5 * in_all):
        return replace(game, role=Role.MIDDLE, holders=middles)
    return game


def _ball_chasing(motion: Motion, players: Ints, ball: Ball) -> Floats:
    """(T, players): how directly each is running for the ball, from 0 to about 2."""
    chasing = np.zeros(motion.present.shape, np.float32)
    for block in blocks(motion):
        for column in np.flatnonzero(block.objects == ball.index):
            fit = block.moving[..., 0] * np.maximum(block.toward[:, :, column] + 0.5, 0)
            chasing[block.frames, block.objects] = fit * np.isfinite(block.distances[:, :, column])
    chasing[np.arange(motion.paces.size) == ball.holders[:, None]] = 0
    return chasing[:, players]


def _middles(motion: Motion, game: Game, chasing: Floats) -> Ints:
    """Who is in the middle: one who chases the ball, and leaves the middle by getting it."""
    has_ball = game.players == game.holders[:, None]
    evidence = (chasing - 3.0 * has_ball) * (motion.step / motion.beat)
    usual = BEGIN_OR_END * (1 - np.eye(game.players.size))
    interceptions = {}
    for frame, thrower, catcher in game.changes():
        interceptions[frame] = cost = usual.copy()
        cost[tuple(np.searchsorted(game.players, (thrower, catcher)))] = SWAP_AT_CONTACT
    middles: Ints = game.players[best_path(evidence, lambda at: interceptions.get(at, usual))[0]]
    return middles
