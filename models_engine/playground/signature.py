"""What the default method keeps of a recording in order to compare it with others."""

from collections.abc import Sequence

import numpy as np

from models_engine.playground.arrays import NOBODY, Floats, length, quantile, spaced
from models_engine.playground.game import Game, Role
from models_engine.playground.manner import RATE
from models_engine.playground.motion import Motion
from models_engine.playground.relations import APPROACH, AVOID, Relation
from models_engine.playground.rules import CONTACT_SWAP, RuleTest
from models_engine.playground.tracks import Track, without_spikes
from models_engine.playground.trajectory import Trajectory
from models_engine.playground.verbs import describe, fitted_models, sampled, views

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
    moving = motion.speeds > motion.resting_speeds
    headings = np.nan_to_num(motion.velocities) * (moving / (motion.speeds + 1e-12))[..., None]
    contact = [t.observed / (t.expected + 1e-12) for t in tests if t.kind == CONTACT_SWAP]
    measures = [
        1.0,
        0.4 * np.log(max(size, 1)),
        0.6 * (game.ball is not None),
        0.6 * (game.ball.carried_share if game.ball else 0),
        0.4 * game.keeps_stations,
        0.6 * (game.drive is not None),
        0.4 * np.interp(contact[0] if contact else np.inf, [0.8, 1.1], [1, 0]),
        *(0.8 * staffed * (game.role is role) for role in Role),
        *np.sqrt(shares),
        moving.sum() / attendance,
        1.5 * length(headings.sum(axis=1)).sum() / attendance,
        # A game is the same game however it is played. Without one, bearing is all there is.
        *(1 - staffed) * _bearing(motion, headings),
    ]
    return tuple(np.round(np.array(measures) * (size > 2), 4).tolist())


def _bearing(motion: Motion, headings: Floats) -> Floats:
    """How a group moves, whatever its relations: each measure is about 0 for people strolling."""
    present, seen = motion.present, motion.present.any(axis=0)
    if present.sum(axis=1).max() < 2:
        return np.zeros(7)
    sample = motion.positions[spaced(len(present), max(200_000 // seen.size**2, 8))]
    apart = length(sample[:, :, None] - sample[:, None])
    nearest = np.where(apart > 0, apart, np.inf).min(axis=2)
    speeds, lag = motion.speeds[present], motion.frames(1)
    pace = float(speeds @ speeds / (speeds.sum() + 1e-12))
    kept = (headings[lag:] * headings[:-lag]).sum()
    both = (length(headings[lag:]) * length(headings[:-lag])).sum()
    directions = headings @ (1, 1j)
    paces = np.log(motion.paces[seen] + 0.05 * pace + 1e-9)
    return np.array(
        [
            0.3 * np.log(np.clip(pace / 0.3, 0.01, 100)),
            0.8 * np.sqrt(np.cov(paces, aweights=present.sum(axis=0)[seen], ddof=0)) - 0.15,
            0.9 * (kept / (both + 1e-9) - 0.5),
            0.7 * abs((directions**2).sum()) / (np.abs(directions).sum() + 1e-9) - 0.1,
            0.5 * np.log(max(quantile(nearest, 0.5, 1), 0.05) / 0.6),
            0.7 * (1 - present[:, seen].mean()),
            0.8 * (speeds.mean() / (pace + 1e-12) - 0.7),
        ]
    )


def verbs_of(trajectory: Trajectory, motion: Motion) -> tuple[float, ...]:
    """The verb model's view of the two objects seen most; empty if they never coincide."""
    if not (clips := excerpts(trajectory, motion)):
        return ()
    measures = [np.array(view) for view in zip(*map(views, clips), strict=True)]
    return tuple(describe(fitted_models(), measures).mean(axis=0).round(5).tolist())


def excerpts(trajectory: Trajectory, motion: Motion) -> list[Floats]:
    """The places (T, 2, 2) of the two objects seen most, whole or in evenly spread parts."""
    pair = np.sort(np.argsort(-motion.present.sum(axis=0), kind="stable")[:2])
    together = motion.times[motion.present[:, pair].all(axis=1)]
    if pair.size < 2 or together.size == 0:
        return []
    first, second = (
        without_spikes(raw, raw.noise, motion.spacing)
        for raw in (Track.of(trajectory, k) for k in pair)
    )
    start, end = max(first.times[0], second.times[0]), min(first.times[-1], second.times[-1])
    slowness = max(motion.time_scale / 2, 1.0)
    spans = [(start, end)]
    if end - start > LONGEST_CLIP * slowness:
        half = EXCERPT * slowness / 2
        middles = np.clip(together[spaced(together.size, MOST_EXCERPTS)], start + half, end - half)
        spans = [(middle - half, middle + half) for middle in middles]
    return [sampled((first, second), *span, RATE / slowness) for span in spans]
