"""Monte Carlo tests of every ordered pair against the null model.

The number of pairs is allowed for by comparing each pair with the best pair of each surrogate
(Westfall and Young's maxT), and the number of statistics by their smallest p-value (minP).
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.chance import NullModel, Surrogates, p_values
from models_engine.playground.inference.steering import is_steered
from models_engine.playground.motion.arrays import Bools, Floats, Ints
from models_engine.progress import Progress, silent

Pair = tuple[int, int]
"""(agent, target)"""

VERSIONS = (200, 600)
"""The fewest and most versions of each track. Larger recordings get fewer, and coarser frames."""
PAIR_FRAMES_FOR_MOST_VERSIONS, PAIR_FRAMES_FOR_FINE_FRAMES = 5e6, 1e8
SEGMENTED_SHARE = 1 / 25
"""The share of the surrogates that are also cut into bouts, for the chance level."""
FINE_STEP, COARSE_STEP = 0.25, 0.5
"""In time scales, the time between the frames that are tested."""


@dataclass(frozen=True)
class Segments:
    """Candidate bouts: first frames, frames past the last, and how close a pursuit each was."""

    starts: Ints
    stops: Ints
    strengths: Floats

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(zip(self.starts.tolist(), self.stops.tolist(), strict=True))


@dataclass(frozen=True)
class PairEvidence:
    """The p-values allow for the number of pairs, except `unadjusted_p`, which is for pursuit.

    `by_chance` holds the segments of `surrogates` surrogates together. `unsteered` rules out a
    pursuit in a brief recording, whatever the p-values: see `steering`.
    """

    pursuit_p: float
    approach_p: float
    avoidance_p: float
    unadjusted_p: float
    observed: Segments
    by_chance: Segments
    surrogates: int
    unsteered: bool


@dataclass(frozen=True)
class Evidence:
    """`p_value`, judged at `significance`, is for the hypothesis that nobody pursues anybody."""

    pairs: dict[Pair, PairEvidence]
    p_value: float
    significance: float

    @property
    def any_pursuit(self) -> bool:
        possible = not all(tested.unsteered for tested in self.pairs.values())
        return possible and self.p_value <= self.significance


def weigh_pairs(null: NullModel, ball: int | None, progress: Progress = silent) -> Evidence:
    """Test every ordered pair, the ball aside, that was in view together for a time scale."""
    from models_engine.playground.inference import kernels

    motion = null.motion
    present = motion.present.astype(np.float32)
    together = present.T @ present
    np.fill_diagonal(together, 0)
    together[together < motion.frames(1)] = 0
    if ball is not None:
        together[ball] = together[:, ball] = 0
    pair_frames = together.sum() / motion.frames(FINE_STEP)
    count = int(np.clip(PAIR_FRAMES_FOR_MOST_VERSIONS / (pair_frames + 1), *VERSIONS))
    stride = motion.frames(
        FINE_STEP if pair_frames * count < PAIR_FRAMES_FOR_FINE_FRAMES else COARSE_STEP
    )
    segmented, step = round(count * SEGMENTED_SHARE), stride * motion.step / motion.time_scale
    # For slow movers, the usual spacing is close enough however long it takes to cross.
    fastest = float(motion.paces.max()) * motion.time_scale
    saturation = max(1 / p.CLOSE_ENOUGH, 1 + 1 / max(fastest, p.CROSSINGS_PER_TIME_SCALE[0]))
    cosines = p.AIM_COSINE, p.CLOSE_AIM_COSINE, p.RETREAT_WEIGHT
    costs = p.SPEED_MISMATCH, saturation, p.IDLE_COST, p.BOUT_COST
    weights = kernels.Weights(*map(np.float32, (*cosines, *costs, step)))

    best_pair, measured = np.zeros((kernels.STATISTICS, count)), {}
    both_ways: dict[frozenset[int], Floats] = defaultdict(lambda: np.zeros(count, np.float32))
    for index, others, frames, agents, target, in_step in _pairings(null, together, count, stride):
        paces = (motion.paces[others] * motion.time_scale).astype(np.float32)
        scores = kernels.statistics(agents, target, paces, weights)
        excess = scores - scores.mean(axis=2, keepdims=True)
        if not null.is_clip:
            in_view = together[others, index] * motion.step / motion.time_scale
            unbroken = scores[:, kernels.PURSUIT, 0] >= p.UNBROKEN_PURSUIT * in_view
            _allow_for_shifts(excess[:, kernels.PURSUIT], unbroken, in_step)
        best_pair = np.maximum(best_pair, excess.max(axis=0))
        rows = kernels.segments(agents, target[..., : segmented + 1].copy(), paces, weights)
        rows[:, 2] = frames[rows[:, 2].astype(np.intp)]
        rows[:, 3] = np.minimum(frames[rows[:, 3].astype(np.intp) - 1] + stride, len(motion.times))
        by_other = np.split(rows, np.searchsorted(rows[:, 0], np.arange(1, others.size)))
        for other, own, its in zip(others.tolist(), excess, by_other, strict=True):
            unadjusted = float((own[kernels.PURSUIT] >= own[kernels.PURSUIT, 0]).mean())
            both_ways[frozenset((other, index))] += own[kernels.PURSUIT]
            measured[other, index] = own[:, 0].copy(), unadjusted, its
        progress(index + 1, len(together))

    of_pursuit = [kernels.BEST_BOUT, kernels.PURSUIT]
    smallest = np.min([p_values(each) for each in best_pair[of_pursuit]], axis=0)
    # Two who chase each other by turns may stand out only when both directions are added.
    by_turns = np.max([np.zeros(count), *both_ways.values()], axis=0)
    overall = np.minimum(smallest, p_values(by_turns))
    pairs = {}
    for pair, (observed, unadjusted, rows) in sorted(measured.items()):
        adjusted = (best_pair >= observed[:, None]).mean(axis=1)
        candidates = _segments(rows[rows[:, 1] == 0][::-1])
        pairs[pair] = PairEvidence(
            pursuit_p=float((smallest <= adjusted[of_pursuit].min()).mean()),
            approach_p=float(adjusted[kernels.APPROACH]),
            avoidance_p=float(adjusted[kernels.AVOIDANCE]),
            unadjusted_p=unadjusted,
            observed=candidates,
            by_chance=_segments(rows[rows[:, 1] > 0]),
            surrogates=segmented,
            unsteered=null.is_brief and not is_steered(null, pair, candidates.spans),
        )
    return Evidence(pairs, float((overall <= overall[0]).mean()), null.significance)


def _allow_for_shifts(totals: Floats, unbroken: Bools, in_step: Ints) -> None:
    """Adjust the centred pursuit totals (agents, versions), in place, for two flaws of shifting.

    If a pursuit fills the recording, the versions that stay in step still show it, and are no null.
    Otherwise the real total needs a margin, because on a shared route it is a little ahead anyway.
    """
    totals[np.ix_(unbroken, in_step[in_step > 0])] = 0
    totals[~unbroken, 0] /= p.SHARED_ROUTE_MARGIN


def _pairings(
    null: NullModel, together: Floats, count: int, stride: int
) -> Iterator[tuple[int, Ints, Ints, Floats, Floats, Ints]]:
    """For each target: its index, its agents, the frames, the `_columns` of both, and `in_step`.

    In a clip both walk at random. Otherwise it is enough to shift the target.
    """
    objects = np.flatnonzero(together.any(axis=1)).tolist()
    if null.is_clip:
        frames = null.eventful[::stride]
        walks = {k: _columns(null, k, null.surrogates(k, count, frames)) for k in objects}
    for index in objects:
        others = np.flatnonzero(together[index])
        if null.is_clip:
            agents = np.stack([walks[k] for k in others.tolist()], axis=1)
            yield index, others, frames, agents, walks[index], others[:0]
        else:
            frames = null.frames_of(index)[::stride]
            real = [_columns(null, k, null.real(k, frames)) for k in others.tolist()]
            agents = np.stack(real, axis=1)
            shifted = null.surrogates(index, count, frames)
            yield index, others, frames, agents, _columns(null, index, shifted), shifted.in_step


def _columns(null: NullModel, index: int, tracks: Surrogates) -> Floats:
    """The versions of one object's track, as the kernels take them."""
    from models_engine.playground.inference.kernels import columns

    points = (np.ascontiguousarray(z, np.complex64) for z in (tracks.positions, tracks.velocities))
    scales = np.float32(null.motion.resting_speeds[index]), np.float32(null.motion.time_scale)
    table: Floats = columns(*points, *scales)
    return table


def _segments(rows: Floats) -> Segments:
    return Segments(rows[:, 2].astype(np.intp), rows[:, 3].astype(np.intp), rows[:, 4])
