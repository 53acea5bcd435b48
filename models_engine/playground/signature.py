"""What the default method keeps of a recording in order to compare it with others."""

from collections.abc import Sequence

import numpy as np

from models_engine.playground.arrays import NOBODY, Floats, length, quantile, spaced
from models_engine.playground.game import Game, Role
from models_engine.playground.headings import resting_speeds
from models_engine.playground.manner import RATE, manner
from models_engine.playground.motion import Motion
from models_engine.playground.relations import APPROACH, AVOID, Relation
from models_engine.playground.rules import CONTACT_SWAP, RuleTest
from models_engine.playground.tracks import Track, without_spikes
from models_engine.playground.trajectory import Trajectory
from models_engine.playground.verbs import fitted_model, sampled

LONGEST_CLIP, EXCERPT, MOST_EXCERPTS = 40.0, 10.0, 24
"""Seconds. A longer recording is judged by excerpts, as long as the clips behind the verbs."""


def plot_of(
    motion: Motion, game: Game, relations: Sequence[Relation], tests: Sequence[RuleTest]
) -> tuple[float, ...]:
    """Size, ball, role, rules and activity. A distance of 0.6 makes a different activity.

    A lone pair's doings are left to `verbs_of`, which tells them apart far better.
    """
    attendance = max(int(motion.present.sum()), 1)
    size = quantile(motion.present.sum(axis=1).astype(np.float64), 0.75)
    seconds, staffed = attendance * motion.step, (game.holders != NOBODY).mean()
    shares = [
        sum(r.duration for r in relations if r.sign == s) / seconds for s in (APPROACH, AVOID)
    ]
    moving = motion.speeds > resting_speeds(motion)
    headings = np.nan_to_num(motion.velocities) * (moving / (motion.speeds + 1e-12))[..., None]
    contact = [t.observed / (t.expected + 1e-12) for t in tests if t.kind == CONTACT_SWAP]
    measures = [
        1.0,
        0.4 * np.log(max(size, 1)),
        0.6 * (game.ball is not None),
        0.6 * (game.ball.carried_share if game.ball else 0),
        0.4 * game.keeps_stations,
        0.4 * np.interp(contact[0] if contact else np.inf, [0.8, 1.1], [1, 0]),
        *(0.8 * staffed * (game.role is role) for role in Role),
        *np.sqrt(shares),
        moving.sum() / attendance,
        1.5 * length(headings.sum(axis=1)).sum() / attendance,
    ]
    return tuple(np.round(np.array(measures) * (size > 2), 4).tolist())


def verbs_of(trajectory: Trajectory, motion: Motion) -> tuple[float, ...]:
    """The verb model's view of the two objects seen most; empty if they never coincide."""
    pair = np.sort(np.argsort(-motion.present.sum(axis=0), kind="stable")[:2])
    together = motion.times[motion.present[:, pair].all(axis=1)]
    if pair.size < 2 or together.size == 0:
        return ()
    first, second = (
        without_spikes(raw, raw.noise, motion.spacing)
        for raw in (Track.of(trajectory, k) for k in pair)
    )
    start, end = max(first.times[0], second.times[0]), min(first.times[-1], second.times[-1])
    slowness = max(motion.beat / 2, 1.0)
    spans = [(start, end)]
    if end - start > LONGEST_CLIP * slowness:
        half = EXCERPT * slowness / 2
        middles = np.clip(together[spaced(together.size, MOST_EXCERPTS)], start + half, end - half)
        spans = [(middle - half, middle + half) for middle in middles]
    manners: Floats = np.array(
        [manner(sampled((first, second), *span, RATE / slowness)) for span in spans]
    )
    return tuple(fitted_model().describe(manners).mean(axis=0).round(5).tolist())
