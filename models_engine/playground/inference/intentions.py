"""The default method's relations: for each agent, a hidden Markov model of its intention."""

from collections import defaultdict

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.beliefs import MOST_POINTS
from models_engine.playground.inference.chains import IMPOSSIBLE, posterior
from models_engine.playground.inference.expectations import expect, extend
from models_engine.playground.inference.game import Game
from models_engine.playground.inference.headings import Block, blocks
from models_engine.playground.inference.relations import (
    APPROACH,
    AVOID,
    Attitude,
    Relation,
    RelationLog,
)
from models_engine.playground.motion.arrays import Floats, Ints, ramp, spaced
from models_engine.playground.motion.preparation import Motion
from models_engine.progress import Progress, silent

MARGIN = 6
"""In time scales, how far a block's chains run beyond it, so that its edges do not show."""
LEAST_PLOTTED = 0.02
"""A belief that stays below this is plotted as zero."""


def infer_relations(
    motion: Motion, game: Game, progress: Progress = silent
) -> tuple[tuple[Relation, ...], dict[Attitude, Floats]]:
    """Who approaches and avoids whom, and each belief at up to `MOST_POINTS` frames."""
    log = RelationLog(motion)
    plotted = spaced(len(motion.times), MOST_POINTS)
    curves: dict[Attitude, Floats] = defaultdict(lambda: np.zeros(plotted.size))
    for block in blocks(motion, margin=motion.frames(MARGIN)):
        start, stop = (block.frames.start + edge for edge in (block.core.start, block.core.stop))
        approach, avoid = (
            probability[block.core] for probability in _probabilities(block, motion, game)
        )
        states = (approach > 0.5).astype(np.int8) - (avoid > 0.5)
        log.add(start, block.objects, block.objects, states, np.maximum(approach, avoid))

        inside = (plotted >= start) & (plotted < stop)
        for sign, probability in ((APPROACH, approach), (AVOID, avoid)):
            sampled = probability[plotted[inside] - start]
            for agent, target in np.argwhere((sampled > LEAST_PLOTTED).any(axis=0)):
                key = (int(block.objects[agent]), int(block.objects[target]), sign)
                curves[key][inside] = sampled[:, agent, target]
        progress(stop, len(motion.times))

    return log.relations(shortest=motion.frames(p.SHORTEST_RELATION)), curves


def _probabilities(block: Block, motion: Motion, game: Game) -> tuple[Floats, Floats]:
    """The probability of approach and of avoidance, each [frame, agent, target]."""
    count, step = block.objects.size, motion.step / motion.time_scale
    others = np.maximum(motion.present[block.frames].sum(axis=1) - 1, 1)
    approach, avoid = _log_odds(block, motion, others)
    expect(game, block, approach, avoid)
    unpaired = np.isinf(block.distances)
    approach[unpaired] = avoid[unpaired] = IMPOSSIBLE

    observations = min(p.OBSERVATIONS * step, p.MOST_OBSERVATIONS_PER_FRAME)
    evidence = np.concatenate([np.zeros_like(approach[..., :1]), approach, avoid], axis=2)
    evidence *= observations
    each = (1 - p.NEUTRAL_PRIOR) / (2 * others.mean())
    prior = np.array([p.NEUTRAL_PRIOR, *[each] * (2 * count)])
    persistence = np.interp(others.mean(), p.GROUP, [p.PAIR_PERSISTENCE, p.GROUP_PERSISTENCE])
    probabilities = posterior(evidence, prior, redraw=1 - np.exp(-step / persistence))
    approach, avoid = probabilities[..., 1 : count + 1], probabilities[..., count + 1 :]
    extend(game, block, approach, avoid)
    approach[unpaired] = avoid[unpaired] = 0
    return approach, avoid


def _log_odds(block: Block, motion: Motion, others: Ints) -> tuple[Floats, Floats]:
    """The evidence of one observation for approach and for avoidance, with no notion of a game."""
    group = ramp(others, *p.GROUP).astype(np.float32)[:, None, None]
    nearest = np.clip(block.distances.min(axis=2, keepdims=True), p.NEAREST_AT_LEAST, 100)
    bias = p.PAIR_BONUS - p.GROUP_PENALTY * group
    bias = bias - p.FARTHER_PENALTY * np.log(np.clip(block.distances / nearest, 1, p.FARTHER_RANGE))
    in_reach = p.WITHIN_REACH * motion.time_scale * float(motion.paces.max()) + 1e-9
    bias -= p.REMOTE_PENALTY * np.log(np.clip(block.distances / in_reach, 1, p.REMOTE_RANGE))
    speed = motion.speeds[block.frames][:, block.objects] / motion.mean_speeds[block.objects]
    weight = block.moving * np.clip(speed, *p.SPEED_WEIGHTS)[..., None]
    resting = p.AT_REST * (1 - block.moving)
    approach = (block.toward + bias) * weight + resting
    avoid = (block.away + bias) * weight + resting
    return approach, avoid
