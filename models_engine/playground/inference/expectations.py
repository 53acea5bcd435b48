"""How a ball, a role and a found rule sharpen the relations.

`expect` shifts the evidence before the chains run. `extend` then adds what follows from their
result, such as that whoever chases a carrier also chases the ball.
"""

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.chains import IMPOSSIBLE
from models_engine.playground.inference.driving import Drive
from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.headings import Block
from models_engine.playground.inference.role_evidence import zones
from models_engine.playground.motion.arrays import NOBODY, Bools, Floats, Ints, ramp


def expect(game: Game, block: Block, approach: Floats, avoid: Floats) -> None:
    """Shift the log odds `approach` and `avoid`, each [frame, agent, target], in place."""
    holder = _marks(block, game.holders)
    by_holder, at_holder = holder[:, :, None], holder[:, None, :]
    active = game.holders[block.frames, None, None] != NOBODY
    if game.drive:
        _expect_drive(game.drive, block, approach, avoid)
    elif game.role is GameRole.PURSUER and game.players.size > 2:
        safe = ramp(block.distances / zones(block), *p.THREAT_FADES)
        threatened = 1 - (1 - p.LEAST_THREAT) * safe
        approach += active * np.where(by_holder, p.LIKELY, p.UNLIKELY)
        avoid += active * np.where(at_holder, p.EXPECTED * threatened, p.UNLIKELY)
    elif game.role is GameRole.QUARRY:
        approach += active * np.where(at_holder, p.LIKELY, p.UNLIKELY)
        avoid += active * np.where(by_holder, p.EXPECTED, p.UNLIKELY)
    if game.ball is None:
        return

    ball = block.objects == game.ball.index
    has_ball = _marks(block, game.ball.holders)[:, :, None]
    if game.role is GameRole.MIDDLE or game.keeps_stations:
        fetching = ball & _marks(block, game.ball.receivers)[:, :, None]
        approach += np.where(fetching, p.LIKELY, p.UNLIKELY)
        avoid += p.UNLIKELY
    if game.role is GameRole.MIDDLE:
        pressed = (has_ball & at_holder) * (1 - ramp(block.distances, *p.PRESSURE_FADES))
        avoid += pressed * (p.EXPECTED - p.UNLIKELY)
        approach += (by_holder & ball) * (p.EXPECTED - p.UNLIKELY)
    # A ball has no attitudes of its own, nobody flees it, and its holder has no need to chase it.
    approach[:, ball] = avoid[:, ball] = avoid[:, :, ball] = IMPOSSIBLE
    approach[has_ball & ball] = IMPOSSIBLE


def extend(game: Game, block: Block, approach: Floats, avoid: Floats) -> None:
    """Add to the probabilities `approach` and `avoid`, each [frame, agent, target], in place."""
    holder = _marks(block, game.holders)
    if game.drive:
        # A driver may be sure to be after the flock, yet after no one member more than the next.
        foremost = np.arange(block.objects.size) == approach.argmax(axis=2)[..., None]
        driving = np.isin(block.objects, game.drive.drivers)[:, None]
        np.copyto(approach, foremost * approach.sum(axis=2, keepdims=True), where=driving)
    if game.role is GameRole.QUARRY:
        from_everyone = holder[:, :, None] & np.isin(block.objects, game.players)
        np.copyto(avoid, avoid.sum(axis=2, keepdims=True), where=from_everyone)
    if game.ball is None or game.ball.index not in block.objects:
        return

    ball = int(np.searchsorted(block.objects, game.ball.index))
    has_ball = _marks(block, game.ball.holders)[:, None, :]
    after_ball = approach[:, :, ball] + (approach * has_ball).sum(axis=2)
    np.copyto(approach, after_ball[:, :, None], where=has_ball)
    approach[:, :, ball] = after_ball
    approach[:, ball] = _marks(block, game.ball.receivers) * block.moving[:, ball]
    if game.ball.is_carried:
        avoid[:, ball] = (avoid * holder[:, :, None]).sum(axis=1) * ~holder


def _expect_drive(drive: Drive, block: Block, approach: Floats, avoid: Floats) -> None:
    """Wherever it is heading, a driver is after the nearest of those who give way to it."""
    driver = np.isin(block.objects, drive.drivers)
    drives = driver[:, None] & ~driver
    distances = np.where(drives, np.minimum(block.distances, 1e3), 1e3) + 1e-3
    within = 1 - ramp(distances / drive.reach, *p.DRIVE_FADES)
    gives_way = (block.moving * (block.away + 2 * p.LIKELY) - p.LIKELY).swapaxes(1, 2)
    beyond_nearest = np.log(distances / distances.min(axis=2, keepdims=True))
    pressing = gives_way + p.LIKELY - p.DRIVE_FARTHER_PENALTY * beyond_nearest
    pressing = within * pressing + (1 - within) * p.UNLIKELY
    approach[:] = np.where(drives, np.maximum(approach, pressing), approach + 2 * p.UNLIKELY)
    avoid += np.where(drives, p.EXPECTED * within, p.UNLIKELY).swapaxes(1, 2)


def _marks(block: Block, chosen: Ints) -> Bools:
    """(frames, n): true for the object that `chosen` (T,) names in each frame."""
    marks: Bools = block.objects == chosen[block.frames, None]
    return marks
