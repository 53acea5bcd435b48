"""What the default method keeps of a recording in order to compare it with others."""

from collections.abc import Sequence

import numpy as np

from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.relations import APPROACH, AVOID, Relation
from models_engine.playground.inference.rules import CONTACT_SWAP, RuleTest
from models_engine.playground.motion.arrays import NOBODY, Floats, length, pace_of, quantile, spaced
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.motion.tracks import Track, without_spikes
from models_engine.playground.similarity.manner import RATE
from models_engine.playground.similarity.verbs import (
    LONGEST_CLIP_SECONDS,
    describe,
    fitted_models,
    sampled,
    views,
)
from models_engine.playground.trajectory import Trajectory

WEIGHTS = {
    "size": 0.4,
    "ball": 0.6,
    "carried": 0.6,
    "stations": 0.4,
    "drive": 0.6,
    "contact": 0.4,
    "role": 0.8,
    "alignment": 1.5,
}
"""A distance of 0.6 between signatures makes a different activity. Stored stories rely on these."""
STYLE_WEIGHTS = (0.3, 0.8, 0.9, 0.7, 0.5, 0.7, 0.8)
STROLLING = (np.log(0.3), 0.1875, 0.5, 1 / 7, np.log(0.6), 0.0, 0.7)
"""For each measure of `_style`, its weight and its value for people strolling about."""
NO_CONTACT_RULE = (0.8, 1.1)
"""Over these ratios of the distance at a change to chance, contact fades from the signature."""
LEAST_SHARE_TOGETHER = 0.8
PAIR_FRAMES_FOR_CROWDING = 200_000


def signature_of(
    motion: Motion,
    game: Game,
    relations: Sequence[Relation],
    tests: Sequence[RuleTest],
    by_verbs: bool,
) -> tuple[float, ...]:
    """Size, ball, role, rules and activity; all zero for a lone object, or if compared by verbs."""
    in_view = max(int(motion.present.sum()), 1)
    size = quantile(motion.present.sum(axis=1).astype(np.float64), 0.75)
    seconds, role_share = in_view * motion.step, (game.holders != NOBODY).mean()
    shares = [
        sum(r.duration for r in relations if r.sign == s) / seconds for s in (APPROACH, AVOID)
    ]
    moving = motion.speeds > motion.resting_speeds
    headings = np.nan_to_num(motion.velocities) * (moving / (motion.speeds + 1e-12))[..., None]
    contact = [t.observed / (t.expected + 1e-12) for t in tests if t.kind == CONTACT_SWAP]
    measures = [
        1.0,
        WEIGHTS["size"] * np.log(max(size, 1)),
        WEIGHTS["ball"] * (game.ball is not None),
        WEIGHTS["carried"] * (game.ball.carried_share if game.ball else 0),
        WEIGHTS["stations"] * game.keeps_stations,
        WEIGHTS["drive"] * (game.drive is not None),
        WEIGHTS["contact"] * np.interp(contact[0] if contact else np.inf, NO_CONTACT_RULE, [1, 0]),
        *(WEIGHTS["role"] * role_share * (game.role is role) for role in GameRole),
        *np.sqrt(shares),
        moving.sum() / in_view,
        WEIGHTS["alignment"] * length(headings.sum(axis=1)).sum() / in_view,
        # A game is the same game however it is played. Without one, style is all there is.
        *(1 - role_share) * _style(motion, headings),
    ]
    return tuple(np.round(np.array(measures) * (size > 1 and not by_verbs), 4).tolist())


def _style(motion: Motion, headings: Floats) -> Floats:
    """Pace, unequal paces, straightness, a shared axis, crowding, turnover and steadiness."""
    present, seen = motion.present, motion.present.any(axis=0)
    if present.sum(axis=1).max() < 2:
        return np.zeros(len(STYLE_WEIGHTS))
    sample = motion.positions[
        spaced(len(present), max(PAIR_FRAMES_FOR_CROWDING // seen.size**2, 8))
    ]
    apart = length(sample[:, :, None] - sample[:, None])
    nearest = np.where(apart > 0, apart, np.inf).min(axis=2)
    speeds, lag = motion.speeds[present], motion.frames(1)
    pace = pace_of(speeds)
    kept = (headings[lag:] * headings[:-lag]).sum()
    both = (length(headings[lag:]) * length(headings[:-lag])).sum()
    directions = headings @ (1, 1j)
    paces = np.log(motion.paces[seen] + pace / 20 + 1e-9)
    measures = [
        np.log(np.clip(pace, 0.003, 30)),
        np.sqrt(np.cov(paces, aweights=present.sum(axis=0)[seen], ddof=0)),
        kept / (both + 1e-9),
        abs((directions**2).sum()) / (np.abs(directions).sum() + 1e-9),
        np.log(max(quantile(nearest, 0.5, 1), 0.05)),
        1 - present[:, seen].mean(),
        speeds.mean() / (pace + 1e-12),
    ]
    style: Floats = STYLE_WEIGHTS * (np.array(measures) - STROLLING)
    return style


def verbs_of(trajectory: Trajectory, motion: Motion) -> tuple[float, ...]:
    """The verb model's description; empty unless the recording is like the clips behind it."""
    if (clip := clip_of(trajectory, motion)) is None:
        return ()
    models, measures = fitted_models(), views(clip)
    if not models[0].covers(measures[0]):
        return ()
    return tuple(describe(models, [view[None] for view in measures])[0].round(5).tolist())


def clip_of(trajectory: Trajectory, motion: Motion) -> Floats | None:
    """The places (T, 2, 2), if the recording is a short one of two objects in view together."""
    pair = np.flatnonzero(motion.present.any(axis=0))
    if pair.size != 2 or trajectory.duration > LONGEST_CLIP_SECONDS:
        return None
    first, second = (
        without_spikes(raw, raw.noise, motion.spacing)
        for raw in (Track.of(trajectory, k) for k in pair.tolist())
    )
    start, end = max(first.times[0], second.times[0]), min(first.times[-1], second.times[-1])
    if end - start < LEAST_SHARE_TOGETHER * trajectory.duration:
        return None
    return sampled((first, second), start, end, RATE / max(motion.time_scale / 2, 1.0))
