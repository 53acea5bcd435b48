"""Frame by frame, how well "one against all the rest" explains the headings."""

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference import flocks
from models_engine.playground.inference.headings import Block, blocks
from models_engine.playground.motion.arrays import Floats, ramp
from models_engine.playground.motion.preparation import Motion


def role_fits(motion: Motion) -> tuple[Floats, Floats]:
    """Log odds (T, N) that each object is the pursuer of the rest, and that it is their quarry."""
    pursuer, quarry = np.full((2, *motion.present.shape), p.HOLDER_ABSENT, np.float32)
    for block in blocks(motion):
        where, in_flock = (block.frames, block.objects), flocks.role_adjustment(block)
        pursuer[where] = _one_against_all(block, block.toward, block.away) + in_flock
        quarry[where] = _one_against_all(block, block.away, block.toward) + in_flock
    lag = round(p.REACTION_TIME * motion.time_scale / motion.step)
    shown = np.minimum(np.arange(len(pursuer)) + lag, len(pursuer) - 1)
    return pursuer[shown], quarry[shown]


def zones(block: Block) -> Floats:
    """(frames, 1, n): the distance, in spacings, within which others must mind each object.

    It is a smaller part of a larger group, and wider for one who works from outside the group.
    """
    others = np.isfinite(block.distances).sum(axis=1, keepdims=True, dtype=np.float32)
    usual = np.sqrt(p.GROUP[1] / np.maximum(others, p.GROUP[1]))
    nearest = np.minimum(block.distances.min(axis=1, keepdims=True), 100)
    zone: Floats = np.clip(p.ZONE_OVER_NEAREST * nearest, usual, p.WIDEST_ZONE)
    return zone


def _one_against_all(block: Block, own: Floats, theirs: Floats) -> Floats:
    """Log odds (frames, n) that each object holds the role.

    `own` scores its heading towards its likeliest target, and `theirs` the others' reactions to it.
    """
    paired, moving, zone = np.isfinite(block.distances), block.moving[..., 0], zones(block)
    others = paired.sum(axis=1)
    aim = np.where(paired, own, own.min()).max(axis=2) * moving + p.HOLDER_AT_REST * (1 - moving)
    # Someone near who does not react counts against a candidate; someone far off need not care.
    near, far = p.REACTION_CHANCES
    reacts = near + (far - near) * ramp(block.distances / zone, *p.REACTION_FADES)
    reaction = np.exp(theirs * block.moving + p.OTHER_AT_REST * (1 - block.moving))
    reactions = (paired * np.log(reacts * reaction + 1 - reacts)).sum(axis=1)
    fit = p.ROLE_BASELINE + (aim - 1 + reactions) * p.GROUP[1] / np.maximum(others, 2)
    return np.where(others > 0, fit, 0)
