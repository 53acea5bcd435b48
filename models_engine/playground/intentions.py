"""The default method's relations: for each agent, a sticky chain over what it is up to."""

from collections import defaultdict

import numpy as np

from models_engine.playground.arrays import Floats, Ints, spaced, window_mean
from models_engine.playground.beliefs import MOST_CURVES, MOST_POINTS, Beliefs
from models_engine.playground.chains import IMPOSSIBLE, posterior
from models_engine.playground.expectations import expect, extend, narrows_choices
from models_engine.playground.game import Game
from models_engine.playground.headings import Block, blocks
from models_engine.playground.motion import Motion
from models_engine.playground.relations import (
    APPROACH,
    AVOID,
    Attitude,
    Relation,
    RelationLog,
    time_held,
)
from models_engine.progress import Progress, silent

LOOKS_A_BEAT = 12.0
"""How many looks at a heading one beat of motion is worth."""
AT_REST = -2.0
"""Log likelihood ratio of standing still, for an object that is after or away from something."""
NEUTRAL_PRIOR = 0.25
SHORTEST_BEATS = 0.25

# A lone pair gets the benefit of the doubt. In company some heading always points at someone, so
# an attitude must fit better (in log odds a look) and last longer (in beats) to be believed.
PAIR_CREDIT, COMPANY_DOUBT = 0.22, 0.6
PAIR_PERSISTENCE, COMPANY_PERSISTENCE = 0.2, 4.0
DISTANCE_DOUBT = 0.42
"""Log odds a look against a target, for each factor of e that it is beyond the nearest."""
REMOTE_DOUBT = 0.23
"""The same, for each factor of e that it is beyond two beats' running."""
CROWD, CROWD_DOUBT = (5, 15), 0.5
"""As the others grow from 5 to 15, log odds a look against all but a lasting, two-sided chase."""
LESSER_DOUBT, HABIT_BEATS = 1.0, 8
"""Log odds a look against a stray approach by whichever of a lone pair is not the chaser."""


def infer_relations(
    motion: Motion, game: Game, progress: Progress = silent
) -> tuple[tuple[Relation, ...], Beliefs]:
    """Who approaches and avoids whom, and the belief over time in the longest-held relations."""
    log = RelationLog(motion)
    plotted = spaced(len(motion.times), MOST_POINTS)
    curves: dict[Attitude, Floats] = defaultdict(lambda: np.zeros(plotted.size))
    for block in blocks(motion, margin=motion.frames(6)):
        start, stop = (block.frames.start + edge for edge in (block.core.start, block.core.stop))
        approach, avoid = (chance[block.core] for chance in _chances(block, motion, game))
        states = (approach > 0.5).astype(np.int8) - (avoid > 0.5)
        log.add(start, block.objects, block.objects, states, np.maximum(approach, avoid))

        inside = (plotted >= start) & (plotted < stop)
        for sign, chance in ((APPROACH, approach), (AVOID, avoid)):
            sampled = chance[plotted[inside] - start]
            for agent, target in np.argwhere((sampled > 0.02).any(axis=0)):
                key = (int(block.objects[agent]), int(block.objects[target]), sign)
                curves[key][inside] = sampled[:, agent, target]
        progress(stop, len(motion.times))

    relations = log.relations(shortest=motion.frames(SHORTEST_BEATS))
    longest = list(time_held(relations))[:MOST_CURVES]
    return relations, Beliefs(
        times=tuple(motion.times[plotted].round(3).tolist()),
        states=tuple((key,) for key in longest),
        values=tuple(tuple(curves[key].round(3).tolist()) for key in longest),
    )


