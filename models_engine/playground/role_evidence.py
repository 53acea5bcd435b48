"""Frame by frame, how well "one against all the rest" explains the headings."""

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.arrays import Floats, length, ramp
from models_engine.playground.headings import Block, blocks
from models_engine.playground.motion import Motion


def role_fits(motion: Motion) -> tuple[Floats, Floats]:
    """Log odds (T, N) that each object is the pursuer of the rest, and that it is their quarry."""
    pursuer, quarry = np.full((2, *motion.present.shape), p.HOLDER_ABSENT, np.float32)
    for block in blocks(motion):
        cells, in_flock = (
            (block.frames, block.objects),
            p.FLOCK_WEIGHT * _flock_adjustment(motion, block),
        )
        # While at most one is moving, headings say little for or against anyone's role.
        movers = block.moving.sum(axis=1) - 1
        bustle = np.clip(movers / max(0.2 * block.objects.size, 1), p.QUIET_WEIGHT, 1)
        pursuer[cells] = bustle * (_one_against_all(block, block.toward, block.away) + in_flock)
        quarry[cells] = bustle * (_one_against_all(block, block.away, block.toward) + in_flock)
    lag = round(p.REACTION_TIME * motion.time_scale / motion.step)
    shown = np.minimum(np.arange(len(pursuer)) + lag, len(pursuer) - 1)
    return pursuer[shown], quarry[shown]


def zones(block: Block) -> Floats:
    """(frames, 1, n): the distance, in spacings, within which others must mind each object.

    It is a smaller part of a larger group, and wider for one who works from outside the group.
    """
    others = np.isfinite(block.distances).sum(axis=1, keepdims=True, dtype=np.float32)
    usual = np.sqrt(3 / np.maximum(others, 3))
    nearest = np.minimum(block.distances.min(axis=1, keepdims=True), 100)
    zone: Floats = np.clip(p.ZONE_OVER_NEAREST * nearest, usual, 8)
    return zone


def _one_against_all(block: Block, own: Floats, theirs: Floats) -> Floats:
    """How well each heading fits `own` for someone, while the others' fit `theirs` for it."""
    paired, moving, zone = np.isfinite(block.distances), block.moving[..., 0], zones(block)
    others = paired.sum(axis=1)
    aim = np.where(paired, own, -3).max(axis=2) * moving + p.HOLDER_AT_REST * (1 - moving)
    # Someone near who does not react counts against a candidate; someone far off need not care.
    near, far = p.REACTION_CHANCES
    cares = near + (far - near) * ramp(block.distances / zone, *p.REACTION_FADES)
    reaction = np.exp(theirs * block.moving + p.OTHER_AT_REST * (1 - block.moving))
    reactions = (paired * np.log(cares * reaction + 1 - cares)).sum(axis=1)
    remoteness = p.WIDE_ZONE_PENALTY * np.log(np.maximum(zone[:, 0], 1))
    fit = p.ROLE_BASELINE + (aim - 1 + reactions) * 3 / np.maximum(others, 2) - remoteness
    return np.where(others > 0, fit, 0)


def _flock_adjustment(motion: Motion, block: Block) -> Floats:
    """Log odds (frames, n) to add when a crowd is all going the same way.

    Whoever is last in a flock seems to drive it, and whoever is first to be chased by it. A true
    driver keeps further off than the members do from each other, or moves differently. Of two
    outsiders, such as a dog and a shepherd, the nearer and busier one is doing the driving.
    """
    velocities = np.nan_to_num(motion.velocities[block.frames][:, block.objects])
    present = np.isfinite(block.distances).any(axis=2)
    count = np.maximum(present.sum(axis=1, keepdims=True), 1)
    headings = block.moving * velocities / (length(velocities)[..., None] + 1e-9)
    alignment = length(headings.sum(axis=1, keepdims=True)) / count
    drift = velocities.sum(axis=1, keepdims=True) / count[..., None]

    def over_geometric_mean(values: Floats) -> Floats:
        logs = present * np.log(np.minimum(values, 1e3) + 1e-3)
        ratios: Floats = np.exp(logs - logs.sum(axis=1, keepdims=True) / count)
        return ratios

    apart = over_geometric_mean(np.partition(block.distances, 1, axis=2)[..., :2].mean(axis=2))
    astray = over_geometric_mean(length(velocities - drift) + 0.3 * length(drift))
    member = np.interp(apart * np.sqrt(astray), [1.5, 3], [1, 0])
    flock = np.interp(alignment, [0.35, 0.9], [0, 1]) * np.interp(count, [4, 7], [0, 1])
    remote = np.log(np.clip(block.distances.min(axis=2), 1, 100))
    busy = np.log(np.clip(over_geometric_mean(length(velocities)), 0.5, 2))
    outsider = 1.2 - 0.5 * remote + 0.7 * busy
    adjustment: Floats = flock * (member * -3.1 + (1 - member) * outsider)
    return adjustment
