"""The paper's relations: from influence constants to a sequence of settled states."""

from collections import Counter
from itertools import permutations

import numpy as np

from models_engine.playground.inference.beliefs import MOST_CURVES, MOST_POINTS, Beliefs
from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.relations import (
    APPROACH,
    AVOID,
    Attitude,
    Relation,
    RelationLog,
    State,
)
from models_engine.playground.motion.arrays import NOBODY, Floats, runs, spaced
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.paper.belief import JointBelief, pair_belief
from models_engine.playground.paper.influence import influence_signs
from models_engine.progress import Progress, silent

MOST_EXACT = 4
"""The most objects for which belief is kept over every joint state."""


def infer_states(
    motion: Motion, progress: Progress = silent
) -> tuple[tuple[Relation, ...], Beliefs]:
    """Who approaches and avoids whom, and the belief over time in the longest-held states."""
    plotted = spaced(len(motion.times), MOST_POINTS)
    infer = _jointly if motion.present.shape[1] <= MOST_EXACT else _pair_by_pair
    relations, curves = infer(motion, progress)
    return relations, Beliefs(
        times=tuple(motion.times[plotted].round(3).tolist()),
        states=tuple(curves),
        values=tuple(tuple(curve[plotted].round(4).tolist()) for curve in curves.values()),
    )


def chasers(motion: Motion, relations: tuple[Relation, ...]) -> Game:
    """The paper's "A chasing": the one who approaches and is avoided more than any other.

    The last chaser keeps the role through states that single out nobody.
    """
    frames, count = motion.present.shape
    approaching, avoided = np.zeros((2, frames, count), np.int16)
    for relation in relations:
        span = slice(
            *np.searchsorted(motion.times, (relation.start, relation.end + 1e-3 * motion.step))
        )
        if relation.sign == APPROACH:
            approaching[span, relation.agent] += 1
        else:
            avoided[span, relation.target] += 1
    scores = np.where((approaching > 0) & (avoided > 0), approaching + avoided, 0)
    best = scores.max(axis=1, keepdims=True)
    clear = (best[:, 0] > 0) & ((scores == best).sum(axis=1) == 1)
    latest = np.maximum.accumulate(np.where(clear, np.arange(frames), -1))
    holders = np.where(latest >= 0, scores.argmax(axis=1)[latest], NOBODY)
    return Game(np.arange(count), holders, GameRole.PURSUER if clear.any() else None)


def _jointly(
    motion: Motion, progress: Progress
) -> tuple[tuple[Relation, ...], dict[State, Floats]]:
    frames, count = motion.present.shape
    if count < 2:
        return (), {}
    everyone = np.arange(count)
    signs = [
        influence_signs(motion, i, np.delete(everyone, i), slice(0, frames)) for i in range(count)
    ]
    belief = JointBelief(np.concatenate(signs, axis=1), progress)
    settled = belief.settled()

    states = np.zeros((frames, count, count), np.int8)
    confidence = np.zeros(states.shape)
    pairs = list(permutations(range(count), 2))
    for state, start, stop in runs(settled):
        states[start:stop, ~np.eye(count, dtype=bool)] = belief.attitudes(state)
        confidence[start:stop] = belief.history(state)[start:stop, None, None]
    log = RelationLog(motion)
    together = motion.present[:, :, None] & motion.present[:, None]
    log.add(0, everyone, everyone, states * together, confidence)

    curves = {}
    for state, _ in Counter(settled.tolist()).most_common(MOST_CURVES):
        attitudes = zip(pairs, belief.attitudes(state).tolist(), strict=True)
        curves[tuple((*pair, sign) for pair, sign in attitudes if sign)] = belief.history(state)
    return log.relations(), curves


def _pair_by_pair(
    motion: Motion, progress: Progress
) -> tuple[tuple[Relation, ...], dict[State, Floats]]:
    log, count = RelationLog(motion), motion.present.shape[1]
    longest: list[tuple[int, Attitude, Floats]] = []
    for agent in np.flatnonzero(motion.present.any(axis=0)).tolist():
        seen = np.flatnonzero(motion.present[:, agent])
        span = slice(int(seen[0]), int(seen[-1]) + 1)
        together = motion.present[span] & motion.present[span, [agent]]
        together[:, agent] = False
        targets = np.flatnonzero(together.any(axis=0))
        for target, signs in zip(
            targets.tolist(), influence_signs(motion, agent, targets, span).T, strict=True
        ):
            attitudes, beliefs = pair_belief(signs)
            held = beliefs[np.arange(signs.size), attitudes]
            attitudes *= together[:, target]
            log.add(
                span.start,
                np.array([agent]),
                np.array([target]),
                attitudes[:, None, None],
                held[:, None, None],
            )
            for sign in (APPROACH, AVOID):
                frames = int((attitudes == sign).sum())
                if frames > (longest[-1][0] if len(longest) == MOST_CURVES else 0):
                    padding = span.start, len(motion.times) - span.stop
                    curve = np.pad(beliefs[:, sign], padding, "edge")
                    longest.append((frames, (agent, target, sign), curve))
                    longest = sorted(longest, key=lambda entry: -entry[0])[:MOST_CURVES]
        progress(agent + 1, count)
    return log.relations(), {(attitude,): curve for _, attitude, curve in longest}