def _chances(block: Block, motion: Motion, game: Game) -> tuple[Floats, Floats]:
    """The probability of approach and of avoidance, each [frame, agent, target]."""
    count, beats = block.objects.size, motion.step / motion.beat
    others = np.maximum(motion.present[block.frames].sum(axis=1) - 1, 1)
    approach, avoid = _log_odds(block, motion, others)
    if game.role is None and others.max() > CROWD[0]:
        _favour_lasting_chases(block, motion, others, approach, avoid)
    expect(game, block, approach, avoid)
    unpaired = np.isinf(block.distances)
    approach[unpaired] = avoid[unpaired] = IMPOSSIBLE

    looks = min(LOOKS_A_BEAT * beats, 1.5) / (
        1 if narrows_choices(game) else np.sqrt(others.mean())
    )
    evidence = np.concatenate([np.zeros_like(approach[..., :1]), approach, avoid], axis=2)
    evidence *= looks
    each = (1 - NEUTRAL_PRIOR) / (2 * others.mean())
    prior = np.array([NEUTRAL_PRIOR, *[each] * (2 * count)])
    persistence = np.interp(others.mean(), [1, 3], [PAIR_PERSISTENCE, COMPANY_PERSISTENCE])
    chances = posterior(evidence, prior, redraw=1 - np.exp(-beats / persistence))
    approach, avoid = chances[..., 1 : count + 1], chances[..., count + 1 :]
    extend(game, block, approach, avoid)
    approach[unpaired] = avoid[unpaired] = 0
    return approach, avoid


def _log_odds(block: Block, motion: Motion, others: Ints) -> tuple[Floats, Floats]:
    """The evidence of one look for approach and for avoidance, with no notion of a game."""
    company = np.interp(others, [1, 3], [0, 1]).astype(np.float32)[:, None, None]
    nearest = np.clip(block.distances.min(axis=2, keepdims=True), 0.3, 100)
    in_reach = 2 * motion.beat * float(motion.paces.max()) + 1e-9
    credit = PAIR_CREDIT - COMPANY_DOUBT * company
    credit = credit - DISTANCE_DOUBT * np.log(np.clip(block.distances / nearest, 1, 6))
    credit -= REMOTE_DOUBT * np.log(np.clip(block.distances / in_reach, 1, 4))
    # Each side of a chase vouches for the other. Alone, an approach is surer if its target runs.
    # In company, of all that lies behind a runner, the one it flees is whoever is coming for it.
    fled = 0.5 * (1 - company) * np.clip(block.away * block.moving, -1, 1).swapaxes(1, 2)
    pursued = 0.36 * company * np.maximum(block.toward * block.moving, 0).swapaxes(1, 2)
    if (company < 1).any():
        fled -= LESSER_DOUBT * (1 - company) * _lesser_aim(block, motion.frames(HABIT_BEATS))
    # Ground covered is what counts, so a dash between rests weighs as much as a long stroll.
    effort = motion.speeds[block.frames][:, block.objects] / motion.mean_speeds[block.objects]
    weight = block.moving * np.clip(effort, 0.5, 5)[..., None]
    resting = AT_REST * (1 - block.moving)
    approach = (block.toward + credit + fled) * weight + resting
    avoid = (block.away + credit + pursued) * weight + resting
    return approach, avoid


def _favour_lasting_chases(
    block: Block, motion: Motion, others: Ints, approach: Floats, avoid: Floats
) -> None:
    """In a crowd someone is always briefly behind someone. Shift the log odds in place."""
    both = block.toward * block.moving + (block.away * block.moving).swapaxes(1, 2)
    lasting = np.clip(2 * window_mean(both, motion.frames(6)) - 1, 0, 2)
    # Two who both outrun the crowd are not doubted, however often they change places.
    haste = np.clip(3 * motion.paces[block.objects] / (np.median(motion.paces) + 1e-9) - 3.5, 0, 1)
    lasting = np.maximum(lasting, haste[:, None] * haste)
    shift = np.interp(others, CROWD, [0, 1])[:, None, None] * (lasting - 1) * CROWD_DOUBT
    approach += shift * block.moving
    avoid += shift.swapaxes(1, 2) * block.moving


def _lesser_aim(block: Block, reach: int) -> Floats:
    """Up to 1 for a loose aim, by the less keen of two who keep moving within `reach` frames."""
    keenness = window_mean(block.toward * block.moving, reach)
    lesser = np.clip(100 * (keenness.swapaxes(1, 2) - keenness), 0, 1)
    restless = window_mean(block.moving * block.moving.swapaxes(1, 2), reach)
    loose = np.clip(4 * (1.45 - block.toward), 0, 1)
    doubt: Floats = lesser * loose * np.clip(5 * restless - 3, 0, 1)
    return doubt
